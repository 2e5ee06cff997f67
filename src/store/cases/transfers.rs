//! The outbox of reports for DICOM peers: one row for each case and peer, since only the latest approval is ever sent.

use sqlx::AssertSqlSafe;

use crate::error::Result;
use crate::store::{Connection, Store};

#[derive(sqlx::FromRow)]
pub struct Transfer {
    pub case_id: String,
    /// Its AE title.
    pub peer: String,
    /// The revision that was last approved.
    pub revision: Option<i64>,
    pub attempts: i64,
    pub due_at: Option<i64>,
    pub failure: Option<String>,
    pub sent_revision: Option<i64>,
    pub sent_at: Option<i64>,
}

/// Has the case's approved reports go to a peer, starting with the present one. A peer that it has stays as it is.
pub async fn add_peer(db: &mut Connection, case_id: &str, peer: &str) -> Result<()> {
    // An approval that is under way then either sees the new row or is seen by it.
    db.lock_row("cases", case_id).await?;
    let query = sqlx::query(
        "INSERT INTO transfers (case_id, peer, attempts, revision, due_at)
         SELECT id, $2, 0, CASE WHEN approved = 1 THEN revision END, CASE WHEN approved = 1 THEN (SELECT ms FROM clock) END
         FROM cases WHERE id = $1 ON CONFLICT DO NOTHING",
    );
    query.bind(case_id).bind(peer).execute(db).await?;
    Ok(())
}

/// In the transaction of an approval.
pub async fn make_due(db: &mut Connection, case_id: &str, revision: u32) -> Result<()> {
    let query = sqlx::query(
        "UPDATE transfers SET revision = $2, attempts = 0, due_at = (SELECT ms FROM clock), failure = NULL
         WHERE case_id = $1",
    );
    query.bind(case_id).bind(i64::from(revision)).execute(db).await?;
    Ok(())
}

/// In the transaction of a change, which voids any approval that has not been sent.
pub async fn call_off(db: &mut Connection, case_id: &str) -> Result<()> {
    let query = "UPDATE transfers SET revision = NULL, attempts = 0, due_at = NULL, failure = NULL WHERE case_id = $1";
    sqlx::query(query).bind(case_id).execute(db).await?;
    Ok(())
}

/// Takes the report that has been due longest. It falls due again after `lease_ms`, in case this process dies.
pub async fn claim(store: &Store, clinic: &str, peer: &str, lease_ms: i64) -> Result<Option<Transfer>> {
    // A wait of over an hour began while the clock was ahead.
    const DUE: &str = "SELECT case_id FROM transfers due WHERE peer = $1 AND due_at IS NOT NULL
        AND due_at - (SELECT ms FROM clock) NOT BETWEEN 1 AND 3600000
        AND EXISTS (SELECT 1 FROM cases WHERE id = due.case_id AND owner = $2) ORDER BY due_at LIMIT 1";
    // An idle server only reads.
    if sqlx::query(DUE).bind(peer).bind(clinic).fetch_optional(&store.reader).await?.is_none() {
        return Ok(None);
    }
    let query = sqlx::query_as(AssertSqlSafe(format!(
        "UPDATE transfers SET attempts = attempts + 1, due_at = (SELECT ms FROM clock) + $3
         WHERE peer = $1 AND case_id = ({DUE} {}) RETURNING *",
        store.database.skip_locked()
    )));
    Ok(query.bind(peer).bind(clinic).bind(lease_ms).fetch_all(store.one_row()).await?.pop())
}

/// With no `retry_ms`, it is not tried again. A later approval or change is left as it is.
pub async fn settle(
    db: &mut Connection,
    claimed: &Transfer,
    failure: Option<&str>,
    retry_ms: Option<i64>,
) -> Result<()> {
    let query = sqlx::query(
        "UPDATE transfers SET failure = $1, due_at = (SELECT ms FROM clock) + $2
         WHERE case_id = $3 AND peer = $4 AND revision = $5 AND due_at IS NOT NULL",
    );
    let query = query.bind(failure).bind(retry_ms).bind(&claimed.case_id).bind(&claimed.peer);
    query.bind(claimed.revision).execute(db).await?;
    Ok(())
}

/// False if the peer was known to have that revision or a later one, or the case has been erased.
pub async fn mark_sent(db: &mut Connection, claimed: &Transfer) -> Result<bool> {
    let query = sqlx::query(
        "UPDATE transfers SET sent_revision = $3, sent_at = (SELECT ms FROM clock)
         WHERE case_id = $1 AND peer = $2 AND COALESCE(sent_revision, -1) < $3",
    );
    Ok(query.bind(&claimed.case_id).bind(&claimed.peer).bind(claimed.revision).execute(db).await?.rows_affected() == 1)
}

pub async fn of_case(store: &Store, case_id: &str) -> Result<Vec<Transfer>> {
    let query = sqlx::query_as("SELECT * FROM transfers WHERE case_id = $1 ORDER BY peer");
    Ok(query.bind(case_id).fetch_all(&store.reader).await?)
}

/// Those whose approved report has not arrived, of one owner or of all. Of the newest cases first.
pub async fn unsent(store: &Store, owner: Option<&str>, limit: i64) -> Result<Vec<Transfer>> {
    let query = sqlx::query_as(
        "SELECT t.* FROM transfers t JOIN cases ON id = case_id
         WHERE t.revision > COALESCE(sent_revision, -1) AND owner = COALESCE($1, owner) ORDER BY case_id DESC, peer LIMIT $2",
    );
    Ok(query.bind(owner).bind(limit).fetch_all(&store.reader).await?)
}
