use axum::Json;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::App;
use crate::api::access::own_detection;
use crate::api::job::{self, IdempotencyKey, JobView, Started, Wait, file};
use crate::auth::Caller;
use crate::cases::superimposition::{self, Options, Superimpose, detections, draw, field_of};
use crate::error::{Code, Error, Result};
use crate::events;
use crate::queue::NewJob;
use crate::report::superimposition::{Show, overlay_png, overlay_svg, report_pdf, tracings_svg};
use crate::store::jobs::Job;
use crate::superimpose::{self, Base, MAX_FILMS, Stage};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(create_superimposition))
        .routes(routes!(get_superimposition_png))
        .routes(routes!(get_superimposition_svg))
        .routes(routes!(get_superimposition_tracings))
        .routes(routes!(get_superimposition_report))
        .routes(routes!(approve_superimposition, withdraw_superimposition_approval))
}

/// Measure the change over two to six films of one patient
///
/// It takes the current revision of each, and is erased when any of them is.
#[utoipa::path(
    post, path = "/v1/superimpositions", tag = "superimpositions", params(Wait, IdempotencyKey),
    request_body = SuperimpositionRequest, responses(Started),
)]
async fn create_superimposition(
    State(app): State<App>,
    caller: Caller,
    key: IdempotencyKey,
    Query(wait): Query<Wait>,
    Json(request): Json<SuperimpositionRequest>,
) -> Result<Response> {
    let defaults = superimpose::Options::default();
    let on = request.on.map_or(Ok(defaults.on), |name| name.parse::<Base>()).map_err(|error| error.about("on"))?;
    let task = superimpose::Options { on, placed_sd_mm: request.placed_sd_mm.unwrap_or(defaults.placed_sd_mm) };
    let reference = request.reference.map(|label| label.trim().to_owned()).filter(|label| !label.is_empty());
    if reference.as_ref().is_some_and(|label| label.len() > 1000 || label.contains(char::is_control)) {
        return Err(Error::new(Code::InvalidField, "reference: give one line of at most 1000 bytes"));
    }
    if request.between.len() > MAX_FILMS - 2 {
        return Err(Error::new(Code::InvalidField, format!("between: give at most {} films", MAX_FILMS - 2)));
    }
    let ids = [vec![request.before], request.between, vec![request.after]].concat();
    let mut films = Vec::new();
    for (index, id) in ids.iter().enumerate() {
        films.push(own_detection(&app, &caller, id).await.map_err(|error| error.about(field_of(index, ids.len())))?);
    }
    let owner = caller.name().map(Into::into);
    let options = Options::checked(&app, &films, request.stages, task).await?;
    for film in &films {
        events::opened(&app.store, film, &caller.actor()).await;
    }
    job::submit::<Superimpose>(&app, NewJob { owner, reference, options, inputs: Vec::new() }, wait, key).await
}

/// Get the two-colour overlay, as PNG
#[utoipa::path(
    get, path = "/v1/superimpositions/{id}/overlay.png", tag = "superimpositions",
    params(("id" = String, Path, description = "The job's id"), OverlayQuery),
    responses((status = 200, description = "The earlier film is orange, the later blue", content_type = "image/png")),
)]
async fn get_superimposition_png(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
    Query(OverlayQuery { show }): Query<OverlayQuery>,
) -> Result<Response> {
    let job = caller.job(&app.store, &id).await?;
    let png = draw(&app, &job, move |comparison, films| overlay_png(comparison, films, show));
    download(&app, &caller, &job, "overlay.png", "image/png", png.await?).await
}

/// Get the two-colour overlay, as SVG
#[utoipa::path(
    get, path = "/v1/superimpositions/{id}/overlay.svg", tag = "superimpositions",
    params(("id" = String, Path, description = "The job's id"), OverlayQuery),
    responses((status = 200, description = "With the films inside it", content_type = "image/svg+xml")),
)]
async fn get_superimposition_svg(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
    Query(OverlayQuery { show }): Query<OverlayQuery>,
) -> Result<Response> {
    let job = caller.job(&app.store, &id).await?;
    let svg = draw(&app, &job, move |comparison, films| Ok(overlay_svg(comparison, films, show)?.into()));
    download(&app, &caller, &job, "overlay.svg", "image/svg+xml", svg.await?).await
}

