//! The audit log: who did what to which case.
//!
//! Transactions commit in any order, so a number that an event took as it was written could appear behind a reader's
//! cursor. An event is therefore written with no number, and readers number those that have been committed. Only they
//! take turns, and no writer ever waits for them.

use serde::{Deserialize, Serialize};
use sqlx::Any;
use sqlx::any::AnyArguments;
use sqlx::query::Query;
use utoipa::ToSchema;

use super::jobs::Job;
use super::sql::{Conditions, Flag};
use super::{Connection, Store, new_id, text_enum, webhooks};
use crate::error::Result;

/// Who acts. All is null for the server itself, and for the user of an open server.
#[derive(Clone, Default, Serialize, ToSchema, sqlx::FromRow)]
pub struct Actor {
    /// The person, if the key or the link names one.
    #[sqlx(rename = "user_name")]
    pub user: Option<String>,
    /// The name of the key.
    #[sqlx(rename = "key_name")]
    pub key: Option<String>,
    /// It was done through a link that this key made.
    #[sqlx(rename = "by_link", try_from = "Flag")]
    pub link: bool,
}

impl Actor {
    /// As the columns `key_name, user_name, by_link`.
    pub(super) fn bind<'q>(&self, query: Query<'q, Any, AnyArguments>) -> Query<'q, Any, AnyArguments> {
        query.bind(&self.key).bind(&self.user).bind(i64::from(self.link))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub enum EventType {
    #[serde(rename = "case.created")]
    Created,
    #[serde(rename = "case.changed")]
    Changed,
    #[serde(rename = "case.approved")]
    Approved,
    #[serde(rename = "case.opened")]
    Opened,
    #[serde(rename = "case.downloaded")]
    Downloaded,
    #[serde(rename = "case.shared")]
    Shared,
    #[serde(rename = "case.unshared")]
    Unshared,
    #[serde(rename = "case.sent")]
    Sent,
    #[serde(rename = "case.deleted")]
    Deleted,
    #[serde(rename = "case.superimposition_approved")]
    SuperimpositionApproved,
    #[serde(rename = "case.superimposition_withdrawn")]
    SuperimpositionWithdrawn,
}

impl EventType {
    pub fn name(self) -> &'static str {
        match self {
            Self::Created => "case.created",
            Self::Changed => "case.changed",
            Self::Approved => "case.approved",
            Self::Opened => "case.opened",
            Self::Downloaded => "case.downloaded",
            Self::Shared => "case.shared",
            Self::Unshared => "case.unshared",
            Self::Sent => "case.sent",
            Self::Deleted => "case.deleted",
            Self::SuperimpositionApproved => "case.superimposition_approved",
            Self::SuperimpositionWithdrawn => "case.superimposition_withdrawn",
        }
    }
}

impl TryFrom<String> for EventType {
    type Error = serde_json::Error;

    fn try_from(name: String) -> serde_json::Result<Self> {
        text_enum(name)
    }
}

/// None of it may be text that came with the film, since the log outlives an erasure.
pub struct NewEvent<'a> {
    pub r#type: EventType,
    pub case_id: &'a str,
    pub owner: Option<&'a str>,
    pub actor: &'a Actor,
    pub peer: Option<&'a str>,
    pub revision: Option<u32>,
    pub file: Option<&'a str>,
}

