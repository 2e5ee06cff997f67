//! One file for each resource. A route is public unless its handler takes a `Caller` or checks a `Bearer`.

mod detections;
mod jobs;
mod probes;

use utoipa_axum::router::OpenApiRouter;

use super::App;

pub fn all() -> OpenApiRouter<App> {
    OpenApiRouter::new().merge(detections::routes()).merge(jobs::routes()).merge(probes::routes())
}
