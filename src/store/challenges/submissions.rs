//! Which team sent which job to which phase.

use sqlx::AnyExecutor;

use crate::error::Result;
use crate::store::jobs::Job;
use crate::store::sql::Conditions;
use crate::store::{Connection, Store};

#[derive(sqlx::FromRow)]
pub struct Submission {
    #[sqlx(flatten)]
    pub job: Job,
    pub team: String,
    pub withdrawn: Option<String>,
    /// JSON.
    pub tally: Option<String>,
}

/// Each value that is given must match.
#[derive(Default)]
pub struct Filter<'a> {
    pub id: Option<&'a str>,
    pub team_id: Option<&'a str>,
    /// Only submissions older than the one with this id.
    pub before: Option<&'a str>,
}

pub async fn insert(db: &mut Connection, job: &Job, phase_id: &str, team_id: &str) -> Result<()> {
    let query = sqlx::query("INSERT INTO submissions (job_id, phase_id, team_id, created_at) VALUES ($1, $2, $3, $4)");
    query.bind(&job.id).bind(phase_id).bind(team_id).bind(job.created_at).execute(db).await?;
    Ok(())
}

/// Newest first.
pub async fn list(store: &Store, phase_id: &str, filter: &Filter<'_>, limit: u32) -> Result<Vec<Submission>> {
    let mut conditions = Conditions::default();
    conditions.add("s.phase_id = ?", phase_id);
    let filters = [("s.job_id = ?", filter.id), ("s.team_id = ?", filter.team_id), ("s.job_id < ?", filter.before)];
    for (condition, value) in filters {
        if let Some(value) = value {
            conditions.add(condition, value);
        }
    }
    let select = "SELECT j.*, t.name AS team, s.withdrawn, s.tally
                  FROM submissions s JOIN jobs j ON j.id = s.job_id JOIN teams t ON t.id = s.team_id";
    conditions.fetch(&store.reader, select, &format!("ORDER BY s.job_id DESC LIMIT {limit}")).await
}

/// How many of a team's submissions have had a score or may yet get one: since a time, and in all.
pub async fn count(db: impl AnyExecutor<'_>, phase_id: &str, team_id: &str, since: i64) -> Result<(i64, i64)> {
    let query = sqlx::query_as(
        "SELECT COUNT(CASE WHEN s.created_at >= $1 THEN 1 END), COUNT(*)
         FROM submissions s JOIN jobs j ON j.id = s.job_id
         WHERE s.phase_id = $2 AND s.team_id = $3 AND (s.edition IS NOT NULL OR j.lease_until IS NOT NULL)",
    );
    Ok(query.bind(since).bind(phase_id).bind(team_id).fetch_one(db).await?)
}

/// Whether the phase has a submission that isn't withdrawn.
pub async fn any_standing(db: impl AnyExecutor<'_>, phase_id: &str) -> Result<bool> {
    let query = sqlx::query("SELECT 1 FROM submissions WHERE phase_id = $1 AND withdrawn IS NULL LIMIT 1");
    Ok(!query.bind(phase_id).fetch_all(db).await?.is_empty())
}

/// With no reason, the submission stands again.
pub async fn set_withdrawn(db: &mut Connection, phase_id: &str, id: &str, reason: Option<&str>) -> Result<()> {
    super::phases::lock(db, phase_id).await?;
    let query = sqlx::query("UPDATE submissions SET withdrawn = $1 WHERE phase_id = $2 AND job_id = $3");
    query.bind(reason).bind(phase_id).bind(id).execute(db).await?;
    Ok(())
}
