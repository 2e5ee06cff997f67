//! The files that a job was given: a row and a blob for each.

use bytes::Bytes;
use futures_util::future::join_all;
use futures_util::{StreamExt, TryStreamExt, stream};

use super::files::{StoredFile, sha256};
use super::scratch::Staged;
use super::{Connection, Store, insert_rows, jobs};
use crate::error::{Code, Error, Result};

#[derive(Clone)]
pub struct Input {
    /// The form field that it came in.
    pub field: String,
    /// The caller's name for the file. It may name a patient.
    pub name: Option<String>,
    pub bytes: Bytes,
    pub staged: Staged,
}

impl Input {
    pub fn new(field: impl Into<String>, name: Option<String>, bytes: impl Into<Bytes>) -> Self {
        Self { field: field.into(), name, bytes: bytes.into(), staged: Staged::default() }
    }
}

/// A caller's name for a file, as it is kept.
pub fn file_name(given: &str) -> String {
    given.chars().filter(|letter| !letter.is_control()).take(255).collect()
}

/// The first input that came in a field.
pub fn named<'a>(inputs: &'a [Input], field: &str) -> Result<&'a Input> {
    inputs.iter().find(|input| input.field == field).ok_or_else(|| Error::internal(format!("the job has no {field}")))
}

/// An input whose blob is written, or may be.
pub struct InputRow {
    position: i64,
    field: String,
    name: Option<String>,
    sha256: Option<String>,
}

impl InputRow {
    pub fn blob_name(&self, job_id: &str) -> String {
        blob_name(job_id, self.position)
    }
}

/// So many inputs are written or read side by side, such as a score's two large files.
const AT_ONCE: usize = 2;

/// Writes pending blobs. It adds to `rows` even the one that fails, which may have left something.
pub async fn put_blobs(store: &Store, job_id: &str, inputs: &[Input], rows: &mut Vec<InputRow>) -> Result<()> {
    for (first, group) in (0..).step_by(AT_ONCE).zip(inputs.chunks(AT_ONCE)) {
        let writes = (first..).zip(group).map(|(position, input)| put_blob(store, job_id, position, input));
        let (written, outcomes): (Vec<_>, Vec<_>) = join_all(writes).await.into_iter().unzip();
        rows.extend(written);
        outcomes.into_iter().collect::<Result<()>>()?;
    }
    Ok(())
}

async fn put_blob(store: &Store, job_id: &str, position: i64, input: &Input) -> (InputRow, Result<()>) {
    let Input { field, name, bytes, staged } = input;
    let blob = blob_name(job_id, position);
    let (written, hash) = tokio::join!(store.blobs.put_pending(&blob, bytes.clone(), staged), sha256(bytes.clone()));
    let row = InputRow { position, field: field.clone(), name: name.clone(), sha256: hash.clone().ok() };
    (row, written.and(hash).map(drop))
}

pub async fn insert(db: &mut Connection, job_id: &str, rows: &[InputRow]) -> Result<()> {
    insert_rows(db, "inputs (job_id, position, field, name, sha256)", rows, |query, row| {
        query.bind(job_id).bind(row.position).bind(&row.field).bind(&row.name).bind(&row.sha256)
    })
    .await
}

/// In the order that they were given.
pub async fn load(store: &Store, job_id: &str) -> Result<Vec<Input>> {
    let query = sqlx::query_as("SELECT position, field, name, sha256 FROM inputs WHERE job_id = $1 ORDER BY position");
    let rows: Vec<(i64, String, Option<String>, _)> = query.bind(job_id).fetch_all(&store.reader).await?;
    let read = |(position, field, name, sha256): (i64, String, Option<String>, Option<String>)| async move {
        let bytes = StoredFile { name: blob_name(job_id, position), sha256 }.read(store).await?;
        Ok::<_, Error>(Input::new(field, name, bytes))
    };
    stream::iter(rows).map(read).buffered(AT_ONCE).try_collect().await
}

pub async fn read(store: &Store, job_id: &str, position: i64) -> Result<Bytes> {
    let query = sqlx::query_scalar("SELECT sha256 FROM inputs WHERE job_id = $1 AND position = $2");
    let sha256 = query.bind(job_id).bind(position).fetch_optional(&store.reader).await?.ok_or_else(jobs::not_found)?;
    StoredFile { name: blob_name(job_id, position), sha256 }.read(store).await
}

/// `None` if the file is lost or erased.
pub async fn find(store: &Store, job_id: &str, position: i64) -> Result<Option<Bytes>> {
    match read(store, job_id, position).await {
        Err(error) if matches!(error.code, Code::FileLost | Code::NotFound) => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// Gives a hash to each input that the first release stored. A film has had its own since it became a case.
pub async fn hash_old(store: &Store) -> Result<()> {
    let mut after = (String::new(), 0);
    loop {
        let query = sqlx::query_as(
            "SELECT job_id, position, (SELECT sha256 FROM films WHERE case_id = job_id AND position = 0) FROM inputs
             WHERE sha256 IS NULL AND (job_id, position) > ($1, $2) ORDER BY job_id, position LIMIT 100",
        );
        let mut rows: Vec<(String, i64, Option<String>)> =
            query.bind(&after.0).bind(after.1).fetch_all(&store.reader).await?;
        let Some((job_id, position, _)) = rows.last() else { return Ok(()) };
        after = (job_id.clone(), *position);
        for (job_id, position, hash) in rows.iter_mut().filter(|(.., hash)| hash.is_none()) {
            if let Some(bytes) = find(store, job_id, *position).await? {
                *hash = Some(sha256(bytes).await?);
            }
        }
        let mut db = store.write().await?;
        for (job_id, position, hash) in rows.iter().filter(|(.., hash)| hash.is_some()) {
            let query = sqlx::query("UPDATE inputs SET sha256 = $1 WHERE job_id = $2 AND position = $3");
            query.bind(hash).bind(job_id).bind(position).execute(&mut *db).await?;
        }
        db.commit().await?;
    }
}

fn blob_name(job_id: &str, position: i64) -> String {
    format!("{job_id}.{position}")
}
