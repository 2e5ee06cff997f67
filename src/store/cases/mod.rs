//! A patient's record: the case, its film, its revisions and their approvals, and links to it.

pub mod films;
pub mod legacy;
pub mod links;
pub mod revisions;
pub mod search;
pub mod transfers;

use serde::{Deserialize, Serialize};
use sqlx::any::AnyArguments;
use sqlx::query::Query;
use sqlx::{Any, AnyExecutor, AssertSqlSafe};

use super::jobs::Status;
use super::json::Versioned;
use super::sql::{CHUNK, arguments, parameters};
use super::{Connection, Store};
use crate::error::Result;

/// A patient's details as text. It has no `Debug`, so that it can't reach a log.
#[derive(Clone, Default, Serialize, Deserialize, sqlx::FromRow)]
pub struct Details {
    pub patient_id: Option<String>,
    pub patient_name: Option<String>,
    pub sex: Option<String>,
    pub birth_date: Option<String>,
    pub taken_at: Option<String>,
    /// It has no column, and is kept only where the details are stored as JSON.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[sqlx(skip)]
    pub stated_age: Option<u8>,
}

impl Details {
    fn bind<'q>(&self, query: Query<'q, Any, AnyArguments>) -> Query<'q, Any, AnyArguments> {
        let values = [&self.patient_id, &self.patient_name, &self.sex, &self.birth_date, &self.taken_at];
        values.into_iter().fold(query, Query::bind)
    }
}

/// How far a case has come. Every change to it changes this.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct State {
    pub revision: Option<u32>,
    pub approved: bool,
}

/// A case with no revision yet. It takes its job's owner.
pub async fn insert(db: &mut Connection, job_id: &str, details: &Details) -> Result<()> {
    let query = sqlx::query(
        "INSERT INTO cases (id, owner, patient_id, patient_name, sex, birth_date, taken_at, approved, updated_at)
         SELECT id, owner, $1, $2, $3, $4, $5, 0, created_at FROM jobs WHERE id = $6",
    );
    details.bind(query).bind(job_id).execute(&mut *db).await?;
    search::index::update(db, job_id).await
}

/// False if the case is no longer in the state `from`, or has been erased.
pub async fn advance(
    db: &mut Connection,
    id: &str,
    [from, to]: [State; 2],
    details: &Details,
    at: i64,
) -> Result<bool> {
    let query = sqlx::query(
        "UPDATE cases SET patient_id = $1, patient_name = $2, sex = $3, birth_date = $4, taken_at = $5, updated_at = $6,
                          revision = $7, approved = $8
         WHERE COALESCE(revision, -1) = COALESCE($9, -1) AND approved = $10 AND id = $11",
    );
    let state = |query: Query<'static, Any, AnyArguments>, state: State| {
        query.bind(state.revision.map(i64::from)).bind(i64::from(state.approved))
    };
    let query = [to, from].into_iter().fold(details.bind(query).bind(at), state);
    let advanced = query.bind(id).execute(&mut *db).await?.rows_affected() == 1;
    if advanced {
        search::index::update(db, id).await?;
    }
    Ok(advanced)
}

/// A job that has no case is in the first state.
pub async fn state(db: impl AnyExecutor<'_>, id: &str) -> Result<State> {
    let query = sqlx::query_as("SELECT revision, approved FROM cases WHERE id = $1").bind(id);
    let (revision, approved): (Option<i64>, i64) = query.fetch_optional(db).await?.unwrap_or_default();
    Ok(State { revision: revision.map(|number| number as u32), approved: approved != 0 })
}

/// Completes a job that had failed, since a person has traced its film.
pub async fn mark_traced(db: &mut Connection, job_id: &str) -> Result<()> {
    let query = sqlx::query("UPDATE jobs SET status = 'succeeded', error = NULL, result = '{}' WHERE id = $1");
    query.bind(job_id).execute(db).await?;
    Ok(())
}

