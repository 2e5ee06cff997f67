//! Keys, stored as hashes.

use serde::Deserialize;

use super::{Connection, Store, now, text_enum};
use crate::error::Result;

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Key {
    pub id: String,
    #[sqlx(try_from = "String")]
    pub role: Role,
    pub name: String,
    /// The person who holds it.
    #[sqlx(rename = "user_name")]
    pub user: Option<String>,
    pub created_at: i64,
    pub revoked_at: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Sees every job
    Admin,
    /// Sees the jobs made with keys of its name
    Clinic,
    /// Takes part in a challenge, and sees no job
    #[value(skip)]
    Team,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Admin => "admin",
            Self::Clinic => "clinic",
            Self::Team => "team",
        }
    }
}

impl TryFrom<String> for Role {
    type Error = serde_json::Error;

    fn try_from(name: String) -> serde_json::Result<Self> {
        text_enum(name)
    }
}

pub async fn insert(db: &mut Connection, key: &Key, hash: &str) -> Result<()> {
    let query =
        sqlx::query("INSERT INTO keys (id, hash, role, name, user_name, created_at) VALUES ($1, $2, $3, $4, $5, $6)");
    let query = query.bind(&key.id).bind(hash).bind(key.role.name()).bind(&key.name);
    query.bind(&key.user).bind(key.created_at).execute(db).await?;
    Ok(())
}

pub async fn find_active(store: &Store, hash: &str) -> Result<Option<Key>> {
    let query = sqlx::query_as("SELECT * FROM keys WHERE hash = $1 AND revoked_at IS NULL");
    Ok(query.bind(hash).fetch_optional(&store.reader).await?)
}

/// Revoked keys too, oldest first.
pub async fn list(store: &Store) -> Result<Vec<Key>> {
    Ok(sqlx::query_as("SELECT * FROM keys ORDER BY created_at, id").fetch_all(&store.reader).await?)
}

/// Whether a key was ever made.
pub async fn any(store: &Store) -> Result<bool> {
    Ok(sqlx::query("SELECT 1 FROM keys LIMIT 1").fetch_optional(&store.reader).await?.is_some())
}

/// False if there is no such key.
pub async fn revoke(db: &mut Connection, id: &str) -> Result<bool> {
    let query = sqlx::query("UPDATE keys SET revoked_at = COALESCE(revoked_at, $1) WHERE id = $2");
    Ok(query.bind(now()).bind(id).execute(db).await?.rows_affected() == 1)
}
