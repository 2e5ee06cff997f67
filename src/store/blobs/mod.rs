//! Stored bytes, by name, in a folder or a bucket. A name holds nothing of the user's.
//!
//! A new blob has an empty *marker* beside it from before it is written until its row is committed. So the blobs themselves
//! say which of them no caller was ever told of, and the sweep needn't take a database's word for that.

mod bucket;
mod disk;
mod entry;

use std::io::{self, ErrorKind};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};

use self::bucket::Bucket;
use self::disk::Disk;
pub(super) use self::disk::read_whole;
pub use self::entry::Entry;
use self::entry::MARKER;
use super::scratch::{Scratch, Staged, Temporary};
use super::unavailable;
use crate::error::{Code, Error, Result};
use crate::settings::SharedStorage;

#[derive(Clone)]
pub struct Blobs {
    medium: Arc<dyn Medium>,
    /// Holds the scratch files, and the blobs unless they are in a bucket.
    folder: PathBuf,
    in_bucket: bool,
}

/// What a folder and a bucket each do in their own way. A name that isn't there is [`ErrorKind::NotFound`].
trait Medium: Send + Sync {
    /// Returns once the blob, and any marker, are durable.
    fn put(&self, name: &str, marker: Option<&str>, bytes: Bytes, staged: Option<Temporary>) -> IoFuture<'_, ()>;
    fn get(&self, name: &str, range: Option<Range<u64>>) -> IoFuture<'_, Bytes>;
    fn delete(&self, name: &str, durably: bool) -> IoFuture<'_, ()>;
    fn names(&self) -> IoFuture<'_, BoxStream<'static, io::Result<String>>>;
    fn written_at(&self, name: &str) -> IoFuture<'_, SystemTime>;
}

type IoFuture<'a, T> = BoxFuture<'a, io::Result<T>>;

impl Blobs {
    pub(super) fn in_folder(folder: PathBuf) -> Self {
        Self { medium: Arc::new(Disk(folder.clone())), folder, in_bucket: false }
    }

    pub(super) async fn in_bucket(shared: &SharedStorage<'_>, prefix: &str, scratch: PathBuf) -> Result<Self> {
        let unusable = |cause| Error::new(Code::Unavailable, format!("can't use the bucket of `s3_bucket`: {cause}"));
        let bucket = Bucket::open(shared, prefix).await.map_err(unusable)?;
        Ok(Self { medium: Arc::new(bucket), folder: scratch, in_bucket: true })
    }

    /// Returns once the bytes are on the disk, or the bucket has acknowledged them. It leaves no marker.
    pub async fn put(&self, name: &str, bytes: Bytes) -> Result<()> {
        self.medium.put(name, None, bytes, None).await.map_err(unavailable)
    }

    /// Writes a blob whose row is still to come, from their staged file if there is one. Call [`Self::conclude`]
    /// once it is sure whether the row was committed. Otherwise the sweep finds out.
    pub async fn put_pending(&self, name: &str, bytes: Bytes, staged: &Staged) -> Result<()> {
        let staged = staged.take().await.map_err(unavailable)?;
        self.medium.put(name, Some(&format!("{name}{MARKER}")), bytes, staged).await.map_err(unavailable)
    }

    /// Removes the markers of pending blobs, and the blobs too unless they were `committed`. Any failure is left to the sweep.
    pub async fn conclude(&self, names: Vec<String>, committed: bool) {
        let conclude = |name: String| async move {
            if committed { self.unlink(&format!("{name}{MARKER}")).await } else { self.discard(&name).await }
        };
        stream::iter(names).map(Ok).try_for_each_concurrent(16, conclude).await.ok();
    }

    /// Removes a blob, and then any marker that it has.
    pub(super) async fn discard(&self, name: &str) -> Result<()> {
        present(self.medium.delete(name, true).await)?;
        self.unlink(&format!("{name}{MARKER}")).await
    }

    /// A blob that is missing, or that can't be read though the storage works, is `file_lost`.
    pub(super) async fn get(&self, name: &str, range: Option<Range<u64>>) -> Result<Bytes> {
        match self.medium.get(name, range.clone()).await {
            Ok(bytes) => return Ok(bytes),
            Err(cause) => self.check_readable(&cause).await?,
        }
        self.medium.get(name, range).await.map_err(|cause| unreadable(name, cause))
    }

    /// Whether a scratch file can become a blob.
    pub fn can_stage(&self) -> bool {
        !self.in_bucket
    }

    pub async fn scratch(&self, named: bool) -> Result<Scratch> {
        Scratch::new(self.folder.clone(), named).await.map_err(unavailable)
    }

    /// A nameless file.
    pub async fn scratch_file(&self) -> Result<tokio::fs::File> {
        Ok(self.scratch(false).await?.into_file())
    }

    pub async fn names(&self) -> Result<BoxStream<'static, Result<String>>> {
        Ok(self.medium.names().await.map_err(unavailable)?.map_err(unavailable).boxed())
    }

    /// `None` if there is no such entry.
    pub(super) async fn written_at(&self, name: &str) -> Result<Option<SystemTime>> {
        present(self.medium.written_at(name).await)
    }

    /// Removes an entry, though a power cut may bring it back.
    pub(super) async fn unlink(&self, name: &str) -> Result<()> {
        present(self.medium.delete(name, false).await).map(drop)
    }

    /// Whether the entry is there, with no marker.
    pub(super) async fn is_confirmed(&self, name: &str) -> Result<bool> {
        Ok(self.written_at(&format!("{name}{MARKER}")).await?.is_none() && self.written_at(name).await?.is_some())
    }

    /// By the storage's own clock, which may not be this process's.
    pub(super) async fn now(&self) -> Result<SystemTime> {
        if self.in_bucket {
            return self.probe().await;
        }
        // An empty file, for which even a full disk has room.
        self.scratch_file().await?.metadata().await.and_then(|file| file.modified()).map_err(unavailable)
    }

    /// Writes a blob, reads it and removes it. Gives the time that the storage gave it.
    pub async fn probe(&self) -> Result<SystemTime> {
        let name = uuid::Uuid::new_v4().to_string();
        // A store may keep a smaller blob in its index, which works while its volumes are away.
        self.put(&name, vec![0; 64 << 10].into()).await?;
        let read = async { self.medium.get(&name, None).await.and(self.medium.written_at(&name).await) };
        let written = read.await.map_err(unavailable);
        self.unlink(&name).await.and(written)
    }

    /// Fails if it is the storage, and not one blob, that has given this error. A listing will do where it can, since
    /// storage that is full or read-only can still be read.
    async fn check_readable(&self, cause: &io::Error) -> Result<()> {
        if self.in_bucket && cause.kind() != ErrorKind::NotFound {
            return self.probe().await.map(drop);
        }
        self.names().await?.try_next().await.map(drop)
    }
}

pub(super) fn lost(name: &str, how: &str) -> Error {
    let cure = "put it back from a backup, or erase its job and upload again; `sella check` lists such files";
    Error::new(Code::FileLost, format!("the stored file {name} {how}: {cure}"))
}

fn unreadable(name: &str, cause: io::Error) -> Error {
    if cause.kind() == ErrorKind::NotFound {
        return lost(name, "is missing");
    }
    tracing::error!(%cause, "can't read a stored file");
    lost(name, "can't be read")
}

fn present<T>(outcome: io::Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some).map_err(unavailable),
    }
}
