use super::{Errors, Hint, Missing, Outcome, Score, ScoreOptions, Truth, classes, hints};
use crate::error::{Code, Error, Result};
use crate::landmarks::LandmarkSet;

/// A submission beside its truth.
#[derive(Debug)]
pub struct Comparison<'a> {
    truth: &'a Truth,
    found: LandmarkSet,
    options: ScoreOptions,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(truth: &'a Truth, found: LandmarkSet, options: ScoreOptions) -> Self {
        Self { truth, found, options }
    }

    pub fn truth(&self) -> &'a Truth {
        self.truth
    }

    pub fn options(&self) -> &ScoreOptions {
        &self.options
    }

    /// The submission's points, with the truth's images and landmarks in the truth's order.
    pub fn found(&self) -> &LandmarkSet {
        &self.found
    }

    /// Each point's outcome. The distances of three submissions fix every true point, so a challenge must keep these hidden.
    pub fn errors(&self) -> Errors {
        self.errors_against(self.truth.set())
    }

    /// The errors against other points in the truth's order, such as another rater's [`Self::found`].
    pub fn errors_against(&self, reference: &LandmarkSet) -> Errors {
        let absent = if self.options.missing == Missing::Miss { Outcome::Missed } else { Outcome::Skipped };
        let mut outcomes = Vec::with_capacity(reference.images.len() * reference.labels.len());
        for ((truth, found), spacing) in reference.images.iter().zip(&self.found.images).zip(self.truth.spacings()) {
            outcomes.extend(truth.points.iter().zip(&found.points).map(|pair| match pair {
                (None, _) => Outcome::Unlabelled,
                (_, None) => absent,
                (Some(truth), Some(found)) => Outcome::Off(spacing.length(*found - *truth)),
            }));
        }
        Errors::new(reference.labels.len(), outcomes)
    }

    pub fn score(&self) -> Result<Score> {
        let classes = classes::score(self.truth, &self.found);
        Score::new(self.truth.set(), self.errors(), classes, &self.options).ok_or_else(|| {
            let detail = "the submission and the truth have no point in common: check the images' names";
            Error::new(Code::InvalidLandmarks, detail)
        })
    }

    /// Likely causes of large errors. They are fitted to the truth, so a challenge must not show them.
    pub fn hints(&self) -> Vec<Hint> {
        hints::find(self.truth, &self.found)
    }
}
