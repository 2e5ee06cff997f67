//! The table of jobs. `queue` works on the same table.

use serde::{Deserialize, Serialize};
use sqlx::AssertSqlSafe;
use utoipa::ToSchema;

use super::events::{Actor, EventType, NewEvent};
use super::sql::{CHUNK, Conditions, arguments, parameters};
use super::{Connection, Store, cases, files, text_enum};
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
    pub batch_id: Option<String>,
    /// JSON, as are `result` and `error`.
    pub options: String,
    pub result: Option<String>,
    pub error: Option<String>,
    pub attempts: i64,
    /// The attempts that were put back, through no fault of the job's.
    pub setbacks: i64,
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
    pub batch_id: Option<&'a str>,
    /// Only jobs older than the one with this id.
    pub before: Option<&'a str>,
}

impl Job {
    /// Why the job failed or was canceled.
    pub fn failure(&self) -> Option<Error> {
        self.error.as_deref().map(|json| serde_json::from_str(json).unwrap_or_else(Error::internal))
    }
}

impl Status {
    pub const ALL: [Self; 5] = [Self::Queued, Self::Running, Self::Succeeded, Self::Failed, Self::Canceled];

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

pub async fn get(store: &Store, id: &str) -> Result<Job> {
    sqlx::query_as("SELECT * FROM jobs WHERE id = $1")
        .bind(id)
        .fetch_optional(&store.reader)
        .await?
        .ok_or_else(not_found)
}

pub fn not_found() -> Error {
    Error::new(Code::NotFound, "there is no job with that id: GET /v1/jobs lists yours")
}

/// Newest first, and without their results.
pub async fn list(store: &Store, filter: &Filter<'_>, limit: u32) -> Result<Vec<Job>> {
    // From the likely rarest value to the commonest, since only the first that is given uses its index.
    let status = filter.status.map(Status::name);
    let filters = [
        ("batch_id", filter.batch_id),
        ("patient_id", filter.patient_id),
        ("reference", filter.reference),
        ("status", status.filter(|&status| status != "succeeded")),
        ("kind", filter.kind.filter(|&kind| kind != "detection")),
        ("owner", filter.owner),
        ("kind", filter.kind.filter(|&kind| kind == "detection")),
        ("status", status.filter(|&status| status == "succeeded")),
    ];
    let mut conditions = Conditions::default();
    for (column, value) in filters {
        let Some(value) = value else { continue };
        let prefix = if conditions.is_empty() { "" } else { store.database.unindexed() };
        match column {
            "patient_id" => {
                conditions.add(&format!("{prefix}id IN (SELECT id FROM cases WHERE patient_id = ?)"), value)
            }
            _ => conditions.add(&format!("{prefix}{column} = ?"), value),
        }
    }
    if let Some(id) = filter.before {
        conditions.add("id < ?", id);
    }
    let select = "SELECT id, kind, status, owner, reference, file, batch_id, options, error, attempts, setbacks,
                         created_at, started_at, finished_at, CAST(NULL AS TEXT) AS result FROM jobs";
    conditions.fetch(&store.reader, select, &format!("ORDER BY id DESC LIMIT {limit}")).await
}

pub async fn count(db: impl sqlx::AnyExecutor<'_>, status: Status) -> Result<i64> {
    Ok(sqlx::query_scalar("SELECT COUNT(*) FROM jobs WHERE status = $1").bind(status.name()).fetch_one(db).await?)
}

/// Erases the jobs, every row that refers to them, and then their files. So a record never outlives its film, and a file
/// that a crash or a fault leaves behind is noted, and removed later.
pub async fn delete(store: &Store, ids: &[String], actor: &Actor) -> Result<()> {
    let mut db = store.write().await?;
    for ids in ids.chunks(CHUNK) {
        delete_rows(&mut db, ids, actor).await?;
    }
    db.commit().await?;
    delete_files(store, ids).await
}

/// Like [`delete`], unless `check` refuses the state of the job's case.
pub async fn delete_if(
    store: &Store,
    id: &str,
    actor: &Actor,
    check: impl FnOnce(cases::State) -> Result<()>,
) -> Result<()> {
    let ids = [id.to_owned()];
    let mut db = store.write().await?;
    // In the order in which the transaction that completes a job takes them.
    db.lock_row("jobs", id).await?;
    db.lock_row("cases", id).await?;
    check(cases::state(&mut *db, id).await?)?;
    delete_rows(&mut db, &ids, actor).await?;
    db.commit().await?;
    delete_files(store, &ids).await
}

async fn delete_rows(db: &mut Connection, ids: &[String], actor: &Actor) -> Result<()> {
    let list = parameters(ids.len());
    // A batch's idempotency key passes to another of its jobs.
    let pass_on = format!(
        "UPDATE idempotency_keys SET job_id = COALESCE((
             SELECT MAX(other.id) FROM jobs own JOIN jobs other ON other.batch_id = own.batch_id
             WHERE own.id = job_id AND other.id NOT IN ({list})
         ), job_id) WHERE job_id IN ({list})"
    );
    sqlx::query_with(AssertSqlSafe(pass_on), arguments(ids)?).execute(&mut *db).await?;
    let delete = AssertSqlSafe(format!("DELETE FROM jobs WHERE id IN ({list}) RETURNING *"));
    let deleted: Vec<Job> = sqlx::query_as_with(delete, arguments(ids)?).fetch_all(&mut *db).await?;
    for job in deleted.iter().filter(|job| job.kind == "detection") {
        NewEvent::new(EventType::Deleted, job, actor).insert(db).await?;
    }
    Ok(())
}

async fn delete_files(store: &Store, ids: &[String]) -> Result<()> {
    let removed = files::remove(store, &files::erased_with(store, ids).await?).await;
    removed.and(store.empty_log().await)
}
