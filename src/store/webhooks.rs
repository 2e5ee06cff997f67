//! Endpoints, and the outbox of messages for them.

use sqlx::{AnyExecutor, AssertSqlSafe};

use super::events::EventType;
use super::{Connection, Store};
use crate::error::Result;

#[derive(Clone, sqlx::FromRow)]
pub struct Webhook {
    pub id: String,
    pub owner: String,
    pub url: String,
    pub secret: String,
    pub created_at: i64,
    /// When it answered 410.
    pub disabled_at: Option<i64>,
    /// The names of the types that it subscribes to, with spaces between. With none, it is told of each job's end.
    pub events: Option<String>,
}

#[derive(sqlx::FromRow)]
pub struct Delivery {
    pub webhook_id: String,
    /// The id of the job that has ended, or the UUID of the event.
    pub subject: String,
    /// The job's, as it ended. An event has none.
    pub status: Option<String>,
    pub attempts: i64,
    pub due_at: Option<i64>,
    pub failure: Option<String>,
}

pub async fn insert(db: &mut Connection, hook: &Webhook) -> Result<()> {
    let query = sqlx::query(
        "INSERT INTO webhooks (id, owner, url, secret, created_at, events) VALUES ($1, $2, $3, $4, $5, $6)",
    );
    let query = query.bind(&hook.id).bind(&hook.owner).bind(&hook.url).bind(&hook.secret);
    query.bind(hook.created_at).bind(&hook.events).execute(db).await?;
    Ok(())
}

/// One owner's, or all. Oldest first.
pub async fn list(db: impl AnyExecutor<'_>, owner: Option<&str>) -> Result<Vec<Webhook>> {
    let query = sqlx::query_as("SELECT * FROM webhooks WHERE owner = COALESCE($1, owner) ORDER BY id");
    Ok(query.bind(owner).fetch_all(db).await?)
}

/// With the messages that are still to be sent.
pub async fn delete(store: &Store, id: &str) -> Result<()> {
    let mut db = store.write().await?;
    sqlx::query("DELETE FROM webhooks WHERE id = $1").bind(id).execute(&mut *db).await?;
    Ok(db.commit().await?)
}

/// Adds a message about a job that has just ended, for each endpoint of its owner.
pub(super) async fn enqueue(db: &mut Connection, job_id: &str) -> Result<()> {
    let query = sqlx::query(
        "INSERT INTO deliveries (webhook_id, subject, job_id, status, attempts, due_at)
         SELECT w.id, j.id, j.id, j.status, 0, (SELECT ms FROM clock) FROM jobs j JOIN webhooks w ON w.owner = j.owner
         WHERE j.id = $1 AND w.disabled_at IS NULL AND w.events IS NULL",
    );
    query.bind(job_id).execute(db).await?;
    Ok(())
}

/// Adds a message about an event, for each endpoint of its owner that subscribes to its type.
pub(super) async fn enqueue_event(db: &mut Connection, uuid: &str, owner: &str, r#type: EventType) -> Result<()> {
    let query = sqlx::query(
        "INSERT INTO deliveries (webhook_id, subject, attempts, due_at)
         SELECT id, $1, 0, (SELECT ms FROM clock) FROM webhooks
         WHERE owner = $2 AND disabled_at IS NULL AND ' ' || events || ' ' LIKE $3",
    );
    query.bind(uuid).bind(owner).bind(format!("% {} %", r#type.name())).execute(db).await?;
    Ok(())
}

/// The endpoints that have a message due.
pub async fn with_due_messages(store: &Store) -> Result<Vec<Webhook>> {
    let query = sqlx::query_as(
        "SELECT * FROM webhooks w
         WHERE disabled_at IS NULL AND paused_until <= (SELECT ms FROM clock)
         AND (SELECT MIN(due_at) FROM deliveries WHERE webhook_id = w.id AND due_at IS NOT NULL) <= (SELECT ms FROM clock)",
    );
    Ok(query.fetch_all(&store.reader).await?)
}

/// Takes the message that has been due longest. It falls due again after `lease_ms`, in case this process dies.
pub async fn claim(store: &Store, webhook_id: &str, lease_ms: i64) -> Result<Option<Delivery>> {
    let query = sqlx::query_as(AssertSqlSafe(format!(
        "UPDATE deliveries SET attempts = attempts + 1, due_at = (SELECT ms FROM clock) + $2
         WHERE webhook_id = $1 AND subject = (
             SELECT subject FROM deliveries WHERE webhook_id = $1 AND due_at <= (SELECT ms FROM clock)
             ORDER BY due_at LIMIT 1 {}
         ) RETURNING *",
        store.database.skip_locked()
    )));
    Ok(query.bind(webhook_id).bind(lease_ms).fetch_all(store.one_row()).await?.pop())
}

/// With no `retry_ms`, the message is not sent again.
pub async fn settle(store: &Store, delivery: &Delivery, failure: Option<&str>, retry_ms: Option<i64>) -> Result<()> {
    let query = sqlx::query(
        "UPDATE deliveries SET failure = $1, due_at = (SELECT ms FROM clock) + $2
         WHERE webhook_id = $3 AND subject = $4 AND attempts = $5",
    );
    let query = query.bind(failure).bind(retry_ms).bind(&delivery.webhook_id).bind(&delivery.subject);
    query.bind(delivery.attempts).execute(store.one_row()).await?;
    Ok(())
}

/// The longest that a message or an endpoint is made to wait, before a little is added at random.
pub const LONGEST_WAIT_MS: i64 = 12 * 3_600_000;

/// Sends the endpoint nothing for a while.
pub async fn pause(store: &Store, id: &str, ms: i64) -> Result<()> {
    let query = sqlx::query("UPDATE webhooks SET paused_until = (SELECT ms FROM clock) + $1 WHERE id = $2");
    Ok(query.bind(ms).bind(id).execute(store.one_row()).await.map(drop)?)
}

/// Sends the endpoint nothing more, and gives up its waiting messages.
pub async fn disable(store: &Store, id: &str, failure: &str) -> Result<()> {
    let mut db = store.write().await?;
    let query = sqlx::query("UPDATE webhooks SET disabled_at = (SELECT ms FROM clock) WHERE id = $1");
    query.bind(id).execute(&mut *db).await?;
    let query = "UPDATE deliveries SET due_at = NULL, failure = $1 WHERE webhook_id = $2 AND due_at IS NOT NULL";
    sqlx::query(query).bind(failure).bind(id).execute(&mut *db).await?;
    Ok(db.commit().await?)
}

/// A wait that began while the clock was ahead would last until that time comes.
pub async fn end_far_waits(store: &Store) -> Result<()> {
    for statement in [
        "UPDATE webhooks SET paused_until = 0 WHERE paused_until > (SELECT ms FROM clock) + $1",
        "UPDATE deliveries SET due_at = (SELECT ms FROM clock) WHERE due_at IS NOT NULL AND due_at > (SELECT ms FROM clock) + $1",
    ] {
        sqlx::query(statement).bind(2 * LONGEST_WAIT_MS).execute(store.one_row()).await?;
    }
    Ok(())
}

/// Of the newest jobs or events first.
pub async fn deliveries(store: &Store, webhook_id: &str, limit: i64) -> Result<Vec<Delivery>> {
    let query = sqlx::query_as("SELECT * FROM deliveries WHERE webhook_id = $1 ORDER BY subject DESC LIMIT $2");
    Ok(query.bind(webhook_id).bind(limit).fetch_all(&store.reader).await?)
}
