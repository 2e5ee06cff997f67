//! Taking jobs in: their files first, then their rows in one transaction.

use std::sync::Arc;
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};
use tokio::sync::oneshot;

use super::any_kind::{AnyOptions, OptionsOf};
use super::attempt::{Attempt, Slot};
use super::{Kind, Outcome, Queue, stage_ended};
use crate::error::{Code, Error, Result};
use crate::store::idempotency::KeyedRequest;
use crate::store::inputs::{self, Input, InputRow};
use crate::store::jobs::{Job, Status};
use crate::store::json::to_json;
use crate::store::queue::{self, Backlog};
use crate::store::sweep::GRACE;
use crate::store::{Connection, Transaction, new_id, now, unavailable};

pub struct NewJob<K: Kind> {
    /// With no owner, a job is hidden from every clinic.
    pub owner: Option<String>,
    pub reference: Option<String>,
    pub options: K::Options,
    /// The name of the first is the job's `file`.
    pub inputs: Vec<Input>,
}

impl Queue {
    /// Returns once the job is on the disk. An idempotency key that was used before gives the job that it made then.
    pub async fn submit<K: Kind>(self: &Arc<Self>, new_job: NewJob<K>, key: Option<String>) -> Result<Job> {
        Ok(self.submit_and_wait(new_job, key, Duration::ZERO).await?.job)
    }

    /// [`Self::submit`], and then [`Self::wait`].
    pub async fn submit_and_wait<K: Kind>(
        self: &Arc<Self>,
        new_job: NewJob<K>,
        key: Option<String>,
        time_limit: Duration,
    ) -> Result<Outcome> {
        let intake = Intake::new(self, new_job.owner.as_deref(), K::sender(&new_job.options), None);
        let (pending, inputs) = new_job.into_parts()?;
        self.take_in(intake, pending, inputs, key, time_limit).await
    }

    /// If a worker is free, it starts on the bytes in memory while they are stored.
    async fn take_in(
        self: &Arc<Self>,
        mut intake: Intake<'_>,
        mut pending: Pending,
        inputs: Vec<Input>,
        key: Option<String>,
        time_limit: Duration,
    ) -> Result<Outcome> {
        let job = &mut pending.job;
        if let Some(earlier) =
            intake.repeats(key, to_json(&(&job.kind, &job.reference, &job.options))?, &inputs).await?
        {
            drop(inputs);
            return Ok(Outcome { job: self.wait(&earlier.id, time_limit).await?, output: None });
        }
        let id = job.id.clone();
        let is_quick = self.kind(job)?.is_quick;
        let (tell_recorded, recorded) = oneshot::channel();
        let mut copies = None;
        match self.slots.clone().try_acquire_owned().ok().filter(|_| is_quick && !self.is_stopping()) {
            Some(worker) => {
                job.status = Status::Running;
                job.attempts = 1;
                job.started_at = Some(job.created_at);
                let slot = Slot { worker, long: None };
                tokio::spawn(Attempt::new(self, job.clone()).start_early(slot, inputs.clone(), recorded));
            }
            None if !time_limit.is_zero() && self.context.workers.size() > 0 => {
                copies = self.context.uploads.copies(&inputs);
            }
            None => {}
        }
        let waiter = self.waiters.add(&id, copies);
        let added = intake.store(pending, inputs).await;
        let job = intake.close(added).await?;
        if job.id != id {
            drop(tell_recorded);
            return Ok(Outcome { job: self.wait(&job.id, time_limit).await?, output: None });
        }
        tell_recorded.send(()).ok();
        self.follow(job, &waiter, time_limit).await
    }
}

impl<K: Kind> NewJob<K> {
    fn into_parts(self) -> Result<(Pending, Vec<Input>)> {
        let job = Job {
            id: new_id(),
            kind: K::NAME.into(),
            status: Status::Queued,
            owner: self.owner,
            reference: self.reference,
            file: self.inputs.first().and_then(|input| input.name.clone()),
            batch_id: None,
            options: to_json(&self.options)?,
            result: None,
            error: None,
            attempts: 0,
            setbacks: 0,
            created_at: now(),
            started_at: None,
            finished_at: None,
        };
        Ok((Pending { job, options: Box::new(OptionsOf::<K>(self.options)), inputs: Vec::new() }, self.inputs))
    }
}

/// The jobs of one request, which are taken in together or not at all.
pub struct Intake<'a> {
    queue: &'a Queue,
    client: String,
    batch_id: Option<String>,
    keyed: Option<KeyedRequest>,
    jobs: Vec<Pending>,
    started: Instant,
}

impl<'a> Intake<'a> {
    pub fn new(queue: &'a Queue, owner: Option<&str>, sender: Option<&str>, batch_id: Option<String>) -> Self {
        // A key's name has no line break, so no two clients are spelled alike.
        let client = format!("{}\n{}", owner.unwrap_or_default(), sender.unwrap_or_default());
        Self { queue, client, batch_id, keyed: None, jobs: Vec::new(), started: Instant::now() }
    }

