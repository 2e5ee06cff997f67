//! The ties from a superimposition to its detections, by which erasing any of them erases it too, and its approval.

use super::jobs::not_found;
use super::{Connection, Store};
use crate::error::Result;

/// `films` are two or more, in order. Fails if one has been erased meanwhile.
pub async fn tie(db: &mut Connection, job_id: &str, films: &[&str]) -> Result<()> {
    let [before, between @ .., after] = films else { return Err(not_found()) };
    let ends = sqlx::query(
        "UPDATE jobs SET before_id = $1, after_id = $2
         WHERE id = $3 AND EXISTS (SELECT 1 FROM jobs WHERE id = $1) AND EXISTS (SELECT 1 FROM jobs WHERE id = $2)",
    );
    let mut tied = ends.bind(*before).bind(*after).bind(job_id).execute(&mut *db).await?.rows_affected() > 0;
    for film in between {
        let query = sqlx::query("INSERT INTO films_between SELECT $1, id FROM jobs WHERE id = $2");
        tied &= query.bind(job_id).bind(*film).execute(&mut *db).await?.rows_affected() > 0;
    }
    if tied { Ok(()) } else { Err(not_found()) }
}

/// Who signed it, and when.
pub async fn approval(store: &Store, job_id: &str) -> Result<Option<(String, i64)>> {
    let query = sqlx::query_as("SELECT signed_by, signed_at FROM superimposition_approvals WHERE job_id = $1");
    Ok(query.bind(job_id).fetch_optional(&store.reader).await?)
}

/// False if it has an approval already, which stays.
pub async fn approve(db: &mut Connection, job_id: &str, by: &str, at: i64, key_name: Option<&str>) -> Result<bool> {
    let query = sqlx::query(
        "INSERT INTO superimposition_approvals SELECT id, $2, $3, $4 FROM jobs WHERE id = $1 ON CONFLICT DO NOTHING",
    );
    Ok(query.bind(job_id).bind(by).bind(at).bind(key_name).execute(&mut *db).await?.rows_affected() > 0)
}

/// False if it had none.
pub async fn withdraw_approval(db: &mut Connection, job_id: &str) -> Result<bool> {
    let query = sqlx::query("DELETE FROM superimposition_approvals WHERE job_id = $1");
    Ok(query.bind(job_id).execute(&mut *db).await?.rows_affected() > 0)
}