impl<'a> NewEvent<'a> {
    pub fn new(r#type: EventType, job: &'a Job, actor: &'a Actor) -> Self {
        let owner = job.owner.as_deref();
        Self { r#type, case_id: &job.id, owner, actor, peer: None, revision: None, file: None }
    }

    pub fn of_revision(self, number: u32) -> Self {
        Self { revision: Some(number), ..self }
    }

    /// Also adds a message for each webhook that subscribes to it.
    pub async fn insert(&self, db: &mut Connection) -> Result<()> {
        let uuid = new_id();
        let query = sqlx::query(
            "INSERT INTO events (uuid, created_at, type, case_id, owner, key_name, user_name, by_link, peer, revision, file)
             VALUES ($1, (SELECT ms FROM clock), $2, $3, $4, $5, $6, $7, $8, $9, $10)",
        );
        let query = query.bind(&uuid).bind(self.r#type.name()).bind(self.case_id).bind(self.owner);
        let query = self.actor.bind(query);
        query.bind(self.peer).bind(self.revision.map(i64::from)).bind(self.file).execute(&mut *db).await?;
        match self.owner {
            Some(owner) => webhooks::enqueue_event(db, &uuid, owner, self.r#type).await,
            None => Ok(()),
        }
    }

    /// Whether the same actor has done this to the case in the last `ms`.
    pub async fn is_repeat(&self, store: &Store, ms: i64) -> Result<bool> {
        let query = sqlx::query(
            "SELECT 1 FROM events WHERE case_id = $1 AND type = $3
             AND created_at BETWEEN (SELECT ms FROM clock) - $2 AND (SELECT ms FROM clock)
             AND key_name IS NOT DISTINCT FROM $4 AND user_name IS NOT DISTINCT FROM $5 AND by_link = $6 LIMIT 1",
        );
        let query = query.bind(self.case_id).bind(ms).bind(self.r#type.name());
        let query = self.actor.bind(query);
        Ok(query.fetch_optional(&store.reader).await?.is_some())
    }
}

#[derive(sqlx::FromRow)]
pub struct EventRow {
    pub number: i64,
    pub created_at: i64,
    #[sqlx(try_from = "String")]
    pub r#type: EventType,
    pub case_id: String,
    pub owner: Option<String>,
    #[sqlx(flatten)]
    pub actor: Actor,
    pub peer: Option<String>,
    pub revision: Option<i64>,
    pub file: Option<String>,
}

/// Each value that is given must match.
pub struct Filter<'a> {
    pub owner: Option<&'a str>,
    pub case_id: Option<&'a str>,
    pub after: i64,
}

/// Oldest first.
pub async fn list(store: &Store, filter: &Filter<'_>, limit: u32) -> Result<Vec<EventRow>> {
    number_new(store).await?;
    // A case has few events, so its index is the one to use.
    let other = if filter.case_id.is_some() { store.database.unindexed() } else { "" };
    let mut conditions = Conditions::default();
    conditions.add_fixed(&format!("{other}number > {}", filter.after));
    if let Some(id) = filter.case_id {
        conditions.add("case_id = ?", id);
    }
    if let Some(owner) = filter.owner {
        conditions.add(&format!("{other}owner = ?"), owner);
    }
    conditions.fetch(&store.reader, "SELECT * FROM events", &format!("ORDER BY {other}number LIMIT {limit}")).await
}

pub async fn get(store: &Store, uuid: &str) -> Result<EventRow> {
    number_new(store).await?;
    Ok(sqlx::query_as("SELECT * FROM events WHERE uuid = $1").bind(uuid).fetch_one(&store.reader).await?)
}

/// Numbers every event that was committed before this call, in short transactions.
pub async fn number_new(store: &Store) -> Result<()> {
    const AT_ONCE: u64 = 2000;
    const ANY: &str = "SELECT 1 FROM events WHERE number IS NULL ORDER BY created_at LIMIT 1";
    // Numbers keep up with the clock, so that none is used again after an older backup has been restored.
    const LAST: &str = "SELECT MAX(number) FROM (SELECT MAX(number) AS number FROM events WHERE number IS NOT NULL
                                                 UNION ALL SELECT ms * 1000 FROM clock) candidates";
    const NUMBER: &str = "UPDATE events SET number = $1 + fresh.place
        FROM (SELECT uuid, ROW_NUMBER() OVER (ORDER BY created_at, uuid) AS place
              FROM (SELECT uuid, created_at FROM events WHERE number IS NULL ORDER BY created_at, uuid LIMIT $2) oldest
        ) fresh WHERE events.uuid = fresh.uuid";
    while sqlx::query(ANY).fetch_optional(&store.reader).await?.is_some() {
        let mut db = store.write().await?;
        db.lock("event numbers").await?;
        let last: Vec<i64> = sqlx::query_scalar(LAST).fetch_all(&mut *db).await?;
        let numbered = sqlx::query(NUMBER).bind(last[0]).bind(AT_ONCE as i64).execute(&mut *db).await?;
        db.commit().await?;
        if numbered.rows_affected() < AT_ONCE {
            break;
        }
    }
    Ok(())
}
