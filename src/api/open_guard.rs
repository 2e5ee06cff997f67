//! A server with no key trusts whoever reaches it, so it must not be reached through a web page or a proxy.
//!
//! Only a proxy that leaves a sign can be refused. One in HTTP/1.1 that rewrites `Host` and adds nothing sends the very bytes
//! that `curl` does. Nor does its process give it away: a clinic's own software also listens on the network and calls us.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{Uri, Version};
use axum::middleware::Next;
use axum::response::Response;

use super::App;
use super::access::link_token;
use crate::auth::{self, HOW_TO_MAKE_A_KEY};
use crate::error::{Code, Error, Result};

pub async fn guard(State(app): State<App>, request: Request, next: Next) -> Result<Response> {
    if let Some(sign) = foreign_sign(&request)
        && auth::is_open(&app.store).await?
    {
        let cure = format!("use http://localhost directly, or make a key with `{HOW_TO_MAKE_A_KEY}`");
        return Err(Error::new(Code::ForeignRequest, format!("this server has no key, and {sign}: {cure}")));
    }
    Ok(next.run(request).await)
}

/// The page holds no data, and a film's routes check a link's token. Even an allowed origin gets no more than that,
/// or one script on its site could read every film.
fn may_be_embedded(uri: &Uri) -> bool {
    uri.path() == "/" || (uri.path().starts_with("/v1/detections/") && link_token(uri).is_some())
}

fn foreign_sign(request: &Request) -> Option<&'static str> {
    let headers = request.headers();
    let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = text("host").unwrap_or_default();
    let other_origin = text("origin").is_some_and(|origin| !origin.eq_ignore_ascii_case(&format!("http://{host}")));
    // A browser sends no Origin for another site's images and frames. Following its link is harmless.
    let embedded = matches!(text("sec-fetch-site"), Some("cross-site" | "same-site"))
        && text("sec-fetch-dest") != Some("document");
    if !is_loopback(host) {
        Some("the request's Host is not this machine")
    } else if (other_origin || embedded) && !may_be_embedded(request.uri()) {
        Some("the request comes from another site's page")
    } else if headers.keys().any(|name| is_forwarding(name.as_str())) {
        Some("the request came through a proxy")
    } else if request.version() < Version::HTTP_11 {
        // The bare `proxy_pass` of older nginx leaves no other sign, and no browser speaks this version.
        Some("the request is in HTTP/1.0, as from a proxy")
    } else {
        None
    }
}

fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost") || name.parse::<IpAddr>().is_ok_and(|ip| ip.to_canonical().is_loopback())
    })
}

fn is_forwarding(header: &str) -> bool {
    header.contains("forwarded")
        || ["via", "x-real-ip", "x-client-ip", "true-client-ip", "cf-connecting-ip"].contains(&header)
}
