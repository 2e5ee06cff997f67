use axum::Json;
use axum::extract::{Query, State};
use axum::http::header::ETAG;
use axum::response::Response;
use indexmap::IndexMap;
use serde::Deserialize;
use utoipa::{IntoParams, IntoResponses, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::FilmParams;
use crate::api::App;
use crate::api::access::Access;
use crate::api::if_match::IfMatch;
use crate::api::job::{JobView, answer_with_case};
use crate::cases::{self, Edit};
use crate::error::{Code, Error, Result};
use crate::geometry::{Point, Spacing};
use crate::tracing::{Calibration, Patient, PatientEdits, PointEdits};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(edit_landmarks))
        .routes(routes!(set_spacing))
        .routes(routes!(edit_patient))
        .routes(routes!(edit_note))
}

/// Move, add or remove points, or redraw outlines
///
/// On a film that the detector refused, this starts a tracing by hand.
#[utoipa::path(
    patch, path = "/v1/detections/{id}/landmarks", tag = "detections",
    params(FilmParams, IfMatch, EditQuery), request_body = PointEdits, responses(Changed),
)]
async fn edit_landmarks(
    State(app): State<App>,
    access: Access,
    expected: IfMatch,
    Query(query): Query<EditQuery>,
    Json(edits): Json<PointEdits>,
) -> Result<Response> {
    if !query.preview {
        return change(&app, access, expected, Edit::Points(edits)).await;
    }
    let case = cases::preview(&app, &access.job, edits).await?;
    let mut preview = answer_with_case(&app, access.job, case).await?;
    preview.headers_mut().remove(ETAG);
    Ok(preview)
}

/// Set the scale
///
/// Give `spacing_mm`, or two points and the distance between them.
#[utoipa::path(
    patch, path = "/v1/detections/{id}/spacing", tag = "detections",
    params(FilmParams, IfMatch), request_body = ScaleEdit, responses(Changed),
)]
async fn set_spacing(
    State(app): State<App>,
    access: Access,
    expected: IfMatch,
    Json(edit): Json<ScaleEdit>,
) -> Result<Response> {
    change(&app, access, expected, Edit::Scale(edit.calibration()?)).await
}

/// Edit the patient's details
///
/// A field that is left out stays, and one that is null or empty is cleared.
#[utoipa::path(
    patch, path = "/v1/detections/{id}/patient", tag = "detections",
    params(FilmParams, IfMatch), request_body = PatientEdit, responses(Changed),
)]
async fn edit_patient(
    State(app): State<App>,
    access: Access,
    expected: IfMatch,
    Json(PatientEdit { mut fields, confirm }): Json<PatientEdit>,
) -> Result<Response> {
    let population = fields.shift_remove("population").map(Option::unwrap_or_default);
    let fields = fields.into_iter().map(|(field, value)| (field, value.unwrap_or_default())).collect();
    change(&app, access, expected, Edit::Patient(PatientEdits { fields, population, confirm })).await
}

/// Write the clinician's note
///
/// It is printed on the report's first page, and is part of what an approval signs.
#[utoipa::path(
    patch, path = "/v1/detections/{id}/note", tag = "detections",
    params(FilmParams, IfMatch), request_body = NoteEdit, responses(Changed),
)]
async fn edit_note(
    State(app): State<App>,
    access: Access,
    expected: IfMatch,
    Json(NoteEdit { note }): Json<NoteEdit>,
) -> Result<Response> {
    change(&app, access, expected, Edit::Note(note.unwrap_or_default())).await
}

pub async fn change(app: &App, access: Access, IfMatch { expected }: IfMatch, edit: Edit) -> Result<Response> {
    let (job, case) = cases::edit(app, access.job, edit, &access.actor, &expected).await?;
    answer_with_case(app, job, case).await
}

#[derive(Deserialize, ToSchema)]
struct PatientEdit {
    #[serde(flatten)]
    #[schema(value_type = PatientFields)]
    fields: IndexMap<String, Option<String>>,
    /// You have checked that the film is this patient's, whatever its DICOM tags say. It ends the warning `other_patient`.
    #[serde(default)]
    confirm: bool,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "describes the body in the OpenAPI document")]
struct PatientFields {
    #[serde(flatten)]
    patient: Patient,
    /// Whose norms hold: an id from `GET /v1/populations`.
    population: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NoteEdit {
    /// Up to 2,000 characters, in as many lines as you like. Null or empty clears it.
    #[serde(deserialize_with = "Option::deserialize")]
    note: Option<String>,
}

/// The job, measured again
#[derive(IntoResponses)]
#[response(status = 200, headers(("ETag" = String, description = "The revision's number, with `-approved` once it is signed, in quotes")))]
#[expect(dead_code, reason = "describes the answer in the OpenAPI document")]
pub struct Changed(JobView);

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct EditQuery {
    /// Measure the change, and store nothing.
    #[serde(default)]
    preview: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ScaleEdit {
    spacing_mm: Option<SpacingValue>,
    /// Two points of the image, each as `[x, y]`.
    #[schema(value_type = Option<Vec<Vec<f64>>>)]
    points: Option<[[f64; 2]; 2]>,
    distance_mm: Option<f64>,
    /// The points are on the film's ruler, so lengths are life size.
    #[serde(default)]
    on_ruler: bool,
}

/// Millimetres per pixel.
#[derive(Deserialize, ToSchema)]
#[serde(untagged, expecting = "give millimetres per pixel, such as 0.1 or {\"x\": 0.1, \"y\": 0.12}")]
enum SpacingValue {
    Square(f64),
    Text(String),
    Both { x: f64, y: f64 },
}

impl ScaleEdit {
    fn calibration(self) -> Result<Calibration> {
        match (self.spacing_mm, self.points, self.distance_mm, self.on_ruler) {
            (Some(value), None, None, false) => Ok(Calibration::Spacing(match value {
                SpacingValue::Square(mm) => Spacing::square(mm)?,
                SpacingValue::Text(text) => text.parse()?,
                SpacingValue::Both { x, y } => Spacing::new(x, y)?,
            })),
            (None, Some(points), Some(mm), on_ruler) => {
                Ok(Calibration::Distance { ends: points.map(|[x, y]| Point::new(x, y)), mm, on_ruler })
            }
            _ => Err(Error::new(Code::InvalidField, "give either `spacing_mm` alone, or `points` and `distance_mm`")),
        }
    }
}
