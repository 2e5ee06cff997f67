//! Swagger UI, which shows the OpenAPI document. Its files are in the program, as the zip of its release.

use std::io::{Cursor, Read};

use axum::extract::{Path, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use utoipa_axum::router::OpenApiRouter;
use utoipa_swagger_ui_vendored::SWAGGER_UI_VENDORED;
use zip::ZipArchive;

use crate::api::App;
use crate::error::{Code, Error, Result};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .route("/docs", get(Redirect::to("/docs/")))
        .route("/docs/", get(|app| get_file(app, Path("index.html".into()))))
        .route("/docs/{name}", get(get_file))
}

/// Takes the place of the release's own, which would show another API, and send ours to an online validator.
const INITIALIZER: &str = r##"window.onload = () => {
    window.ui = SwaggerUIBundle({"dom_id": "#swagger-ui", "url": "../openapi.yaml", "deepLinking": true, "validatorUrl": "none"});
};
"##;

async fn get_file(State(app): State<App>, Path(name): Path<String>) -> Result<Response> {
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css",
        Some("png") => "image/png",
        _ => "text/javascript",
    };
    let bytes = match name.as_str() {
        "swagger-initializer.js" => INITIALIZER.into(),
        _ => app.drawing.run(move || unpack(&name)).await?,
    };
    Ok(([(CONTENT_TYPE, media_type)], bytes).into_response())
}

fn unpack(name: &str) -> Result<Vec<u8>> {
    let mut release = ZipArchive::new(Cursor::new(SWAGGER_UI_VENDORED)).map_err(Error::internal)?;
    let root = release.root_dir(zip::read::root_dir_common_filter).map_err(Error::internal)?.unwrap_or_default();
    let file = release.by_name(&format!("{}/dist/{name}", root.display()));
    let mut file = file.map_err(|_| Error::new(Code::NotFound, "the page at /docs has no such file"))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map_err(Error::internal)?;
    Ok(bytes)
}
