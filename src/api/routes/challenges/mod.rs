use utoipa_axum::router::OpenApiRouter;

use crate::api::App;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
}
