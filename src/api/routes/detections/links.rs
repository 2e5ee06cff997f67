use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::FilmParams;
use crate::api::App;
use crate::api::access::{Access, own_detection};
use crate::auth::{self, Caller};
use crate::error::{Code, Error, Result};
use crate::store::cases::links::{self, NewLink, Rights};
use crate::store::now;
use crate::store::time;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(create_link, delete_links)).routes(routes!(get_access))
}

/// Make an expiring link to one film
///
/// Its holder needs no key. It also ends when the key that made it is revoked.
#[utoipa::path(
    post, path = "/v1/detections/{id}/links", tag = "detections",
    params(("id" = String, Path, description = "The detection job's id")),
    request_body = LinkRequest,
    responses((status = 201, description = "The link, given only once", body = FilmLink)),
)]
async fn create_link(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
    request: Option<Json<LinkRequest>>,
) -> Result<(StatusCode, Json<FilmLink>)> {
    let Json(LinkRequest { expires_in_s, user, edit, approve, edit_details }) = request.unwrap_or_default();
    if !(1..=MAX_SECONDS).contains(&expires_in_s) {
        return Err(Error::new(Code::InvalidField, format!("expires_in_s: give 1 to {MAX_SECONDS}, which is 30 days")));
    }
    let job = own_detection(&app, &caller, &id).await?;
    let maker = caller.actor();
    let user = auth::person(&maker, "user", user.as_deref())?;
    let rights = Rights { edit, approve, edit_details };
    let token = auth::new_secret()?;
    let expires_at = now() + i64::from(expires_in_s) * 1000;
    let hash = auth::hash(&token);
    let new_link = NewLink { hash: &hash, key_id: caller.key_id(), user: user.as_deref(), rights, expires_at };
    links::insert(&app.store, &job, new_link, &maker).await?;

    let path = |file: &str| format!("/v1/detections/{id}/{file}?token={token}");
    let link = FilmLink {
        expires_at: time(expires_at),
        access: AccessView { user, rights },
        editor: format!("/#film={id}&token={token}"),
        image_png: path("image.png"),
        overlay_png: path("overlay.png"),
        overlay_svg: path("overlay.svg"),
        report_pdf: path("report.pdf"),
        token,
    };
    Ok((StatusCode::CREATED, Json(link)))
}

/// End all links to a film
#[utoipa::path(
    delete, path = "/v1/detections/{id}/links", tag = "detections",
    params(("id" = String, Path, description = "The detection job's id")),
    responses((status = 204, description = "Ended")),
)]
async fn delete_links(State(app): State<App>, caller: Caller, Path(id): Path<String>) -> Result<StatusCode> {
    links::delete_all(&app.store, &own_detection(&app, &caller, &id).await?, &caller.actor()).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// See whom the key or link names, and what it may do to this film
#[utoipa::path(
    get, path = "/v1/detections/{id}/access", tag = "detections", params(FilmParams),
    responses((status = 200, description = "A key has every right", body = AccessView)),
)]
async fn get_access(access: Access) -> Json<AccessView> {
    Json(AccessView { user: access.actor.user, rights: access.rights })
}

#[derive(Serialize, ToSchema)]
#[schema(as = Access)]
struct AccessView {
    /// The person whose name changes and approvals carry.
    user: Option<String>,
    #[serde(flatten)]
    rights: Rights,
}

const MAX_SECONDS: u32 = 30 * 24 * 3600;

#[derive(Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
struct LinkRequest {
    #[schema(minimum = 1, maximum = 2592000)]
    expires_in_s: u32,
    /// The person who will hold it. A key that names its user gives that name, and allows no other.
    user: Option<String>,
    /// The holder may correct the tracing and the scale.
    edit: bool,
    /// The holder may approve, and withdraw an approval.
    approve: bool,
    /// The holder may change the patient's details.
    edit_details: bool,
}

impl Default for LinkRequest {
    fn default() -> Self {
        Self { expires_in_s: 3600, user: None, edit: false, approve: false, edit_details: false }
    }
}

/// Each path starts from the server's address.
#[derive(Serialize, ToSchema)]
struct FilmLink {
    /// As `?token=`, it opens the routes under this film's path.
    token: String,
    #[schema(value_type = String, format = DateTime)]
    expires_at: Timestamp,
    #[serde(flatten)]
    access: AccessView,
    editor: String,
    image_png: String,
    overlay_png: String,
    overlay_svg: String,
    report_pdf: String,
}
