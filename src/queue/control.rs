//! The queue as routes see it: wait, cancel, delete. `intake` adds to it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde_json::value::RawValue;
use tokio::sync::{Notify, Semaphore, watch};
use tokio::time::{Instant, timeout_at};

use super::waiters::{Outcome, Waiter, Waiters};
use super::{AnyKind, Context, upkeep, worker};
use crate::error::{Error, Result};
use crate::events::Courier;
use crate::store::cases::State;
use crate::store::events::Actor;
use crate::store::jobs::{self, Job, Status};
use crate::store::{JobNotice, queue};

pub struct Queue {
    pub context: Context,
    pub(super) kinds: &'static [AnyKind],
    /// One for each worker thread.
    pub(super) slots: Arc<Semaphore>,
    /// Going by the last one.
    pub(super) jobs_are_short: AtomicBool,
    pub(super) queued: Notify,
    pub(super) waiters: Waiters,
    courier: Option<Arc<Courier>>,
    /// Each attempt holds a receiver, so the channel closes when the last one ends.
    pub(super) stopping: watch::Sender<bool>,
}

/// How often to look for what no notification tells of, such as a lapsed lease.
pub(super) const POLL: Duration = Duration::from_secs(1);

impl Queue {
    /// Starts the workers, which take up whatever the last process left.
    pub fn start(context: Context, kinds: &'static [AnyKind]) -> Result<Arc<Self>> {
        let stopping = watch::Sender::new(false);
        let queue = Arc::new(Self {
            slots: Arc::new(Semaphore::new(context.workers.size())),
            jobs_are_short: AtomicBool::new(false),
            queued: Notify::new(),
            waiters: Waiters::default(),
            courier: Courier::start(&context.settings, &context.store, stopping.subscribe())?,
            stopping,
            kinds,
            context,
        });
        tokio::spawn(worker::dispatch(queue.clone()));
        tokio::spawn(upkeep::run(queue.clone()));
        let listener = queue.clone();
        tokio::spawn(async move { listener.context.store.watch(|notice| listener.announce(notice)).await });
        Ok(queue)
    }

    /// The job as it ends, or as it stands when the time is up.
    pub async fn wait(&self, id: &str, time_limit: Duration) -> Result<Job> {
        let waiter = self.waiters.add(id, None);
        Ok(self.follow(jobs::get(&self.context.store, id).await?, &waiter, time_limit).await?.job)
    }

    /// The waiter must be older than this reading of the job, or it may have missed the end.
    pub(super) async fn follow(&self, mut job: Job, waiter: &Waiter, time_limit: Duration) -> Result<Outcome> {
        let deadline = Instant::now() + time_limit;
        loop {
            let stranded = job.status == Status::Queued && self.is_stopping();
            if job.status.is_finished() || stranded || Instant::now() >= deadline {
                return Ok(Outcome { job, output: None });
            }
            timeout_at(deadline.min(Instant::now() + POLL), waiter.woken.notified()).await.ok();
            if let Some(outcome) = waiter.take_outcome() {
                return Ok(outcome);
            }
            job = jobs::get(&self.context.store, &job.id).await?;
        }
    }

    /// The result of a job that has succeeded.
    pub async fn result(&self, job: &Job) -> Result<Option<Box<RawValue>>> {
        match (job.status, &job.result) {
            (Status::Succeeded, Some(stored)) => (self.kind(job)?.load)(&self.context, job, stored).await.map(Some),
            _ => Ok(None),
        }
    }

    /// Leaves the finished ones as they are. A running one's worker learns of it at its next heartbeat.
    pub async fn cancel(&self, ids: &[String]) -> Result<()> {
        queue::cancel(&self.context.store, ids).await?;
        ids.iter().for_each(|id| self.announce(JobNotice::Ended(id.clone())));
        Ok(())
    }

    pub async fn delete(&self, ids: &[String], actor: &Actor) -> Result<()> {
        jobs::delete(&self.context.store, ids, actor).await?;
        ids.iter().for_each(|id| self.announce(JobNotice::Ended(id.clone())));
        Ok(())
    }

    /// Erases the job unless `check` refuses the state of its case.
    pub async fn delete_if(&self, id: &str, actor: &Actor, check: impl FnOnce(State) -> Result<()>) -> Result<()> {
        jobs::delete_if(&self.context.store, id, actor, check).await?;
        self.announce(JobNotice::Ended(id.into()));
        Ok(())
    }

    /// Starts no more jobs, and returns when the running ones have ended.
    pub async fn drain(&self) {
        self.stopping.send_replace(true);
        self.stopping.closed().await;
    }

    pub(super) fn announce(&self, notice: JobNotice) {
        match notice {
            JobNotice::Queued => return self.queued.notify_one(),
            JobNotice::Ended(id) => self.waiters.wake(Some(&id)),
            JobNotice::Unknown => {
                self.queued.notify_one();
                self.waiters.wake(None);
            }
        }
        self.courier.iter().for_each(|courier| courier.wake());
    }

    pub(super) fn kind(&self, job: &Job) -> Result<&'static AnyKind> {
        let unknown = || Error::internal(format!("this version of sella knows no {} jobs", job.kind));
        self.kinds.iter().find(|kind| kind.name == job.kind).ok_or_else(unknown)
    }

    pub(super) fn is_stopping(&self) -> bool {
        *self.stopping.borrow()
    }
}
