use axum::Json;
use axum::extract::State;
use axum::response::Response;
use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::App;
use crate::api::access::Access;
use crate::api::routes::detections::FilmParams;
use crate::auth::Caller;
use crate::cases::Approved;
use crate::error::Result;
use crate::report::dicom::Document;
use crate::store::cases::transfers::{self, Transfer};
use crate::store::time;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(get_report_dicom))
        .routes(routes!(get_measurements_dicom))
        .routes(routes!(list_transfers))
        .routes(routes!(list_unsent_transfers))
}

/// Get the approved report as an encapsulated PDF
///
/// It is in the film's study. A draft, or a film that isn't DICOM, answers 409.
#[utoipa::path(
    get, path = "/v1/detections/{id}/report.dcm", tag = "dicom", params(FilmParams),
    responses((status = 200, description = "A DICOM file", content_type = "application/dicom")),
)]
async fn get_report_dicom(State(app): State<App>, access: Access) -> Result<Response> {
    download(&app, &access, Document::Report).await
}

/// Get the approved measurements as a structured report
///
/// It is in the film's study. A draft, or a film that isn't DICOM, answers 409.
#[utoipa::path(
    get, path = "/v1/detections/{id}/measurements.dcm", tag = "dicom", params(FilmParams),
    responses((status = 200, description = "A DICOM file", content_type = "application/dicom")),
)]
async fn get_measurements_dicom(State(app): State<App>, access: Access) -> Result<Response> {
    download(&app, &access, Document::Measurements).await
}

async fn download(app: &App, access: &Access, document: Document) -> Result<Response> {
    let object = Approved::load(app, &access.job).await?.object(app, &access.job, document).await?;
    let file = app.drawing.run(move || object.into_file()).await?;
    Ok(access.download(app, document.file_name(), "application/dicom", file).await)
}

/// See whether a film's report has reached the peers that sent the film
#[utoipa::path(
    get, path = "/v1/detections/{id}/transfers", tag = "dicom", params(FilmParams),
    responses((status = 200, description = "One for each peer", body = TransferList)),
)]
async fn list_transfers(State(app): State<App>, access: Access) -> Result<Json<TransferList>> {
    Ok(Json(transfers::of_case(&app.store, &access.job.id).await?.into()))
}

/// List the approved reports that have not reached their peers
#[utoipa::path(
    get, path = "/v1/transfers", tag = "dicom",
    responses((status = 200, description = "At most 500, of the newest films first", body = TransferList)),
)]
async fn list_unsent_transfers(State(app): State<App>, caller: Caller) -> Result<Json<TransferList>> {
    Ok(Json(transfers::unsent(&app.store, caller.confined_to(), 500).await?.into()))
}

#[derive(Serialize, ToSchema)]
struct TransferList {
    transfers: Vec<TransferView>,
}

impl From<Vec<Transfer>> for TransferList {
    fn from(rows: Vec<Transfer>) -> Self {
        Self { transfers: rows.into_iter().map(Into::into).collect() }
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = Transfer)]
struct TransferView {
    case: String,
    /// Its AE title.
    peer: String,
    state: TransferState,
    attempts: i64,
    #[schema(value_type = Option<String>, format = DateTime)]
    next_attempt_at: Option<Timestamp>,
    /// Why the last attempt failed, why the report is withheld, or which document the peer does not take.
    failure: Option<String>,
    /// The latest revision that the peer has, which may have been changed since.
    sent_revision: Option<i64>,
    #[schema(value_type = Option<String>, format = DateTime)]
    sent_at: Option<Timestamp>,
}

/// Of the case's current revision. A `draft` has nothing to send, and a report that is `withheld` is not tried again.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum TransferState {
    Draft,
    Sending,
    Sent,
    Withheld,
}

impl From<Transfer> for TransferView {
    fn from(Transfer { case_id, peer, revision, attempts, due_at, failure, sent_revision, sent_at }: Transfer) -> Self {
        let state = match revision {
            None => TransferState::Draft,
            _ if revision == sent_revision => TransferState::Sent,
            _ if due_at.is_some() => TransferState::Sending,
            _ => TransferState::Withheld,
        };
        let next_attempt_at = due_at.map(time);
        Self {
            case: case_id,
            peer,
            state,
            attempts,
            next_attempt_at,
            failure,
            sent_revision,
            sent_at: sent_at.map(time),
        }
    }
}
