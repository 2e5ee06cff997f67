//! The blobs that the database knows, each with its hash: inputs, outputs and models, as the view `files` gathers them.

use std::collections::HashSet;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt, TryFutureExt, TryStreamExt};
use sha2::{Digest, Sha256};
use sqlx::AssertSqlSafe;

use super::blobs::lost;
use super::sql::{CHUNK, arguments, parameters};
use super::{Store, jobs};
use crate::error::{Code, Error, Result};

#[derive(Clone, sqlx::FromRow)]
pub struct StoredFile {
    /// The blob's.
    pub name: String,
    /// Null for an input of the first release, until a server has started on it.
    pub sha256: Option<String>,
}

pub(super) const CHANGED: &str = "is not the one that was stored";

impl StoredFile {
    /// The bytes that were stored, or `file_lost`; or `not_found`, if the file has just been erased.
    pub fn read<'a>(&'a self, store: &'a Store) -> BoxFuture<'a, Result<Bytes>> {
        let read = async {
            let bytes = store.blobs.get(&self.name, None).await?;
            match &self.sha256 {
                Some(expected) if *expected != sha256(bytes.clone()).await? => Err(lost(&self.name, CHANGED)),
                _ => Ok(bytes),
            }
        };
        read.or_else(|error| unless_erased(store, &self.name, error).map(Err)).boxed()
    }
}

/// An erasure removes the rows first, so a file that is gone while it has one is lost.
pub(super) async fn unless_erased(store: &Store, name: &str, error: Error) -> Error {
    let erased = error.code == Code::FileLost && known(store, &[name]).await.is_ok_and(|known| known.is_empty());
    if erased { jobs::not_found() } else { error }
}

pub(super) async fn sha256(bytes: Bytes) -> Result<String> {
    tokio::task::spawn_blocking(move || hex::encode(Sha256::digest(bytes))).await.map_err(Error::internal)
}

/// Read a page at a time, so that no long query holds a connection, or SQLite's log.
pub(super) fn all(store: &Store) -> BoxStream<'_, Result<StoredFile>> {
    let page = move |after: String| async move {
        let last = "SELECT MAX(id) FROM (SELECT id FROM files WHERE id > $1 ORDER BY id LIMIT 500) page";
        let last: Option<String> = sqlx::query_scalar(last).bind(&after).fetch_one(&store.reader).await?;
        let Some(last) = last else { return Ok::<_, Error>(None) };
        let query = sqlx::query_as("SELECT name, sha256 FROM files WHERE id > $1 AND id <= $2");
        let files: Vec<StoredFile> = query.bind(&after).bind(&last).fetch_all(&store.reader).await?;
        Ok(Some((stream::iter(files).map(Ok), last)))
    };
    stream::try_unfold(String::new(), page).try_flatten().boxed()
}

/// Those of these blobs that have a row.
pub(super) async fn known(store: &Store, names: &[&str]) -> Result<HashSet<String>> {
    let mut known = HashSet::new();
    for names in names.chunks(CHUNK) {
        let query = format!("SELECT name FROM files WHERE id IN ({})", parameters(names.len()));
        let ids = names.iter().map(|name| name.split('.').next().unwrap_or(name));
        let query = sqlx::query_scalar_with::<_, String, _>(AssertSqlSafe(query), arguments(ids)?);
        known.extend(query.fetch_all(&store.reader).await?.into_iter().filter(|name| names.contains(&name.as_str())));
    }
    Ok(known)
}

/// The blobs whose rows are erased, and that are still to be removed. Triggers note them.
pub async fn erased(store: &Store) -> Result<Vec<String>> {
    Ok(sqlx::query_scalar("SELECT name FROM erased_files").fetch_all(&store.reader).await?)
}

/// Those of [`erased`] that were these jobs' or models'.
pub(super) async fn erased_with(store: &Store, owners: &[String]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for owners in owners.chunks(CHUNK) {
        let query = format!("SELECT name FROM erased_files WHERE owner_id IN ({})", parameters(owners.len()));
        let query = sqlx::query_scalar_with::<_, String, _>(AssertSqlSafe(query), arguments(owners)?);
        names.extend(query.fetch_all(&store.reader).await?);
    }
    Ok(names)
}

/// Removes some of [`erased`]. One that resists stops no other, and stays noted.
pub async fn remove(store: &Store, names: &[String]) -> Result<()> {
    let mut outcome = Ok(());
    for names in names.chunks(CHUNK) {
        let deletions = futures_util::future::join_all(names.iter().map(|name| store.blobs.discard(name))).await;
        let mut removed = Vec::new();
        for (name, deletion) in names.iter().zip(deletions) {
            match deletion {
                Ok(()) => removed.push(name),
                Err(error) => {
                    let state =
                        format!("the records are erased, but not yet the file {name}, which is tried every minute");
                    outcome = Err(error.about(state));
                }
            }
        }
        if !removed.is_empty() {
            let forget = format!("DELETE FROM erased_files WHERE name IN ({})", parameters(removed.len()));
            sqlx::query_with(AssertSqlSafe(forget), arguments(removed)?).execute(store.one_row()).await?;
        }
    }
    outcome
}
