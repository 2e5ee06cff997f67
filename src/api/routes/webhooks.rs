use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::App;
use crate::auth::Caller;
use crate::error::{Code, Error, Result};
use crate::events::Event;
use crate::events::webhooks::{Message, register};
use crate::store::events::EventType;
use crate::store::jobs::Status;
use crate::store::time;
use crate::store::webhooks::{self, Delivery, Webhook};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(create_webhook, list_webhooks))
        .routes(routes!(delete_webhook))
        .routes(routes!(list_deliveries))
}

/// Add a webhook
///
/// It is told of each of one clinic's jobs as it ends, or else of the `events` that it names. Its address must be in the server's `webhook_origins`.
#[utoipa::path(
    post, path = "/v1/webhooks", tag = "webhooks", request_body = NewWebhook,
    responses((status = 201, description = "The webhook, with its secret", body = WebhookView)),
)]
async fn create_webhook(
    State(app): State<App>,
    caller: Caller,
    Json(new): Json<NewWebhook>,
) -> Result<(StatusCode, Json<WebhookView>)> {
    let no_key = "a webhook tells of the jobs made with a key: make one with `sella key create`, and send it";
    let owner = new.clinic.as_deref().or(caller.name()).ok_or_else(|| Error::new(Code::Forbidden, no_key))?;
    if caller.confined_to().is_some_and(|own| own != owner) {
        return Err(Error::new(Code::Forbidden, "a clinic's key adds only its own webhooks: leave `clinic` out"));
    }
    let webhook = register(&app.store, &app.settings.webhook_origins, owner, &new.url, new.events.as_deref()).await?;
    Ok((StatusCode::CREATED, Json(WebhookView { secret: Some(webhook.secret.clone()), ..webhook.into() })))
}

/// List webhooks
#[utoipa::path(
    get, path = "/v1/webhooks", tag = "webhooks",
    responses((status = 200, description = "Without their secrets", body = WebhookList)),
)]
async fn list_webhooks(State(app): State<App>, caller: Caller) -> Result<Json<WebhookList>> {
    let found = webhooks::list(&app.store.reader, caller.confined_to()).await?;
    Ok(Json(WebhookList { webhooks: found.into_iter().map(Into::into).collect() }))
}

/// Remove a webhook
///
/// Messages that are still to be sent go with it.
#[utoipa::path(
    delete, path = "/v1/webhooks/{id}", tag = "webhooks", params(("id" = String, Path, description = "The webhook's id")),
    responses((status = 204, description = "Removed")),
)]
async fn delete_webhook(State(app): State<App>, caller: Caller, Path(id): Path<String>) -> Result<StatusCode> {
    webhooks::delete(&app.store, &own(&app, &caller, &id).await?.id).await.map(|()| StatusCode::NO_CONTENT)
}

/// See how a webhook's messages have fared
#[utoipa::path(
    get, path = "/v1/webhooks/{id}/deliveries", tag = "webhooks",
    params(("id" = String, Path, description = "The webhook's id")),
    responses((status = 200, description = "Of the newest 100 jobs or events", body = DeliveryList)),
)]
async fn list_deliveries(State(app): State<App>, caller: Caller, Path(id): Path<String>) -> Result<Json<DeliveryList>> {
    let found = webhooks::deliveries(&app.store, &own(&app, &caller, &id).await?.id, 100).await?;
    let mut deliveries = Vec::new();
    for delivery in found {
        deliveries.push(DeliveryView::new(Message::of(&app.store, &delivery).await?, delivery));
    }
    Ok(Json(DeliveryList { deliveries }))
}

async fn own(app: &App, caller: &Caller, id: &str) -> Result<Webhook> {
    let found = webhooks::list(&app.store.reader, caller.confined_to()).await?.into_iter().find(|hook| hook.id == id);
    found.ok_or_else(|| Error::new(Code::NotFound, "there is no webhook with that id: GET /v1/webhooks lists yours"))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewWebhook {
    #[schema(example = "https://practice.example/sella")]
    url: String,
    /// For an admin: the name of the clinic's keys. By default, the caller's own.
    clinic: Option<String>,
    /// The types of event to be told of, instead of each job's end.
    events: Option<Vec<EventType>>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Webhook)]
struct WebhookView {
    id: String,
    clinic: String,
    url: String,
    /// Null if it is told of each job's end.
    #[schema(value_type = Option<Vec<EventType>>)]
    events: Option<Vec<String>>,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
    /// When it answered 410, since when it has been sent nothing.
    #[schema(value_type = Option<String>, format = DateTime)]
    disabled_at: Option<Timestamp>,
    /// Signs the messages. It is shown once.
    #[serde(skip_serializing_if = "Option::is_none")]
    secret: Option<String>,
}

impl From<Webhook> for WebhookView {
    fn from(Webhook { id, owner, url, created_at, disabled_at, events, .. }: Webhook) -> Self {
        let events = events.map(|names| names.split(' ').map(Into::into).collect());
        Self {
            id,
            clinic: owner,
            url,
            events,
            created_at: time(created_at),
            disabled_at: disabled_at.map(time),
            secret: None,
        }
    }
}

#[derive(Serialize, ToSchema)]
struct WebhookList {
    webhooks: Vec<WebhookView>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Delivery)]
struct DeliveryView {
    job: String,
    /// The job's, in a message of its end.
    status: Option<Status>,
    /// In a message of an event.
    #[serde(skip_serializing_if = "Option::is_none")]
    event: Option<Event>,
    delivered: bool,
    attempts: i64,
    /// Null once it is delivered or given up.
    #[schema(value_type = Option<String>, format = DateTime)]
    next_attempt_at: Option<Timestamp>,
    /// Why the last attempt failed.
    failure: Option<String>,
}

impl DeliveryView {
    fn new(message: Message, Delivery { attempts, due_at, failure, .. }: Delivery) -> Self {
        let (job, status, event) = match message {
            Message::JobEnded { id, status } => (id, Some(status), None),
            Message::Event(event) => (event.case.clone(), None, Some(event)),
        };
        let delivered = due_at.is_none() && failure.is_none();
        Self { job, status, event, delivered, attempts, next_attempt_at: due_at.map(time), failure }
    }
}

#[derive(Serialize, ToSchema)]
struct DeliveryList {
    deliveries: Vec<DeliveryView>,
}
