use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::{Code, Error, Result};

/// Threads for CPU work, which must never run on tokio's.
pub struct Pool {
    threads: rayon::ThreadPool,
    size: usize,
}

impl Pool {
    pub(super) fn new(name: &'static str, size: usize) -> Result<Self> {
        let builder = rayon::ThreadPoolBuilder::new().num_threads(size.max(1)).stack_size(8 << 20);
        let threads = builder.thread_name(move |index| format!("{name}-{index}")).build().map_err(Error::internal)?;
        Ok(Self { threads, size })
    }

    /// A panic in the work becomes an error.
    pub async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let (sender, receiver) = tokio::sync::oneshot::channel();
        let span = tracing::Span::current();
        self.threads.spawn_fifo(move || {
            sender.send(span.in_scope(|| catch_unwind(AssertUnwindSafe(work)))).ok();
        });
        receiver.await.map_err(Error::internal)?.map_err(|_| crashed())?
    }

    pub(super) fn size(&self) -> usize {
        self.size
    }
}

pub(super) fn crashed() -> Error {
    Error::new(Code::JobCrashed, "a fault in sella stopped the work on this input: please report it")
}
