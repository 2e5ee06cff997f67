//! The queue as routes see it: submit, wait, cancel, delete.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, Semaphore, broadcast, oneshot, watch};
use tokio::time::{Instant, timeout_at};

use super::attempt::{Attempt, Start};
use super::{Context, Kind, worker};
use crate::error::{Code, Error, Result};
use crate::store::inputs::{self, Input};
use crate::store::jobs::{self, Job, Status};
use crate::store::now;

pub struct Queue {
    pub context: Context,
    /// One for each worker thread.
    pub(super) slots: Arc<Semaphore>,
    pub(super) queued: Notify,
    /// The id of each job as it ends.
    pub(super) ended: broadcast::Sender<String>,
    /// Each attempt holds a receiver, so the channel closes when the last one ends.
    pub(super) stopping: watch::Sender<bool>,
}

pub struct Submission<K: Kind> {
    /// With no owner, a job is hidden from every clinic.
    pub owner: Option<String>,
    pub reference: Option<String>,
    pub options: K::Options,
    /// The name of the first is the job's `file`.
    pub inputs: Vec<Input>,
}

/// How often to look for what no notification tells of: a lapsed lease, or another process's work.
pub(super) const POLL: Duration = Duration::from_secs(1);

impl Queue {
    /// Starts the workers, which take up whatever the last process left.
    pub fn start(context: Context) -> Arc<Self> {
        let queue = Arc::new(Self {
            slots: Arc::new(Semaphore::new(context.workers.size())),
            queued: Notify::new(),
            ended: broadcast::Sender::new(256),
            stopping: watch::Sender::new(false),
            context,
        });
        tokio::spawn(worker::dispatch(queue.clone()));
        tokio::spawn(worker::sweep(queue.context.store.clone()));
        queue
    }

    /// Returns once the job is on the disk. If a worker is free, it starts on the bytes in memory meanwhile.
    pub async fn submit<K: Kind>(self: &Arc<Self>, submission: Submission<K>) -> Result<Job> {
        let Submission { owner, reference, options, inputs } = submission;
        let slot = self.slots.clone().try_acquire_owned().ok().filter(|_| !self.is_stopping());
        let job = Job {
            id: uuid::Uuid::now_v7().to_string(),
            kind: K::NAME.into(),
            status: if slot.is_some() { Status::Running } else { Status::Queued },
            owner,
            reference,
            file: inputs.first().and_then(|input| input.name.clone()),
            options: serde_json::to_string(&options).map_err(Error::internal)?,
            result: None,
            error: None,
            attempts: slot.is_some().into(),
            created_at: now(),
            started_at: slot.is_some().then(now),
            finished_at: None,
        };
        let (tell_recorded, recorded) = oneshot::channel();
        match slot {
            Some(slot) => {
                let start = Start::Early { slot, inputs: inputs.clone(), recorded };
                tokio::spawn(Attempt::new(self, job.clone(), start).execute::<K>());
            }
            None => self.check_room(&self.context.store.reader).await?,
        }
        if let Err(error) = self.record::<K>(&job, &options, &inputs).await {
            // What this fails to remove is swept later.
            inputs::delete_blobs(&self.context.store, &job.id, inputs.len()).await.ok();
            return Err(error);
        }
        if tell_recorded.send(()).is_err() {
            self.queued.notify_one();
        }
        Ok(job)
    }

    /// The job as it ends, or as it stands when the time is up.
    pub async fn wait(&self, id: &str, patience: Duration) -> Result<Job> {
        let deadline = Instant::now() + patience;
        let mut ended = self.ended.subscribe();
        loop {
            let job = jobs::get(&self.context.store, id).await?;
            let stranded = job.status == Status::Queued && self.is_stopping();
            if job.status.is_finished() || stranded || Instant::now() >= deadline {
                return Ok(job);
            }
            let this_one = async { while ended.recv().await.is_ok_and(|other| other != id) {} };
            timeout_at(deadline.min(Instant::now() + POLL), this_one).await.ok();
        }
    }

    /// Work that has begun runs to its end, and its result is dropped.
    pub async fn cancel(&self, id: &str) -> Result<Job> {
        jobs::cancel(&self.context.store, id).await?;
        self.announce(id);
        let job = jobs::get(&self.context.store, id).await?;
        match job.status {
            Status::Canceled => Ok(job),
            status => {
                Err(Error::new(Code::Conflict, format!("the job has already {}: DELETE erases it", status.name())))
            }
        }
    }

    pub async fn delete(&self, id: &str) -> Result<()> {
        jobs::delete(&self.context.store, id).await?;
        self.announce(id);
        Ok(())
    }

    /// Starts no more jobs, and returns when the running ones have ended.
    pub async fn drain(&self) {
        self.stopping.send_replace(true);
        self.stopping.closed().await;
    }

    pub(super) fn announce(&self, id: &str) {
        self.ended.send(id.into()).ok();
    }

    fn is_stopping(&self) -> bool {
        *self.stopping.borrow()
    }

    async fn record<K: Kind>(&self, job: &Job, options: &K::Options, inputs: &[Input]) -> Result<()> {
        inputs::put_blobs(&self.context.store, &job.id, inputs).await?;
        let mut db = self.context.store.write().await?;
        // The first check spared the disk; this one holds for simultaneous submissions too.
        if job.status == Status::Queued {
            self.check_room(&mut *db).await?;
        }
        jobs::insert(&mut db, job).await?;
        inputs::insert(&mut db, &job.id, inputs).await?;
        K::admit(&mut db, job, options).await?;
        Ok(db.commit().await?)
    }

    async fn check_room(&self, db: impl sqlx::AnyExecutor<'_>) -> Result<()> {
        let limit = self.context.settings.max_queued_jobs.get();
        if jobs::count(db, Status::Queued).await? >= limit.into() {
            return Err(Error::new(Code::QueueFull, format!("{limit} jobs are waiting: try again in a few seconds")));
        }
        Ok(())
    }
}
