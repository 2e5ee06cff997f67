use axum::Json;
use axum::extract::{Path, State};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::PhaseScope;
use super::scope::{PhasePath, SubmissionPath};
use super::submission_view::SubmissionView;
use crate::api::App;
use crate::challenge;
use crate::error::Result;
use crate::store::challenges::submissions;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(withdraw_submission, reinstate_submission))
}

/// Withdraw a submission
///
/// It leaves the board, and still counts against the team's quota.
#[utoipa::path(
    post, path = "/v1/challenges/{slug}/phases/{phase}/submissions/{id}/withdrawal", tag = "challenges",
    params(PhasePath, SubmissionPath), request_body = Option<Withdrawal>,
    responses((status = 200, description = "The submission", body = SubmissionView)),
)]
async fn withdraw_submission(
    State(app): State<App>,
    scope: PhaseScope,
    Path(SubmissionPath { id }): Path<SubmissionPath>,
    body: Option<Json<Withdrawal>>,
) -> Result<Json<SubmissionView>> {
    let reason = body.and_then(|body| body.0.reason).unwrap_or_else(|| "The organiser gave no reason.".into());
    set(&app, &scope, &id, Some(&reason)).await
}

/// Undo a withdrawal
#[utoipa::path(
    delete, path = "/v1/challenges/{slug}/phases/{phase}/submissions/{id}/withdrawal", tag = "challenges",
    params(PhasePath, SubmissionPath),
    responses((status = 200, description = "The submission", body = SubmissionView)),
)]
async fn reinstate_submission(
    State(app): State<App>,
    scope: PhaseScope,
    Path(SubmissionPath { id }): Path<SubmissionPath>,
) -> Result<Json<SubmissionView>> {
    set(&app, &scope, &id, None).await
}

async fn set(app: &App, scope: &PhaseScope, id: &str, reason: Option<&str>) -> Result<Json<SubmissionView>> {
    scope.viewer.require_organiser(&app.store).await?;
    let reason = reason.map(|text| challenge::line(text, 1000).map_err(|error| error.about("reason"))).transpose()?;
    let mut db = app.store.write().await?;
    submissions::set_withdrawn(&mut db, &scope.phase.id, id, reason.as_deref()).await?;
    db.commit().await?;
    Ok(Json(SubmissionView::load(app, scope, id).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Withdrawal {
    /// The team is shown it.
    reason: Option<String>,
}
