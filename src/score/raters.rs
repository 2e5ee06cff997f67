//! A submission's bytes and the truth's to a score.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Comparison, Figures, Hint, MeasurementScore, Missing, Score, ScoreOptions, Truth};
use crate::analysis::{Analyses, Calculator};
use crate::error::{Code, Error, Result};
use crate::landmarks::{self, LandmarkSet, Spacings};

/// Scores a user's submission against their own truth. Several truth files are raters, and are averaged.
pub fn score(
    submission: NamedBytes,
    truth: &[NamedBytes],
    spacings: Option<&Spacings>,
    options: &ScoreOptions,
    analyses: &Analyses,
) -> Result<ScoreReport> {
    let (found, raters) = rayon::join(|| submission.read(), || Raters::read(truth, spacings));
    let raters = raters?;
    let comparison = raters.truth.compare(found?, options)?;
    raters.report(&comparison, analyses)
}

/// A file's name, for faults and for formats that take the image's name from it, and its content.
#[derive(Clone, Copy)]
pub struct NamedBytes<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
}

impl NamedBytes<'_> {
    pub fn read(self) -> Result<LandmarkSet> {
        landmarks::read(self.name, self.bytes)
    }
}

/// A [`Score`], with what only the owner of the truth may see beside it.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct ScoreReport {
    #[serde(flatten)]
    pub score: Score,
    /// The agreement in each measurement that the points allow. Differences are the submission less the truth.
    #[serde(default)]
    pub per_measurement: Vec<MeasurementScore>,
    /// The files whose mean is the truth. Scores against other raters don't compare with this one.
    pub truth: Vec<String>,
    /// How far each two raters differ.
    pub between_raters: Vec<RaterAgreement>,
    /// Likely causes of large errors.
    pub hints: Vec<Hint>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct RaterAgreement {
    pub first: String,
    pub second: String,
    #[serde(flatten)]
    pub figures: Figures,
    /// Differences are the second less the first.
    #[serde(default)]
    pub per_measurement: Vec<MeasurementScore>,
}

/// The truth, and the raters that it is the mean of.
pub struct Raters {
    pub truth: Truth,
    names: Vec<String>,
    /// Empty for a single rater, who is the truth.
    sets: Vec<LandmarkSet>,
}

impl Raters {
    pub const MOST: usize = 20;
    const MOST_UPLOADED_POINTS: usize = 12_000_000;

    /// From uploads.
    pub fn read(files: &[NamedBytes], spacings: Option<&Spacings>) -> Result<Self> {
        let mut points = 0;
        let read = |file: &NamedBytes| {
            let set = file.read()?;
            points += set.size();
            if points > Self::MOST_UPLOADED_POINTS {
                let limit = format!("the truth's files may have {} points together", Self::MOST_UPLOADED_POINTS);
                return Err(Error::new(Code::TooLarge, format!("{limit}: send their mean, or use `sella score`")));
            }
            Ok((file.name.to_owned(), set))
        };
        Self::new(files.iter().map(read), spacings)
    }

    /// From each rater's name and points, which are read only once their number is known to be allowed.
    pub fn new(
        raters: impl ExactSizeIterator<Item = Result<(String, LandmarkSet)>>,
        spacings: Option<&Spacings>,
    ) -> Result<Self> {
        if raters.len() > Self::MOST {
            let cure = "each truth file is one rater, so put files of single images in one folder or zip";
            return Err(Error::new(Code::TooLarge, format!("there may be {} raters: {cure}", Self::MOST)));
        }
        let raters = raters.collect::<Result<Vec<_>>>()?;
        let names = raters.iter().map(|(name, _)| name.clone()).collect();
        let sets = raters.iter().filter(|_| raters.len() > 1).map(|(_, set)| set.clone()).collect();
        Ok(Self { truth: Truth::new(landmarks::average(raters)?, spacings)?, names, sets })
    }

    pub fn report(&self, comparison: &Comparison, analyses: &Analyses) -> Result<ScoreReport> {
        // Much of a score runs on one thread, and the measurements fill the others.
        let (score, per_measurement) = rayon::join(|| comparison.score(), || comparison.per_measurement(analyses));
        Ok(ScoreReport {
            score: score?,
            per_measurement,
            truth: self.names.clone(),
            between_raters: self.agreement(comparison.options(), analyses)?,
            hints: comparison.hints(),
        })
    }

    fn agreement(&self, options: &ScoreOptions, analyses: &Analyses) -> Result<Vec<RaterAgreement>> {
        let lenient = ScoreOptions { missing: Missing::Skip, ..options.clone() };
        let raters =
            self.sets.iter().map(|set| self.truth.compare(set.clone(), &lenient)).collect::<Result<Vec<_>>>()?;
        let pairs = (0..raters.len()).flat_map(|first| (first + 1..raters.len()).map(move |second| (first, second)));
        let calculator = Calculator::new(analyses, &self.truth.set().labels);
        let agreement = |(first, second): (usize, usize)| RaterAgreement {
            first: self.names[first].clone(),
            second: self.names[second].clone(),
            figures: Figures::new(raters[second].errors_against(raters[first].found()).all(), &options.limits_mm),
            per_measurement: raters[second].measured_against(raters[first].found(), &calculator),
        };
        Ok(pairs.map(agreement).collect())
    }
}
