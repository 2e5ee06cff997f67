//! The files that a job was given: a row and a blob for each.

use std::time::Duration;

use bytes::Bytes;
use sqlx::AnyConnection;

use super::{Store, insert_rows};
use crate::error::{Error, Result};

#[derive(Clone)]
pub struct Input {
    /// The form field that it came in.
    pub field: String,
    /// The caller's name for the file. It may name a patient.
    pub name: Option<String>,
    pub bytes: Bytes,
}

/// The first input that came in a field.
pub fn named<'a>(inputs: &'a [Input], field: &str) -> Result<&'a Input> {
    inputs.iter().find(|input| input.field == field).ok_or_else(|| Error::internal(format!("the job has no {field}")))
}

pub async fn put_blobs(store: &Store, job_id: &str, inputs: &[Input]) -> Result<()> {
    for (position, input) in (0..).zip(inputs) {
        store.blobs.put(&blob_name(job_id, position), input.bytes.clone()).await?;
    }
    Ok(())
}

pub async fn insert(db: &mut AnyConnection, job_id: &str, inputs: &[Input]) -> Result<()> {
    let rows: Vec<_> = (0_i64..).zip(inputs).collect();
    insert_rows(db, "inputs (job_id, position, field, name)", &rows, |query, (position, input)| {
        query.bind(job_id).bind(position).bind(&input.field).bind(&input.name)
    })
    .await
}

/// In the order that they were given.
pub async fn load(store: &Store, job_id: &str) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for (position, field, name) in rows(store, job_id).await? {
        inputs.push(Input { field, name, bytes: store.blobs.get(&blob_name(job_id, position)).await? });
    }
    Ok(inputs)
}

pub async fn count(store: &Store, job_id: &str) -> Result<usize> {
    Ok(rows(store, job_id).await?.len())
}

pub async fn delete_blobs(store: &Store, job_id: &str, count: usize) -> Result<()> {
    for position in 0..count as i64 {
        store.blobs.delete(&blob_name(job_id, position)).await?;
    }
    Ok(())
}

/// Removes the blobs that a crash left with no row, and counts them.
pub async fn sweep(store: &Store) -> Result<usize> {
    // A younger blob may belong to a job whose row is about to be written.
    const GRACE: Duration = Duration::from_secs(600);
    let is_used = |name: String| async move {
        let Some((job_id, Ok(position))) = name.split_once('.').map(|(id, rest)| (id, rest.parse::<i64>())) else {
            return Ok(false);
        };
        let query = sqlx::query("SELECT 1 FROM inputs WHERE job_id = $1 AND position = $2").bind(job_id).bind(position);
        Ok(query.fetch_optional(&store.reader).await?.is_some())
    };
    store.blobs.sweep(GRACE, is_used).await
}

async fn rows(store: &Store, job_id: &str) -> Result<Vec<(i64, String, Option<String>)>> {
    let query = sqlx::query_as("SELECT position, field, name FROM inputs WHERE job_id = $1 ORDER BY position");
    Ok(query.bind(job_id).fetch_all(&store.reader).await?)
}

pub(super) fn blob_name(job_id: &str, position: i64) -> String {
    format!("{job_id}.{position}")
}
