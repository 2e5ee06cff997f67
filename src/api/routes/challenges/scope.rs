//! What a request's path names, and who its sender is there.

use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use utoipa::IntoParams;

use crate::api::problem::rejection;
use crate::api::{App, Bearer};
use crate::challenge::{Phase, Viewer};
use crate::error::{Error, Result};
use crate::store::challenges::{self, Challenge};

pub struct Scope {
    pub challenge: Challenge,
    pub viewer: Viewer,
}

pub struct PhaseScope {
    pub challenge: Challenge,
    pub viewer: Viewer,
    pub phase: Phase,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct ChallengePath {
    /// The challenge's slug.
    slug: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct PhasePath {
    /// The challenge's slug.
    slug: String,
    /// The phase's slug.
    phase: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct SubmissionPath {
    /// The submission's id.
    pub id: String,
}

impl FromRequestParts<App> for Scope {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let Bearer(key) = Bearer::from_request_parts(parts, app).await?;
        let ChallengePath { slug } = path(parts).await?;
        let challenge = challenges::get(&app.store.reader, &slug).await?;
        Ok(Self { viewer: Viewer::identify(&app.store, key, &slug).await?, challenge })
    }
}

impl FromRequestParts<App> for PhaseScope {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let Scope { challenge, viewer } = Scope::from_request_parts(parts, app).await?;
        let PhasePath { slug, phase } = path(parts).await?;
        Ok(Self { phase: Phase::find(&app.store.reader, &slug, &phase).await?, challenge, viewer })
    }
}

impl PhaseScope {
    /// Lets through the organiser and the teams that the phase admits.
    pub fn require_participant(&self) -> Result<()> {
        self.viewer.member()?.map_or(Ok(()), |team| self.phase.require_admitted(&team.name))
    }
}

async fn path<T: DeserializeOwned + Send>(parts: &mut Parts) -> Result<T> {
    let found = Path::<T>::from_request_parts(parts, &()).await;
    Ok(found.map_err(|cause| rejection(cause.status(), cause.body_text()))?.0)
}
