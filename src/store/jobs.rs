//! The table that is both the queue and the record of jobs.

use serde::{Deserialize, Serialize};
use sqlx::{AnyConnection, AssertSqlSafe};
use utoipa::ToSchema;

use super::{Store, inputs, now, text_enum};
use crate::error::{Code, Error, Result};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Job {
    pub id: String,
    pub kind: String,
    #[sqlx(try_from = "String")]
    pub status: Status,
    pub owner: Option<String>,
    pub reference: Option<String>,
    pub file: Option<String>,
    /// JSON, as are `result` and `error`.
    pub options: String,
    pub result: Option<String>,
    pub error: Option<String>,
    pub attempts: i64,
    pub created_at: i64,
    pub started_at: Option<i64>,
    pub finished_at: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = JobStatus)]
pub enum Status {
    Queued,
    Running,
    Succeeded,
    Failed,
    Canceled,
}

/// Each value that is given must match.
#[derive(Default)]
pub struct Filter<'a> {
    pub owner: Option<&'a str>,
    pub kind: Option<&'a str>,
    pub status: Option<Status>,
    pub reference: Option<&'a str>,
    pub patient_id: Option<&'a str>,
    /// Only jobs older than the one with this id.
    pub before: Option<&'a str>,
}

/// How long a worker that has gone silent keeps its job.
pub const LEASE_MS: i64 = 4000;

impl Job {
    /// Why the job failed or was canceled.
    pub fn failure(&self) -> Option<Error> {
        self.error.as_deref().map(|json| serde_json::from_str(json).unwrap_or_else(Error::internal))
    }
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
            Self::Canceled => "canceled",
        }
    }

    pub fn is_finished(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }
}

impl TryFrom<String> for Status {
    type Error = serde_json::Error;

    fn try_from(name: String) -> serde_json::Result<Self> {
        text_enum(name)
    }
}

/// A job that is already running gets a lease.
pub async fn insert(db: &mut AnyConnection, job: &Job) -> Result<()> {
    sqlx::query(
        "INSERT INTO jobs (id, kind, status, owner, reference, file, options, attempts, lease_until, created_at, started_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
    )
    .bind(&job.id)
    .bind(&job.kind)
    .bind(job.status.name())
    .bind(&job.owner)
    .bind(&job.reference)
    .bind(&job.file)
    .bind(&job.options)
    .bind(job.attempts)
    .bind(if job.status == Status::Running { now() + LEASE_MS } else { 0 })
    .bind(job.created_at)
    .bind(job.started_at)
    .execute(db)
    .await?;
    Ok(())
}

pub async fn get(store: &Store, id: &str) -> Result<Job> {
    get_in(&store.reader, id).await
}

pub async fn get_in(db: impl sqlx::AnyExecutor<'_>, id: &str) -> Result<Job> {
    sqlx::query_as("SELECT * FROM jobs WHERE id = $1").bind(id).fetch_optional(db).await?.ok_or_else(not_found)
}

pub fn not_found() -> Error {
    Error::new(Code::NotFound, "there is no job with that id: GET /v1/jobs lists yours")
}

/// Newest first. Only a detection comes with its stored result, which is small.
pub async fn list(store: &Store, filter: &Filter<'_>, limit: u32) -> Result<Vec<Job>> {
    let conditions = [
        ("owner =", filter.owner),
        ("kind =", filter.kind),
        ("status =", filter.status.map(Status::name)),
        ("reference =", filter.reference),
        ("patient_id =", filter.patient_id),
        ("id <", filter.before),
    ];
    let given: Vec<_> = conditions.into_iter().filter_map(|(test, value)| Some((test, value?))).collect();
    let tests: String = (1..).zip(&given).map(|(number, (test, _))| format!(" AND {test} ${number}")).collect();
    let query = sqlx::query_as(AssertSqlSafe(format!(
        "SELECT id, kind, status, owner, reference, file, options, error, attempts, created_at, started_at, finished_at,
                CASE WHEN kind = 'detection' THEN result END AS result
         FROM jobs WHERE TRUE{tests} ORDER BY id DESC LIMIT {limit}"
    )));
    Ok(given.into_iter().fold(query, |query, (_, value)| query.bind(value)).fetch_all(&store.reader).await?)
}

pub async fn count(db: impl sqlx::AnyExecutor<'_>, status: Status) -> Result<i64> {
    Ok(sqlx::query_scalar("SELECT COUNT(*) FROM jobs WHERE status = $1").bind(status.name()).fetch_one(db).await?)
}

/// Takes the oldest job that is queued or whose worker has gone silent.
pub async fn claim(store: &Store) -> Result<Option<Job>> {
    let query = sqlx::query_as(
        "UPDATE jobs SET status = 'running', attempts = attempts + 1, started_at = $1, lease_until = $1 + $2
         WHERE id = (SELECT id FROM jobs WHERE lease_until < $1 ORDER BY id LIMIT 1) RETURNING *",
    );
    Ok(query.bind(now()).bind(LEASE_MS).fetch_all(&store.writer).await?.pop())
}

pub async fn extend_lease(store: &Store, job: &Job) -> Result<()> {
    let query = sqlx::query("UPDATE jobs SET lease_until = $1 WHERE id = $2 AND attempts = $3 AND status = 'running'");
    query.bind(now() + LEASE_MS).bind(&job.id).bind(job.attempts).execute(&store.writer).await?;
    Ok(())
}

/// False if this attempt no longer holds the job: it was canceled, deleted or claimed again.
pub async fn finish(db: &mut AnyConnection, job: &Job, outcome: Result<&str, &Error>) -> Result<bool> {
    let done = sqlx::query(
        "UPDATE jobs SET status = $1, result = $2, error = $3, finished_at = $4, lease_until = NULL
         WHERE id = $5 AND attempts = $6 AND status = 'running'",
    )
    .bind(if outcome.is_ok() { Status::Succeeded } else { Status::Failed }.name())
    .bind(outcome.ok())
    .bind(outcome.err().map(serde_json::to_string).transpose().map_err(Error::internal)?)
    .bind(now())
    .bind(&job.id)
    .bind(job.attempts);
    Ok(done.execute(db).await?.rows_affected() == 1)
}

/// Leaves a finished job as it is.
pub async fn cancel(store: &Store, id: &str) -> Result<()> {
    let error = Error::new(Code::Canceled, "the job was canceled: submit it again for a result");
    let query = sqlx::query(
        "UPDATE jobs SET status = 'canceled', error = $1, finished_at = $2, lease_until = NULL
         WHERE id = $3 AND lease_until IS NOT NULL",
    );
    let error = serde_json::to_string(&error).map_err(Error::internal)?;
    query.bind(error).bind(now()).bind(id).execute(&store.writer).await?;
    Ok(())
}

/// Erases the job, its files and every row that refers to it.
pub async fn delete(store: &Store, id: &str) -> Result<()> {
    // Blobs go first, so that after a failure the job is still there to be deleted again.
    inputs::delete_blobs(store, id, inputs::count(store, id).await?).await?;
    sqlx::query("DELETE FROM jobs WHERE id = $1").bind(id).execute(&store.writer).await?;
    store.empty_log().await
}
