//! Drawing from the files and the result of a finished job.

use serde::de::DeserializeOwned;

use super::{Context, Kind};
use crate::error::{Code, Error, Result};
use crate::store::inputs::{self, Input};
use crate::store::jobs::{self, Job};

/// Runs `work` on the threads that draw, with the inputs of these jobs in order. The files are read only once a thread
/// is free, so few are in memory at a time.
pub(super) async fn with_inputs<T: Send + 'static>(
    context: &Context,
    job_ids: &[&str],
    work: impl FnOnce(&[Input]) -> Result<T> + Send + 'static,
) -> Result<T> {
    let turn = context.drawing_turns.clone().acquire_owned().await.map_err(Error::internal)?;
    let inputs = inputs_of(context, job_ids).await?;
    let draw = move || {
        let _turn = turn;
        work(&inputs)
    };
    context.drawing.run(draw).await
}

pub(super) async fn inputs_of(context: &Context, job_ids: &[&str]) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for id in job_ids {
        inputs.extend(inputs::load(&context.store, id).await?);
    }
    Ok(inputs)
}

/// A job of another kind is `not_found`, and one that has not succeeded is a `conflict`.
pub(super) fn stored<K: Kind<Output: DeserializeOwned>>(job: &Job) -> Result<K::Output> {
    match &job.result {
        _ if job.kind != K::NAME => Err(jobs::not_found()),
        Some(json) => serde_json::from_str(json).map_err(Error::internal),
        None => {
            let cause = format!("the job has no result, since its status is {}", job.status.name());
            Err(Error::new(Code::Conflict, format!("{cause}: GET /v1/jobs/{}", job.id)))
        }
    }
}
