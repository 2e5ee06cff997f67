use sqlx::AnyExecutor;

use crate::error::Result;
use crate::store::{Connection, Store, now};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Team {
    pub id: String,
    pub challenge: String,
    pub name: String,
    pub key_id: String,
}

/// Equal for two spellings of one name.
pub fn fold(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// False if the name is taken.
pub async fn insert(db: &mut Connection, team: &Team) -> Result<bool> {
    let query = sqlx::query(
        "INSERT INTO teams (id, challenge, name, folded_name, key_id, created_at) VALUES ($1, $2, $3, $4, $5, $6)
         ON CONFLICT DO NOTHING",
    );
    let query = query.bind(&team.id).bind(&team.challenge).bind(&team.name).bind(fold(&team.name));
    Ok(query.bind(&team.key_id).bind(now()).execute(db).await?.rows_affected() == 1)
}

pub async fn set_key(db: &mut Connection, team: &Team) -> Result<()> {
    sqlx::query("UPDATE teams SET key_id = $1 WHERE id = $2").bind(&team.key_id).bind(&team.id).execute(db).await?;
    Ok(())
}

pub async fn find(db: impl AnyExecutor<'_>, challenge: &str, id_or_name: &str) -> Result<Option<Team>> {
    let query = sqlx::query_as("SELECT * FROM teams WHERE challenge = $1 AND (id = $2 OR folded_name = $2)");
    Ok(query.bind(challenge).bind(fold(id_or_name)).fetch_optional(db).await?)
}

pub async fn with_key(store: &Store, challenge: &str, key_id: &str) -> Result<Option<Team>> {
    let query = sqlx::query_as("SELECT * FROM teams WHERE key_id = $1 AND challenge = $2");
    Ok(query.bind(key_id).bind(challenge).fetch_optional(&store.reader).await?)
}

pub async fn list(store: &Store, challenge: &str) -> Result<Vec<Team>> {
    let query = sqlx::query_as("SELECT * FROM teams WHERE challenge = $1 ORDER BY folded_name");
    Ok(query.bind(challenge).fetch_all(&store.reader).await?)
}
