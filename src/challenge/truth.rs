//! The only code of a challenge that sees the true points.

use serde::{Deserialize, Serialize};

use super::{Phase, Template};
use crate::error::{Code, Error, Result};
use crate::landmarks::{LandmarkSet, Spacings};
use crate::score::{Comparison, NamedBytes, Raters, ScoreOptions, Truth};
use crate::store::challenges::phases::TruthRow;
use crate::store::json::{from_json, to_json};

#[derive(Serialize, Deserialize)]
pub struct HiddenTruth {
    truth: Truth,
    /// As the organiser gave them, for a correction that doesn't repeat them.
    spacings: Option<Spacings>,
}

/// A truth that is ready to store.
pub struct NewTruth {
    pub template: Template,
    pub row: TruthRow,
    /// What the organiser should check.
    pub warnings: Vec<String>,
}

impl HiddenTruth {
    /// Files made before a correction may have images that it dropped.
    pub fn compare(&self, submission: LandmarkSet, phase: &Phase) -> Result<Comparison<'_>> {
        let options =
            ScoreOptions { limits_mm: phase.rules.limits_mm.clone(), ignore_extra: true, ..Default::default() };
        self.truth.compare(submission, &options)
    }
}

impl NewTruth {
    /// A board resamples every team's errors on every image.
    const MOST_IMAGES: usize = 20_000;
    const FEW_IMAGES: usize = 20;

    pub fn read(raters: &[NamedBytes], spacings: Option<Spacings>) -> Result<Self> {
        Self::new(HiddenTruth { truth: Raters::read(raters, spacings.as_ref())?.truth, spacings })
    }

    /// Keeps the stored points if no raters are given, and the stored spacings if none are.
    pub fn correct(stored: &str, raters: &[NamedBytes], spacings: Option<Spacings>) -> Result<Self> {
        let old: HiddenTruth = from_json(stored)?;
        let spacings = spacings.or(old.spacings);
        if raters.is_empty() {
            return Self::new(HiddenTruth { truth: Truth::new(old.truth.set().clone(), spacings.as_ref())?, spacings });
        }
        Self::read(raters, spacings)
    }

    fn new(hidden: HiddenTruth) -> Result<Self> {
        let set = hidden.truth.set();
        let images = set.images.len();
        if images > Self::MOST_IMAGES {
            let detail = format!("a phase may have {} images: split the truth into phases", Self::MOST_IMAGES);
            return Err(Error::new(Code::TooLarge, detail));
        }
        let hints = hidden.truth.compare(set.clone(), &ScoreOptions::default())?.hints();
        let few = (images < Self::FEW_IMAGES)
            .then(|| format!("With fewer than {} images, the figures say much about single points.", Self::FEW_IMAGES));
        let template =
            Template { images: set.names().into_iter().map(Into::into).collect(), landmarks: set.labels.clone() };
        let image_names = to_json(&template.images)?;
        let truth = to_json(&hidden)?;
        let row = TruthRow { images, landmarks: set.labels.clone(), image_names, truth };
        Ok(Self { template, row, warnings: hints.into_iter().map(|hint| hint.detail).chain(few).collect() })
    }
}
