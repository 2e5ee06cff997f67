//! Turns the spread of a score map into an honest error bar, and says which landmarks deserve a second look.

use serde::{Deserialize, Serialize};

use super::{Head, Scanner, Sighting};
use crate::geometry::{Covariance, Point};
use crate::shape::Estimate;
use crate::stats::quantile;

/// A two-dimensional Gaussian has 95% of its mass within this many standard deviations.
pub const SIGMAS_95: f64 = 2.447_746_830_680_816;

/// The share of out-of-fold landmarks whose spread alone marks them for review.
const REVIEWED: f64 = 0.135;

/// A landmark is doubtful whatever its spread if it is this unlikely to be there at all, this many standard deviations
/// from where the others put it, or this near the image's edge.
const LEAST_PRESENCE: f64 = 0.5;
const MOST_SURPRISE: f64 = 4.0;
const EDGE_MM: f64 = 3.0;

/// Raters' habits wander by about this much, on each axis, from one batch of films to the next. Folds that are dealt at
/// random share every batch, so their errors don't show it.
const DRIFT_MM: f64 = 0.3;

/// Fitted to out-of-fold errors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// For each landmark, the factor on its raw standard deviations.
    widths: Vec<f64>,
    /// Errors have longer tails than a Gaussian's, so the radius has a factor of its own.
    radius: f64,
    /// A raw root-mean-square spread above this, in the head frame, is marked for review. The calibrated
    /// one would mostly mark the landmarks on which the training raters were noisy, and miss more of other raters' errors.
    review_mm: f64,
}

/// The detector's last word on a landmark.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    pub estimate: Estimate,
    pub radius95: f64,
    pub review: bool,
    pub outside: bool,
}

/// An out-of-fold error and its raw spread, in the head frame.
#[derive(Clone, Copy)]
pub struct Trial {
    pub landmark: usize,
    pub error: Point,
    pub spread: Covariance,
}

impl Calibration {
    /// `None` without trials.
    pub fn fit(landmarks: usize, trials: &[Trial]) -> Option<Self> {
        let lengths = |keep: &dyn Fn(&Trial) -> bool| -> Vec<f64> {
            trials.iter().filter(|trial| keep(trial)).map(|trial| trial.spread.mahalanobis(trial.error)).collect()
        };
        let pooled = quantile(lengths(&|_| true), 0.9)?.max(1e-3);
        let own = |landmark: usize| {
            let own = lengths(&|trial| trial.landmark == landmark);
            // With few films, lean on the other landmarks.
            let trust = own.len() as f64 / (own.len() as f64 + 50.0);
            quantile(own, 0.9).map_or(pooled, |own| trust * own + (1.0 - trust) * pooled)
        };
        let mut fitted = Self { widths: (0..landmarks).map(own).collect(), radius: 1.0, review_mm: 0.0 };
        let over = |fitted: &Self, share: f64, value: fn(Covariance, Point) -> f64| {
            let value = |trial: &Trial| value(trial.spread * fitted.widths[trial.landmark].powi(2), trial.error);
            quantile(trials.iter().map(value), share)
        };
        let factor = over(&fitted, 0.95, Covariance::mahalanobis)?.max(1e-3) / SIGMAS_95;
        fitted.widths.iter_mut().for_each(|width| *width *= factor);
        fitted.radius = over(&fitted, 0.95, |spread, error| error.length() / gaussian_radius95(spread))?;
        fitted.review_mm = quantile(trials.iter().map(|trial| trial.spread.trace().sqrt()), 1.0 - REVIEWED)?;
        Some(fitted)
    }

    pub fn is_sound(&self, landmarks: usize) -> bool {
        let mut values = self.widths.iter().chain([&self.radius, &self.review_mm]);
        self.widths.len() == landmarks && values.all(|value| (0.0..1e6).contains(value))
    }

    pub fn judge(&self, scanner: Scanner, head: &Head, landmark: usize, sighting: &Sighting) -> Verdict {
        let Sighting { seen, expected, presence, .. } = *sighting;
        let (per_mm, drift) = (head.frame.scale(), Covariance::round(DRIFT_MM).through(&head.frame));
        let seen = Estimate { spread: seen.spread * self.widths[landmark].powi(2) + drift, ..seen };
        // Past the edge, the forests can only settle for a look-alike inside, so the other landmarks know better.
        let cut_off = scanner.depth(seen.point).min(scanner.depth(expected.point)) < 0.0;
        let unseen = scanner.depth(seen.point) < 0.0 || presence < LEAST_PRESENCE;
        let estimate = match unseen {
            true if cut_off => expected,
            true => Estimate { spread: seen.spread + expected.spread, ..seen },
            false => seen,
        };
        let surprise = (expected.spread + seen.spread).mahalanobis(expected.point - seen.point);
        let wide = sighting.seen.spread.trace().sqrt() > self.review_mm * per_mm;
        Verdict {
            estimate,
            radius95: gaussian_radius95(estimate.spread) * self.radius,
            review: wide
                || unseen
                || cut_off
                || surprise > MOST_SURPRISE
                || scanner.depth(seen.point) < EDGE_MM * per_mm,
            outside: scanner.depth(estimate.point) < 0.0,
        }
    }
}

/// Exact for a line and for a circle, and within about 1% between them.
fn gaussian_radius95(spread: Covariance) -> f64 {
    let (major, minor, _) = spread.axes();
    major * (1.96 + (SIGMAS_95 - 1.96) * (minor / major).powi(3))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Affine;
    use crate::geometry::random::gaussian_point;

    #[test]
    fn calibration_finds_each_landmarks_true_width() {
        let mut random = fastrand::Rng::with_seed(1);
        let truth = [0.5, 2.0];
        let trial = |index: usize| {
            let shape = Affine::scaling(1.0, 0.1 + random.f64()).then(&Affine::similarity(1.0, random.f64() * 7.0));
            let error = shape.apply(gaussian_point(&mut random)) * truth[index % 2];
            Trial { landmark: index % 2, error, spread: Covariance::round(1.0).through(&shape) }
        };
        let fitted = Calibration::fit(2, &(0..20_000).map(trial).collect::<Vec<_>>()).unwrap();
        assert!(fitted.widths.iter().zip(truth).all(|(width, truth)| (width / truth - 1.0).abs() < 0.04), "{fitted:?}");
        assert!((fitted.radius - 1.0).abs() < 0.02, "{fitted:?}");
    }
}
