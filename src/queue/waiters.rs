//! The requests that wait for a job to end.
//!
//! When a job runs in the process that took it in, its files and its output pass through here too, so that neither is read
//! back from the storage.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use tokio::sync::Notify;

use crate::store::inputs::Input;
use crate::store::jobs::Job;

#[derive(Default)]
pub struct Waiters(Mutex<Vec<Weak<Waiter>>>);

/// It waits until it is dropped.
pub struct Waiter {
    job_id: String,
    inputs: Mutex<Option<Vec<Input>>>,
    outcome: Mutex<Option<Outcome>>,
    pub woken: Notify,
}

/// A job as it has ended, or as it stands when the time is up.
pub struct Outcome {
    pub job: Job,
    /// Its [`Kind::Output`](super::Kind::Output), if this process has just made it.
    pub output: Option<Box<dyn Any + Send>>,
}

impl Waiters {
    pub fn add(&self, job_id: &str, inputs: Option<Vec<Input>>) -> Arc<Waiter> {
        let waiter = Arc::new(Waiter {
            job_id: job_id.into(),
            inputs: inputs.into(),
            outcome: None.into(),
            woken: Notify::new(),
        });
        let mut all = lock(&self.0);
        all.retain(|other| other.strong_count() > 0);
        all.push(Arc::downgrade(&waiter));
        waiter
    }

    /// Those who wait for one job, or all.
    pub fn wake(&self, job_id: Option<&str>) {
        self.of(job_id).iter().for_each(|waiter| waiter.woken.notify_one());
    }

    pub fn take_inputs(&self, job_id: &str) -> Option<Vec<Input>> {
        lock(&self.of(Some(job_id)).first()?.inputs).take()
    }

    /// To the one who has waited longest, without waking it.
    pub fn hand_over(&self, outcome: Outcome) {
        if let Some(waiter) = self.of(Some(&outcome.job.id)).first() {
            *lock(&waiter.outcome) = Some(outcome);
        }
    }

    fn of(&self, job_id: Option<&str>) -> Vec<Arc<Waiter>> {
        let concerned = |waiter: &Arc<Waiter>| job_id.is_none_or(|id| id == waiter.job_id);
        lock(&self.0).iter().filter_map(Weak::upgrade).filter(concerned).collect()
    }
}

impl Waiter {
    pub fn take_outcome(&self) -> Option<Outcome> {
        lock(&self.outcome).take()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
