use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::Context;
use crate::error::{Error, Result};
use crate::store::Connection;
use crate::store::inputs::Input;
use crate::store::jobs::Job;

/// One kind of job. A kind with no tables of its own needs only [`Kind::run`].
pub trait Kind: 'static {
    const NAME: &'static str;
    /// Quick work may start on an upload's own bytes. Long work would hold the memory that other uploads wait for,
    /// and never takes the last of several workers.
    const QUICK: bool = true;
    type Options: Serialize + DeserializeOwned + Send + Sync + 'static;
    /// Its JSON is kept in the job's row. Mark what [`Kind::save`] keeps elsewhere `#[serde(skip)]`.
    type Output: Serialize + Send + Sync + 'static;

    /// Whose turn the job takes, if it has no owner.
    fn sender(_options: &Self::Options) -> Option<&str> {
        None
    }

    /// Runs in the transaction that inserts the job, after its row. An error refuses the job and leaves nothing.
    fn admit(_db: &mut Connection, _job: &Job, _options: &Self::Options) -> impl Future<Output = Result<()>> + Send {
        async { Ok(()) }
    }

    /// Does the work, on `context.workers`. It must write no row: it may start before the job is admitted,
    /// and after a crash it runs again. Work that can take seconds must heed `stop`.
    fn run(
        context: &Context,
        job: &Job,
        options: Self::Options,
        inputs: Vec<Input>,
        stop: StopFlag,
    ) -> impl Future<Output = Result<Self::Output>> + Send;

    /// The pending blobs that [`Kind::run`] wrote, and that [`Kind::save`] adds rows for.
    fn pending_blobs(_output: &Self::Output) -> Vec<String> {
        Vec::new()
    }

    /// Runs in the transaction that completes the job.
    fn save(_db: &mut Connection, _job: &Job, _output: &Self::Output) -> impl Future<Output = Result<()>> + Send {
        async { Ok(()) }
    }

    /// Whether a job that fails in this way is erased instead, so that nobody is left with a failure that they never asked for.
    fn is_unwanted(_job: &Job, _error: &Error) -> bool {
        false
    }

    /// The `result` that callers see, given the JSON in the job's row.
    fn load(_context: &Context, _job: &Job, stored: &str) -> impl Future<Output = Result<Box<RawValue>>> + Send {
        async move { RawValue::from_string(stored.into()).map_err(Error::internal) }
    }
}

/// Raised once nobody wants the result: the job was canceled or erased, or ran out of time.
pub type StopFlag = Arc<AtomicBool>;
