//! Uploads in bounded memory, however many arrive at once.
//!
//! An upload goes straight to memory while there is room. Any other goes to a scratch file, and is read back once it
//! is complete. The two have separate budgets, so slow senders can't keep a complete upload waiting.

use std::sync::Arc;

use bytes::Bytes;
use tokio::fs::File;
use tokio::io::{AsyncReadExt, AsyncSeekExt, AsyncWriteExt};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::App;
use crate::error::{Code, Error, Result};

pub struct Spool {
    place: Place,
    length: usize,
}

#[derive(Clone)]
pub struct Budget {
    arriving: Arc<Semaphore>,
    read_back: Arc<Semaphore>,
}

/// The most that a connection reads at once.
pub const CHUNK_BYTES: usize = 64 << 10;

/// Of each budget. A larger upload takes the whole of the second.
const BUDGET_BYTES: usize = 16 << 20;

enum Place {
    Memory(Counted),
    Disk(File),
}

/// Bytes that count against a budget until their last user drops them.
struct Counted {
    bytes: Vec<u8>,
    _share: OwnedSemaphorePermit,
}

impl Budget {
    pub fn new() -> Self {
        Self { arriving: Arc::new(Semaphore::new(BUDGET_BYTES)), read_back: Arc::new(Semaphore::new(BUDGET_BYTES)) }
    }
}

impl Spool {
    pub async fn new(app: &App, declared_length: Option<usize>) -> Result<Self> {
        let in_memory = declared_length.and_then(|length| {
            let share = app.uploads.arriving.clone().try_acquire_many_owned(length.try_into().ok()?).ok()?;
            Some(Counted { bytes: Vec::with_capacity(length), _share: share })
        });
        let place = match in_memory {
            Some(counted) => Place::Memory(counted),
            None => Place::Disk(app.store.blobs.scratch_file().await?),
        };
        Ok(Self { place, length: 0 })
    }

    pub fn length(&self) -> usize {
        self.length
    }

    pub async fn write(&mut self, chunk: &[u8]) -> Result<()> {
        self.length += chunk.len();
        match &mut self.place {
            Place::Memory(counted) => counted.bytes.extend_from_slice(chunk),
            Place::Disk(file) => file.write_all(chunk).await.map_err(unavailable)?,
        }
        Ok(())
    }

    pub async fn finish(self, app: &App) -> Result<Bytes> {
        let mut file = match self.place {
            Place::Memory(counted) => return Ok(Bytes::from_owner(counted)),
            Place::Disk(file) => file,
        };
        // Only a flush tells whether the last write worked.
        file.flush().await.map_err(unavailable)?;
        file.rewind().await.map_err(unavailable)?;
        let share = app.uploads.read_back.clone().acquire_many_owned(self.length.min(BUDGET_BYTES) as u32).await;
        let mut counted = Counted { bytes: Vec::with_capacity(self.length), _share: share.map_err(Error::internal)? };
        file.set_max_buf_size(8 * CHUNK_BYTES);
        file.read_to_end(&mut counted.bytes).await.map_err(unavailable)?;
        Ok(Bytes::from_owner(counted))
    }
}

impl AsRef<[u8]> for Counted {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

fn unavailable(cause: std::io::Error) -> Error {
    Error::new(
        Code::Unavailable,
        format!("the upload can't be stored; try again, and check the server's disk: {cause}"),
    )
}
