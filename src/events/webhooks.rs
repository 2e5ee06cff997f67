//! Telling a clinic's software that a job has ended, or of an event, to the Standard Webhooks specification.

use indexmap::IndexSet;
use reqwest::Url;
use serde::Serialize;

use super::{Event, signature};
use crate::error::{Code, Error, Result};
use crate::store::events::{self, EventType};
use crate::store::jobs::Status;
use crate::store::keys::{self, Role};
use crate::store::webhooks::{self, Delivery, Webhook};
use crate::store::{Store, new_id, now};

const MAX_ENDPOINTS: usize = 10;
const MAX_URL_BYTES: usize = 2000;

/// The body of a message.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Message {
    JobEnded { id: String, status: Status },
    Event(Event),
}

impl Message {
    pub async fn of(store: &Store, delivery: &Delivery) -> Result<Self> {
        let Some(status) = delivery.status.clone() else {
            return Ok(Self::Event(events::get(store, &delivery.subject).await?.into()));
        };
        Ok(Self::JobEnded { id: delivery.subject.clone(), status: status.try_into().map_err(Error::internal)? })
    }
}

/// Adds an endpoint for the keys of this name. It is told of these types of event, or else of each job's end.
pub async fn register(
    store: &Store,
    origins: &[String],
    owner: &str,
    url: &str,
    types: Option<&[EventType]>,
) -> Result<Webhook> {
    let url = allowed(origins, url)?.into();
    if types.is_some_and(<[_]>::is_empty) {
        let cure = "name at least one type, or leave it out to be told of each job's end";
        return Err(Error::new(Code::InvalidField, cure).about("events"));
    }
    let names = types.map(|types| IndexSet::<_>::from_iter(types.iter().map(|r#type| r#type.name())));
    let events = names.map(|names| Vec::from_iter(names).join(" "));
    if !keys::list(store).await?.iter().any(|key| key.name == owner && key.role != Role::Team) {
        return Err(Error::new(Code::InvalidField, "clinic: no key has that name: `sella key list` shows the names"));
    }
    let mut db = store.write().await?;
    db.lock("webhooks").await?;
    if webhooks::list(&mut *db, Some(owner)).await?.len() >= MAX_ENDPOINTS {
        return Err(Error::new(Code::Conflict, format!("a clinic may have {MAX_ENDPOINTS} webhooks: delete one")));
    }
    let id = new_id();
    let secret = signature::new_secret()?;
    let webhook = Webhook { id, owner: owner.into(), url, secret, created_at: now(), disabled_at: None, events };
    webhooks::insert(&mut db, &webhook).await?;
    db.commit().await?;
    Ok(webhook)
}

/// Gives the parsed URL, so that what was checked is what is called.
pub(super) fn allowed(origins: &[String], url: &str) -> Result<Url> {
    let plain =
        |url: &Url| ["http", "https"].contains(&url.scheme()) && url.username().is_empty() && url.password().is_none();
    let Some(url) = Url::parse(url).ok().filter(|url| plain(url) && url.as_str().len() <= MAX_URL_BYTES) else {
        let cure = format!("give an https or http URL of at most {MAX_URL_BYTES} bytes, with no user or password");
        return Err(Error::new(Code::InvalidField, cure).about("url"));
    };
    match url.origin().ascii_serialization() {
        origin if origins.contains(&origin) => Ok(url),
        origin => {
            let cure = "ask the server's operator to add it to webhook_origins";
            Err(Error::new(Code::Forbidden, format!("this server sends nothing to {origin}: {cure}")))
        }
    }
}
