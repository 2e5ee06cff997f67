//! What is cleared out and put right, at start-up and then from time to time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Queue;
use crate::error::Result;
use crate::store::events::{self, Actor};
use crate::store::retention::{self, DAY_MS, PROBATION_DAYS, RetentionClock};
use crate::store::sweep::{GRACE, sweep};
use crate::store::{Store, files, queue, webhooks};

pub async fn run(queue: Arc<Queue>) {
    tokio::join!(each_minute(&queue.context.store), each_hour(&queue));
}

async fn each_minute(store: &Store) {
    loop {
        if let Err(error) = async { files::remove(store, &files::erased(store).await?).await }.await {
            tracing::error!(%error, "can't remove an erased file");
        }
        let far_times = [queue::end_far_leases(store).await, webhooks::end_far_waits(store).await];
        if let Some(error) = far_times.into_iter().find_map(Result::err) {
            tracing::error!(%error, "can't look for times that a wrong clock has set");
        }
        tokio::time::sleep(Duration::from_secs(60)).await;
    }
}

async fn each_hour(queue: &Queue) {
    let mut clock = None;
    loop {
        match erase_expired(queue, &mut clock).await {
            Ok(0) => {}
            Ok(jobs) => tracing::info!(jobs, "erased jobs older than retention_days"),
            Err(error) => tracing::error!(%error, "can't erase old jobs"),
        }
        match sweep(&queue.context.store, GRACE).await {
            Ok(0) => {}
            Ok(files) => tracing::info!(files, "removed files of uploads that were cut short"),
            Err(error) => tracing::error!(%error, "can't sweep the stored files"),
        }
        // Otherwise the first reader of a log that nobody follows would have years of events to number.
        if let Err(error) = events::number_new(&queue.context.store).await {
            tracing::error!(%error, "can't number the new events");
        }
        tokio::time::sleep(Duration::from_secs(3600)).await;
    }
}

/// `last` is the clock as this process last advanced it, and when. It runs even with no retention, which may be set later.
async fn erase_expired(queue: &Queue, last: &mut Option<(RetentionClock, Instant)>) -> Result<usize> {
    let store = &queue.context.store;
    let retention_ms = queue.context.settings.retention_days.map(|days| (days * DAY_MS as f64) as i64);
    let (clock, ran) = match *last {
        Some((clock, at)) => (clock, at.elapsed()),
        None => (RetentionClock::load(store).await?, Duration::ZERO),
    };
    let now = retention::now(store).await?;
    let clock = clock.advanced(ran.as_millis() as i64, now, retention_ms);
    *last = Some((clock, Instant::now()));
    // Retention is what makes room on a disk that is too full for this write.
    let saved = clock.save(store).await;
    let Some(retention_ms) = retention_ms else { return saved.map(|()| 0) };
    if clock.believed_at != now {
        let days = format!("{:+.1}", (now - clock.believed_at) as f64 / DAY_MS as f64);
        tracing::warn!(
            days,
            "the clock has leapt, or the service was off: check the clock, since retention will go by it \
             after {PROBATION_DAYS} days of running"
        );
    }
    let before = clock.believed_at.min(now).saturating_sub(retention_ms);
    let mut after = String::new();
    let mut erased = 0;
    loop {
        let mut ids = retention::expired(store, before, &after).await?;
        if ids.is_empty() {
            return saved.map(|()| erased);
        }
        match queue.delete(&ids, &Actor::default()).await {
            Ok(()) => erased += ids.len(),
            Err(error) => tracing::error!(%error, "can't erase all of some old jobs; going on with the others"),
        }
        after = ids.pop().unwrap_or_default();
    }
}
