use std::time::Duration;

use axum::Json;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_TYPE, LOCATION};
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use serde::Serialize;
use tokio::time::Instant;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::phase_request::{PhaseForm, PhaseRequest};
use super::scope::{ChallengePath, PhasePath};
use super::{PhaseScope, Scope};
use crate::api::App;
use crate::api::job::Wait;
use crate::challenge::{self, Phase, Quota, Rules, Template, Viewer, organise};
use crate::error::Result;
use crate::spreadsheet::CSV_TYPE;
use crate::store::challenges::scores;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(create_phase))
        .routes(routes!(get_phase, change_phase))
        .routes(routes!(get_template))
}

/// Add a phase
///
/// By default it is open, with a public board, and each team has 5 submissions a day and 100 in all.
#[utoipa::path(
    post, path = "/v1/challenges/{slug}/phases", tag = "challenges", params(ChallengePath),
    request_body(content = PhaseForm, content_type = "multipart/form-data"),
    responses((status = 201, description = "The phase", body = PhaseView)),
)]
async fn create_phase(State(app): State<App>, scope: Scope, request: Request) -> Result<Response> {
    scope.viewer.require_organiser(&app.store).await?;
    let (slug, rules, truth) = PhaseRequest::to_create(&app, request).await?;
    let phase = organise::create_phase(&app.store, &scope.challenge.slug, &slug, &rules, &truth).await?;
    let location = [(LOCATION, phase.path())];
    let view = PhaseView { warnings: truth.warnings, ..PhaseView::load(&app, phase, &scope.viewer).await? };
    Ok((StatusCode::CREATED, location, Json(view)).into_response())
}

/// Read a phase's rules
///
/// With a team's key, also its quota and where the images are.
#[utoipa::path(
    get, path = "/v1/challenges/{slug}/phases/{phase}", tag = "challenges", params(PhasePath),
    responses((status = 200, description = "The phase", body = PhaseView)),
)]
async fn get_phase(State(app): State<App>, scope: PhaseScope) -> Result<Json<PhaseView>> {
    Ok(Json(PhaseView::load(&app, scope.phase, &scope.viewer).await?))
}

/// Change a phase, or correct its truth
///
/// What isn't given stays. A new `truth`, `spacing_mm` or `limits_mm` has every submission scored again, and `wait`
/// waits for that. The rules may also be sent as a JSON object.
#[utoipa::path(
    patch, path = "/v1/challenges/{slug}/phases/{phase}", tag = "challenges", params(PhasePath, Wait),
    // JSON is left out, since a generated client that is offered both does not compile.
    request_body(content = PhaseForm, content_type = "multipart/form-data"),
    responses((status = 200, description = "The phase", body = PhaseView)),
)]
async fn change_phase(State(app): State<App>, scope: PhaseScope, request: Request) -> Result<Json<PhaseView>> {
    scope.viewer.require_organiser(&app.store).await?;
    let (PhaseRequest { rules, truth }, wait) = PhaseRequest::to_change(&app, &scope.phase, request).await?;
    let deadline = Instant::now() + wait.time_limit()?.unwrap_or_default();
    let phase = organise::change_phase(&app.store, &scope.phase, &rules, truth.as_ref()).await?;
    while Instant::now() < deadline && scores::rescoring(&app.store, &phase.id).await? > 0 {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    let warnings = truth.map(|truth| truth.warnings).unwrap_or_default();
    Ok(Json(PhaseView { warnings, ..PhaseView::load(&app, phase, &scope.viewer).await? }))
}

/// Get an empty submission
#[utoipa::path(
    get, path = "/v1/challenges/{slug}/phases/{phase}/template.csv", tag = "challenges", params(PhasePath),
    responses((status = 200, description = "A row for each image", body = String, content_type = "text/csv")),
)]
async fn get_template(State(app): State<App>, scope: PhaseScope) -> Result<Response> {
    scope.require_participant()?;
    let template = Template::load(&app.store.reader, &scope.phase).await?;
    let table = app.interactive.run(move || template.csv()).await?;
    Ok(([(CONTENT_TYPE, CSV_TYPE)], table).into_response())
}

#[derive(Serialize, ToSchema)]
#[schema(as = Phase)]
pub struct PhaseView {
    slug: String,
    state: challenge::State,
    #[serde(flatten)]
    rules: Rules,
    images: usize,
    landmarks: Vec<String>,
    /// Submissions still to be scored against a corrected truth.
    rescoring: i64,
    /// For a team: whether the phase admits it.
    #[serde(skip_serializing_if = "Option::is_none")]
    admitted: Option<bool>,
    /// For a team.
    #[serde(skip_serializing_if = "Option::is_none")]
    quota: Option<Quota>,
    /// What the organiser should check in the truth that was just given.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    warnings: Vec<String>,
}

impl PhaseView {
    pub async fn load(app: &App, phase: Phase, viewer: &Viewer) -> Result<Self> {
        let now = Timestamp::now();
        let (admitted, quota) = match viewer {
            Viewer::Team(team) => {
                (Some(phase.rules.admits(&team.name)), Some(Quota::of(&app.store.reader, &phase, &team.id, now).await?))
            }
            _ => (None, None),
        };
        Ok(Self {
            state: phase.state(now),
            rules: phase.rules_for(viewer),
            rescoring: scores::rescoring(&app.store, &phase.id).await?,
            slug: phase.slug,
            images: phase.images,
            landmarks: phase.landmarks,
            admitted,
            quota,
            warnings: Vec::new(),
        })
    }
}
