use axum::extract::{Query, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::FilmParams;
use crate::api::access::Access;
use crate::api::{App, answers};
use crate::auth::Caller;
use crate::cases::{self, Case};
use crate::error::Result;
use crate::imaging::{Pyramid, encode_png};
use crate::landmarks::Format;
use crate::report::{self, Layout};
use crate::store::jobs::Job;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(get_image))
        .routes(routes!(get_overlay_png))
        .routes(routes!(get_overlay_svg))
        .routes(routes!(get_report))
        .routes(routes!(get_measurements))
        .routes(routes!(get_landmarks))
        .routes(routes!(get_training_set))
}

/// Get the film as a viewer shows it
///
/// The landmarks are in this picture's pixels. It is there for a film that the detector refused, too.
#[utoipa::path(
    get, path = "/v1/detections/{id}/image.png", tag = "detections", params(FilmParams),
    responses((status = 200, description = "8-bit grey", content_type = "image/png")),
)]
async fn get_image(State(app): State<App>, access: Access) -> Result<Response> {
    let png = cases::with_film(&app, &access.job, |film| encode_png(film.grey())).await?;
    Ok(access.download(&app, "image.png", "image/png", png).await)
}

/// Get the film with its tracing, as PNG
#[utoipa::path(
    get, path = "/v1/detections/{id}/overlay.png", tag = "detections", params(FilmParams, PictureQuery),
    responses((status = 200, description = "At the film's size", content_type = "image/png")),
)]
async fn get_overlay_png(
    State(app): State<App>,
    access: Access,
    Query(query): Query<PictureQuery>,
) -> Result<Response> {
    let paint = if query.upright { report::upright_png } else { report::overlay_png };
    let png = draw(&app, &access.job, query, move |case, film, lines| paint(&case.measured, film, lines));
    Ok(access.download(&app, "overlay.png", "image/png", png.await?).await)
}

/// Get the film with its tracing, as SVG
#[utoipa::path(
    get, path = "/v1/detections/{id}/overlay.svg", tag = "detections", params(FilmParams, PictureQuery),
    responses((status = 200, description = "With the film inside it", content_type = "image/svg+xml")),
)]
async fn get_overlay_svg(
    State(app): State<App>,
    access: Access,
    Query(query): Query<PictureQuery>,
) -> Result<Response> {
    let upright = query.upright;
    let svg = move |case: Case, film: &Pyramid, lines: Option<&str>| match upright {
        true => report::upright_svg(&case.measured, film, lines).map(String::into_bytes),
        false => report::overlay_svg(&case.measured, Some(film), lines).map(String::into_bytes),
    };
    Ok(access.download(&app, "overlay.svg", "image/svg+xml", draw(&app, &access.job, query, svg).await?).await)
}

/// Get the report
#[utoipa::path(
    get, path = "/v1/detections/{id}/report.pdf", tag = "detections", params(FilmParams, ReportQuery),
    responses((status = 200, description = "Marked DRAFT unless it is approved", content_type = "application/pdf")),
)]
async fn get_report(State(app): State<App>, access: Access, Query(query): Query<ReportQuery>) -> Result<Response> {
    let names = query.print.iter().flat_map(|names| names.split(',')).filter(|name| !name.trim().is_empty());
    let layout = Layout {
        analyses: names.map(Into::into).collect(),
        lines: query.analysis,
        true_size: query.true_size,
        without_film: query.film == Some(false),
    };
    let pdf = cases::report(&app, &access.job, query.revision, layout);
    Ok(access.download(&app, "report.pdf", "application/pdf", pdf.await?).await)
}

/// Get the measurements as CSV
#[utoipa::path(
    get, path = "/v1/detections/{id}/measurements.csv", tag = "detections", params(FilmParams, TableQuery),
    responses((status = 200, description = "A row for each measurement in each analysis", content_type = "text/csv")),
)]
async fn get_measurements(State(app): State<App>, access: Access, Query(query): Query<TableQuery>) -> Result<Response> {
    let name = image_name(&access.job);
    let csv = cases::load(&app, &access.job, query.revision, move |case| report::csv(&name, &case.measured));
    Ok(access.download(&app, "measurements.csv", "text/csv; charset=utf-8", csv.await?).await)
}

/// Get the landmarks in a file format
#[utoipa::path(
    get, path = "/v1/detections/{id}/landmarks", tag = "detections", params(FilmParams, LandmarksQuery),
    responses((status = 200, description = "The file", content_type = "*/*")),
)]
async fn get_landmarks(
    State(app): State<App>,
    access: Access,
    Query(query): Query<LandmarksQuery>,
) -> Result<Response> {
    let (name, format) = (image_name(&access.job), query.format.map_or(Ok(Format::PlainJson), |name| name.parse())?);
    let detection = cases::load(&app, &access.job, query.revision, |case| Ok(case.measured.detection)).await?;
    let bytes = cases::landmark_file(&app, vec![(&access.job, name, detection)], format).await?;
    Ok(access.download(&app, &format!("landmarks.{}", format.extension(1)), format.media_type(1), bytes).await)
}

/// Export corrected tracings for training
///
/// Each film that is approved, or has a point that a person placed or confirmed, as a set that `sella train` reads.
#[utoipa::path(
    get, path = "/v1/training-set.zip", tag = "detections", params(ExportQuery),
    responses((status = 200, description = "Films, landmarks and spacings", content_type = "application/zip")),
)]
async fn get_training_set(
    State(app): State<App>,
    caller: Caller,
    Query(query): Query<ExportQuery>,
) -> Result<Response> {
    let zip = cases::training_set(&app, &caller, query.approved).await?;
    Ok(([(CONTENT_TYPE, "application/zip")], answers::from_file(zip.into()).await?).into_response())
}

async fn draw(
    app: &App,
    job: &Job,
    query: PictureQuery,
    work: impl FnOnce(Case, &Pyramid, Option<&str>) -> Result<Vec<u8>> + Send + 'static,
) -> Result<Vec<u8>> {
    let case = cases::load(app, job, query.revision, Ok).await?;
    cases::with_film(app, job, move |film| work(case, &film.pyramid, query.analysis.as_deref())).await
}

fn image_name(job: &Job) -> String {
    job.file.as_ref().or(job.reference.as_ref()).unwrap_or(&job.id).clone()
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct PictureQuery {
    /// The analysis whose lines are drawn, or `all` or `none`. By default, the first.
    analysis: Option<String>,
    /// Turn a film that lies on its side or its head. The picture's pixels are then not those of the landmarks.
    #[serde(default)]
    upright: bool,
    /// By default, the current one.
    revision: Option<u32>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct ReportQuery {
    /// The analysis on page one, whose lines are drawn. With `none` no lines are drawn; `all` draws and prints them all.
    analysis: Option<String>,
    /// The analyses to print, with commas between them, or `all`. By default, your practice's, or else the first.
    print: Option<String>,
    /// Add a page with the tracing at true size.
    #[serde(default)]
    true_size: bool,
    /// With `false`, the tracing stands on white paper.
    film: Option<bool>,
    /// By default, the current one.
    revision: Option<u32>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct TableQuery {
    /// By default, the current one.
    revision: Option<u32>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct LandmarksQuery {
    /// By default, `plain-json`.
    #[param(value_type = Option<Format>, inline)]
    format: Option<String>,
    /// By default, the current one.
    revision: Option<u32>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct ExportQuery {
    /// Leave out the drafts.
    #[serde(default)]
    approved: bool,
}
