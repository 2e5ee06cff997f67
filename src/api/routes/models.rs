use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::Response;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::App;
use crate::api::job::{self, IdempotencyKey, Started, Wait};
use crate::auth::Caller;
use crate::cases::adaptation::{Adapt, Options};
use crate::error::{Code, Error, Result};
use crate::queue::NewJob;
use crate::store::models::{self, ModelRow};
use crate::store::time;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(create_model, list_models)).routes(routes!(delete_model))
}

/// Adapt a model to your approved films
///
/// It needs ten or more. Once the job has succeeded, send the name as `model` with a film: nothing else uses it.
#[utoipa::path(
    post, path = "/v1/models", tag = "models", params(Wait, IdempotencyKey), request_body = ModelRequest, responses(Started),
)]
async fn create_model(
    State(app): State<App>,
    caller: Caller,
    key: IdempotencyKey,
    Query(wait): Query<Wait>,
    Json(ModelRequest { name, from, replace }): Json<ModelRequest>,
) -> Result<Response> {
    let options = Options { name, from, replace };
    options.check(&app, caller.name()).await?;
    let owner = caller.name().map(Into::into);
    job::submit::<Adapt>(&app, NewJob { owner, reference: None, options, inputs: Vec::new() }, wait, key).await
}

/// List models
///
/// The server's, and then your adapted ones. An admin sees every clinic's, but can use only its own.
#[utoipa::path(
    get, path = "/v1/models", tag = "models", responses((status = 200, description = "The models", body = ModelList)),
)]
async fn list_models(State(app): State<App>, caller: Caller) -> Result<Json<ModelList>> {
    let shared = app.models.all().map(|model| ModelView {
        name: model.name.clone(),
        version: model.version.clone(),
        adapted: None,
    });
    let adapted = models::list(&app.store.reader, caller.confined_to()).await?;
    Ok(Json(ModelList { models: shared.chain(adapted.into_iter().map(Into::into)).collect() }))
}

/// Delete an adapted model
///
/// Results that it gave stay as they are. A waiting job that names it will fail.
#[utoipa::path(
    delete, path = "/v1/models/{name}", tag = "models",
    params(("name" = String, Path, description = "The model's name"), OwnerQuery),
    responses((status = 204, description = "Deleted")),
)]
async fn delete_model(
    State(app): State<App>,
    caller: Caller,
    Path(name): Path<String>,
    Query(query): Query<OwnerQuery>,
) -> Result<StatusCode> {
    let owner = query.clinic.as_deref().or(caller.name()).unwrap_or_default();
    let visible = models::list(&app.store.reader, caller.confined_to()).await?;
    let none = || Error::new(Code::NotFound, "you have no adapted model of that name: GET /v1/models lists them");
    let model = visible.iter().find(|model| model.owner == owner && model.name == name).ok_or_else(none)?;
    models::delete(&app.store, model).await.map(|()| StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ModelRequest {
    /// Up to 40 letters, digits, `-`, `_` and `.`.
    #[schema(example = "ours")]
    name: String,
    /// The model to start from.
    #[schema(example = "default")]
    from: Option<String>,
    /// Take the place of your model of this name, if you have one.
    #[serde(default)]
    replace: bool,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct OwnerQuery {
    /// For an admin: whose model it is. Empty for one that was made before the first key.
    clinic: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct ModelList {
    models: Vec<ModelView>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Model)]
struct ModelView {
    name: String,
    version: String,
    /// Null for a model of the server's.
    adapted: Option<Adapted>,
}

#[derive(Serialize, ToSchema)]
struct Adapted {
    /// Null if it was made before the first key.
    clinic: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
    films: i64,
    /// By how much it lowered the mean error on those films, cross-validated.
    gain_mm: f64,
}

impl From<ModelRow> for ModelView {
    fn from(ModelRow { owner, name, version, films, gain_mm, created_at, .. }: ModelRow) -> Self {
        let clinic = Some(owner).filter(|owner| !owner.is_empty());
        Self { name, version, adapted: Some(Adapted { clinic, created_at: time(created_at), films, gain_mm }) }
    }
}
