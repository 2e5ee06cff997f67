//! The public pages that lead to the boards.

use axum::extract::State;
use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use utoipa_axum::router::OpenApiRouter;

use super::Scope;
use crate::api::App;
use crate::challenge::Phase;
use crate::error::Result;
use crate::store::challenges;
use crate::web::leaderboard;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().route("/challenges", get(show_challenges)).route("/challenges/{slug}", get(show_challenge))
}

pub fn html(page: String) -> Response {
    ([(CONTENT_SECURITY_POLICY, leaderboard::POLICY.as_str())], Html(page)).into_response()
}

async fn show_challenges(State(app): State<App>) -> Result<Response> {
    Ok(html(leaderboard::index_page(&challenges::list(&app.store).await?)))
}

async fn show_challenge(State(app): State<App>, Scope { challenge, .. }: Scope) -> Result<Response> {
    Ok(html(leaderboard::challenge_page(&challenge, &Phase::list(&app.store, &challenge.slug).await?)))
}
