//! Empties the outbox. Each endpoint is served by a task of its own, so a slow one holds up no other.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use tokio::sync::{Notify, watch};
use tokio::task::JoinHandle;

use super::signature;
use super::webhooks::{Message, allowed};
use crate::error::{Error, Result, causes};
use crate::settings::Settings;
use crate::store::json::to_json;
use crate::store::webhooks::{self, Delivery, LONGEST_WAIT_MS, Webhook};
use crate::store::{Store, now};

pub struct Courier {
    store: Store,
    origins: Vec<String>,
    client: reqwest::Client,
    woken: Notify,
}

const TIME_LIMIT: Duration = Duration::from_secs(15);
const MAX_ATTEMPTS: i64 = 12;

impl Courier {
    /// `None` if no address is allowed. A message on its way holds a copy of `stopping`, so shutdown waits for it.
    pub fn start(settings: &Settings, store: &Store, stopping: watch::Receiver<bool>) -> Result<Option<Arc<Self>>> {
        if settings.webhook_origins.is_empty() {
            return Ok(None);
        }
        // A redirect or a proxy would take a message to an address that is not on the list.
        let client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).no_proxy();
        let client = client.timeout(TIME_LIMIT).user_agent("sella").build().map_err(Error::internal)?;
        let origins = settings.webhook_origins.clone();
        let courier = Arc::new(Self { store: store.clone(), origins, client, woken: Notify::new() });
        tokio::spawn(courier.clone().run(stopping));
        Ok(Some(courier))
    }

    pub fn wake(&self) {
        self.woken.notify_one();
    }

    async fn run(self: Arc<Self>, mut stopping: watch::Receiver<bool>) {
        let mut rounds: HashMap<String, JoinHandle<()>> = HashMap::new();
        while !*stopping.borrow() {
            rounds.retain(|_, round| !round.is_finished());
            let due = webhooks::with_due_messages(&self.store).await;
            for webhook in due.inspect_err(|error| tracing::error!(%error, "can't read the outbox")).unwrap_or_default()
            {
                let start = || tokio::spawn(self.clone().round(webhook.clone(), stopping.clone()));
                rounds.entry(webhook.id.clone()).or_insert_with(start);
            }
            tokio::select! {
                _ = stopping.changed() => {}
                _ = tokio::time::timeout(Duration::from_secs(1), self.woken.notified()) => {}
            }
        }
    }

    async fn round(self: Arc<Self>, webhook: Webhook, stopping: watch::Receiver<bool>) {
        while !*stopping.borrow() {
            match self.deliver_one(&webhook).await {
                Ok(true) => {}
                Ok(false) => return,
                Err(error) => return tracing::error!(%error, "can't update the outbox"),
            }
        }
    }

    /// False if nothing is due, or the endpoint wants no more for now.
    async fn deliver_one(&self, webhook: &Webhook) -> Result<bool> {
        let lease_ms = TIME_LIMIT.as_millis() as i64 + 5000;
        let Some(delivery) = webhooks::claim(&self.store, &webhook.id, lease_ms).await? else { return Ok(false) };
        let body = to_json(&Message::of(&self.store, &delivery).await?)?;
        let answer = self.send(webhook, &delivery, body).await;
        let refusal = answer.as_ref().ok().filter(|answer| !answer.status().is_success());
        let is_gone = refusal.is_some_and(|answer| answer.status() == StatusCode::GONE);
        let pause_ms = refusal.and_then(|answer| retry_after_ms(answer.headers().get(RETRY_AFTER)?.to_str().ok()?));
        let failure = refusal.map(|answer| format!("it answered {}", answer.status().as_u16())).or(answer.err());
        let back_off = back_off_ms(delivery.attempts).filter(|_| failure.is_some() && !is_gone);
        let retry_ms = back_off.map(|ms| ms.max(pause_ms.unwrap_or(0)));
        if let Some(cause) = &failure {
            let attempt = delivery.attempts;
            let again = retry_ms.is_some();
            tracing::warn!(webhook = webhook.id, subject = delivery.subject, attempt, again, cause, "a webhook failed");
        }
        let outcome = if failure.is_some() { "failed" } else { "delivered" };
        metrics::counter!("sella_webhook_attempts_total", "outcome" => outcome).increment(1);
        if is_gone {
            webhooks::disable(&self.store, &webhook.id, "the endpoint is disabled, since it answered 410").await?;
        } else if let Some(ms) = pause_ms {
            webhooks::pause(&self.store, &webhook.id, ms).await?;
        }
        webhooks::settle(&self.store, &delivery, failure.as_deref(), retry_ms).await?;
        Ok(!is_gone && pause_ms.is_none())
    }

    /// The error leaves out the URL, which may have a token in it.
    async fn send(&self, webhook: &Webhook, delivery: &Delivery, body: String) -> Result<reqwest::Response, String> {
        // The operator may have shortened the list since the endpoint was added.
        let url = allowed(&self.origins, &webhook.url).map_err(|_| "its address is not in webhook_origins")?;
        let id = format!("msg_{}_{}", delivery.subject, webhook.id);
        let seconds = now() / 1000;
        let signature = signature::sign(&webhook.secret, &id, seconds, &body).map_err(|error| error.detail)?;
        let request = self.client.post(url).header(CONTENT_TYPE, "application/json").header("webhook-id", id);
        let request = request.header("webhook-timestamp", seconds).header("webhook-signature", signature);
        match request.body(body).send().await {
            Ok(answer) => Ok(answer),
            Err(error) if error.is_timeout() => Err(format!("it gave no answer in {} s", TIME_LIMIT.as_secs())),
            Err(error) => {
                let cause = causes(&error.without_url()).last().map(ToString::to_string).unwrap_or_default();
                Err(format!("it can't be reached: {cause:.200}"))
            }
        }
    }
}

/// The header gives either seconds or a date.
fn retry_after_ms(header: &str) -> Option<i64> {
    let until_date = || Some(jiff::fmt::rfc2822::parse(header).ok()?.timestamp().as_millisecond() - now());
    let ms = header.parse::<i64>().ok().map(|seconds| seconds.saturating_mul(1000)).or_else(until_date)?;
    Some(ms.clamp(0, LONGEST_WAIT_MS))
}

/// One second, then four times as long each time up to twelve hours, with a tenth at random to spread a crowd.
fn back_off_ms(attempts: i64) -> Option<i64> {
    let ms = (attempts < MAX_ATTEMPTS).then(|| (1000 << (2 * (attempts - 1))).min(LONGEST_WAIT_MS))?;
    Some(ms + fastrand::i64(0..=ms / 10))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_message_is_given_up_after_about_two_days() {
        let hours = (1..).map_while(super::back_off_ms).sum::<i64>() / 3_600_000;
        assert!((42..47).contains(&hours), "{hours}");
    }
}
