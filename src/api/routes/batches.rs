use axum::Json;
use axum::extract::{FromRequestParts, Path, Query, Request, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_TYPE, LOCATION};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, IntoResponses, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::App;
use crate::api::form::{Field, FileBytes, Form};
use crate::api::job::{IdempotencyKey, Wait};
use crate::auth::Caller;
use crate::batches::{self, Batch, Upload};
use crate::challenge::scoring::SPACING;
use crate::error::{Code, Error, Result};
use crate::events;
use crate::landmarks::Format;
use crate::spreadsheet::Kind;
use crate::store::jobs::Status;
use crate::store::time;
use crate::tracing::WarningView;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(create_batch))
        .routes(routes!(get_batch, delete_batch))
        .routes(routes!(cancel_batch))
        .routes(routes!(get_batch_results))
        .routes(routes!(get_batch_workbook))
        .routes(routes!(get_batch_landmarks))
}

const FIELDS: &[Field] = &[
    Field::File("films"),
    Field::File(SPACING),
    Field::File("details"),
    Field::Text("model"),
    Field::Text("reference"),
    Wait::FIELD,
];

/// Find the landmarks of a zip of films
///
/// Each film becomes a detection job. A film that fails doesn't stop the others.
#[utoipa::path(
    post, path = "/v1/batches", tag = "batches", params(Wait, IdempotencyKey),
    request_body(content = BatchForm, content_type = "multipart/form-data"), responses(Progress),
)]
async fn create_batch(
    State(app): State<App>,
    caller: Caller,
    key: IdempotencyKey,
    request: Request,
) -> Result<Response> {
    let mut form = Form::read(&app, request, FIELDS).await?;
    let time_limit = Wait::from_form(&mut form)?.time_limit()?;
    let upload = Upload {
        owner: caller.name().map(Into::into),
        user: caller.actor().user,
        reference: form.text("reference"),
        model: form.text("model"),
        zip: form.file("films")?,
        spacing: form.files(SPACING).pop(),
        details: form.files("details").pop(),
    };
    let (id, warnings) = batches::submit(&app.queue, upload, key.0).await?;
    let batch = Batch::load(&app.store, &id, None).await?.wait(&app.queue, time_limit.unwrap_or_default()).await?;
    Ok(progress(BatchView { warnings, ..BatchView::of(&batch) }))
}

/// Read a batch's progress
#[utoipa::path(get, path = "/v1/batches/{id}", tag = "batches", params(BatchPath, Wait), responses(Progress))]
async fn get_batch(State(app): State<App>, batch: Batch, Query(wait): Query<Wait>) -> Result<Response> {
    Ok(match wait.time_limit()? {
        Some(time_limit) => progress(BatchView::of(&batch.wait(&app.queue, time_limit).await?)),
        None => Json(BatchView::of(&batch)).into_response(),
    })
}

/// Erase a batch, with all its jobs
#[utoipa::path(
    delete, path = "/v1/batches/{id}", tag = "batches", params(BatchPath),
    responses((status = 204, description = "Erased")),
)]
async fn delete_batch(State(app): State<App>, caller: Caller, batch: Batch) -> Result<StatusCode> {
    app.queue.delete(&batch.ids(), &caller.actor()).await.map(|()| StatusCode::NO_CONTENT)
}

/// Cancel a batch's unfinished jobs
#[utoipa::path(
    post, path = "/v1/batches/{id}/cancel", tag = "batches", params(BatchPath),
    responses((status = 200, description = "The batch", body = BatchView)),
)]
async fn cancel_batch(State(app): State<App>, batch: Batch) -> Result<Json<BatchView>> {
    app.queue.cancel(&batch.ids()).await?;
    Ok(Json(BatchView::of(&Batch::load(&app.store, &batch.id, None).await?)))
}

/// Get a batch's results as one table
///
/// A row for each film: its status or error, its measurements and its points.
#[utoipa::path(
    get, path = "/v1/batches/{id}/results.csv", tag = "batches", params(BatchPath),
    responses((status = 200, description = "The table", body = String, content_type = "text/csv")),
)]
async fn get_batch_results(State(app): State<App>, caller: Caller, batch: Batch) -> Result<Response> {
    results(&app, &caller, &batch, Kind::Csv, "batch-results.csv").await
}

/// Get a batch's results as a workbook
#[utoipa::path(
    get, path = "/v1/batches/{id}/results.xlsx", tag = "batches", params(BatchPath),
    responses((
        status = 200, description = "The table", body = FileBytes,
        content_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    )),
)]
async fn get_batch_workbook(State(app): State<App>, caller: Caller, batch: Batch) -> Result<Response> {
    results(&app, &caller, &batch, Kind::Xlsx, "batch-results.xlsx").await
}

