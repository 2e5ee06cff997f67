//! One run of one job, from its inputs to the transaction that completes it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::{OwnedSemaphorePermit, oneshot, watch};
use tokio::task::JoinHandle;
use tracing::Instrument;

use super::any_kind::AnyOutput;
use super::pool::crashed;
use super::worker::SHORT;
use super::{Outcome, Queue, StopFlag, stage_ended};
use crate::error::{Code, Error, Result};
use crate::settings::seconds;
use crate::store::JobNotice;
use crate::store::events::Actor;
use crate::store::inputs::{self, Input};
use crate::store::jobs::{Job, Status};
use crate::store::queue::{self, LEASE_MS};

pub struct Attempt {
    queue: Arc<Queue>,
    job: Job,
    stop: StopFlag,
    span: tracing::Span,
    _delays_shutdown: watch::Receiver<bool>,
}

/// What a job holds while it takes up a worker.
pub struct Slot {
    pub worker: OwnedSemaphorePermit,
    /// Of the few that long kinds of job share.
    pub long: Option<OwnedSemaphorePermit>,
}

/// How often a job may meet a fault of a storage that otherwise works.
const MOST_FAULTS: i64 = 5;

/// Gives the output and its JSON.
type Running = JoinHandle<Result<(Box<dyn AnyOutput>, String)>>;

impl Attempt {
    pub fn new(queue: &Arc<Queue>, job: Job) -> Self {
        let span = tracing::error_span!("job", id = %job.id, kind = %job.kind, attempt = job.attempts);
        let _delays_shutdown = queue.stopping.subscribe();
        Self { queue: queue.clone(), job, stop: StopFlag::default(), span, _delays_shutdown }
    }

    /// For a job that is still being written. `recorded` says whether that worked.
    pub async fn start_early(self, slot: Slot, inputs: Vec<Input>, recorded: oneshot::Receiver<()>) {
        let running = self.run(slot, Some(inputs));
        if recorded.await.is_ok() {
            self.under_lease(self.complete(running).boxed()).await;
        }
    }

    /// For a job that has been claimed.
    pub async fn start(self, mut slot: Slot) {
        let work = async {
            if self.must_run_alone() {
                let others = self.queue.slots.clone().acquire_many_owned(self.queue.context.workers.size() as u32 - 1);
                slot.worker.merge(others.await.map_err(Error::internal)?);
            }
            self.complete(self.run(slot, self.queue.waiters.take_inputs(&self.job.id))).await
        };
        self.under_lease(work.boxed()).await;
    }

    /// A job that has twice seen the process die runs alone, so that if it is the cause, no other shares the blame.
    pub fn must_run_alone(&self) -> bool {
        self.job.attempts - self.job.setbacks > 2
    }

    /// A task of its own keeps the slot until the work really ends, even if the job is given up before.
    /// The slot is free again before the result is written.
    fn run(&self, slot: Slot, inputs: Option<Vec<Input>>) -> Running {
        let queue = self.queue.clone();
        let job = self.job.clone();
        let stop = self.stop.clone();
        let work = async move {
            let context = &queue.context;
            let kind = queue.kind(&job)?;
            let started = Instant::now();
            let limit = context.settings.max_attempts.get();
            if job.attempts - job.setbacks > limit.into() {
                let detail =
                    format!("the job was cut short {limit} times, so it is not tried again: see the server's log");
                return Err(Error::new(Code::JobCrashed, detail));
            }
            let inputs = match inputs {
                Some(inputs) => inputs,
                None => inputs::load(&context.store, &job.id).await.inspect(|_| stage_ended("load", started))?,
            };
            let output = (kind.run)(context, &job, inputs, stop).await?;
            queue.jobs_are_short.store(started.elapsed() < SHORT, Relaxed);
            drop((slot.worker, slot.long));
            metrics::histogram!("sella_job_run_seconds", "kind" => kind.name).record(started.elapsed());
            let with_json = move || output.json().map(|json| (output, json));
            if kind.is_quick { with_json() } else { context.interactive.run(with_json).await }
        };
        tokio::spawn(work.instrument(self.span.clone()))
    }

