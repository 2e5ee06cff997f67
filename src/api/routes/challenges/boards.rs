use axum::extract::{Query, State};
use axum::http::HeaderMap;
use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::scope::{ChallengePath, PhasePath};
use super::{PhaseScope, Scope, board_cache};
use crate::api::{App, browsers};
use crate::challenge::Phase;
use crate::challenge::board::Board;
use crate::error::{Code, Error, Result};
use crate::spreadsheet::CSV_TYPE;
use crate::web::leaderboard;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(get_leaderboard)).routes(routes!(get_pooled_leaderboard))
}

/// Read a phase's leaderboard
///
/// No key is needed. A hidden board is for the organiser alone.
#[utoipa::path(
    get, path = "/v1/challenges/{slug}/phases/{phase}/leaderboard", tag = "challenges", params(PhasePath, BoardQuery),
    responses((
        status = 200, description = "The board",
        content((Board = "application/json"), (String = "text/csv"), (String = "text/html")),
    )),
)]
async fn get_leaderboard(
    State(app): State<App>,
    PhaseScope { challenge, viewer, phase }: PhaseScope,
    Query(query): Query<BoardQuery>,
    headers: HeaderMap,
) -> Result<Response> {
    answer(&app, Scope { challenge, viewer }, vec![phase], query.format(&headers)).await
}

/// Read the pooled leaderboard
///
/// It covers the images of all the challenge's `pooled_phases`, and is hidden while any of their boards is.
#[utoipa::path(
    get, path = "/v1/challenges/{slug}/leaderboard", tag = "challenges", params(ChallengePath, BoardQuery),
    responses((
        status = 200, description = "The board",
        content((Board = "application/json"), (String = "text/csv"), (String = "text/html")),
    )),
)]
async fn get_pooled_leaderboard(
    State(app): State<App>,
    scope: Scope,
    Query(query): Query<BoardQuery>,
    headers: HeaderMap,
) -> Result<Response> {
    let mut phases = Vec::new();
    for slug in &scope.challenge.pooled_phases.0 {
        phases.push(Phase::find(&app.store.reader, &scope.challenge.slug, slug).await?);
    }
    answer(&app, scope, phases, query.format(&headers)).await
}

async fn answer(app: &App, scope: Scope, phases: Vec<Phase>, format: Format) -> Result<Response> {
    if !phases.iter().all(|phase| phase.shows_scores_to(&scope.viewer)) {
        return match format {
            Format::Html => Ok(browsers::html(leaderboard::board_page(&scope.challenge, &phases, None))),
            _ => Err(Error::new(Code::Forbidden, "the board is hidden: ask again once the organiser has revealed it")),
        };
    }
    let board = board_cache::board(app, &phases).await?;
    let write = move || {
        let (media_type, body) = match format {
            Format::Html => {
                return Ok(browsers::html(leaderboard::board_page(&scope.challenge, &phases, Some(&board))));
            }
            Format::Csv => (CSV_TYPE, board.csv()?),
            Format::Json => ("application/json", serde_json::to_vec(&board).map_err(Error::internal)?),
        };
        Ok(([(CONTENT_TYPE, media_type)], body).into_response())
    };
    app.interactive.run(write).await
}

/// Other names are passed over, since mail and social sites add their own to a link.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct BoardQuery {
    /// By default JSON, unless `Accept` starts with another of them, as a browser's does.
    #[param(inline)]
    format: Option<Format>,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = BoardFormat)]
enum Format {
    Json,
    Csv,
    Html,
}

impl BoardQuery {
    fn format(&self, headers: &HeaderMap) -> Format {
        self.format.unwrap_or(match headers.get(ACCEPT).map(|value| value.as_bytes()) {
            Some(accepted) if accepted.starts_with(b"text/html") => Format::Html,
            Some(accepted) if accepted.starts_with(b"text/csv") => Format::Csv,
            _ => Format::Json,
        })
    }
}
