//! What every request gets: an id, a line in the log, metrics and safe headers.

use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use axum::extract::{MatchedPath, Request};
use axum::http::HeaderValue;
use axum::http::header::{CACHE_CONTROL, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use tracing::Instrument;

use super::Problem;
use crate::error::{Error, Result};

pub async fn observe(request: Request, next: Next) -> Response {
    let started = Instant::now();
    let id = uuid::Uuid::new_v4().simple().to_string();
    // The span is at the highest level so that every log level keeps the id.
    // The route's pattern, since a path or a query may name a patient.
    let route = request.extensions().get::<MatchedPath>().map_or("unknown", MatchedPath::as_str).to_owned();
    let span = tracing::error_span!("request", %id, method = %request.method(), %route);

    let only_reads = request.method().is_safe();
    let answer = AssertUnwindSafe(next.run(request)).catch_unwind().map(Result::ok).instrument(span.clone());
    // A change gets a task of its own, so that a client that hangs up can't stop it half-way.
    let answer = if only_reads { answer.await } else { tokio::spawn(answer).await.ok().flatten() };
    let mut response = answer.unwrap_or_else(|| Error::internal("a fault in sella: please report it").into_response());

    span.in_scope(|| record(route, &response, started.elapsed()));
    let headers = response.headers_mut();
    headers.extend(HeaderValue::from_str(&id).map(|id| (axum::http::HeaderName::from_static("x-request-id"), id)));
    for (name, value) in
        [(CACHE_CONTROL, "no-store"), (X_CONTENT_TYPE_OPTIONS, "nosniff"), (REFERRER_POLICY, "no-referrer")]
    {
        headers.entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

pub fn install_metrics() -> Result<PrometheusHandle> {
    const SECONDS: &[f64] = &[0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0, 15.0, 60.0, 300.0];
    let builder = PrometheusBuilder::new().set_buckets(SECONDS);
    let handle = builder.and_then(PrometheusBuilder::install_recorder).map_err(Error::internal)?;
    // Samples pile up until they are folded into buckets, whether or not anyone reads them.
    let upkeep = handle.clone();
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(Duration::from_secs(5)).await;
            upkeep.run_upkeep();
        }
    });
    Ok(handle)
}

fn record(route: String, response: &Response, elapsed: Duration) {
    let problem = response.extensions().get::<Problem>();
    let status = response.status().as_u16();
    let code = problem.map(|problem| problem.code.name());
    let ms = elapsed.as_micros() as f64 / 1000.0;
    match problem {
        Some(Problem { detail, code: known, .. }) if known.has_safe_detail() => {
            tracing::error!(status, code, ms, cause = detail, "answered");
        }
        None if ["/healthz", "/readyz", "/metrics"].contains(&route.as_str()) => {
            tracing::debug!(status, ms, "answered")
        }
        _ => tracing::info!(status, code, ms, "answered"),
    }
    if let Some(code) = code {
        metrics::counter!("sella_http_errors_total", "code" => code).increment(1);
    }
    metrics::counter!("sella_http_requests_total", "route" => route.clone(), "status" => status.to_string())
        .increment(1);
    metrics::histogram!("sella_http_request_seconds", "route" => route).record(elapsed);
}
