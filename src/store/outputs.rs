//! The files that a job makes. A small one is kept in its row. A large one is a blob, so that no transaction is long and no
//! reader holds all of it.

use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use sha2::{Digest, Sha256};

use super::blobs::lost;
use super::files::{self, CHANGED};
use super::scratch::Staged;
use super::{Connection, Store, insert_rows, jobs, new_id};
use crate::error::Result;

/// The most that a row holds, and that is read at once.
const PIECE_BYTES: usize = 256 << 10;

#[derive(sqlx::FromRow)]
pub struct OutputRow {
    name: String,
    length: i64,
    /// Either this, or the next two.
    contents: Option<Vec<u8>>,
    blob_id: Option<String>,
    sha256: Option<String>,
}

pub struct Download {
    pub length: u64,
    /// Ends with an error, before its last piece, if the file has changed.
    pub pieces: BoxStream<'static, Result<Bytes>>,
}

impl OutputRow {
    /// Writes a pending blob if need be.
    pub async fn new(store: &Store, name: &str, bytes: Vec<u8>) -> Result<Self> {
        let row = Self { name: name.into(), length: bytes.len() as i64, contents: None, blob_id: None, sha256: None };
        if bytes.len() <= PIECE_BYTES {
            return Ok(Self { contents: Some(bytes), ..row });
        }
        let id = new_id();
        let bytes = Bytes::from(bytes);
        let write = async { store.blobs.put_pending(&blob_name(&id), bytes.clone(), &Staged::default()).await };
        let (written, hash) = tokio::join!(write, files::sha256(bytes.clone()));
        Ok(Self { blob_id: Some(id), sha256: Some(written.and(hash)?), ..row })
    }

    pub fn blob_name(&self) -> Option<String> {
        self.blob_id.as_deref().map(blob_name)
    }
}

pub async fn insert(db: &mut Connection, job_id: &str, rows: &[OutputRow]) -> Result<()> {
    insert_rows(db, "outputs (job_id, name, length, contents, blob_id, sha256)", rows, |query, row| {
        query.bind(job_id).bind(&row.name).bind(row.length).bind(&row.contents).bind(&row.blob_id).bind(&row.sha256)
    })
    .await
}

/// Each piece is read only when it is asked for, and nothing is held between two.
pub async fn download(store: &Store, job_id: &str, name: &str) -> Result<Download> {
    let query = sqlx::query_as("SELECT * FROM outputs WHERE job_id = $1 AND name = $2").bind(job_id).bind(name);
    let row: OutputRow = query.fetch_optional(&store.reader).await?.ok_or_else(jobs::not_found)?;
    let length = row.length as u64;
    let Some(blob) = row.blob_name() else {
        return Ok(Download { length, pieces: stream::iter(row.contents).map(|all| Ok(all.into())).boxed() });
    };
    // A file that is missing or cut short can still be refused with a status.
    if let Err(error) = store.blobs.get(&blob, Some(length - 1..length)).await {
        return Err(files::unless_erased(store, &blob, error).await);
    }
    let blobs = store.blobs.clone();
    let pieces = stream::try_unfold((0, Sha256::new()), move |(start, hash): (u64, Sha256)| {
        let blobs = blobs.clone();
        let blob = blob.clone();
        let expected = row.sha256.clone();
        async move {
            if start == length {
                return Ok(None);
            }
            let end = length.min(start + PIECE_BYTES as u64);
            let piece = blobs.get(&blob, Some(start..end)).await?;
            let hash = hash.chain_update(&piece);
            if end == length && Some(hex::encode(hash.clone().finalize())) != expected {
                return Err(lost(&blob, CHANGED));
            }
            Ok(Some((piece, (end, hash))))
        }
    });
    Ok(Download { length, pieces: pieces.boxed() })
}

fn blob_name(id: &str) -> String {
    format!("{id}.output")
}
