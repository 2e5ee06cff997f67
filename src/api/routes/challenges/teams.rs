use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Scope;
use super::scope::ChallengePath;
use crate::api::App;
use crate::challenge::teams;
use crate::error::Result;
use crate::store::challenges::teams::{Team, list};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(create_team, list_teams)).routes(routes!(replace_team_key))
}

/// Add a team
#[utoipa::path(
    post, path = "/v1/challenges/{slug}/teams", tag = "challenges", params(ChallengePath), request_body = NewTeam,
    responses((status = 201, description = "The team and its key", body = TeamKey)),
)]
async fn create_team(
    State(app): State<App>,
    scope: Scope,
    Json(new): Json<NewTeam>,
) -> Result<(StatusCode, Json<TeamKey>)> {
    scope.viewer.require_organiser(&app.store).await?;
    let (team, key) = teams::create(&app.store, &scope.challenge.slug, &new.name).await?;
    Ok((StatusCode::CREATED, Json(TeamKey { team: team.into(), key })))
}

/// List the teams
#[utoipa::path(
    get, path = "/v1/challenges/{slug}/teams", tag = "challenges", params(ChallengePath),
    responses((status = 200, description = "By name", body = TeamList)),
)]
async fn list_teams(State(app): State<App>, scope: Scope) -> Result<Json<TeamList>> {
    scope.viewer.require_organiser(&app.store).await?;
    Ok(Json(TeamList { teams: list(&app.store, &scope.challenge.slug).await?.into_iter().map(Into::into).collect() }))
}

/// Replace a team's key
///
/// For the organiser alone, so that someone with a leaked key can't shut its team out. The old key stops at once.
#[utoipa::path(
    post, path = "/v1/challenges/{slug}/teams/{team}/key", tag = "challenges",
    params(ChallengePath, TeamPath),
    responses((status = 200, description = "The team and its new key", body = TeamKey)),
)]
async fn replace_team_key(
    State(app): State<App>,
    scope: Scope,
    Path(TeamPath { team }): Path<TeamPath>,
) -> Result<Json<TeamKey>> {
    scope.viewer.require_organiser(&app.store).await?;
    let (team, key) = teams::replace_key(&app.store, &scope.challenge.slug, &team).await?;
    Ok(Json(TeamKey { team: team.into(), key }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct TeamPath {
    /// The team's name or id.
    team: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewTeam {
    /// As the board shows it.
    name: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Team)]
struct TeamView {
    id: String,
    name: String,
}

impl From<Team> for TeamView {
    fn from(Team { id, name, .. }: Team) -> Self {
        Self { id, name }
    }
}

#[derive(Serialize, ToSchema)]
struct TeamKey {
    #[serde(flatten)]
    team: TeamView,
    /// Shown only here: the server keeps just its hash.
    key: String,
}

#[derive(Serialize, ToSchema)]
struct TeamList {
    teams: Vec<TeamView>,
}
