//! Challenges, and their teams, phases and submissions.

pub mod phases;
pub mod scores;
pub mod submissions;
pub mod teams;

use sqlx::AnyExecutor;

use super::json::{from_json, to_json};
use super::{Connection, Store, now};
use crate::error::{Code, Error, Result};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Challenge {
    pub slug: String,
    pub title: String,
    pub description: Option<String>,
    #[sqlx(try_from = "String")]
    pub pooled_phases: Names,
}

/// A list that is stored as JSON.
#[derive(Clone, Debug, Default)]
pub struct Names(pub Vec<String>);

impl TryFrom<String> for Names {
    type Error = Error;

    fn try_from(json: String) -> Result<Self> {
        from_json(&json).map(Self)
    }
}

/// Take this before reading a challenge, its teams or its phases' rules in order to write.
pub async fn lock(db: &mut Connection, slug: &str) -> Result<()> {
    db.lock(&format!("challenge {slug}")).await
}

/// False if the slug is taken.
pub async fn insert(db: &mut Connection, challenge: &Challenge) -> Result<bool> {
    let query = sqlx::query(
        "INSERT INTO challenges (slug, title, description, pooled_phases, created_at) VALUES ($1, $2, $3, '[]', $4)
         ON CONFLICT DO NOTHING",
    );
    let query = query.bind(&challenge.slug).bind(&challenge.title).bind(&challenge.description).bind(now());
    Ok(query.execute(db).await?.rows_affected() == 1)
}

pub async fn update(db: &mut Connection, challenge: &Challenge) -> Result<()> {
    let query = sqlx::query("UPDATE challenges SET title = $1, description = $2, pooled_phases = $3 WHERE slug = $4");
    let query = query.bind(&challenge.title).bind(&challenge.description).bind(to_json(&challenge.pooled_phases.0)?);
    query.bind(&challenge.slug).execute(db).await?;
    Ok(())
}

pub async fn get(db: impl AnyExecutor<'_>, slug: &str) -> Result<Challenge> {
    let found = sqlx::query_as("SELECT * FROM challenges WHERE slug = $1").bind(slug).fetch_optional(db).await?;
    found.ok_or_else(|| Error::new(Code::NotFound, "there is no such challenge: GET /v1/challenges lists them"))
}

/// Newest first.
pub async fn list(store: &Store) -> Result<Vec<Challenge>> {
    Ok(sqlx::query_as("SELECT * FROM challenges ORDER BY created_at DESC, slug").fetch_all(&store.reader).await?)
}
