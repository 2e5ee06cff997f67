//! Whether one method beats another over a set of image pairs.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Significance {
    /// Of Student's paired t test, two-sided.
    pub p: f64,
    /// The mean of equation 4 in percent, positive if the first method is the better; `None` unless p is under 0.05.
    pub relevance: Option<f64>,
}

impl Significance {
    /// From the two methods' figures of merit on each image pair, where lower is better. `None` for fewer than two.
    pub fn of(figures: &[[f64; 2]]) -> Option<Self> {
        let count = figures.len() as f64;
        let distribution = StudentsT::new(0.0, 1.0, count - 1.0).ok()?;
        let gains = || figures.iter().map(|[first, second]| second - first);
        let t = gains().mean().abs() / (gains().std_dev() / count.sqrt());
        let p = match t {
            _ if t.is_nan() => 1.0,
            f64::INFINITY => 0.0,
            _ => 2.0 * distribution.sf(t),
        };
        // The equation divides by the worse figure, whichever method has it on that pair.
        let relevance =
            |[first, second]: &[f64; 2]| 100.0 * (second - first) / first.max(*second).max(f64::MIN_POSITIVE);
        Some(Self { p, relevance: (p < 0.05).then(|| figures.iter().map(relevance).mean()) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_closed_form_for_three_pairs() {
        // Gains of 4, 5 and 6 give t = 5 sqrt 3; with two degrees of freedom, p = 1 - t / sqrt(2 + t²).
        let result = Significance::of(&[[4.0, 8.0], [5.0, 10.0], [2.0, 8.0]]).unwrap();
        assert!((result.p - (1.0 - (75.0f64 / 77.0).sqrt())).abs() < 1e-9);
        assert!((result.relevance.unwrap() - 175.0 / 3.0).abs() < 1e-9);
    }

    #[test]
    fn ties_and_single_pairs_show_nothing() {
        assert_eq!(Significance::of(&[[1.0, 1.0], [0.0, 0.0]]), Some(Significance { p: 1.0, relevance: None }));
        assert_eq!(Significance::of(&[[1.0, 2.0]]), None);
        assert_eq!(Significance::of(&[]), None);
    }
}