/// Get the outlines of all the films, in the ABO's three superimpositions
#[utoipa::path(
    get, path = "/v1/superimpositions/{id}/tracings.svg", tag = "superimpositions",
    params(("id" = String, Path, description = "The job's id")),
    responses((status = 200, description = "On white, with a key", content_type = "image/svg+xml")),
)]
async fn get_superimposition_tracings(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
) -> Result<Response> {
    let job = caller.job(&app.store, &id).await?;
    let comparison = superimposition::comparison(&app, &job).await?;
    if comparison.layers.is_empty() {
        return Err(Error::new(Code::Conflict, "this was made before films had outlines: superimpose them again"));
    }
    let svg = app.drawing.run(move || Ok(tracings_svg(&comparison.visits, &comparison.layers))).await?;
    download(&app, &caller, &job, "tracings.svg", "image/svg+xml", svg.into()).await
}

/// Approve a superimposition's report
///
/// A later change to any of its films voids the approval.
#[utoipa::path(
    post, path = "/v1/superimpositions/{id}/approval", tag = "superimpositions",
    params(("id" = String, Path, description = "The job's id")), request_body = SuperimpositionSignature,
    responses((status = 200, description = "The job", body = JobView)),
)]
async fn approve_superimposition(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
    Json(SuperimpositionSignature { by }): Json<SuperimpositionSignature>,
) -> Result<Response> {
    let job = caller.job(&app.store, &id).await?;
    superimposition::approve(&app, &job, by.as_deref(), &caller.actor()).await?;
    job::answer(&app, job).await
}

/// Withdraw a superimposition's approval
#[utoipa::path(
    delete, path = "/v1/superimpositions/{id}/approval", tag = "superimpositions",
    params(("id" = String, Path, description = "The job's id")),
    responses((status = 200, description = "The job", body = JobView)),
)]
async fn withdraw_superimposition_approval(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
) -> Result<Response> {
    let job = caller.job(&app.store, &id).await?;
    superimposition::withdraw_approval(&app, &job, &caller.actor()).await?;
    job::answer(&app, job).await
}

/// Get the report of a superimposition
#[utoipa::path(
    get, path = "/v1/superimpositions/{id}/report.pdf", tag = "superimpositions",
    params(("id" = String, Path, description = "The job's id")),
    responses((status = 200, description = "The outlines and a table by date, then the overlay and the full tables", content_type = "application/pdf")),
)]
async fn get_superimposition_report(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
) -> Result<Response> {
    let job = caller.job(&app.store, &id).await?;
    download(&app, &caller, &job, "report.pdf", "application/pdf", draw(&app, &job, report_pdf).await?).await
}

/// The file shows all the films, so the download is recorded for each case.
async fn download(
    app: &App,
    caller: &Caller,
    job: &Job,
    name: &str,
    media_type: &str,
    bytes: Vec<u8>,
) -> Result<Response> {
    let films = detections(app, job).await?;
    events::downloaded(&app.store, &films, &caller.actor(), &format!("superimposition-{name}")).await;
    Ok(file(job, name, media_type, bytes))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SuperimpositionRequest {
    /// The id of the earlier film's detection.
    before: String,
    /// The id of the later film's.
    after: String,
    /// The ids of up to four films from between those two, in order of time.
    #[serde(default)]
    between: Vec<String>,
    /// One for each film, in order, which gives its colour. By default the first is `initial`, the last `final`, and
    /// the others `progress`.
    #[serde(default)]
    stages: Vec<Stage>,
    /// By default, `sn`.
    #[schema(value_type = Option<Base>)]
    on: Option<String>,
    /// The error, along each axis, of a point that a person placed.
    #[schema(minimum = 0.05, maximum = 3, example = 0.8)]
    placed_sd_mm: Option<f64>,
    /// Your own label for the job.
    reference: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SuperimpositionSignature {
    /// The clinician's name, for the report. A key that names its user needs none, and allows no other.
    by: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct OverlayQuery {
    /// One film alone is grey, in the same place and under both tracings.
    #[serde(default)]
    #[param(inline)]
    show: Show,
}
