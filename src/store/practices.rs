//! Each clinic's name, logo and defaults. An owner is the name of a key, or none for a server that has no key.

use super::Store;
use crate::error::Result;

#[derive(Default, sqlx::FromRow)]
pub struct PracticeRow {
    pub name: Option<String>,
    pub population: Option<String>,
    /// One name to a line.
    pub analyses: Option<String>,
    pub logo: Option<Vec<u8>>,
}

impl PracticeRow {
    pub fn analysis_names(&self) -> Vec<String> {
        self.analyses.iter().flat_map(|names| names.lines()).map(Into::into).collect()
    }
}

/// What is not set is `None`.
pub async fn get(store: &Store, owner: Option<&str>) -> Result<PracticeRow> {
    let query = sqlx::query_as(
        "SELECT NULLIF(name, '') AS name, NULLIF(population, '') AS population, analyses, logo
         FROM practices WHERE owner = $1",
    );
    let row: PracticeRow =
        query.bind(owner.unwrap_or_default()).fetch_optional(&store.reader).await?.unwrap_or_default();
    Ok(PracticeRow { logo: row.logo.filter(|logo| !logo.is_empty()), ..row })
}

/// Alone, since every detection asks for it and needs no logo.
pub async fn population(store: &Store, owner: Option<&str>) -> Result<Option<String>> {
    let query = sqlx::query_scalar("SELECT population FROM practices WHERE owner = $1 AND population <> ''");
    Ok(query.bind(owner.unwrap_or_default()).fetch_optional(&store.reader).await?)
}

/// A value that is `None` stays as it is, and an empty one is cleared.
pub async fn update(store: &Store, owner: Option<&str>, changes: PracticeRow) -> Result<()> {
    let query = sqlx::query(
        "INSERT INTO practices (owner, name, population, analyses, logo) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (owner) DO UPDATE SET name = COALESCE(excluded.name, practices.name),
             population = COALESCE(excluded.population, practices.population),
             analyses = COALESCE(excluded.analyses, practices.analyses), logo = COALESCE(excluded.logo, practices.logo)",
    );
    let query = query.bind(owner.unwrap_or_default()).bind(changes.name).bind(changes.population);
    let mut db = store.write().await?;
    query.bind(changes.analyses).bind(changes.logo).execute(&mut *db).await?;
    Ok(db.commit().await?)
}
