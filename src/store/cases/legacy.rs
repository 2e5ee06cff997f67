//! The records of the first release, until `cases::upgrade` has made cases of them.

use sqlx::AssertSqlSafe;

use crate::error::Result;
use crate::store::jobs::Job;
use crate::store::{Connection, Store};

/// The oldest detections that have no case yet.
pub async fn waiting(store: &Store, limit: i64) -> Result<Vec<Job>> {
    let query = sqlx::query_as("SELECT j.* FROM legacy_cases JOIN jobs j ON j.id = job_id ORDER BY job_id LIMIT $1");
    Ok(query.bind(limit).fetch_all(&store.reader).await?)
}

/// All but the current revision, whose JSON is the job's `result`.
pub struct Rows {
    /// Oldest first.
    pub earlier_revisions: Vec<String>,
    pub landmarks: Vec<LandmarkRow>,
    /// Each with its revision's number.
    pub signed: Vec<(i64, String)>,
}

#[derive(sqlx::FromRow)]
pub struct LandmarkRow {
    pub revision: i64,
    pub number: i64,
    pub symbol: String,
    pub name: String,
    pub x: f64,
    pub y: f64,
    pub radius95_px: Option<f64>,
    pub semi_major_px: Option<f64>,
    pub semi_minor_px: Option<f64>,
    pub angle_deg: Option<f64>,
    pub review: i64,
    pub outside: i64,
}

pub async fn rows(store: &Store, job_id: &str) -> Result<Rows> {
    let revisions = sqlx::query_scalar("SELECT contents FROM legacy_revisions WHERE job_id = $1 ORDER BY revision");
    let landmarks =
        sqlx::query_as("SELECT * FROM legacy_landmarks WHERE job_id = $1 ORDER BY revision, number, symbol");
    let signed = sqlx::query_as("SELECT revision, result FROM legacy_approvals WHERE job_id = $1");
    Ok(Rows {
        earlier_revisions: revisions.bind(job_id).fetch_all(&store.reader).await?,
        landmarks: landmarks.bind(job_id).fetch_all(&store.reader).await?,
        signed: signed.bind(job_id).fetch_all(&store.reader).await?,
    })
}

/// Removes a detection's old rows, in the transaction that writes its case. False if another process was first.
pub async fn retire(db: &mut Connection, job_id: &str, options: &str) -> Result<bool> {
    let remove = |table| sqlx::query(AssertSqlSafe(format!("DELETE FROM {table} WHERE job_id = $1"))).bind(job_id);
    if remove("legacy_cases").execute(&mut *db).await?.rows_affected() == 0 {
        return Ok(false);
    }
    for table in ["legacy_landmarks", "legacy_revisions", "legacy_approvals"] {
        remove(table).execute(&mut *db).await?;
    }
    let query =
        sqlx::query("UPDATE jobs SET options = $1, result = CASE WHEN result IS NOT NULL THEN '{}' END WHERE id = $2");
    query.bind(options).bind(job_id).execute(db).await?;
    Ok(true)
}
