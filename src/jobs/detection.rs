//! Detection jobs: one film in, its landmarks out.

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use sqlx::AnyConnection;

use super::{Context, Kind};
use crate::error::{Error, Result};
use crate::geometry::Spacing;
use crate::store::inputs::{self, Input};
use crate::store::jobs::Job;
use crate::store::landmarks::{self, DETECTED};
use crate::tasks::detect::{DetectOptions, Detection, FoundLandmark, detect};

pub struct Detect;

/// The input that holds the film.
pub const IMAGE: &str = "image";

#[derive(Serialize, Deserialize)]
pub struct Options {
    pub model: Option<String>,
    pub spacing: Option<Spacing>,
}

#[derive(Serialize)]
pub struct Output {
    #[serde(flatten)]
    without_landmarks: Detection,
    #[serde(skip)]
    landmarks: Vec<FoundLandmark>,
}

impl Kind for Detect {
    const NAME: &'static str = "detection";
    type Options = Options;
    type Output = Output;

    async fn run(context: &Context, options: Options, inputs: Vec<Input>) -> Result<Output> {
        let (models, ruler_pitch_mm) = (context.models.clone(), context.settings.ruler_pitch_mm);
        let work = move || {
            let model = models.get(options.model.as_deref())?;
            let options = DetectOptions { spacing: options.spacing, ruler_pitch_mm };
            let mut detection = detect(&model, &inputs::named(&inputs, IMAGE)?.bytes, &options)?;
            Ok(Output { landmarks: std::mem::take(&mut detection.landmarks), without_landmarks: detection })
        };
        context.workers.run(work).await
    }

    async fn save(db: &mut AnyConnection, job: &Job, output: &Output) -> Result<()> {
        landmarks::insert(db, &job.id, DETECTED, &output.landmarks).await
    }

    async fn load(context: &Context, job: &Job, stored: &str) -> Result<Box<RawValue>> {
        let mut detection: Detection = serde_json::from_str(stored).map_err(Error::internal)?;
        detection.landmarks = landmarks::load(&context.store.reader, &job.id, DETECTED).await?;
        to_raw_value(&detection).map_err(Error::internal)
    }
}
