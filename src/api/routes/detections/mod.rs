//! A film and its case. Every route under `/v1/detections/{id}` must take an `Access` or a `Caller`: see `open_guard`.

mod corrections;
mod downloads;
mod links;
mod revisions;
mod upload;

use axum::Json;
use axum::http::header::ETAG;
use axum::response::{AppendHeaders, IntoResponse, Response};
use utoipa::openapi::Required;
use utoipa::openapi::path::{Parameter, ParameterBuilder, ParameterIn};
use utoipa::{IntoParams, PartialSchema};
use utoipa_axum::router::OpenApiRouter;

pub use self::downloads::file;
use crate::api::App;
use crate::api::job::JobView;
use crate::error::Result;
use crate::jobs::detection;
use crate::store::jobs::Job;

pub fn routes() -> OpenApiRouter<App> {
    upload::routes()
        .merge(corrections::routes())
        .merge(revisions::routes())
        .merge(downloads::routes())
        .merge(links::routes())
}

/// The header that `If-Match` answers to, if the job has a revision.
pub fn etag(job: &Job) -> AppendHeaders<Option<(axum::http::HeaderName, String)>> {
    AppendHeaders(detection::current_number(job).map(|number| (ETAG, format!("\"{number}\""))))
}

async fn answer(app: &App, job: Job) -> Result<Response> {
    Ok((etag(&job), Json(JobView::load(app, job).await?)).into_response())
}

/// What `Access` reads, for the OpenAPI document.
struct FilmParams;

impl IntoParams for FilmParams {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let text =
            |name, about| ParameterBuilder::new().name(name).description(Some(about)).schema(Some(String::schema()));
        let id = text("id", "The detection job's id").parameter_in(ParameterIn::Path).required(Required::True);
        vec![id.build(), text("token", "A link's token, instead of a key").parameter_in(ParameterIn::Query).build()]
    }
}
