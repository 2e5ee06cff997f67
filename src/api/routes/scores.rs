use axum::extract::{Path, Query, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::App;
use crate::api::form::{Field, FileBytes, Form};
use crate::api::job::{self, IdempotencyKey, Started, Wait};
use crate::auth::Caller;
use crate::challenge::scoring::{self, IMAGES, SPACING, SUBMISSION, Scoring, TRUTH, pictures};
use crate::error::{Code, Error, Result};
use crate::landmarks::match_names;
use crate::queue::{NewJob, drawing};
use crate::report::agreement_table;
use crate::score::{Missing, ScoreOptions};
use crate::spreadsheet::{CSV_TYPE, Kind};
use crate::store::inputs::Input;
use crate::store::jobs::Job;
use crate::store::{outputs, scores};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(create_score))
        .routes(routes!(get_score_errors))
        .routes(routes!(get_rings))
        .routes(routes!(get_agreement))
        .routes(routes!(get_bland_altman))
}

const FIELDS: &[Field] = &[
    Field::File(SUBMISSION),
    Field::Files(TRUTH),
    Field::File(SPACING),
    Field::Files(IMAGES),
    Field::Text("limits_mm"),
    Field::Text("missing"),
    Field::Text("ignore_extra"),
    Field::Text("resamples"),
    Field::Text("seed"),
    Field::Text("reference"),
    Wait::FIELD,
];

/// Score a submission against your own truth
#[utoipa::path(
    post, path = "/v1/scores", tag = "scores", params(Wait, IdempotencyKey),
    request_body(content = ScoreForm, content_type = "multipart/form-data"),
    responses(Started),
)]
async fn create_score(
    State(app): State<App>,
    caller: Caller,
    key: IdempotencyKey,
    request: Request,
) -> Result<Response> {
    let mut form = Form::read(&app, request, FIELDS).await?;
    let wait = Wait::from_form(&mut form)?;
    let defaults = ScoreOptions::default();
    let options = ScoreOptions {
        limits_mm: form.parse("limits_mm")?.unwrap_or(defaults.limits_mm),
        missing: form.parse("missing")?.unwrap_or(defaults.missing),
        ignore_extra: form.parse("ignore_extra")?.unwrap_or(defaults.ignore_extra),
        resamples: form.parse("resamples")?.unwrap_or(defaults.resamples),
        seed: form.parse("seed")?.unwrap_or(defaults.seed),
    };
    let mut inputs = vec![form.file(SUBMISSION)?];
    inputs.extend(raters(&mut form)?);
    if let Some(spacing) = form.files(SPACING).pop() {
        inputs.push(app.interactive.run(move || scoring::read_spacings(&spacing).map(|_| spacing)).await?);
    }
    inputs.extend(form.files(IMAGES));

    let owner = caller.name().map(Into::into);
    let reference = form.text("reference");
    job::submit::<Scoring>(&app, NewJob { owner, reference, options, inputs }, wait, key).await
}

/// The truth's files, of which there must be one.
pub(super) fn raters(form: &mut Form) -> Result<Vec<Input>> {
    let files = form.files(TRUTH);
    if files.is_empty() { Ok(vec![form.file(TRUTH)?]) } else { Ok(files) }
}

/// Read each point's error
///
/// A row of `image,landmark,error_mm` for each point that has an error.
#[utoipa::path(
    get, path = "/v1/scores/{id}/errors.csv", tag = "scores", params(("id" = String, Path, description = "The job's id")),
    responses((status = 200, description = "The table", body = String, content_type = "text/csv")),
)]
async fn get_score_errors(State(app): State<App>, caller: Caller, Path(id): Path<String>) -> Result<Response> {
    let job = scored(&app, &caller, &id).await?;
    let table = outputs::download(&app.store, &job.id, scoring::ERRORS).await?;
    Ok(([(CONTENT_TYPE, CSV_TYPE)], table).into_response())
}

