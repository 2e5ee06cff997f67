//! What the sites in `allowed_origins` may do: call the API from their pages, and frame ours.

use std::time::Duration;

use axum::Router;
use axum::http::header::{
    AUTHORIZATION, CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE, ETAG, IF_MATCH, LOCATION, RETRY_AFTER,
};
use axum::http::{HeaderName, HeaderValue, Method};
use tower_http::cors::CorsLayer;
use tower_http::set_header::SetResponseHeaderLayer;

use super::App;
use crate::settings::Settings;

pub fn allow(router: Router<App>, settings: &Settings) -> Router<App> {
    let framing = HeaderValue::from_str(&frame_ancestors(settings)).ok();
    let router = router.layer(SetResponseHeaderLayer::if_not_present(CONTENT_SECURITY_POLICY, framing));
    let origins: Vec<HeaderValue> = settings.allowed_origins.iter().filter_map(|origin| origin.parse().ok()).collect();
    if origins.is_empty() {
        return router;
    }
    let [allow_edit, request_id] = ["allow-edit", "x-request-id"].map(HeaderName::from_static);
    let cors = CorsLayer::new()
        .allow_origin(origins)
        .allow_methods([Method::GET, Method::POST, Method::PATCH, Method::DELETE])
        .allow_headers([AUTHORIZATION, CONTENT_TYPE, IF_MATCH, HeaderName::from_static("idempotency-key")])
        .expose_headers([CONTENT_DISPOSITION, ETAG, LOCATION, RETRY_AFTER, allow_edit, request_id])
        .max_age(Duration::from_secs(600));
    router.layer(cors)
}

/// The directive of a content security policy.
pub fn frame_ancestors(settings: &Settings) -> String {
    settings.allowed_origins.iter().fold("frame-ancestors 'self'".into(), |list, origin| format!("{list} {origin}"))
}
