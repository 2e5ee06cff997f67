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
        self.images().filter(|image| image.iter().any(|outcome| outcome.counts()))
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

    /// Whether the point counts in a rate.
    fn counts(self) -> bool {
        matches!(self, Self::Off(_) | Self::Missed)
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
        /// An error on the limit is a hit, even where rounding puts it a hair past.
        const TIE_MM: f64 = 1e-9;
        let errors = outcomes.iter().filter_map(|outcome| outcome.mm());
        match self {
            Self::Mre => errors.fold(Share::default(), |share, sum| share + Share { sum, count: 1.0 }),
            Self::Sdr(Mm(limit)) => {
                let hits = errors.filter(|&error| error <= limit + TIE_MM).count();
                let count = outcomes.iter().filter(|outcome| outcome.counts()).count();
                Share { sum: 100.0 * hits as f64, count: count as f64 }
            }
        }
    }
}
