//! Uploads in bounded memory, however many arrive at once.
//!
//! An upload goes straight to memory while there is room. Any other goes to a scratch file, and is read back once it
//! is complete. The two have separate budgets, so slow senders can't keep a complete upload waiting.
//!
//! A large film goes to a scratch file in either case, which then becomes its blob: the disk works while it arrives.

use std::sync::Arc;

use bytes::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::blobs::{Blobs, read_whole};
use super::inputs::Input;
use super::scratch::{Scratch, Staged};
use crate::error::{Code, Error, Result};

pub struct Spool<'a> {
    blobs: &'a Blobs,
    budget: &'a Budget,
    /// Holds all the bytes. Without it, the scratch file does.
    memory: Option<Counted>,
    scratch: Option<Scratch>,
    /// While the bytes that arrive are those of the staged file.
    staging: bool,
    length: usize,
}

#[derive(Clone)]
pub struct Budget {
    arriving: Arc<Semaphore>,
    read_back: Arc<Semaphore>,
    copies: Arc<Semaphore>,
}

/// The most that a connection reads at once.
pub const CHUNK_BYTES: usize = 64 << 10;

/// Of each budget. A larger upload takes the whole of `read_back`.
const BUDGET_BYTES: usize = 16 << 20;

/// A smaller upload is stored sooner in one write.
const LEAST_STAGED_BYTES: usize = 2 << 20;

/// Bytes that count against a budget until their last user drops them.
pub struct Counted<B = Vec<u8>> {
    bytes: B,
    _share: OwnedSemaphorePermit,
}

impl<B> Counted<B> {
    pub fn new(bytes: B, share: OwnedSemaphorePermit) -> Self {
        Self { bytes, _share: share }
    }
}

impl Default for Budget {
    fn default() -> Self {
        let [arriving, read_back, copies] = [BUDGET_BYTES; 3].map(|bytes| Arc::new(Semaphore::new(bytes)));
        Self { arriving, read_back, copies }
    }
}

impl Budget {
    /// If there is room for them. An upload's own bytes must soon be dropped, since other uploads wait for that memory.
    pub fn copies(&self, inputs: &[Input]) -> Option<Vec<Input>> {
        let copy = |input: &Input| {
            let share = try_share(&self.copies, input.bytes.len())?;
            let bytes = Bytes::from_owner(Counted::new(input.bytes.to_vec(), share));
            Some(Input::new(&input.field, input.name.clone(), bytes))
        };
        inputs.iter().map(copy).collect()
    }
}

pub fn try_share(budget: &Arc<Semaphore>, bytes: usize) -> Option<OwnedSemaphorePermit> {
    budget.clone().try_acquire_many_owned(bytes.try_into().ok()?).ok()
}

impl<'a> Spool<'a> {
    pub fn new(blobs: &'a Blobs, budget: &'a Budget, declared_length: Option<usize>) -> Self {
        let memory = declared_length.and_then(|length| {
            let share = try_share(&budget.arriving, length)?;
            Some(Counted { bytes: Vec::with_capacity(length), _share: share })
        });
        Self { blobs, budget, memory, scratch: None, staging: false, length: 0 }
    }

    /// Gives the place where the next file starts. Only the first can be staged.
    pub fn start_file(&mut self, stage: bool) -> usize {
        let large = self.memory.as_ref().is_none_or(|memory| memory.bytes.capacity() >= LEAST_STAGED_BYTES);
        self.staging = stage && large && self.length == 0 && self.blobs.can_stage();
        self.length
    }

    pub fn length(&self) -> usize {
        self.length
    }

    pub async fn write(&mut self, chunk: &[u8]) -> Result<()> {
        self.length += chunk.len();
        if let Some(memory) = &mut self.memory {
            memory.bytes.extend_from_slice(chunk);
            if !self.staging {
                return Ok(());
            }
        }
        let scratch = match &mut self.scratch {
            Some(scratch) => scratch,
            None => self.scratch.insert(self.blobs.scratch(self.staging).await?),
        };
        scratch.write(chunk).await.map_err(unavailable)
    }

    /// Every byte, and the first file as it is staged.
    pub async fn finish(self) -> Result<(Bytes, Staged)> {
        let Some(mut scratch) = self.scratch else {
            return Ok((self.memory.map(Bytes::from_owner).unwrap_or_default(), Staged::default()));
        };
        let file = scratch.finish().await.map_err(unavailable)?;
        let memory = match self.memory {
            Some(memory) => memory,
            None => {
                let share = self.budget.read_back.clone().acquire_many_owned(self.length.min(BUDGET_BYTES) as u32);
                let _share = share.await.map_err(Error::internal)?;
                Counted { bytes: read_whole(file, self.length).await.map_err(unavailable)?, _share }
            }
        };
        Ok((Bytes::from_owner(memory), scratch.into_staged()))
    }
}

impl<B: AsRef<[u8]>> AsRef<[u8]> for Counted<B> {
    fn as_ref(&self) -> &[u8] {
        self.bytes.as_ref()
    }
}

pub fn check_size(bytes: usize, limit_mb: usize) -> Result<()> {
    if bytes > limit_mb << 20 {
        let cure = "send less, or raise the server's max_upload_mb";
        return Err(Error::new(Code::TooLarge, format!("the upload is larger than {limit_mb} MB: {cure}")));
    }
    Ok(())
}

fn unavailable(cause: std::io::Error) -> Error {
    Error::new(
        Code::Unavailable,
        format!("the upload can't be stored; try again, and check the server's disk: {cause}"),
    )
}
