//! Handing jobs to free workers.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::Queue;
use super::attempt::{Attempt, Slot};
use super::control::POLL;
use crate::store::jobs::Job;
use crate::store::queue::{claim, put_back};

/// Work that takes less than this is short enough for the gaps between jobs to matter.
pub const SHORT: Duration = Duration::from_millis(250);
const MOMENT: Duration = Duration::from_millis(20);

/// Claims a job whenever a worker is free, until the queue stops. While jobs are short it keeps one more claimed,
/// so that no core idles through the claim's commit.
pub async fn dispatch(queue: Arc<Queue>) {
    let mut stopping = queue.stopping.subscribe();
    // A worker is free before its result is written. With a slow database, this process would hoard jobs that others could end.
    let unfinished = Arc::new(Semaphore::new(2 * queue.context.workers.size() + 1));
    // Long jobs leave a worker free for films. A lone worker can't be spared, and may have a second job loaded.
    let workers = queue.context.workers.size();
    let long_slots = Arc::new(Semaphore::new(if workers > 1 { workers - 1 } else { 2 }));
    let long_kinds: Vec<_> = queue.kinds.iter().filter(|kind| !kind.is_quick).map(|kind| kind.name).collect();
    while !queue.is_stopping() {
        let Ok(place) = unfinished.clone().acquire_owned().await else { return };
        let slot = tokio::select! {
            biased;
            _ = stopping.wait_for(|&stop| stop) => return,
            Ok(slot) = queue.slots.clone().acquire_owned() => Some(slot),
            () = async {}, if queue.jobs_are_short.load(Relaxed) => None,
        };
        // Jobs of a long kind may be tiny, and passing over a queue of them costs more than a moment's wait.
        let long_slot = timeout(MOMENT, long_slots.clone().acquire_owned()).await.ok().and_then(Result::ok);
        let may_be_long = long_slot.is_some();
        let claimed = claim(&queue.context.store, if may_be_long { &[] } else { &long_kinds }).await;
        let Ok(Some(job)) = claimed.inspect_err(|error| tracing::error!(%error, "can't claim a job")) else {
            drop(slot);
            tokio::select! {
                _ = stopping.changed() => {}
                _ = timeout(POLL, queue.queued.notified()) => {}
                _ = long_slots.acquire(), if !may_be_long => {}
            }
            continue;
        };
        let worker = match slot {
            Some(slot) => Some(slot),
            None => wait_for_worker(&queue, &job).await,
        };
        let Some(worker) = worker else { continue };
        let long = long_slot.filter(|_| long_kinds.contains(&job.kind.as_str()));
        let attempt = Attempt::new(&queue, job);
        let alone = attempt.must_run_alone();
        let running = tokio::spawn(attempt.start(Slot { worker, long }).map(|()| drop(place)));
        if alone {
            running.await.ok();
        }
    }
}

/// If none is soon free, the job goes back for any process to take.
async fn wait_for_worker(queue: &Queue, job: &Job) -> Option<OwnedSemaphorePermit> {
    if let Ok(slot) = timeout(POLL, queue.slots.clone().acquire_owned()).await {
        return slot.ok();
    }
    queue.jobs_are_short.store(false, Relaxed);
    put_back(&queue.context.store, job, 0).await.ok();
    None
}
