//! Expiring links to one job, stored as hashes.

use crate::error::Result;
use crate::store::{Store, now};

pub struct NewLink<'a> {
    pub hash: &'a str,
    pub job_id: &'a str,
    pub key_id: Option<&'a str>,
    pub can_edit: bool,
    pub expires_at: i64,
}

pub struct Link {
    pub can_edit: bool,
    /// Of the key that made it.
    pub key_name: Option<String>,
}

/// Also clears out the links that have expired.
pub async fn insert(store: &Store, link: NewLink<'_>) -> Result<()> {
    let mut db = store.write().await?;
    sqlx::query("DELETE FROM links WHERE expires_at <= $1").bind(now()).execute(&mut *db).await?;
    sqlx::query("INSERT INTO links (hash, job_id, key_id, can_edit, expires_at) VALUES ($1, $2, $3, $4, $5)")
        .bind(link.hash)
        .bind(link.job_id)
        .bind(link.key_id)
        .bind(i64::from(link.can_edit))
        .bind(link.expires_at)
        .execute(&mut *db)
        .await?;
    Ok(db.commit().await?)
}

/// A link ends with the right that made it: when its key is revoked, or when an open server gets its first key.
pub async fn find_live(store: &Store, hash: &str, job_id: &str) -> Result<Option<Link>> {
    let query = sqlx::query_as(
        "SELECT can_edit, keys.name FROM links LEFT JOIN keys ON keys.id = key_id
         WHERE links.hash = $1 AND job_id = $2 AND expires_at > $3 AND revoked_at IS NULL
           AND (key_id IS NOT NULL OR NOT EXISTS (SELECT 1 FROM keys))",
    );
    let row: Option<(i64, _)> = query.bind(hash).bind(job_id).bind(now()).fetch_optional(&store.reader).await?;
    Ok(row.map(|(can_edit, key_name)| Link { can_edit: can_edit != 0, key_name }))
}

pub async fn delete_all(store: &Store, job_id: &str) -> Result<()> {
    let mut db = store.write().await?;
    sqlx::query("DELETE FROM links WHERE job_id = $1").bind(job_id).execute(&mut *db).await?;
    Ok(db.commit().await?)
}
