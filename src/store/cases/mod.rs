//! What a clinic adds to a detection: revisions, approved numbers and links.

pub mod links;

use sqlx::AnyConnection;

use super::Store;
use super::jobs::Job;
use crate::error::Result;

/// Makes this the job's result, even if the job had failed. False if the job has changed since it was read.
pub async fn replace_current(db: &mut AnyConnection, job: &Job, contents: &str) -> Result<bool> {
    let query = sqlx::query(
        "UPDATE jobs SET status = 'succeeded', error = NULL, result = $1 WHERE id = $2 AND COALESCE(result, '') = $3",
    );
    let done = query.bind(contents).bind(&job.id).bind(job.result.as_deref().unwrap_or_default()).execute(db).await?;
    Ok(done.rows_affected() == 1)
}

pub async fn set_patient_id(db: &mut AnyConnection, job_id: &str, patient_id: Option<&str>) -> Result<()> {
    sqlx::query("UPDATE jobs SET patient_id = $1 WHERE id = $2").bind(patient_id).bind(job_id).execute(db).await?;
    Ok(())
}

pub async fn keep_earlier(db: &mut AnyConnection, job_id: &str, revision: u32, contents: &str) -> Result<()> {
    let query = sqlx::query("INSERT INTO earlier_revisions (job_id, revision, contents) VALUES ($1, $2, $3)");
    query.bind(job_id).bind(i64::from(revision)).bind(contents).execute(db).await?;
    Ok(())
}

/// Oldest first.
pub async fn earlier(store: &Store, job_id: &str, revisions: std::ops::Range<u32>) -> Result<Vec<String>> {
    let query = sqlx::query_scalar(
        "SELECT contents FROM earlier_revisions WHERE job_id = $1 AND revision >= $2 AND revision < $3 ORDER BY revision",
    );
    let query = query.bind(job_id).bind(i64::from(revisions.start)).bind(i64::from(revisions.end));
    Ok(query.fetch_all(&store.reader).await?)
}

pub async fn keep_approved(db: &mut AnyConnection, job_id: &str, revision: u32, result: &str) -> Result<()> {
    let query = sqlx::query("INSERT INTO approved_results (job_id, revision, result) VALUES ($1, $2, $3)");
    query.bind(job_id).bind(i64::from(revision)).bind(result).execute(db).await?;
    Ok(())
}

pub async fn approved(store: &Store, job_id: &str, revision: u32) -> Result<String> {
    let query = sqlx::query_scalar("SELECT result FROM approved_results WHERE job_id = $1 AND revision = $2");
    let found = query.bind(job_id).bind(i64::from(revision)).fetch_optional(&store.reader).await?;
    found.ok_or_else(super::jobs::not_found)
}
