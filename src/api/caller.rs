//! Who sent a request.

use axum::extract::FromRequestParts;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;

use super::App;
use super::access::link_token;
use crate::auth::{self, Caller};
use crate::error::{Code, Error, Result};
use crate::store::keys::Key;

/// The request's key, of any role, if it has one. A key that isn't valid is refused.
pub struct Bearer(pub Option<Key>);

impl FromRequestParts<App> for Bearer {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let Some(header) = parts.headers.get(AUTHORIZATION) else { return Ok(Self(None)) };
        match header.to_str().unwrap_or_default().split_once(' ') {
            Some((scheme, secret)) if scheme.eq_ignore_ascii_case("bearer") => {
                Ok(Self(Some(auth::find_key(&app.store, secret.trim()).await?)))
            }
            _ => Err(auth::unauthorized("the Authorization header holds no bearer key")),
        }
    }
}

impl FromRequestParts<App> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        // The guard of an open server lets a request with a token by, so that request must never count as local.
        if link_token(&parts.uri).is_some() {
            return Err(Error::new(Code::Forbidden, "a link opens only its own film, and can't make or end links"));
        }
        let Bearer(key) = Bearer::from_request_parts(parts, app).await?;
        Self::identify(&app.store, key).await
    }
}
