use serde::{Deserialize, Serialize};

use crate::geometry::Mm;
use crate::stats::Share;

/// The outcome of every true point, by image and landmark in the truth's order. Every figure follows from these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Errors {
    landmarks: usize,
    outcomes: Vec<Outcome>,
}

impl Errors {
    /// From the outcomes of one image after another.
    ///
    /// # Panics
    /// If they don't make whole images.
    pub fn new(landmarks: usize, outcomes: Vec<Outcome>) -> Self {
        assert!(landmarks > 0 && outcomes.len().is_multiple_of(landmarks), "not {landmarks} outcomes an image");
        Self { landmarks, outcomes }
    }

    pub fn all(&self) -> &[Outcome] {
        &self.outcomes
    }

    pub fn images(&self) -> impl ExactSizeIterator<Item = &[Outcome]> {
        self.outcomes.chunks_exact(self.landmarks)
    }

    pub fn image(&self, row: usize) -> &[Outcome] {
        &self.outcomes[row * self.landmarks..][..self.landmarks]
    }

    /// Those with a point that counts in some figure.
    pub(super) fn counted_images(&self) -> impl Iterator<Item = &[Outcome]> {
        self.images().filter(|image| image.iter().any(|outcome| matches!(outcome, Outcome::Off(_) | Outcome::Missed)))
    }

    pub fn landmark(&self, column: usize) -> impl Iterator<Item = &Outcome> {
        self.images().map(move |image| &image[column])
    }

    /// Each image's part of a metric, which is what [`crate::stats`] resamples and tests.
    pub fn shares(&self, metric: Metric) -> Vec<Share> {
        self.images().map(|image| metric.share(image)).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    /// Found, this far from the true point.
    Off(Mm),
    /// The truth has no point here.
    Unlabelled,
    /// Not submitted, and counted against the submission.
    Missed,
    /// Not submitted, and left out.
    Skipped,
}

impl Outcome {
    pub fn mm(self) -> Option<f64> {
        if let Self::Off(Mm(mm)) = self { Some(mm) } else { None }
    }

    /// What the point adds to a metric's mean, if it counts there.
    fn value(self, metric: Metric) -> Option<f64> {
        /// An error on the limit is a hit, even where rounding puts it a hair past.
        const TIE_MM: f64 = 1e-9;
        match (metric, self) {
            (Metric::Mre, _) => self.mm(),
            (Metric::Sdr(limit), Self::Off(error)) => Some(if error.0 <= limit.0 + TIE_MM { 100.0 } else { 0.0 }),
            (Metric::Sdr(_), Self::Missed) => Some(0.0),
            (Metric::Sdr(_), _) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Metric {
    /// The mean radial error in millimetres.
    Mre,
    /// The percentage of points within this limit.
    Sdr(Mm),
}

impl Metric {
    /// `None` if none of the points counts.
    pub fn mean(self, outcomes: &[Outcome]) -> Option<f64> {
        Some(self.share(outcomes)).filter(|share| share.count > 0.0).map(Share::mean)
    }

    pub fn share(self, outcomes: &[Outcome]) -> Share {
        let add = |share: Share, sum| share + Share { sum, count: 1.0 };
        outcomes.iter().filter_map(|outcome| outcome.value(self)).fold(Share::default(), add)
    }
}
