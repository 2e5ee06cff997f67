//! The models that clinics have adapted: a row and a blob for each.

use sqlx::AnyExecutor;

use super::files::{self, StoredFile};
use super::{Connection, Store};
use crate::error::Result;

#[derive(Clone, Default, sqlx::FromRow)]
pub struct ModelRow {
    pub id: String,
    /// Empty for a model that was made before the first key.
    pub owner: String,
    pub name: String,
    pub version: String,
    pub sha256: String,
    pub films: i64,
    pub gain_mm: f64,
    pub created_at: i64,
}

impl ModelRow {
    pub fn blob_name(&self) -> String {
        format!("{}.model", self.id)
    }

    pub fn file(&self) -> StoredFile {
        StoredFile { name: self.blob_name(), sha256: Some(self.sha256.clone()) }
    }
}

/// Take this before a read that decides which model gets a name or an owner.
pub const LOCK: &str = "models";

/// Takes the place of its owner's model of that name, whose file is removed a little later, since a job may be reading it.
pub async fn put(db: &mut Connection, model: &ModelRow) -> Result<()> {
    let earlier = sqlx::query("DELETE FROM models WHERE owner = $1 AND name = $2");
    earlier.bind(&model.owner).bind(&model.name).execute(&mut *db).await?;
    let query = sqlx::query(
        "INSERT INTO models (id, owner, name, version, sha256, films, gain_mm, created_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
    );
    let query = query.bind(&model.id).bind(&model.owner).bind(&model.name).bind(&model.version).bind(&model.sha256);
    query.bind(model.films).bind(model.gain_mm).bind(model.created_at).execute(db).await?;
    Ok(())
}

/// One owner's, or all. In order of name.
pub async fn list(db: impl AnyExecutor<'_>, owner: Option<&str>) -> Result<Vec<ModelRow>> {
    let query = sqlx::query_as("SELECT * FROM models WHERE owner = COALESCE($1, owner) ORDER BY name, owner");
    Ok(query.bind(owner).fetch_all(db).await?)
}

/// The row goes first, so that no model is ever listed without its file.
pub async fn delete(store: &Store, model: &ModelRow) -> Result<()> {
    let mut db = store.write().await?;
    sqlx::query("DELETE FROM models WHERE id = $1").bind(&model.id).execute(&mut *db).await?;
    db.commit().await?;
    files::remove(store, &[model.blob_name()]).await
}
