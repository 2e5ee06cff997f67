//! A detection's film, decoded again.

use super::{Detect, IMAGE};
use crate::error::{Error, Result};
use crate::imaging::{self, Film};
use crate::jobs::{Context, Kind};
use crate::store::inputs;
use crate::store::jobs::{self, Job};

pub async fn film(context: &Context, job: &Job) -> Result<Film> {
    with_film(context, job, Ok).await
}

/// Runs `work` on the threads that draw. The file is read only once one is free, so few are in memory at a time.
pub async fn with_film<T: Send + 'static>(
    context: &Context,
    job: &Job,
    work: impl FnOnce(Film) -> Result<T> + Send + 'static,
) -> Result<T> {
    if job.kind != Detect::NAME {
        return Err(jobs::not_found());
    }
    let turn = context.drawing_turns.clone().acquire_owned().await.map_err(Error::internal)?;
    let inputs = inputs::load(&context.store, &job.id).await?;
    let draw = move || {
        let _turn = turn;
        work(imaging::decode(&inputs::named(&inputs, IMAGE)?.bytes)?)
    };
    context.drawing.run(draw).await
}
