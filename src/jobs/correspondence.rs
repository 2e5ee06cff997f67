//! Correspondence jobs: two images in, and out the matched points and the transform.

use super::drawing::{stored, with_inputs};
use super::{Context, Kind, StopFlag};
use crate::correspond::Stop;
use crate::error::Result;
use crate::store::inputs::{self, Input};
use crate::store::jobs::Job;
use crate::tasks::correspond::{self, Correspondence, Options, Picture};

pub struct Correspond;

pub const REFERENCE_IMAGE: &str = "reference_image";
pub const MOVING_IMAGE: &str = "moving_image";

impl Kind for Correspond {
    const NAME: &'static str = "correspondence";
    const QUICK: bool = false;
    type Options = Options;
    type Output = Correspondence;

    async fn run(context: &Context, options: Options, inputs: Vec<Input>, stop: StopFlag) -> Result<Correspondence> {
        let work = move || {
            let [reference, moving] = images(&inputs)?;
            correspond::correspond(reference, moving, &options, Stop(&stop))
        };
        context.workers.run(work).await
    }
}

/// A PNG, drawn when it is asked for.
pub async fn picture(context: &Context, job: &Job, picture: Picture) -> Result<Vec<u8>> {
    let result = stored::<Correspond>(job)?;
    let draw = move |inputs: &[Input]| {
        let [reference, moving] = images(inputs)?;
        correspond::picture(reference, moving, &result, picture)
    };
    with_inputs(context, &[&job.id], draw).await
}

fn images(inputs: &[Input]) -> Result<[&[u8]; 2]> {
    Ok([&inputs::named(inputs, REFERENCE_IMAGE)?.bytes, &inputs::named(inputs, MOVING_IMAGE)?.bytes])
}
