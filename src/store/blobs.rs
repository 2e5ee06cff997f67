//! Stored bytes, by name, in a folder or a bucket. A name holds nothing of the user's.
//!
//! A new blob has an empty *marker* beside it from before it is written until its row is committed. So the blobs themselves
//! say which of them no caller was ever told of, and the sweep needn't take a database's word for that.

use std::io::Read;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use object_store::aws::AmazonS3Builder;
use object_store::local::LocalFileSystem;
use object_store::prefix::PrefixStore;
use object_store::{ClientOptions, GetResultPayload, ObjectStore, ObjectStoreExt, RetryConfig};

use super::folder::make_folder;
use super::scratch::{Draft, Scratch, Temporary};
use super::unavailable;
use crate::error::{Code, Error, Result};
use crate::settings::SharedStorage;

#[derive(Clone)]
pub struct Blobs {
    objects: Arc<dyn ObjectStore>,
    /// Holds the scratch files, and the blobs unless they are in a bucket.
    folder: PathBuf,
    in_bucket: bool,
}

/// What a name among the blobs stands for.
#[derive(PartialEq)]
pub enum Entry<'a> {
    Blob,
    /// Of the blob with this name.
    Marker(&'a str),
    /// A scratch file or a probe, or a write that was cut short.
    Temporary,
    /// Nothing that sella writes has such a name.
    Foreign,
}

const MARKER: &str = ".pending";

impl<'a> Entry<'a> {
    pub fn of(name: &'a str) -> Self {
        let (id, ending) = name.split_once('.').unwrap_or((name, ""));
        if let Some(blob) = name.strip_suffix(MARKER) {
            Self::Marker(blob)
        } else if uuid::Uuid::try_parse(id.split('#').next().unwrap_or(id)).is_err() {
            Self::Foreign
        } else if ending.is_empty() || ending.contains('#') {
            Self::Temporary
        } else {
            Self::Blob
        }
    }
}

impl Blobs {
    pub(super) fn in_folder(folder: PathBuf) -> Result<Self> {
        let objects = LocalFileSystem::new_with_prefix(&folder).map_err(|cause| Error::file(&folder, cause))?;
        Ok(Self { objects: Arc::new(objects.with_fsync(true)), folder, in_bucket: false })
    }

    /// The keys are always given, so the library never looks for any on the machine or its network.
    pub(super) async fn in_bucket(shared: &SharedStorage<'_>, prefix: &str, scratch: PathBuf) -> Result<Self> {
        let unusable = |cause| Error::new(Code::Unavailable, format!("can't use the bucket of `s3_bucket`: {cause}"));
        let bucket = AmazonS3Builder::new()
            .with_client_options(ClientOptions::new().with_allow_http(true).with_timeout(Duration::from_secs(120)))
            .with_retry(RetryConfig { max_retries: 3, retry_timeout: Duration::from_secs(15), ..Default::default() })
            .with_endpoint(shared.endpoint)
            .with_bucket_name(shared.bucket)
            .with_region(shared.region)
            .with_access_key_id(shared.access_key_id)
            .with_secret_access_key(shared.secret_access_key)
            .with_disable_bulk_delete(true);
        let objects = PrefixStore::new(bucket.build().map_err(unusable)?, prefix);
        objects.list(None).try_next().await.map_err(unusable)?;
        Ok(Self { objects: Arc::new(objects), folder: scratch, in_bucket: true })
    }

    /// Returns once the bytes are on the disk, or the bucket has acknowledged them. It leaves no marker.
    pub async fn put(&self, name: &str, bytes: Bytes) -> Result<()> {
        self.objects.put(&name.into(), bytes.into()).await.map(drop).map_err(unavailable)
    }

    /// Writes a blob whose row is still to come, from the draft of these bytes if there is one. Call [`Self::conclude`]
    /// once it is sure whether the row was committed. Otherwise the sweep finds out.
    pub async fn put_pending(&self, name: &str, bytes: Bytes, draft: &Draft) -> Result<()> {
        let marker = format!("{name}{MARKER}");
        if self.in_bucket {
            let (marked, written) = tokio::join!(self.put(&marker, Bytes::new()), self.put(name, bytes));
            return marked.and(written);
        }
        let draft = draft.take().await.map_err(unavailable)?;
        let folder = self.folder.clone();
        let path = folder.join(name);
        let write = move || {
            make_folder(&folder)?;
            // The marker reaches the disk with the blob's name, when their folder is synced.
            std::fs::File::create(folder.join(marker))?;
            draft.map_or_else(|| Temporary::holding(&folder, &bytes), Ok)?.keep(bytes.len() as u64, &path)
        };
        tokio::task::spawn_blocking(write).await.map_err(Error::internal)?.map_err(unavailable)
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
        self.delete(name).await?;
        self.unlink(&format!("{name}{MARKER}")).await
    }

