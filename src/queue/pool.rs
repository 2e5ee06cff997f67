use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rayon::ThreadPool;

use crate::error::{Code, Error, Result};

/// Threads for CPU work, which must never run on tokio's.
pub struct Pool {
    shared: Threads,
    /// Of one thread each.
    solo: Vec<Threads>,
    size: usize,
}

struct Threads {
    pool: ThreadPool,
    /// Each piece of work on them holds a clone.
    in_use: Arc<()>,
}

impl Pool {
    pub(super) fn new(name: &'static str, size: usize) -> Result<Self> {
        Ok(Self { shared: Threads::new(name, size.max(1))?, solo: Vec::new(), size })
    }

    /// A lone job gets every thread, and one that starts beside others gets a thread of its own. Among shared threads,
    /// one that waits for a part of its job would take up another job, and leave its own stalled and a core idle.
    pub(super) fn for_jobs(size: usize) -> Result<Self> {
        let solo = (0..size).filter(|_| size > 1).map(|_| Threads::new("solo", 1)).collect::<Result<_>>()?;
        Ok(Self { solo, ..Self::new("worker", size)? })
    }

    /// A panic in the work becomes an error.
    pub async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let (sender, receiver) = tokio::sync::oneshot::channel();
        let span = tracing::Span::current();
        let (threads, busy) = self.choose();
        threads.spawn_fifo(move || {
            let outcome = span.in_scope(|| catch_unwind(AssertUnwindSafe(work)));
            drop(busy);
            sender.send(outcome).ok();
        });
        receiver.await.map_err(Error::internal)?.map_err(|_| crashed())?
    }

    pub(super) fn size(&self) -> usize {
        self.size
    }

    fn choose(&self) -> (&ThreadPool, Arc<()>) {
        // So that two callers never both find one thread free.
        static CHOOSING: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _turn = CHOOSING.lock();
        let alone = self.shared.is_free() && self.solo.iter().all(Threads::is_free);
        let threads = self.solo.iter().find(|threads| !alone && threads.is_free()).unwrap_or(&self.shared);
        (&threads.pool, threads.in_use.clone())
    }
}

impl Threads {
    fn new(name: &'static str, count: usize) -> Result<Self> {
        let builder = rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(8 << 20);
        let pool = builder.thread_name(move |index| format!("{name}-{index}")).build().map_err(Error::internal)?;
        Ok(Self { pool, in_use: Arc::new(()) })
    }

    fn is_free(&self) -> bool {
        Arc::strong_count(&self.in_use) == 1
    }
}

pub(super) fn crashed() -> Error {
    Error::new(Code::JobCrashed, "a fault in sella stopped the work on this input: please report it")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_lone_job_gets_every_thread_and_a_second_gets_one() {
        let pool = Pool::for_jobs(3).unwrap();
        let meeting = Arc::new(std::sync::Barrier::new(2));
        let threads = |meeting: Arc<std::sync::Barrier>| {
            pool.run(move || {
                meeting.wait();
                Ok(rayon::current_num_threads())
            })
        };
        for _ in 0..2 {
            assert_eq!(tokio::join!(biased; threads(meeting.clone()), threads(meeting.clone())), (Ok(3), Ok(1)));
        }
    }
}
