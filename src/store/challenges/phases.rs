use sqlx::AnyExecutor;

use super::Names;
use crate::error::Result;
use crate::store::json::{from_json, to_json};
use crate::store::{Connection, Store};

#[derive(sqlx::FromRow)]
pub struct PhaseRow {
    pub id: String,
    pub challenge: String,
    pub slug: String,
    /// JSON.
    pub rules: String,
    pub images: i64,
    #[sqlx(try_from = "String")]
    pub landmarks: Names,
    pub edition: i64,
    pub revision: i64,
}

pub struct TruthRow {
    pub images: usize,
    pub landmarks: Vec<String>,
    /// JSON, as is `truth`.
    pub image_names: String,
    pub truth: String,
}

/// Take this before reading a phase's rules, edition or submissions in order to write. After its challenge's, if both.
pub async fn lock(db: &mut Connection, id: &str) -> Result<()> {
    db.lock_row("phases", id).await
}

/// False if the slug is taken. [`set_truth`] must follow in the same transaction.
pub async fn insert(db: &mut Connection, id: &str, challenge: &str, slug: &str, rules: &str) -> Result<bool> {
    let query = sqlx::query(
        "INSERT INTO phases (id, challenge, slug, rules, images, landmarks, edition, revision)
         VALUES ($1, $2, $3, $4, 0, '[]', 0, 0) ON CONFLICT DO NOTHING",
    );
    Ok(query.bind(id).bind(challenge).bind(slug).bind(rules).execute(db).await?.rows_affected() == 1)
}

pub async fn set_rules(db: &mut Connection, id: &str, rules: &str) -> Result<()> {
    let query = sqlx::query("UPDATE phases SET rules = $1, revision = revision + 1 WHERE id = $2");
    query.bind(rules).bind(id).execute(db).await?;
    Ok(())
}

pub async fn set_truth(db: &mut Connection, id: &str, truth: &TruthRow) -> Result<()> {
    let query = sqlx::query("UPDATE phases SET images = $1, landmarks = $2 WHERE id = $3");
    query.bind(truth.images as i64).bind(to_json(&truth.landmarks)?).bind(id).execute(&mut *db).await?;
    let query = sqlx::query(
        "INSERT INTO truths (phase_id, image_names, truth) VALUES ($1, $2, $3)
         ON CONFLICT (phase_id) DO UPDATE SET image_names = excluded.image_names, truth = excluded.truth",
    );
    query.bind(id).bind(&truth.image_names).bind(&truth.truth).execute(db).await?;
    Ok(())
}

pub async fn find(db: impl AnyExecutor<'_>, challenge: &str, slug: &str) -> Result<Option<PhaseRow>> {
    let query = sqlx::query_as("SELECT * FROM phases WHERE challenge = $1 AND slug = $2");
    Ok(query.bind(challenge).bind(slug).fetch_optional(db).await?)
}

pub async fn get(db: impl AnyExecutor<'_>, id: &str) -> Result<PhaseRow> {
    Ok(sqlx::query_as("SELECT * FROM phases WHERE id = $1").bind(id).fetch_one(db).await?)
}

/// Oldest first.
pub async fn list(store: &Store, challenge: &str) -> Result<Vec<PhaseRow>> {
    let query = sqlx::query_as("SELECT * FROM phases WHERE challenge = $1 ORDER BY id");
    Ok(query.bind(challenge).fetch_all(&store.reader).await?)
}

pub async fn image_names(db: impl AnyExecutor<'_>, id: &str) -> Result<Vec<String>> {
    let query = sqlx::query_scalar::<_, String>("SELECT image_names FROM truths WHERE phase_id = $1");
    from_json(&query.bind(id).fetch_one(db).await?)
}

/// The JSON of the true points.
pub async fn truth(store: &Store, id: &str) -> Result<String> {
    Ok(sqlx::query_scalar("SELECT truth FROM truths WHERE phase_id = $1").bind(id).fetch_one(&store.reader).await?)
}
