//! The HTTP service. Each file in `routes` holds one resource; the other files here are what they share.

mod access;
mod answers;
mod browsers;
mod caller;
mod connections;
pub mod form;
mod if_match;
pub mod job;
mod observe;
mod open_guard;
mod origins;
mod paging;
mod problem;
mod routes;
mod server;
mod spec;

use std::ops::Deref;
use std::sync::Arc;

use axum::Router;
use axum::middleware::{from_fn, from_fn_with_state, map_response, map_response_with_state};
use metrics_exporter_prometheus::PrometheusHandle;

pub use caller::Bearer;
pub use problem::Problem;
pub use server::{serve, work};
pub use spec::yaml as openapi_yaml;

use crate::queue::{Context, Queue};

/// The state of every route. It derefs to the [`Context`]: `app.store`, `app.settings`, `app.interactive`.
#[derive(Clone)]
pub struct App {
    pub queue: Arc<Queue>,
    answers: answers::Budget,
    metrics: PrometheusHandle,
}

impl Deref for App {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.queue.context
    }
}

/// A request passes the layers from the last to the first.
fn router(app: App, routes: Router<App>) -> Router {
    let bounded = routes.layer(map_response_with_state(app.clone(), answers::bound));
    let guarded =
        bounded.layer(from_fn_with_state(app.clone(), open_guard::guard)).layer(map_response(problem::from_rejection));
    let guided = guarded.layer(from_fn(browsers::guide));
    origins::allow(guided, &app.settings).layer(from_fn(observe::observe)).with_state(app)
}
