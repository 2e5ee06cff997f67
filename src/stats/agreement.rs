//! How well two ways of measuring one quantity agree. `docs/researcher/scoring.md` gives the sources.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, FisherSnedecor};
use utoipa::ToSchema;

/// Every difference is a value less its reference. A figure that needs two pairs is null with one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Agreement {
    /// The number of pairs.
    pub n: usize,
    /// ICC(2,1): two-way random effects, absolute agreement, single measures. Null if the values don't vary.
    pub icc: Option<f64>,
    /// Its 95% confidence interval.
    pub icc_ci95: Option<[f64; 2]>,
    /// The mean difference.
    pub bias: f64,
    /// Of the differences, dividing by n - 1.
    pub sd: Option<f64>,
    /// The 95% limits of agreement: the bias, less and plus 1.96 SDs.
    pub limits: Option<[f64; 2]>,
    /// Dahlberg's error: the root of half the mean squared difference.
    pub dahlberg: f64,
}

/// All that an [`Agreement`] needs to know of any number of pairs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pairs {
    count: f64,
    means: Spread,
    differences: Spread,
}

/// A mean, and the sum of squares about it. Unlike plain sums of squares, these lose no digits to a large mean.
#[derive(Clone, Copy, Debug, Default)]
struct Spread {
    mean: f64,
    squares: f64,
}

impl Pairs {
    pub fn add(&mut self, value: f64, reference: f64) {
        let one = |mean| Spread { mean, squares: 0.0 };
        self.merge(&Self { count: 1.0, means: one((value + reference) / 2.0), differences: one(value - reference) });
    }

    pub fn merge(&mut self, other: &Self) {
        let share = other.count / (self.count + other.count).max(1.0);
        for (own, other) in [(&mut self.means, other.means), (&mut self.differences, other.differences)] {
            let step = other.mean - own.mean;
            own.mean += step * share;
            own.squares += other.squares + step * step * self.count * share;
        }
        self.count += other.count;
    }

    /// `None` without a pair.
    pub fn agreement(&self) -> Option<Agreement> {
        let n = self.count;
        let Spread { mean: bias, squares } = self.differences;
        let sd = (n > 1.0).then(|| (squares / (n - 1.0)).sqrt());
        let table = sd.map(|sd| MeanSquares {
            n,
            k: 2.0,
            subjects: 2.0 * self.means.squares / (n - 1.0),
            raters: n * bias * bias / 2.0,
            error: sd * sd / 2.0,
        });
        let icc = table.and_then(MeanSquares::icc);
        (n > 0.0).then(|| Agreement {
            n: n as usize,
            icc,
            icc_ci95: table.zip(icc).and_then(|(table, icc)| table.interval(icc)),
            bias,
            sd,
            limits: sd.map(|sd| [bias - 1.96 * sd, bias + 1.96 * sd]),
            dahlberg: ((squares / n + bias * bias) / 2.0).sqrt(),
        })
    }
}

/// The two-way analysis of variance of `n` subjects by `k` raters.
#[derive(Clone, Copy)]
struct MeanSquares {
    n: f64,
    k: f64,
    subjects: f64,
    raters: f64,
    error: f64,
}

/// A variance under this is rounding error.
const NO_VARIANCE: f64 = 1e-18;

impl MeanSquares {
    fn icc(self) -> Option<f64> {
        let Self { n, k, subjects, raters, error } = self;
        let total = subjects + (k - 1.0) * error + k * (raters - error) / n;
        (subjects + error > NO_VARIANCE && total > NO_VARIANCE).then(|| (subjects - error) / total)
    }

    /// By the F distribution, with Satterthwaite's degrees of freedom.
    fn interval(self, icc: f64) -> Option<[f64; 2]> {
        let Self { n, k, subjects, raters, error } = self;
        if raters + error <= NO_VARIANCE {
            return Some([icc; 2]);
        }
        let of_raters = k * icc * raters;
        let of_error = (n * (1.0 + (k - 1.0) * icc) - k * icc) * error;
        let freedom = (k - 1.0) * (of_raters + of_error).powi(2) / (of_raters.powi(2) + of_error.powi(2) / (n - 1.0));
        let within = k * raters + (k * n - k - n) * error;
        let bound = |ratio: f64| n * (ratio * subjects - error) / (within + n * ratio * subjects);
        let bounds = [bound(1.0 / upper_f(n - 1.0, freedom)?), bound(upper_f(freedom, n - 1.0)?)];
        // The approximation fails for a few subjects with an ICC far below zero.
        (bounds[0].is_finite() && (bounds[0]..=bounds[1]).contains(&icc)).then_some(bounds)
    }
}

/// The 97.5th percentile of F. Bisection always ends, where statrs's own search has no bound on its steps.
fn upper_f(numerator: f64, denominator: f64) -> Option<f64> {
    let distribution = FisherSnedecor::new(numerator, denominator).ok()?;
    let mut logs = [-16.0_f64, 16.0];
    for _ in 0..36 {
        let middle = logs[0].midpoint(logs[1]);
        logs[usize::from(distribution.cdf(middle.exp()) > 0.975)] = middle;
    }
    Some(logs[0].exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Shrout and Fleiss (1979) have six targets and four judges. The interval is the one that R's psych gives them.
    #[test]
    fn the_published_analysis_of_variance_gives_the_published_icc() {
        let table = MeanSquares { n: 6.0, k: 4.0, subjects: 11.24, raters: 32.49, error: 1.02 };
        let icc = table.icc().unwrap();
        let [low, high] = table.interval(icc).unwrap();
        assert_eq!(format!("{icc:.2} {low:.3} {high:.2}"), "0.29 0.019 0.76");
    }
}
