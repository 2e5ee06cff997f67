//! Files for uploads that are still arriving.

use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use tokio::fs::File;
use tokio::io::{AsyncWriteExt, BufWriter};
use tokio::task::{JoinHandle, spawn_blocking};

use super::folder::make_folder;

/// Each write is a trip to another thread, so they are gathered.
const WRITE_BYTES: usize = 128 << 10;
/// A sync costs the disk a millisecond or so beside the bytes.
const SYNC_BYTES: usize = 1 << 20;

pub struct Scratch {
    writer: BufWriter<File>,
    /// The same file, for blocking threads.
    temporary: Temporary,
    syncing: Option<JoinHandle<io::Result<()>>>,
    unsynced: usize,
}

/// A file that is gone once it is dropped, unless it is kept. Its methods block.
pub(super) struct Temporary {
    file: Arc<std::fs::File>,
    /// Only one that may become a blob has a name. After a crash, the sweep removes it.
    name: Option<PathBuf>,
}

/// A scratch file that starts with an input's bytes, so that storing them needs no second copy. Its clones share it.
#[derive(Clone, Default)]
pub struct Staged(Arc<Mutex<Option<Scratch>>>);

impl Scratch {
    /// A file with no name is gone once closed, even by a crash.
    pub(super) async fn new(folder: PathBuf, named: bool) -> io::Result<Self> {
        let create = move || {
            make_folder(&folder)?;
            let mut temporary = Temporary::new(&folder)?;
            if !named {
                temporary.unlink();
            }
            let writer = BufWriter::with_capacity(WRITE_BYTES, temporary.file.try_clone()?.into());
            Ok(Self { writer, temporary, syncing: None, unsynced: 0 })
        };
        spawn_blocking(create).await?
    }

    /// A named file is synced as it grows, so that the disk has little left to do at the end.
    pub async fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.writer.write_all(bytes).await?;
        self.unsynced += bytes.len();
        let idle = self.syncing.as_ref().is_none_or(JoinHandle::is_finished);
        if self.temporary.name.is_some() && idle && self.unsynced >= SYNC_BYTES {
            self.end_sync().await?;
            let file = self.temporary.file.clone();
            self.syncing = Some(spawn_blocking(move || file.sync_data()));
            self.unsynced = 0;
        }
        Ok(())
    }

    /// Gives the file, to be read from its start.
    pub async fn finish(&mut self) -> io::Result<Arc<std::fs::File>> {
        // Only a flush tells whether the last write worked.
        self.writer.flush().await?;
        (&*self.temporary.file).rewind()?;
        Ok(self.temporary.file.clone())
    }

    pub(super) fn into_file(self) -> File {
        self.writer.into_inner()
    }

    pub fn into_staged(self) -> Staged {
        Staged(Mutex::new(self.temporary.name.is_some().then_some(self)).into())
    }

    /// The system reports a failed write to one sync only, so none may go unheard.
    async fn end_sync(&mut self) -> io::Result<()> {
        match self.syncing.take() {
            Some(sync) => sync.await?,
            None => Ok(()),
        }
    }
}

impl Staged {
    pub(super) async fn take(&self) -> io::Result<Option<Temporary>> {
        let Some(mut scratch) = self.0.lock().ok().and_then(|mut held| held.take()) else { return Ok(None) };
        scratch.end_sync().await?;
        Ok(Some(scratch.temporary))
    }
}

impl Temporary {
    pub fn holding(folder: &Path, bytes: &[u8]) -> io::Result<Self> {
        let temporary = Self::new(folder)?;
        (&*temporary.file).write_all(bytes)?;
        Ok(temporary)
    }

    /// Makes its first `length` bytes a file at `path`, and returns once that is on the disk.
    pub fn keep(mut self, length: u64, path: &Path) -> io::Result<()> {
        if self.file.metadata()?.len() != length {
            self.file.set_len(length)?;
        }
        self.file.sync_all()?;
        std::fs::rename(self.name.as_ref().ok_or(io::ErrorKind::NotFound)?, path)?;
        self.name = None;
        std::fs::File::open(path.with_file_name("."))?.sync_all()
    }

    fn new(folder: &Path) -> io::Result<Self> {
        let path = folder.join(uuid::Uuid::new_v4().to_string());
        Ok(Self { file: std::fs::File::create_new(&path)?.into(), name: Some(path) })
    }

    fn unlink(&mut self) {
        if let Some(path) = self.name.take() {
            std::fs::remove_file(path).ok();
        }
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        self.unlink();
    }
}
