//! Handing jobs to free workers.

use std::sync::Arc;

use super::Queue;
use super::attempt::{Attempt, Start};
use super::kind::Entry;
use super::queue::POLL;
use crate::store::queue::claim;

/// Claims a job whenever a worker is free, until the queue stops.
pub async fn dispatch(queue: Arc<Queue>) {
    let mut stopping = queue.stopping.subscribe();
    loop {
        let slot = tokio::select! {
            biased;
            _ = stopping.wait_for(|&stop| stop) => return,
            Ok(slot) = queue.slots.clone().acquire_owned() => slot,
        };
        let claimed = claim(&queue.context.store).await;
        let Ok(Some(job)) = claimed.inspect_err(|error| tracing::error!(%error, "can't claim a job")) else {
            drop(slot);
            tokio::select! {
                _ = stopping.changed() => {}
                _ = tokio::time::timeout(POLL, queue.queued.notified()) => {}
            }
            continue;
        };
        // A job that has twice seen the process die runs alone, so that if it is the cause, no other shares the blame.
        let alone = job.attempts - job.setbacks > 2;
        let start = if alone { Start::Alone(slot) } else { Start::Claimed(slot) };
        let running = match (Entry::find(&job.kind), Attempt::new(&queue, job, start)) {
            (Ok(entry), attempt) => tokio::spawn((entry.execute)(attempt)),
            (Err(error), attempt) => tokio::spawn(attempt.refuse(error)),
        };
        if alone {
            running.await.ok();
        }
    }
}