    async fn complete(&self, running: Running) -> Result<()> {
        let limit = self.queue.context.settings.job_timeout_s;
        let outcome = tokio::time::timeout(seconds(limit), running).await.map_err(|_| {
            let cure = "send less work at once, or raise the server's job_timeout_s";
            Error::new(Code::JobTimeout, format!("the job was stopped after {limit} seconds: {cure}"))
        });
        let (output, json) = match outcome?.map_err(|_| crashed())? {
            Err(error) if (self.queue.kind(&self.job)?.is_unwanted)(&self.job, &error) => {
                tracing::info!(code = error.code.name(), "job erased");
                return self.queue.delete(std::slice::from_ref(&self.job.id), &Actor::default()).await;
            }
            outcome => outcome?,
        };
        let started = Instant::now();
        let store = &self.queue.context.store;
        let mut db = store.write().await?;
        let ended = queue::finish(&mut db, &self.job, Ok(&json)).await?;
        let held = ended.is_some();
        if held {
            output.save(&mut db, &self.job).await?;
        }
        db.commit().await?;
        let pending = output.pending_blobs();
        if let Some(job) = ended {
            stage_ended("save", started);
            self.queue.waiters.hand_over(Outcome { job, output: Some(output.into_any()) });
            self.ended(Status::Succeeded, None);
        }
        store.blobs.conclude(pending, held).await;
        Ok(())
    }

    async fn under_lease(&self, work: BoxFuture<'_, Result<()>>) {
        let settle = async {
            let Err(error) = work.await else { return };
            let Err(error) = self.fail(error).await else { return };
            tracing::error!(%error, "the job will be tried again");
            metrics::counter!("sella_job_setbacks_total").increment(1);
            // If this fails too, the lease lapses.
            queue::put_back(&self.queue.context.store, &self.job, LEASE_MS).await.ok();
        };
        let with_lease = async {
            tokio::select! {
                () = settle => {}
                () = self.keep_lease() => {}
            }
        };
        with_lease.instrument(self.span.clone()).await;
    }

    /// A fault of the storage is not the job's, and is handed back: unless the storage seems to refuse this job alone.
    async fn fail(&self, mut error: Error) -> Result<()> {
        if error.code == Code::Unavailable {
            let store = &self.queue.context.store;
            let storage_works = store.check_ready().await.is_ok() && store.blobs.probe().await.is_ok();
            if !storage_works || queue::count_fault(store, &self.job).await? < MOST_FAULTS {
                return Err(error);
            }
            error = Error::internal(error).about(format!("the job was given up after {MOST_FAULTS} tries"));
        }
        match self.record_failure(&error).await {
            // The error may quote the very text that the database can't hold.
            Err(refusal) if refusal.code != Code::Unavailable => self.record_failure(&refusal).await,
            outcome => outcome,
        }
    }

    async fn record_failure(&self, error: &Error) -> Result<()> {
        let mut db = self.queue.context.store.write().await?;
        if queue::finish(&mut db, &self.job, Err(error)).await?.is_some() {
            db.commit().await?;
            self.ended(Status::Failed, Some(error));
        }
        Ok(())
    }

    fn ended(&self, status: Status, error: Option<&Error>) {
        self.queue.announce(JobNotice::Ended(self.job.id.clone()));
        let cause = error.filter(|error| error.code.has_safe_detail()).map(|error| error.detail.as_str());
        let status = status.name();
        let code = error.map(|error| error.code.name());
        tracing::info!(status, code, cause, "job ended");
        let kind = self.job.kind.clone();
        let waited = self.job.started_at.map_or(0, |start| start - self.job.created_at);
        metrics::histogram!("sella_job_queued_seconds", "kind" => kind.clone()).record(waited as f64 / 1000.0);
        metrics::counter!("sella_jobs_total", "kind" => kind, "outcome" => code.unwrap_or(status)).increment(1);
    }

    /// Never returns, since the job may have left this attempt through the attempt's own commit.
    async fn keep_lease(&self) {
        loop {
            tokio::time::sleep(Duration::from_millis(LEASE_MS as u64 / 4)).await;
            match queue::extend_lease(&self.queue.context.store, &self.job).await {
                Ok(true) => {}
                Ok(false) => self.stop.store(true, Relaxed),
                Err(error) => tracing::warn!(%error, "can't extend the job's lease"),
            }
        }
    }
}

impl Drop for Attempt {
    fn drop(&mut self) {
        self.stop.store(true, Relaxed);
    }
}