/// Draw the found points against the true ones
///
/// On a film that was given in `images`, with a ring for each limit.
#[utoipa::path(
    get, path = "/v1/scores/{id}/rings.png", tag = "scores",
    params(("id" = String, Path, description = "The job's id"), RingsQuery),
    responses((status = 200, description = "The picture", body = FileBytes, content_type = "image/png")),
)]
async fn get_rings(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
    Query(query): Query<RingsQuery>,
) -> Result<Response> {
    let job = scored(&app, &caller, &id).await?;
    let images = scores::pictured_images(&app.store, &job.id).await?;
    let place = match query.image {
        Some(image) => match_names(&[image], &images)[0].found(),
        None => images.first().map(|_| 0),
    };
    let unknown = "there is no such picture: send films in `images`, and name one of the result's `pictures`";
    let place = place.ok_or_else(|| Error::new(Code::NotFound, unknown))?;
    Ok(([(CONTENT_TYPE, "image/png")], pictures::rings(&app, &job, place).await?).into_response())
}

/// Read the agreement in each measurement
///
/// The result's `per_measurement`, as a table.
#[utoipa::path(
    get, path = "/v1/scores/{id}/agreement.csv", tag = "scores", params(("id" = String, Path, description = "The job's id")),
    responses((status = 200, description = "The table", body = String, content_type = "text/csv")),
)]
async fn get_agreement(State(app): State<App>, caller: Caller, Path(id): Path<String>) -> Result<Response> {
    let job = caller.job(&app.store, &id).await?;
    let write = move || agreement_table(&scoring::stored_agreement(drawing::stored_json::<Scoring>(&job)?)?, Kind::Csv);
    Ok(([(CONTENT_TYPE, CSV_TYPE)], app.drawing.run(write).await?).into_response())
}

/// Draw a measurement's Bland-Altman plot
#[utoipa::path(
    get, path = "/v1/scores/{id}/bland-altman.png", tag = "scores",
    params(("id" = String, Path, description = "The job's id"), PlotQuery),
    responses((status = 200, description = "The picture", body = FileBytes, content_type = "image/png")),
)]
async fn get_bland_altman(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
    Query(query): Query<PlotQuery>,
) -> Result<Response> {
    let job = scored(&app, &caller, &id).await?;
    Ok(([(CONTENT_TYPE, "image/png")], pictures::bland_altman(&app, &job, query.measurement).await?).into_response())
}

async fn scored(app: &App, caller: &Caller, id: &str) -> Result<Job> {
    let job = caller.job(&app.store, id).await?;
    drawing::stored_json::<Scoring>(&job)?;
    Ok(job)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct RingsQuery {
    /// One of the result's `pictures`. By default, the one with the largest error.
    image: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct PlotQuery {
    /// An id from the result's `per_measurement`.
    #[param(example = "ANB")]
    measurement: String,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "describes the form in the OpenAPI document")]
struct ScoreForm {
    /// The found points, in any landmark format.
    #[schema(value_type = String, format = Binary)]
    submission: FileBytes,
    /// The true points. Several files are raters, and are averaged.
    #[schema(inline)]
    truth: Vec<FileBytes>,
    /// Millimetres per pixel, or a file of `image,spacing_mm`. Needed unless the truth states it.
    #[schema(example = "0.1")]
    spacing_mm: Option<String>,
    /// Films to draw on, each named as the truth names it.
    #[schema(inline)]
    images: Option<Vec<FileBytes>>,
    /// The limits of the success detection rate.
    #[schema(example = "2,2.5,3,4")]
    limits_mm: Option<String>,
    #[schema(inline)]
    missing: Option<Missing>,
    /// Pass over images, landmarks and films that the truth doesn't have.
    #[schema(example = false)]
    ignore_extra: Option<bool>,
    /// Of the bootstrap intervals; 0 leaves them out.
    #[schema(example = "1000")]
    resamples: Option<String>,
    /// Of the bootstrap intervals.
    #[schema(example = "")]
    seed: Option<String>,
    /// Your own label for the job.
    #[schema(example = "")]
    reference: Option<String>,
}
