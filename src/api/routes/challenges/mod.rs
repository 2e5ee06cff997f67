//! Challenges. Each handler takes a [`Scope`] or a [`PhaseScope`], and checks its viewer before anything else.

mod board_cache;
mod boards;
mod overview;
mod pages;
mod phase_request;
mod phases;
mod scope;
mod submission_view;
mod submissions;
mod teams;
mod withdrawals;

use scope::{PhaseScope, Scope};
use utoipa_axum::router::OpenApiRouter;

use crate::api::App;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .merge(overview::routes())
        .merge(teams::routes())
        .merge(phases::routes())
        .merge(submissions::routes())
        .merge(withdrawals::routes())
        .merge(boards::routes())
        .merge(pages::routes())
}
