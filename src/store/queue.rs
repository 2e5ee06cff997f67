//! The job table as a queue.
//!
//! Each client has a lane, and the lanes take turns: a new job's turn is one after the last that waits in its lane, or
//! else the earliest that waits anywhere. So a lone job waits for at most one job from each other lane.
//!
//! Leases go by the database's clock, which is the same for every machine.

use sqlx::{AnyExecutor, AssertSqlSafe};

use super::jobs::{Job, Status};
use super::json::to_json;
use super::{Connection, Store, now, webhooks};
use crate::error::{Code, Error, Result};

/// How long a worker that has gone silent keeps its job.
pub const LEASE_MS: i64 = 4000;

pub(super) const EARLIEST_TURN: &str =
    "COALESCE((SELECT turn FROM jobs WHERE lease_until = 0 ORDER BY turn LIMIT 1), 0)";

/// The attempt still holds its job: it was not canceled, erased or claimed again.
const HELD: &str = "id = $1 AND attempts = $2 AND status = 'running'";

#[derive(sqlx::FromRow)]
pub struct Backlog {
    /// In all lanes.
    pub queued: i64,
    /// Null if nothing waits in the lane.
    pub last_turn: Option<i64>,
    earliest_turn: i64,
}

impl Backlog {
    pub async fn of(db: impl AnyExecutor<'_>, lane: &str) -> Result<Self> {
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT (SELECT COUNT(*) FROM jobs WHERE status = 'queued') AS queued, {EARLIEST_TURN} AS earliest_turn,
                    (SELECT turn FROM jobs WHERE lease_until = 0 AND lane = CAST($1 AS TEXT) ORDER BY turn DESC LIMIT 1)
                    AS last_turn"
        )));
        Ok(query.bind(lane).fetch_one(db).await?)
    }

    pub fn next_turn(&self) -> i64 {
        self.last_turn.map_or(self.earliest_turn, |last| last + 1)
    }
}

/// A job that is already running gets a lease.
pub async fn insert(db: &mut Connection, job: &Job, lane: &str, turn: i64) -> Result<()> {
    sqlx::query(
        "INSERT INTO jobs (id, kind, status, owner, reference, file, batch_id, options, attempts, created_at, started_at,
                           lane, turn, lease_until, kept_from)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, COALESCE((SELECT ms FROM clock) + $14, 0),
                 (SELECT believed_at FROM retention_clock))",
    )
    .bind(&job.id)
    .bind(&job.kind)
    .bind(job.status.name())
    .bind(&job.owner)
    .bind(&job.reference)
    .bind(&job.file)
    .bind(&job.batch_id)
    .bind(&job.options)
    .bind(job.attempts)
    .bind(job.created_at)
    .bind(job.started_at)
    .bind(lane)
    .bind(turn)
    .bind((job.status == Status::Running).then_some(LEASE_MS))
    .execute(db)
    .await?;
    Ok(())
}

/// Takes a job that was cut short, or else the one whose turn it is, of any kind but these.
pub async fn claim(store: &Store, except: &[&'static str]) -> Result<Option<Job>> {
    let except: String = except.iter().map(|kind| format!(" AND kind <> '{kind}'")).collect();
    let query = sqlx::query_as(AssertSqlSafe(format!(
        "UPDATE jobs SET status = 'running', attempts = attempts + 1, started_at = $1,
                         lease_until = (SELECT ms FROM clock) + {LEASE_MS}
         WHERE id = (SELECT id FROM jobs WHERE lease_until < (SELECT ms FROM clock){except}
                     ORDER BY lease_until DESC, turn, id LIMIT 1 {}) RETURNING *",
        store.database.skip_locked()
    )));
    Ok(query.bind(now()).fetch_all(store.one_row()).await?.pop())
}

/// False if this attempt no longer holds the job.
pub async fn extend_lease(store: &Store, job: &Job) -> Result<bool> {
    renew(store, job, LEASE_MS, "").await
}

/// Has the job tried again after a delay, without counting this attempt against it.
pub async fn put_back(store: &Store, job: &Job, delay_ms: i64) -> Result<()> {
    renew(store, job, delay_ms, ", status = 'queued', started_at = NULL, setbacks = setbacks + 1").await.map(drop)
}

/// Counts a fault of the storage that seems to be this job's alone, and gives how many it has had.
pub async fn count_fault(store: &Store, job: &Job) -> Result<i64> {
    let statement = format!("UPDATE jobs SET faults = faults + 1 WHERE {HELD} RETURNING faults");
    let query = sqlx::query_scalar(AssertSqlSafe(statement)).bind(&job.id).bind(job.attempts);
    Ok(query.fetch_optional(store.one_row()).await?.unwrap_or(0))
}

/// A lease that was given while the clock was ahead would hold its job until that time comes.
pub async fn end_far_leases(store: &Store) -> Result<()> {
    let statement =
        format!("UPDATE jobs SET lease_until = 1 WHERE lease_until > (SELECT ms FROM clock) + 10 * {LEASE_MS}");
    Ok(sqlx::query(AssertSqlSafe(statement)).execute(store.one_row()).await.map(drop)?)
}

async fn renew(store: &Store, job: &Job, ms: i64, more: &'static str) -> Result<bool> {
    let statement = format!("UPDATE jobs SET lease_until = (SELECT ms FROM clock) + {ms}{more} WHERE {HELD}");
    let done = sqlx::query(AssertSqlSafe(statement)).bind(&job.id).bind(job.attempts).execute(store.one_row());
    Ok(done.await?.rows_affected() == 1)
}

/// Gives the job as it now is, or `None` if this attempt no longer holds it.
pub async fn finish(db: &mut Connection, job: &Job, outcome: Result<&str, &Error>) -> Result<Option<Job>> {
    let ended = Job {
        status: if outcome.is_ok() { Status::Succeeded } else { Status::Failed },
        result: outcome.ok().map(Into::into),
        error: outcome.err().map(to_json).transpose()?,
        finished_at: Some(now()),
        ..job.clone()
    };
    let query = sqlx::query(AssertSqlSafe(format!(
        "UPDATE jobs SET status = $3, result = $4, error = $5, finished_at = $6, lease_until = NULL WHERE {HELD}"
    )));
    let query = query.bind(&job.id).bind(job.attempts).bind(ended.status.name()).bind(&ended.result).bind(&ended.error);
    if query.bind(ended.finished_at).execute(&mut *db).await?.rows_affected() == 0 {
        return Ok(None);
    }
    if job.owner.is_some() {
        webhooks::enqueue(db, &job.id).await?;
    }
    Ok(Some(ended))
}

/// Leaves the finished ones as they are.
pub async fn cancel(store: &Store, ids: &[String]) -> Result<()> {
    let error = to_json(&Error::new(Code::Canceled, "the job was canceled: submit it again for a result"))?;
    let mut db = store.write().await?;
    for id in ids {
        let query = sqlx::query(
            "UPDATE jobs SET status = 'canceled', error = $1, finished_at = $2, lease_until = NULL
             WHERE id = $3 AND lease_until IS NOT NULL",
        );
        if query.bind(&error).bind(now()).bind(id).execute(&mut *db).await?.rows_affected() == 1 {
            webhooks::enqueue(&mut db, id).await?;
        }
    }
    Ok(db.commit().await?)
}
