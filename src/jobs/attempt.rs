//! One run of one job, from its inputs to the transaction that completes it.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use tokio::sync::{OwnedSemaphorePermit, oneshot, watch};
use tracing::Instrument;

use super::pool::crashed;
use super::{Kind, Queue};
use crate::error::{Code, Error, Result};
use crate::store::inputs::{self, Input};
use crate::store::jobs::{self, Job, LEASE_MS, Status};

pub struct Attempt {
    held: Held,
    start: Start,
}

pub enum Start {
    /// The job is still being written; `recorded` says whether that worked.
    Early {
        slot: OwnedSemaphorePermit,
        inputs: Vec<Input>,
        recorded: oneshot::Receiver<()>,
    },
    Claimed(OwnedSemaphorePermit),
    /// Waits until every worker is free.
    Alone(OwnedSemaphorePermit),
}

struct Held {
    queue: Arc<Queue>,
    job: Job,
    span: tracing::Span,
    _delays_shutdown: watch::Receiver<bool>,
}

impl Attempt {
    pub fn new(queue: &Arc<Queue>, job: Job, start: Start) -> Self {
        let span = tracing::error_span!("job", id = %job.id, kind = %job.kind, attempt = job.attempts);
        Self { held: Held { queue: queue.clone(), job, span, _delays_shutdown: queue.stopping.subscribe() }, start }
    }

    pub async fn execute<K: Kind>(self) {
        let Self { held, start } = self;
        let work = async {
            let outcome = match start {
                Start::Early { slot, inputs, recorded } => {
                    let outcome = held.run::<K>(slot, Some(inputs)).await;
                    if recorded.await.is_err() {
                        return;
                    }
                    outcome
                }
                Start::Claimed(slot) => held.run::<K>(slot, None).await,
                Start::Alone(slot) => held.run_alone::<K>(slot).await,
            };
            let saved = async { held.succeed::<K>(outcome?).await };
            if let Err(error) = saved.await {
                held.fail(error).await;
            }
        };
        let with_lease = async {
            tokio::select! {
                () = work => {}
                () = held.keep_lease() => {}
            }
        };
        with_lease.instrument(held.span.clone()).await;
    }

    pub async fn refuse(self, error: Error) {
        self.held.fail(error).instrument(self.held.span.clone()).await;
    }
}

impl Held {
    /// Gives the output and its JSON. The slot is free again before the result is written.
    async fn run<K: Kind>(
        &self,
        _slot: OwnedSemaphorePermit,
        inputs: Option<Vec<Input>>,
    ) -> Result<(K::Output, String)> {
        let context = &self.queue.context;
        let limit = context.settings.max_attempts.get();
        if self.job.attempts > limit.into() {
            let detail = format!("the job was cut short {limit} times, so it is not tried again: see the server's log");
            return Err(Error::new(Code::JobCrashed, detail));
        }
        let started = Instant::now();
        let options = serde_json::from_str(&self.job.options).map_err(Error::internal)?;
        let inputs = match inputs {
            Some(inputs) => inputs,
            None => inputs::load(&context.store, &self.job.id).await?,
        };
        let output =
            AssertUnwindSafe(K::run(context, options, inputs)).catch_unwind().await.map_err(|_| crashed())??;
        metrics::histogram!("sella_job_run_seconds", "kind" => K::NAME).record(started.elapsed());
        let with_json = move || serde_json::to_string(&output).map(|json| (output, json)).map_err(Error::internal);
        context.workers.run(with_json).await
    }

    async fn run_alone<K: Kind>(&self, mut slot: OwnedSemaphorePermit) -> Result<(K::Output, String)> {
        let others = self.queue.context.workers.size() as u32 - 1;
        slot.merge(self.queue.slots.clone().acquire_many_owned(others).await.map_err(Error::internal)?);
        self.run::<K>(slot, None).await
    }

    async fn succeed<K: Kind>(&self, (output, json): (K::Output, String)) -> Result<()> {
        let mut db = self.queue.context.store.write().await?;
        if jobs::finish(&mut db, &self.job, Ok(&json)).await? {
            K::save(&mut db, &self.job, &output).await?;
            db.commit().await?;
            self.ended(Status::Succeeded, None);
        }
        Ok(())
    }

    /// When it is the storage that fails, the lease lapses and the job runs again.
    async fn fail(&self, error: Error) {
        let record = async {
            if error.code == Code::Unavailable {
                return Err(error);
            }
            let mut db = self.queue.context.store.write().await?;
            if jobs::finish(&mut db, &self.job, Err(&error)).await? {
                db.commit().await?;
                self.ended(Status::Failed, Some(&error));
            }
            Ok(())
        };
        if let Err(error) = record.await {
            tracing::error!(%error, "the job will be tried again");
        }
    }

    fn ended(&self, status: Status, error: Option<&Error>) {
        self.queue.announce(&self.job.id);
        // Only the cause of a fault of ours is logged: any other detail may quote the caller's file.
        let cause = error.filter(|error| error.code == Code::Internal).map(|error| error.detail.as_str());
        let (status, code) = (status.name(), error.map(|error| error.code.name()));
        tracing::info!(status, code, cause, "job ended");
        let kind = self.job.kind.clone();
        let waited = self.job.started_at.map_or(0, |start| start - self.job.created_at);
        metrics::histogram!("sella_job_queued_seconds", "kind" => kind.clone()).record(waited as f64 / 1000.0);
        metrics::counter!("sella_jobs_total", "kind" => kind, "outcome" => code.unwrap_or(status)).increment(1);
    }

    async fn keep_lease(&self) {
        loop {
            tokio::time::sleep(Duration::from_millis(LEASE_MS as u64 / 4)).await;
            if let Err(error) = jobs::extend_lease(&self.queue.context.store, &self.job).await {
                tracing::warn!(%error, "can't extend the job's lease");
            }
        }
    }
}
