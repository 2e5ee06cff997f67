//! Uploaded bytes, by name. A name holds nothing of the user's.

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use object_store::local::LocalFileSystem;
use object_store::{GetResultPayload, ObjectStore, ObjectStoreExt};

use super::unavailable;
use crate::error::{Error, Result};

#[derive(Clone)]
pub struct Blobs {
    objects: Arc<dyn ObjectStore>,
    folder: PathBuf,
}

impl Blobs {
    pub(super) fn open(folder: PathBuf) -> Result<Self> {
        let objects = LocalFileSystem::new_with_prefix(&folder).map_err(|cause| Error::file(&folder, cause))?;
        Ok(Self { objects: Arc::new(objects.with_fsync(true)), folder })
    }

    /// Returns once the bytes are on the disk.
    pub async fn put(&self, name: &str, bytes: Bytes) -> Result<()> {
        self.objects.put(&name.into(), bytes.into()).await.map(drop).map_err(unavailable)
    }

    pub async fn get(&self, name: &str) -> Result<Bytes> {
        let object = self.objects.get(&name.into()).await.map_err(|cause| match cause {
            object_store::Error::NotFound { .. } => Error::internal("an uploaded file is gone from the data folder"),
            _ => unavailable(cause),
        })?;
        let GetResultPayload::File(mut file, _) = object.payload else {
            return object.bytes().await.map_err(unavailable);
        };
        // Allocated here, since malloc would keep a film's worth of memory for each of the many blocking threads.
        let mut bytes = Vec::with_capacity(object.meta.size as usize);
        let read = tokio::task::spawn_blocking(move || file.read_to_end(&mut bytes).map(|_| bytes.into()));
        read.await.map_err(Error::internal)?.map_err(unavailable)
    }

    pub async fn delete(&self, name: &str) -> Result<()> {
        match self.objects.delete(&name.into()).await {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => Ok(()),
            Err(cause) => Err(unavailable(cause)),
        }
    }

    /// A nameless file for an upload that is still arriving. It is gone once closed, even by a crash.
    pub async fn scratch_file(&self) -> Result<tokio::fs::File> {
        let path = self.folder.join(uuid::Uuid::new_v4().to_string());
        let file = tokio::fs::File::create_new(&path).await.map_err(unavailable)?;
        tokio::fs::remove_file(path).await.map_err(unavailable)?;
        Ok(file)
    }

    /// Removes the files older than `age` that `is_used` disowns, and counts them. It reads the folder itself,
    /// since the object store doesn't list the half-written files that a crash leaves.
    pub(super) async fn sweep<F>(&self, age: Duration, is_used: impl Fn(String) -> F) -> Result<usize>
    where
        F: Future<Output = Result<bool>>,
    {
        let mut entries = tokio::fs::read_dir(&self.folder).await.map_err(unavailable)?;
        let mut removed = 0;
        while let Some(entry) = entries.next_entry().await.map_err(unavailable)? {
            if is_used(entry.file_name().to_string_lossy().into_owned()).await? {
                continue;
            }
            let written = entry.metadata().await.and_then(|file| file.modified());
            if written.is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed > age)) {
                removed += usize::from(tokio::fs::remove_file(entry.path()).await.is_ok());
            }
        }
        Ok(removed)
    }
}