async fn results(app: &App, caller: &Caller, batch: &Batch, kind: Kind, name: &str) -> Result<Response> {
    let table = batches::table(app, batch, kind).await?;
    events::downloaded(&app.store, &batch.jobs, &caller.actor(), name).await;
    Ok(([(CONTENT_TYPE, kind.media_type())], table).into_response())
}

/// Get a batch's landmarks in a file format
///
/// Of the films that have succeeded, once all have ended.
#[utoipa::path(
    get, path = "/v1/batches/{id}/landmarks", tag = "batches", params(BatchPath, FormatQuery),
    responses((status = 200, description = "The file", content_type = "*/*")),
)]
async fn get_batch_landmarks(
    State(app): State<App>,
    caller: Caller,
    batch: Batch,
    Query(query): Query<FormatQuery>,
) -> Result<Response> {
    let format = query.format.map_or(Ok(Format::Csv), |name| name.parse())?;
    let view = BatchView::of(&batch);
    if !view.finished || view.succeeded == 0 {
        return Err(Error::new(
            Code::Conflict,
            "the batch is unfinished, or no film has succeeded: see its results.csv",
        ));
    }
    let bytes = batches::landmark_file(&app, &batch, format).await?;
    events::downloaded(&app.store, &batch.jobs, &caller.actor(), "batch-landmarks").await;
    Ok(([(CONTENT_TYPE, format.media_type(view.succeeded))], bytes).into_response())
}

fn progress(view: BatchView) -> Response {
    let status = if view.finished { StatusCode::OK } else { StatusCode::ACCEPTED };
    (status, [(LOCATION, format!("/v1/batches/{}", view.id))], Json(view)).into_response()
}

impl FromRequestParts<App> for Batch {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Response> {
        let (caller, Path(BatchPath { id })) = <(Caller, Path<BatchPath>)>::from_request_parts(parts, app).await?;
        Self::load(&app.store, &id, caller.confined_to()).await.map_err(IntoResponse::into_response)
    }
}

/// `GET /v1/jobs?batch=ID` lists its jobs.
#[derive(Serialize, ToSchema)]
#[schema(as = Batch)]
struct BatchView {
    id: String,
    reference: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
    /// No job is queued or running.
    finished: bool,
    films: usize,
    queued: usize,
    running: usize,
    succeeded: usize,
    failed: usize,
    canceled: usize,
    /// Only in the answer to the upload: films that its tables leave out, and columns that aren't read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    warnings: Vec<WarningView>,
}

impl BatchView {
    fn of(Batch { id, jobs }: &Batch) -> Self {
        let [queued, running, succeeded, failed, canceled] =
            Status::ALL.map(|status| jobs.iter().filter(|job| job.status == status).count());
        let id = id.clone();
        let reference = jobs[0].reference.clone();
        let created_at = time(jobs[0].created_at);
        let finished = queued + running == 0;
        let films = jobs.len();
        Self {
            id,
            reference,
            created_at,
            finished,
            films,
            queued,
            running,
            succeeded,
            failed,
            canceled,
            warnings: Vec::new(),
        }
    }
}

#[derive(IntoResponses)]
#[expect(dead_code, reason = "describes the answers in the OpenAPI document")]
enum Progress {
    /// The batch: finished, unless it was read without `wait`
    #[response(status = 200)]
    Finished(BatchView),
    /// The batch is stored, and will run even after a crash
    #[response(status = 202, headers(("Location" = String, description = "Where to read the batch")))]
    Accepted(BatchView),
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct BatchPath {
    /// The batch's id.
    id: String,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct FormatQuery {
    /// By default, `csv`.
    #[param(value_type = Option<Format>, inline)]
    format: Option<String>,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "describes the form in the OpenAPI document")]
struct BatchForm {
    /// A zip of lateral skull X-rays, in any folders.
    #[schema(value_type = String, format = Binary)]
    films: FileBytes,
    /// Millimetres per pixel, or a table like `details`.
    #[schema(example = "")]
    spacing_mm: Option<String>,
    /// A table, CSV or xlsx, of `image` and any of `patient_id`, `sex`, `birth_date`, `taken_at`, `age`, `population` and `spacing_mm`.
    #[schema(value_type = Option<String>, format = Binary)]
    details: Option<FileBytes>,
    /// A name from `GET /v1/models`.
    #[schema(example = "")]
    model: Option<String>,
    /// Your own label, which each job gets.
    #[schema(example = "")]
    reference: Option<String>,
}
