//! Revisions and approvals. Rows are added, and never changed.

use super::Details;
use crate::error::Result;
use crate::store::events::Actor;
use crate::store::json::Versioned;
use crate::store::{Connection, Store};

pub struct RevisionRow {
    pub number: u32,
    pub created_at: i64,
    pub author: Actor,
    pub change: String,
    pub details: Details,
    pub contents: Versioned,
}

pub struct ApprovalRow {
    pub revision: u32,
    pub signed_by: String,
    pub signed_at: i64,
    pub author: Actor,
    pub contents: Versioned,
}

pub async fn insert(db: &mut Connection, case_id: &str, row: &RevisionRow) -> Result<()> {
    let query = sqlx::query(
        "INSERT INTO revisions (patient_id, patient_name, sex, birth_date, taken_at,
                                case_id, number, created_at, key_name, user_name, by_link, change, version, contents)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)",
    );
    let query = row.details.bind(query).bind(case_id).bind(i64::from(row.number)).bind(row.created_at);
    let query = row.author.bind(query).bind(&row.change);
    query.bind(row.contents.version).bind(&row.contents.contents).execute(db).await?;
    Ok(())
}

pub async fn insert_approval(db: &mut Connection, case_id: &str, row: &ApprovalRow) -> Result<()> {
    let query = sqlx::query(
        "INSERT INTO approvals (case_id, revision, signed_by, signed_at, key_name, user_name, by_link, version, contents)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
    );
    let query = query.bind(case_id).bind(i64::from(row.revision)).bind(&row.signed_by).bind(row.signed_at);
    let query = row.author.bind(query);
    query.bind(row.contents.version).bind(&row.contents.contents).execute(db).await?;
    Ok(())
}

/// A revision and who approved it.
#[derive(sqlx::FromRow)]
pub struct HistoryRow {
    pub number: i64,
    pub created_at: i64,
    #[sqlx(flatten)]
    pub author: Actor,
    pub change: String,
    #[sqlx(flatten)]
    pub details: Details,
    #[sqlx(flatten)]
    pub contents: Versioned,
    pub signed_by: Option<String>,
    pub signed_at: Option<i64>,
    pub signed_key_name: Option<String>,
    pub signed_user_name: Option<String>,
    pub signed_by_link: Option<i64>,
}

/// Oldest first.
pub async fn history(store: &Store, case_id: &str) -> Result<Vec<HistoryRow>> {
    let query = sqlx::query_as(
        "SELECT number, created_at, r.key_name, r.user_name, r.by_link, change,
                patient_id, patient_name, sex, birth_date, taken_at, signed_by, signed_at,
                a.key_name AS signed_key_name, a.user_name AS signed_user_name, a.by_link AS signed_by_link,
                r.version, r.contents
         FROM revisions r LEFT JOIN approvals a ON a.case_id = r.case_id AND a.revision = r.number
         WHERE r.case_id = $1 ORDER BY number",
    );
    Ok(query.bind(case_id).fetch_all(&store.reader).await?)
}

/// The revision and the time of each of a case's approvals up to that of `last`, oldest first.
pub async fn approvals(store: &Store, case_id: &str, last: u32) -> Result<Vec<(i64, i64)>> {
    let query = "SELECT revision, signed_at FROM approvals WHERE case_id = $1 AND revision <= $2 ORDER BY revision";
    Ok(sqlx::query_as(query).bind(case_id).bind(i64::from(last)).fetch_all(&store.reader).await?)
}
