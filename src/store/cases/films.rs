//! What is known of each case's film.

use crate::error::Result;
use crate::store::json::Versioned;
use crate::store::{Connection, Store};

#[derive(Default)]
pub struct FilmRow {
    /// If `None`, the hash of the job's input.
    pub sha256: Option<String>,
    pub ids: FilmIds,
    pub facts: Versioned,
}

#[derive(Default, sqlx::FromRow)]
pub struct FilmIds {
    pub study_uid: Option<String>,
    pub series_uid: Option<String>,
    pub instance_uid: Option<String>,
    pub accession_number: Option<String>,
}

pub async fn insert(db: &mut Connection, case_id: &str, film: &FilmRow) -> Result<()> {
    let query = sqlx::query(
        "INSERT INTO films (case_id, sha256, study_uid, series_uid, instance_uid, accession_number, version, contents)
         VALUES ($1, COALESCE($2, (SELECT sha256 FROM inputs WHERE job_id = $1 AND position = 0)), $3, $4, $5, $6, $7, $8)",
    );
    let FilmIds { study_uid, series_uid, instance_uid, accession_number } = &film.ids;
    let texts = [&film.sha256, study_uid, series_uid, instance_uid, accession_number];
    let query = texts.into_iter().fold(query.bind(case_id), |query, text| query.bind(text));
    query.bind(film.facts.version).bind(&film.facts.contents).execute(db).await?;
    Ok(())
}

/// With the first revision, when the pixels have been read and the size and the ruler are known too.
pub async fn complete(db: &mut Connection, case_id: &str, facts: &Versioned) -> Result<()> {
    let query = sqlx::query("UPDATE films SET version = $1, contents = $2 WHERE case_id = $3");
    query.bind(facts.version).bind(&facts.contents).bind(case_id).execute(db).await?;
    Ok(())
}

/// The owner's cases whose film has these UIDs, oldest first, each with what is known of that film.
pub async fn of_instance(
    store: &Store,
    owner: Option<&str>,
    study_uid: &str,
    instance_uid: &str,
) -> Result<Vec<(String, Versioned)>> {
    let query = sqlx::query_as(
        "SELECT id, version, contents FROM films JOIN cases ON id = case_id
         WHERE instance_uid = $1 AND study_uid = $2 AND COALESCE(owner, '') = $3 ORDER BY id",
    );
    let rows =
        query.bind(instance_uid).bind(study_uid).bind(owner.unwrap_or_default()).fetch_all(&store.reader).await?;
    Ok(rows.into_iter().map(|(id, version, contents)| (id, Versioned { version, contents })).collect())
}

/// False if another case has this receipt. Where that case is still being written, this waits for it.
pub async fn insert_receipt(db: &mut Connection, case_id: &str, hash: &str) -> Result<bool> {
    let query = sqlx::query("INSERT INTO receipts (case_id, hash) VALUES ($1, $2) ON CONFLICT DO NOTHING");
    Ok(query.bind(case_id).bind(hash).execute(db).await?.rows_affected() == 1)
}
