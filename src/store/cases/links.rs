//! Expiring links to one job, stored as hashes.

use serde::Serialize;
use utoipa::ToSchema;

use crate::error::Result;
use crate::store::events::{Actor, EventType, NewEvent};
use crate::store::jobs::Job;
use crate::store::sql::Flag;
use crate::store::{Store, now};

/// What may be done to a film, besides looking at it.
#[derive(Clone, Copy, Serialize, ToSchema, sqlx::FromRow)]
pub struct Rights {
    /// Correct the tracing and the scale.
    #[sqlx(rename = "can_edit", try_from = "Flag")]
    pub edit: bool,
    /// Approve, and withdraw an approval.
    #[sqlx(rename = "can_approve", try_from = "Flag")]
    pub approve: bool,
    /// Change the patient's details.
    #[sqlx(rename = "can_edit_details", try_from = "Flag")]
    pub edit_details: bool,
}

impl Rights {
    pub const ALL: Self = Self { edit: true, approve: true, edit_details: true };
}

pub struct NewLink<'a> {
    pub hash: &'a str,
    pub key_id: Option<&'a str>,
    pub user: Option<&'a str>,
    pub rights: Rights,
    pub expires_at: i64,
}

#[derive(sqlx::FromRow)]
pub struct Link {
    #[sqlx(flatten)]
    pub rights: Rights,
    #[sqlx(flatten)]
    pub holder: Actor,
}

/// Also clears out the links that have expired.
pub async fn insert(store: &Store, job: &Job, link: NewLink<'_>, maker: &Actor) -> Result<()> {
    let mut db = store.write().await?;
    sqlx::query("DELETE FROM links WHERE expires_at <= $1").bind(now()).execute(&mut *db).await?;
    let query = sqlx::query(
        "INSERT INTO links (hash, job_id, key_id, user_name, expires_at, can_edit, can_approve, can_edit_details)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
    );
    let query = query.bind(link.hash).bind(&job.id).bind(link.key_id).bind(link.user).bind(link.expires_at);
    let Rights { edit, approve, edit_details } = link.rights;
    query.bind(i64::from(edit)).bind(i64::from(approve)).bind(i64::from(edit_details)).execute(&mut *db).await?;
    NewEvent::new(EventType::Shared, job, maker).insert(&mut db).await?;
    Ok(db.commit().await?)
}

/// A link ends with the right that made it: when its key is revoked, or when an open server gets its first key.
pub async fn find_live(store: &Store, hash: &str, job_id: &str) -> Result<Option<Link>> {
    let query = sqlx::query_as(
        "SELECT links.*, keys.name AS key_name, CAST(1 AS BIGINT) AS by_link FROM links LEFT JOIN keys ON keys.id = key_id
         WHERE links.hash = $1 AND job_id = $2 AND expires_at > $3 AND revoked_at IS NULL
           AND (key_id IS NOT NULL OR NOT EXISTS (SELECT 1 FROM keys))",
    );
    Ok(query.bind(hash).bind(job_id).bind(now()).fetch_optional(&store.reader).await?)
}

pub async fn delete_all(store: &Store, job: &Job, actor: &Actor) -> Result<()> {
    let mut db = store.write().await?;
    if sqlx::query("DELETE FROM links WHERE job_id = $1").bind(&job.id).execute(&mut *db).await?.rows_affected() > 0 {
        NewEvent::new(EventType::Unshared, job, actor).insert(&mut db).await?;
    }
    Ok(db.commit().await?)
}
