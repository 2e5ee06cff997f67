use axum::Json;
use axum::extract::State;
use axum::extract::rejection::JsonRejection;
use axum::http::StatusCode;
use axum::http::header::LOCATION;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Scope;
use super::phases::PhaseView;
use super::scope::ChallengePath;
use crate::api::{App, Bearer};
use crate::challenge::{Phase, Viewer, organise};
use crate::error::Result;
use crate::store::challenges::{self, Challenge};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(create_challenge, list_challenges))
        .routes(routes!(get_challenge, change_challenge))
}

/// Create a challenge
///
/// It needs an admin key, so it can't be done on an open server.
#[utoipa::path(
    post, path = "/v1/challenges", tag = "challenges", request_body = NewChallenge,
    responses((status = 201, description = "The challenge", body = ChallengeView)),
)]
async fn create_challenge(
    State(app): State<App>,
    Bearer(key): Bearer,
    body: Result<Json<NewChallenge>, JsonRejection>,
) -> Result<Response> {
    Viewer::identify(&app.store, key, "").await?.require_organiser(&app.store).await?;
    let Ok(Json(new)) = body else { return Ok(body.map(drop).into_response()) };
    let challenge = organise::create_challenge(&app.store, &new.slug, &new.title, new.description.as_deref()).await?;
    let location = [(LOCATION, format!("/v1/challenges/{}", challenge.slug))];
    let view = ChallengeView::load(&app, challenge, &Viewer::Organiser).await?;
    Ok((StatusCode::CREATED, location, Json(view)).into_response())
}

/// List the challenges
#[utoipa::path(
    get, path = "/v1/challenges", tag = "challenges", security(()),
    responses((status = 200, description = "Newest first", body = ChallengeList)),
)]
async fn list_challenges(State(app): State<App>) -> Result<Json<ChallengeList>> {
    let summary = |Challenge { slug, title, description, .. }| ChallengeSummary { slug, title, description };
    Ok(Json(ChallengeList { challenges: challenges::list(&app.store).await?.into_iter().map(summary).collect() }))
}

/// Read a challenge and its phases
#[utoipa::path(
    get, path = "/v1/challenges/{slug}", tag = "challenges", params(ChallengePath),
    responses((status = 200, description = "The challenge", body = ChallengeView)),
)]
async fn get_challenge(State(app): State<App>, scope: Scope) -> Result<Json<ChallengeView>> {
    Ok(Json(ChallengeView::load(&app, scope.challenge, &scope.viewer).await?))
}

/// Change a challenge, or pool its phases
#[utoipa::path(
    patch, path = "/v1/challenges/{slug}", tag = "challenges", params(ChallengePath), request_body = ChallengeChanges,
    responses((status = 200, description = "The challenge", body = ChallengeView)),
)]
async fn change_challenge(
    State(app): State<App>,
    Scope { challenge, viewer }: Scope,
    Json(changes): Json<ChallengeChanges>,
) -> Result<Json<ChallengeView>> {
    viewer.require_organiser(&app.store).await?;
    let title = changes.title.as_deref();
    let description = changes.description.as_deref();
    let changed = organise::change_challenge(&app.store, &challenge.slug, title, description, changes.pooled_phases);
    Ok(Json(ChallengeView::load(&app, changed.await?, &viewer).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewChallenge {
    /// Its name in paths: letters, digits, hyphens and underscores.
    slug: String,
    title: String,
    description: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ChallengeChanges {
    title: Option<String>,
    description: Option<String>,
    /// The phases of the pooled board, which ranks by the metric of the last.
    pooled_phases: Option<Vec<String>>,
}

#[derive(Serialize, ToSchema)]
struct ChallengeList {
    challenges: Vec<ChallengeSummary>,
}

#[derive(Serialize, ToSchema)]
struct ChallengeSummary {
    slug: String,
    title: String,
    description: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Challenge)]
struct ChallengeView {
    #[serde(flatten)]
    summary: ChallengeSummary,
    pooled_phases: Vec<String>,
    phases: Vec<PhaseView>,
    /// For a team's key: that team's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    team: Option<String>,
}

impl ChallengeView {
    async fn load(app: &App, challenge: Challenge, viewer: &Viewer) -> Result<Self> {
        let Challenge { slug, title, description, pooled_phases } = challenge;
        let mut phases = Vec::new();
        for phase in Phase::list(&app.store, &slug).await? {
            phases.push(PhaseView::load(app, phase, viewer).await?);
        }
        let team = viewer.member().ok().flatten().map(|team| team.name.clone());
        Ok(Self {
            summary: ChallengeSummary { slug, title, description },
            pooled_phases: pooled_phases.0,
            phases,
            team,
        })
    }
}