    /// A blob that is missing, or that can't be read though the storage works, is `file_lost`.
    pub(super) async fn get(&self, name: &str) -> Result<Bytes> {
        let read = async || {
            let object = self.objects.get(&name.into()).await?;
            let GetResultPayload::File(file, _) = object.payload else { return object.bytes().await };
            let failed = |cause: std::io::Error| object_store::Error::Generic { store: "disk", source: cause.into() };
            read_whole(file, object.meta.size as usize).await.map(Bytes::from).map_err(failed)
        };
        match read().await {
            Ok(bytes) => Ok(bytes),
            Err(cause) => {
                self.check_readable(&cause).await?;
                read().await.map_err(|cause| unreadable(name, cause))
            }
        }
    }

    /// As [`Self::get`], for a part of the blob.
    pub(super) async fn get_range(&self, name: &str, range: Range<u64>) -> Result<Bytes> {
        match self.objects.get_range(&name.into(), range.clone()).await {
            Ok(bytes) => return Ok(bytes),
            Err(cause) => self.check_readable(&cause).await?,
        }
        self.objects.get_range(&name.into(), range).await.map_err(|cause| unreadable(name, cause))
    }

    async fn delete(&self, name: &str) -> Result<()> {
        present(self.objects.delete(&name.into()).await).map(drop)
    }

    /// Whether a scratch file can become a blob.
    pub fn keeps_drafts(&self) -> bool {
        !self.in_bucket
    }

    pub async fn scratch(&self, is_draft: bool) -> Result<Scratch> {
        Scratch::new(self.folder.clone(), is_draft).await.map_err(unavailable)
    }

    /// A nameless file.
    pub async fn scratch_file(&self) -> Result<tokio::fs::File> {
        Ok(self.scratch(false).await?.into_file())
    }

    /// This and some others use a folder themselves, since the object store hides the half-written files of a crash.
    pub async fn names(&self) -> Result<BoxStream<'static, Result<String>>> {
        if self.in_bucket {
            return Ok(self.objects.list(None).map_ok(|blob| blob.location.to_string()).map_err(unavailable).boxed());
        }
        let entries = tokio::fs::read_dir(&self.folder).await.map_err(unavailable)?;
        let names = stream::try_unfold(entries, |mut entries| async {
            let entry = entries.next_entry().await.map_err(unavailable)?;
            Ok(entry.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entries)))
        });
        Ok(names.boxed())
    }

    /// `None` if there is no such entry.
    pub(super) async fn written_at(&self, name: &str) -> Result<Option<SystemTime>> {
        if self.in_bucket {
            return Ok(present(self.objects.head(&name.into()).await)?.map(|blob| blob.last_modified.into()));
        }
        Ok(tokio::fs::metadata(self.folder.join(name)).await.and_then(|file| file.modified()).ok())
    }

    /// Like [`Self::delete`], but a power cut may bring the entry back.
    pub(super) async fn unlink(&self, name: &str) -> Result<()> {
        if self.in_bucket {
            return self.delete(name).await;
        }
        match tokio::fs::remove_file(self.folder.join(name)).await {
            Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => Err(unavailable(cause)),
            _ => Ok(()),
        }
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
        let read = async {
            let object = self.objects.get(&name.as_str().into()).await?;
            let written = object.meta.last_modified.into();
            object.bytes().await.map(|_| written)
        };
        let written = read.await.map_err(unavailable);
        self.unlink(&name).await.and(written)
    }

    /// Fails if it is the storage, and not one blob, that has given this error. A listing will do where it can, since
    /// storage that is full or read-only can still be read.
    async fn check_readable(&self, cause: &object_store::Error) -> Result<()> {
        if self.in_bucket && !matches!(cause, object_store::Error::NotFound { .. }) {
            return self.probe().await.map(drop);
        }
        self.names().await?.try_next().await.map(drop)
    }
}

pub async fn read_whole(mut file: impl Read + Send + 'static, length: usize) -> std::io::Result<Vec<u8>> {
    // Allocated here, since malloc would keep a film's worth of memory for each of the many blocking threads.
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length)?;
    tokio::task::spawn_blocking(move || file.read_to_end(&mut bytes).map(|_| bytes)).await?
}

pub(super) fn lost(name: &str, how: &str) -> Error {
    let cure = "put it back from a backup, or erase its job and upload again; `sella check` lists such files";
    Error::new(Code::FileLost, format!("the stored file {name} {how}: {cure}"))
}

fn unreadable(name: &str, cause: object_store::Error) -> Error {
    if let object_store::Error::NotFound { .. } = cause {
        return lost(name, "is missing");
    }
    tracing::error!(%cause, "can't read a stored file");
    lost(name, "can't be read")
}

fn present<T>(outcome: object_store::Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        other => other.map(Some).map_err(unavailable),
    }
}