#[derive(sqlx::FromRow)]
pub struct Summary {
    pub id: String,
    #[sqlx(flatten)]
    pub details: Details,
    pub revision: Option<i64>,
    pub signed_by: Option<String>,
    pub signed_at: Option<i64>,
    #[sqlx(try_from = "String")]
    pub status: Status,
    pub owner: Option<String>,
    pub file: Option<String>,
    pub reference: Option<String>,
    pub created_at: i64,
    pub updated_at: i64,
}

/// Of those of these jobs that have a case, in any order.
pub async fn summaries(store: &Store, job_ids: &[&str]) -> Result<Vec<Summary>> {
    let mut found = Vec::new();
    for ids in job_ids.chunks(CHUNK) {
        let list = parameters(ids.len());
        let statement = AssertSqlSafe(format!(
            "SELECT c.*, signed_by, signed_at, status, file, reference, created_at FROM cases c JOIN jobs j ON j.id = c.id
             LEFT JOIN approvals a ON a.case_id = c.id AND a.revision = c.revision WHERE c.id IN ({list})"
        ));
        found.extend(sqlx::query_as_with::<_, Summary, _>(statement, arguments(ids)?).fetch_all(&store.reader).await?);
    }
    Ok(found)
}

/// One revision with its film and its approval, as they were at one moment.
pub struct Snapshot {
    pub number: u32,
    pub is_current: bool,
    pub details: Details,
    pub film: Versioned,
    pub film_ids: films::FilmIds,
    pub contents: Versioned,
    /// Who signed, when, and what.
    pub approval: Option<(String, i64, Versioned)>,
}

/// By default, the current revision.
pub async fn snapshot(store: &Store, id: &str, number: Option<u32>) -> Result<Option<Snapshot>> {
    #[derive(sqlx::FromRow)]
    struct Row {
        number: i64,
        current_number: i64,
        #[sqlx(flatten)]
        details: Details,
        #[sqlx(flatten)]
        contents: Versioned,
        film_version: i64,
        film: String,
        #[sqlx(flatten)]
        film_ids: films::FilmIds,
        signed_by: Option<String>,
        signed_at: Option<i64>,
        signed_version: Option<i64>,
        signed: Option<String>,
    }
    let query = sqlx::query_as::<_, Row>(
        "SELECT r.*, c.revision AS current_number, f.version AS film_version, f.contents AS film,
                study_uid, series_uid, instance_uid, accession_number,
                signed_by, signed_at, a.version AS signed_version, a.contents AS signed
         FROM cases c JOIN films f ON f.case_id = c.id
         JOIN revisions r ON r.case_id = c.id AND r.number = COALESCE($2, c.revision)
         LEFT JOIN approvals a ON a.case_id = c.id AND a.revision = r.number WHERE c.id = CAST($1 AS TEXT)",
    );
    let row = query.bind(id).bind(number.map(i64::from)).fetch_optional(&store.reader).await?;
    Ok(row.map(|row| {
        let signed = row.signed_version.zip(row.signed).map(|(version, contents)| Versioned { version, contents });
        Snapshot {
            number: row.number as u32,
            is_current: row.number == row.current_number,
            details: row.details,
            film: Versioned { version: row.film_version, contents: row.film },
            film_ids: row.film_ids,
            contents: row.contents,
            approval: row.signed_by.zip(row.signed_at).zip(signed).map(|((by, at), signed)| (by, at, signed)),
        }
    }))
}

/// An owner's approved cases, newest first. Of those that have the same file, only the newest is given.
pub async fn approved(db: impl AnyExecutor<'_>, owner: &str, limit: i64) -> Result<Vec<String>> {
    let query = sqlx::query_scalar(
        "SELECT MAX(id) AS newest FROM cases JOIN films ON case_id = id WHERE approved = 1 AND COALESCE(owner, '') = $1
         GROUP BY COALESCE(sha256, id) ORDER BY newest DESC LIMIT $2",
    );
    Ok(query.bind(owner).bind(limit).fetch_all(db).await?)
}
