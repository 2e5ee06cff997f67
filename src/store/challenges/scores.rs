//! Submissions' scores: saving them, voiding them, and choosing each team's for a board.

use sqlx::AssertSqlSafe;

use crate::error::Result;
use crate::store::queue::EARLIEST_TURN;
use crate::store::{Connection, Store, insert_rows};

pub struct ScoreRow {
    pub phase_id: String,
    pub team_id: String,
    pub edition: i64,
    /// JSON.
    pub tally: String,
    pub metrics: Vec<MetricRow>,
}

pub struct MetricRow {
    pub name: String,
    /// The lowest is the best.
    pub cost: i64,
    pub shares: Vec<u8>,
}

/// The submission that counts for a team.
#[derive(sqlx::FromRow)]
pub struct Counted {
    pub team: String,
    pub created_at: i64,
    pub tally: String,
    pub shares: Vec<u8>,
}

/// `attempts` is the lease's token, so it never goes back. The earlier attempts just stop counting against the job.
const QUEUE_AGAIN: &str = "UPDATE jobs SET status = 'queued', result = NULL, error = NULL, setbacks = attempts,
                           faults = 0, lease_until = 0, started_at = NULL, finished_at = NULL";

/// A score of an earlier edition is dropped, and its job is queued again.
pub async fn save(db: &mut Connection, job_id: &str, score: &ScoreRow) -> Result<()> {
    super::phases::lock(db, &score.phase_id).await?;
    let query = sqlx::query(
        "UPDATE submissions SET edition = $1, tally = $2
         WHERE job_id = $3 AND $1 = (SELECT edition FROM phases WHERE id = phase_id)",
    );
    if query.bind(score.edition).bind(&score.tally).bind(job_id).execute(&mut *db).await?.rows_affected() == 0 {
        sqlx::query(AssertSqlSafe(format!("{QUEUE_AGAIN} WHERE id = $1"))).bind(job_id).execute(db).await?;
        return Ok(());
    }
    let target = "submission_metrics (job_id, metric, phase_id, team_id, cost, shares)";
    insert_rows(db, target, &score.metrics, |query, metric| {
        let query = query.bind(job_id).bind(&metric.name).bind(&score.phase_id).bind(&score.team_id);
        query.bind(metric.cost).bind(&metric.shares)
    })
    .await
}

/// Starts a new edition: voids the phase's scores, and queues their jobs again. [`save`] sees to those under way.
pub async fn void(db: &mut Connection, phase_id: &str) -> Result<()> {
    // One turn each, so that other clients' jobs go between them.
    let queue = format!(
        "{QUEUE_AGAIN}, turn = {EARLIEST_TURN} + place
         FROM (SELECT job_id, ROW_NUMBER() OVER (ORDER BY job_id) AS place
               FROM submissions WHERE phase_id = $1 AND edition IS NOT NULL) voided
         WHERE id = job_id AND lease_until IS NULL"
    );
    for statement in [
        "UPDATE phases SET edition = edition + 1, revision = revision + 1 WHERE id = $1",
        "UPDATE submissions SET tally = NULL WHERE phase_id = $1",
        "DELETE FROM submission_metrics WHERE phase_id = $1",
        &queue,
    ] {
        sqlx::query(AssertSqlSafe(statement)).bind(phase_id).execute(&mut *db).await?;
    }
    Ok(())
}

/// How many voided scores are still to be replaced.
pub async fn rescoring(store: &Store, phase_id: &str) -> Result<i64> {
    // As a subquery, so that the search starts from the few unfinished jobs.
    let query = sqlx::query_scalar(
        "SELECT COUNT(*) FROM jobs j WHERE lease_until IS NOT NULL
         AND (SELECT phase_id FROM submissions WHERE job_id = j.id AND edition IS NOT NULL) = $1",
    );
    Ok(query.bind(phase_id).fetch_one(&store.reader).await?)
}

/// Each team's best submission by a metric, the earliest among equals; with none, its latest.
/// Each comes with the shares of `ranked_by`.
pub async fn counted(store: &Store, phase_id: &str, best_by: Option<&str>, ranked_by: &str) -> Result<Vec<Counted>> {
    let choice = match best_by {
        Some(_) => {
            "SELECT m.job_id FROM submission_metrics m JOIN submissions s ON s.job_id = m.job_id
             WHERE m.phase_id = $1 AND m.team_id = t.id AND m.metric = $3 AND s.withdrawn IS NULL
             ORDER BY m.cost, m.job_id LIMIT 1"
        }
        None => {
            "SELECT job_id FROM submissions
             WHERE phase_id = $1 AND team_id = t.id AND withdrawn IS NULL AND tally IS NOT NULL
             ORDER BY job_id DESC LIMIT 1"
        }
    };
    // The cross join keeps SQLite from starting at the submissions, which would choose once for each of them.
    let query = sqlx::query_as(AssertSqlSafe(format!(
        "SELECT t.name AS team, chosen.created_at, chosen.tally, metric.shares
         FROM teams t CROSS JOIN submissions chosen CROSS JOIN submission_metrics metric
         WHERE t.challenge = (SELECT challenge FROM phases WHERE id = $1) AND chosen.job_id = ({choice})
         AND metric.job_id = chosen.job_id AND metric.metric = $2"
    )));
    let query = best_by.into_iter().fold(query.bind(phase_id).bind(ranked_by), |query, metric| query.bind(metric));
    Ok(query.fetch_all(&store.reader).await?)
}