    /// The first job of the request that used the key before. `fields` is the JSON of all that it said besides its
    /// files, which count by their bytes and not by their names.
    pub async fn repeats(&mut self, key: Option<String>, fields: String, inputs: &[Input]) -> Result<Option<Job>> {
        let Some(key) = key else { return Ok(None) };
        let key = format!("{}\n{key}", self.client);
        let inputs = inputs.to_vec();
        let hash = move || {
            let file =
                |sum: Sha256, input: &Input| sum.chain_update(&input.field).chain_update(Sha256::digest(&input.bytes));
            let request = inputs.iter().fold(Sha256::new().chain_update(fields), file).finalize();
            Ok(KeyedRequest { hash: hex::encode(Sha256::digest(key)), request: hex::encode(request) })
        };
        let context = &self.queue.context;
        self.keyed.insert(context.interactive.run(hash).await?).earlier(&context.store.reader).await
    }

    /// Refuses before any file is written. [`Self::close`] checks again, for simultaneous requests.
    pub async fn check_room(&self, jobs: usize) -> Result<()> {
        self.require_room(&Backlog::of(&self.queue.context.store.reader, &self.lane()).await?, jobs)
    }

    pub async fn add<K: Kind>(&mut self, new_job: NewJob<K>) -> Result<()> {
        let (pending, inputs) = new_job.into_parts()?;
        self.store(pending, inputs).await
    }

    async fn store(&mut self, mut pending: Pending, inputs: Vec<Input>) -> Result<()> {
        let started = Instant::now();
        pending.job.batch_id = self.batch_id.clone();
        let stored = inputs::put_blobs(&self.queue.context.store, &pending.job.id, &inputs, &mut pending.inputs).await;
        // Listed even after a failure, so that `close` removes its files.
        self.jobs.push(pending);
        stored.inspect(|()| stage_ended("store", started))
    }

    /// Writes the rows if the jobs were all `added`, and gives the first job.
    pub async fn close(mut self, added: Result<()>) -> Result<Job> {
        let blobs = &self.queue.context.store.blobs;
        let pending = self.blob_names();
        let recorded = match added {
            Ok(()) => self.record().await,
            Err(error) => Err(error),
        };
        let outcome = match recorded {
            Ok(Recorded::New(db)) => {
                // A commit that fails may still have happened, so from here the files are left to the sweep.
                db.commit().await?;
                let first = self.jobs.swap_remove(0).job;
                if first.status == Status::Queued {
                    self.queue.queued.notify_one();
                }
                blobs.conclude(pending, true).await;
                return Ok(first);
            }
            Ok(Recorded::Before(job)) => Ok(*job),
            Err(error) => Err(error),
        };
        blobs.conclude(pending, false).await;
        outcome
    }

    fn blob_names(&self) -> Vec<String> {
        let of_job =
            |pending: &Pending| Vec::from_iter(pending.inputs.iter().map(|row| row.blob_name(&pending.job.id)));
        self.jobs.iter().flat_map(of_job).collect()
    }

    async fn record(&self) -> Result<Recorded> {
        if self.started.elapsed() > GRACE / 2 {
            return Err(unavailable("storing the files took so long that they may have been swept"));
        }
        let first = &self.jobs[0].job;
        let mut db = self.queue.context.store.write().await?;
        if let Some(keyed) = &self.keyed {
            db.lock(&keyed.hash).await?;
            if let Some(job) = keyed.earlier(&mut *db).await? {
                return Ok(Recorded::Before(job.into()));
            }
        }
        let turn = if first.status == Status::Queued { self.take_turn(&mut db).await? } else { 0 };
        for (turn, Pending { job, options, inputs }) in (turn..).zip(&self.jobs) {
            queue::insert(&mut db, job, &self.lane(), turn).await?;
            inputs::insert(&mut db, &job.id, inputs).await?;
            options.admit(&mut db, job).await?;
        }
        if let Some(keyed) = &self.keyed {
            keyed.insert(&mut db, &first.id).await?;
        }
        Ok(Recorded::New(db))
    }

    /// A client's batches share a lane of their own, so that its single films pass them.
    fn lane(&self) -> String {
        format!("{}\n{}", self.client, if self.batch_id.is_some() { "batches" } else { "" })
    }

    /// Single jobs are counted side by side while the queue is far from full, so that they don't wait for each other.
    async fn take_turn(&self, db: &mut Connection) -> Result<i64> {
        const NEARLY_FULL: i64 = 100;
        let mut backlog = Backlog::of(&mut *db, &self.lane()).await?;
        if self.jobs.len() > 1 || backlog.queued + NEARLY_FULL > self.limit() {
            db.lock("queue").await?;
            backlog = Backlog::of(&mut *db, &self.lane()).await?;
        }
        self.require_room(&backlog, self.jobs.len()).map(|()| backlog.next_turn())
    }

    /// One job in an empty lane always has room, so that no client can shut the others out.
    fn require_room(&self, backlog: &Backlog, jobs: usize) -> Result<()> {
        let limit = self.limit();
        if backlog.queued + jobs as i64 > limit && (jobs > 1 || backlog.last_turn.is_some()) {
            let state = format!("{} jobs are waiting, and the queue holds {limit}", backlog.queued);
            return Err(Error::new(Code::QueueFull, format!("{state}: try again in a few seconds")));
        }
        Ok(())
    }

    fn limit(&self) -> i64 {
        self.queue.context.settings.max_queued_jobs.get().into()
    }
}

/// A job whose rows are still to be written.
struct Pending {
    job: Job,
    options: Box<dyn AnyOptions>,
    inputs: Vec<InputRow>,
}

enum Recorded {
    New(Transaction),
    /// By a simultaneous request with the same key.
    Before(Box<Job>),
}
