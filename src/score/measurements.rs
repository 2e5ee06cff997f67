//! How well the measurements of found points agree with those of true ones.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Comparison;
use crate::analysis::{Analyses, Calculator, Unit};
use crate::error::{Code, Error, Result};
use crate::landmarks::LandmarkSet;
use crate::stats::{Agreement, Pairs};

/// Over the images on which both sets of points give the measurement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct MeasurementScore {
    pub id: String,
    pub name: String,
    /// Of every figure but the ICC.
    pub unit: Unit,
    #[serde(flatten)]
    pub agreement: Agreement,
}

impl MeasurementScore {
    /// By its id. Letter case counts only where it tells two apart.
    pub fn find<'a>(scores: &'a [Self], id: &str) -> Result<&'a Self> {
        let id = id.trim();
        let alike = || scores.iter().find(|score| score.id.eq_ignore_ascii_case(id));
        scores.iter().find(|score| score.id == id).or_else(alike).ok_or_else(|| {
            let cure = "give an id from the score's per_measurement";
            Error::new(Code::NotFound, format!("the score has no measurement \"{id:.40}\": {cure}"))
        })
    }
}

/// Images are summed in groups of a fixed size, so the number of threads doesn't change the last digits.
const GROUP: usize = 256;

impl Comparison<'_> {
    /// Each bias is a sum of true values, so a challenge must keep these hidden.
    pub fn per_measurement(&self, analyses: &Analyses) -> Vec<MeasurementScore> {
        let truth = self.truth().set();
        self.measured_against(truth, &Calculator::new(analyses, &truth.labels))
    }

    /// The one of [`Self::per_measurement`] that [`MeasurementScore::find`] gives, without working out the others.
    pub fn measurement(&self, id: &str, analyses: &Analyses) -> Result<MeasurementScore> {
        let truth = self.truth().set();
        let mut calculator = Calculator::new(analyses, &truth.labels);
        calculator.measurements.retain(|quantity| quantity.id.eq_ignore_ascii_case(id.trim()));
        MeasurementScore::find(&self.measured_against(truth, &calculator), id).cloned()
    }

    /// Against other points in the truth's order, such as another rater's [`Self::found`].
    pub(super) fn measured_against(&self, reference: &LandmarkSet, calculator: &Calculator) -> Vec<MeasurementScore> {
        let none = || vec![Pairs::default(); calculator.measurements.len()];
        let sum_group = |first: usize| {
            let mut sums = none();
            for row in first..reference.images.len().min(first + GROUP) {
                for (sum, pair) in sums.iter_mut().zip(self.pairs(calculator, reference, row)) {
                    if let Some((value, reference)) = pair {
                        sum.add(value, reference);
                    }
                }
            }
            sums
        };
        let groups: Vec<_> = (0..reference.images.len()).into_par_iter().step_by(GROUP).map(sum_group).collect();
        let mut totals = none();
        for group in &groups {
            totals.iter_mut().zip(group).for_each(|(total, sum)| total.merge(sum));
        }
        let scores = calculator.measurements.par_iter().zip(totals).filter_map(|(quantity, total)| {
            let agreement = total.agreement()?;
            Some(MeasurementScore {
                id: quantity.id.into(),
                name: quantity.name.into(),
                unit: quantity.unit,
                agreement,
            })
        });
        scores.collect()
    }

    /// The found and the true value of one measurement, on each image that has both.
    pub fn values_of(&self, id: &str, analyses: &Analyses) -> Vec<(f64, f64)> {
        let truth = self.truth().set();
        let mut calculator = Calculator::new(analyses, &truth.labels);
        calculator.measurements.retain(|quantity| quantity.id == id);
        (0..truth.images.len())
            .into_par_iter()
            .with_min_len(GROUP)
            .filter_map(|row| self.pairs(&calculator, truth, row).next()?)
            .collect()
    }

    fn pairs(
        &self,
        calculator: &Calculator,
        reference: &LandmarkSet,
        row: usize,
    ) -> impl Iterator<Item = Option<(f64, f64)>> {
        let spacing = self.truth().spacings()[row];
        let found = calculator.values(&self.found().images[row].points, spacing);
        found.zip(calculator.values(&reference.images[row].points, spacing)).map(|(found, other)| found.zip(other))
    }
}
