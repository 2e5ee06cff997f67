use serde::{Serialize, Serializer};
use utoipa::ToSchema;

use super::{Errors, Figures, Limits, Metric, Outcome};
use crate::landmarks::LandmarkSet;

/// A list of [`ImageScore`]s in the truth's order. Each is made when it is read, since all would take four times the memory.
#[derive(Clone, Debug, PartialEq)]
pub struct PerImage {
    names: Vec<String>,
    errors: Errors,
    limits: Limits,
    limit_keys: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct ImageScore {
    pub image: String,
    #[serde(flatten)]
    pub figures: Figures,
    /// In the order of `per_landmark`; null where a point is unlabelled or missing.
    pub errors_mm: Vec<Option<f64>>,
}

impl PerImage {
    pub(super) fn new(truth: &LandmarkSet, errors: Errors, limits: &Limits) -> Self {
        let names = truth.images.iter().map(|image| image.name.clone()).collect();
        Self { names, errors, limits: limits.clone(), limit_keys: limits.keys() }
    }

    pub fn get(&self, row: usize) -> ImageScore {
        let outcomes = self.errors.image(row);
        ImageScore {
            image: self.names[row].clone(),
            figures: Figures::with_keys(outcomes, &self.limits, &self.limit_keys),
            errors_mm: outcomes.iter().map(|outcome| outcome.mm()).collect(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = ImageScore> {
        (0..self.names.len()).map(|row| self.get(row))
    }

    /// Each image's name and outcomes, without its figures.
    pub fn outcomes(&self) -> impl Iterator<Item = (&str, &[Outcome])> {
        self.names.iter().map(String::as_str).zip(self.errors.images())
    }

    /// The rows that have an error, from the largest MRE down.
    pub fn worst(&self) -> Vec<usize> {
        let scored = self.errors.images().enumerate().filter_map(|(row, image)| Some((Metric::Mre.mean(image)?, row)));
        let mut scored: Vec<_> = scored.collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().map(|(_, row)| row).collect()
    }
}

impl Serialize for PerImage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
