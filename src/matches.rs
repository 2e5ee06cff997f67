//! Correspondence jobs: two images in, and out the matched points and the transform.

use crate::correspond::{self, Correspondence, Options, Stop};
use crate::error::Result;
use crate::queue::drawing::{stored, with_inputs};
use crate::queue::{Context, Kind, StopFlag};
use crate::report::correspondence::{self, Picture};
use crate::store::inputs::{self, Input};
use crate::store::jobs::Job;

pub struct Correspond;

pub const REFERENCE_IMAGE: &str = "reference_image";
pub const MOVING_IMAGE: &str = "moving_image";

impl Kind for Correspond {
    const NAME: &'static str = "correspondence";
    const QUICK: bool = false;
    type Options = Options;
    type Output = Correspondence;

    async fn run(
        context: &Context,
        _: &Job,
        options: Options,
        inputs: Vec<Input>,
        stop: StopFlag,
    ) -> Result<Correspondence> {
        let work = move || {
            let [reference, moving] = images(&inputs)?;
            correspond::correspond(reference, moving, &options, Stop(&stop))
        };
        context.workers.run(work).await
    }
}

/// A PNG, drawn when it is asked for.
pub async fn picture(context: &Context, job: &Job, picture: Picture) -> Result<Vec<u8>> {
    let result = stored::<Correspond>(context, job).await?;
    let draw = move |inputs: &[Input]| {
        let [reference, moving] = images(inputs)?;
        correspondence::picture(reference, moving, &result, picture)
    };
    with_inputs(context, &[&job.id], draw).await
}

fn images(inputs: &[Input]) -> Result<[&[u8]; 2]> {
    Ok([&inputs::named(inputs, REFERENCE_IMAGE)?.bytes, &inputs::named(inputs, MOVING_IMAGE)?.bytes])
}
