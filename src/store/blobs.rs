//! Uploaded bytes, by name, in a folder or a bucket. A name holds nothing of the user's.

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use object_store::aws::AmazonS3Builder;
use object_store::local::LocalFileSystem;
use object_store::prefix::PrefixStore;
use object_store::{ClientOptions, GetResultPayload, ObjectStore, ObjectStoreExt, RetryConfig};

use super::scratch::{Draft, Scratch};
use super::{now, unavailable};
use crate::error::{Code, Error, Result};
use crate::settings::SharedStorage;

#[derive(Clone)]
pub struct Blobs {
    objects: Arc<dyn ObjectStore>,
    /// Holds the scratch files, and the blobs unless they are in a bucket.
    folder: PathBuf,
    in_bucket: bool,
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

    /// Returns once the bytes are on the disk, or the bucket has acknowledged them.
    pub async fn put(&self, name: &str, bytes: Bytes) -> Result<()> {
        self.objects.put(&name.into(), bytes.into()).await.map(drop).map_err(unavailable)
    }

    /// As [`Self::put`], but keeps the draft of these bytes if there is one.
    pub(super) async fn put_drafted(&self, name: &str, bytes: Bytes, draft: &Draft) -> Result<()> {
        match draft.take() {
            Some(scratch) => scratch.keep(bytes.len(), self.folder.join(name)).await.map_err(unavailable),
            None => self.put(name, bytes).await,
        }
    }

    pub async fn get(&self, name: &str) -> Result<Bytes> {
        self.find(name).await?.ok_or_else(|| Error::internal("an uploaded file is gone from the storage"))
    }

    pub async fn find(&self, name: &str) -> Result<Option<Bytes>> {
        let Some(object) = present(self.objects.get(&name.into()).await)? else { return Ok(None) };
        let GetResultPayload::File(file, _) = object.payload else {
            return object.bytes().await.map(Some).map_err(unavailable);
        };
        Ok(Some(read_whole(file, object.meta.size as usize).await.map_err(unavailable)?.into()))
    }

    pub async fn delete(&self, name: &str) -> Result<()> {
        present(self.objects.delete(&name.into()).await).map(drop)
    }

    /// Whether a scratch file can become a blob.
    pub fn keeps_drafts(&self) -> bool {
        !self.in_bucket
    }

    pub async fn scratch(&self, is_draft: bool) -> Result<Scratch> {
        tokio::fs::DirBuilder::new().recursive(true).mode(0o700).create(&self.folder).await.map_err(unavailable)?;
        Scratch::new(&self.folder, is_draft).await.map_err(unavailable)
    }

    /// A nameless file.
    pub async fn scratch_file(&self) -> Result<tokio::fs::File> {
        Ok(self.scratch(false).await?.into_file())
    }

    /// This and the next read a folder themselves, since the object store hides the half-written files of a crash.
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

    /// Says whether it did.
    pub(super) async fn delete_if_older(&self, name: &str, age: Duration) -> Result<bool> {
        if self.in_bucket {
            let written = present(self.objects.head(&name.into()).await)?.map(|blob| blob.last_modified);
            let old = written.is_some_and(|time| now() - time.timestamp_millis() > age.as_millis() as i64);
            return if old { self.delete(name).await.map(|()| true) } else { Ok(false) };
        }
        let path = self.folder.join(name);
        let written = tokio::fs::metadata(&path).await.and_then(|file| file.modified());
        let old = written.is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed > age));
        Ok(old && tokio::fs::remove_file(path).await.is_ok())
    }
}

pub async fn read_whole(mut file: impl Read + Send + 'static, length: usize) -> std::io::Result<Vec<u8>> {
    // Allocated here, since malloc would keep a film's worth of memory for each of the many blocking threads.
    let mut bytes = Vec::with_capacity(length);
    tokio::task::spawn_blocking(move || file.read_to_end(&mut bytes).map(|_| bytes)).await?
}

fn present<T>(outcome: object_store::Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        other => other.map(Some).map_err(unavailable),
    }
}
