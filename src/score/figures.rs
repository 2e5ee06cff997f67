use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Limits, Metric, Outcome};
use crate::geometry::Mm;

/// The figures of some points. One that has too few points is null, or empty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = ScoreFigures)]
pub struct Figures {
    pub points: usize,
    pub mre_mm: Option<f64>,
    pub sd_mm: Option<f64>,
    #[schema(value_type = HashMap<String, f64>)]
    pub sdr: IndexMap<String, f64>,
}

impl Figures {
    pub fn new(outcomes: &[Outcome], limits: &Limits) -> Self {
        Self::with_keys(outcomes, limits, &limits.keys())
    }

    /// `keys` are those of the limits, which are slow to spell for each of many images.
    pub(super) fn with_keys(outcomes: &[Outcome], limits: &Limits, keys: &[String]) -> Self {
        let errors = || outcomes.iter().filter_map(|outcome| outcome.mm());
        let points = errors().count();
        let mre_mm = Metric::Mre.mean(outcomes);
        let squares = |mean: f64| errors().map(|error| (error - mean).powi(2)).sum::<f64>();
        let sd_mm = mre_mm.filter(|_| points > 1).map(|mean| (squares(mean) / (points - 1) as f64).sqrt());
        let rate = |(key, &limit): (&String, &f64)| Some((key.clone(), Metric::Sdr(Mm(limit)).mean(outcomes)?));
        Self { points, mre_mm, sd_mm, sdr: keys.iter().zip(limits.mm()).filter_map(rate).collect() }
    }

    pub(super) fn population_sd(&self) -> Option<f64> {
        let points = self.points as f64;
        self.mre_mm.map(|_| self.sd_mm.unwrap_or(0.0) * ((points - 1.0) / points).sqrt())
    }
}
