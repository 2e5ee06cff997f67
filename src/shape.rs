//! A Gaussian over all the landmarks' coordinates, which keeps them consistent with each other.
//!
//! Its coordinates are the *head frame*: millimetres on a head of mean size, upright, about the landmarks' centre.

use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};

use crate::geometry::{Affine, Covariance, Point};

/// An estimate that lies more standard deviations than this from where the others put it loses weight.
const OUTLIER: f64 = 3.0;

/// Added to each coordinate's spread, in millimetres, since a few films can't show every way in which heads differ.
const FLOOR_MM: f64 = 0.7;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    mean: Vec<Point>,
    /// Row by row, over x1, y1, x2, y2 and so on.
    covariance: Vec<f64>,
}

/// A point and its uncertainty.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    pub point: Point,
    pub spread: Covariance,
}

/// What the shape model makes of one landmark.
#[derive(Clone, Copy, Debug)]
pub struct Fitted {
    /// From all the estimates, this landmark's own included.
    pub point: Point,
    /// From the other landmarks alone.
    pub expected: Estimate,
}

impl Shape {
    /// Takes tracings that are already in the head frame. A missing point counts as the mean.
    pub fn learn(mean: Vec<Point>, tracings: &[Vec<Option<Point>>]) -> Self {
        let size = 2 * mean.len();
        let mut sum = DMatrix::zeros(size, size);
        let mut counts = DVector::<f64>::zeros(size);
        for tracing in tracings {
            let offsets = flatten(tracing.iter().zip(&mean).map(|(point, &mean)| point.unwrap_or(mean) - mean));
            sum.ger(1.0, &offsets, &offsets, 1.0);
            counts += flatten(tracing.iter().map(|point| point.map_or(Point::default(), |_| Point::new(1.0, 1.0))));
        }
        let mut covariance = sum.map_with_location(|i, j, sum| sum / (counts[i] * counts[j]).sqrt().max(1.0));
        covariance += DMatrix::identity(size, size) * FLOOR_MM.powi(2);
        // The frame of a new film is itself an estimate, so leave the whole shape free to shift, grow and turn.
        let moves: [fn(&Point) -> Point; 4] =
            [|_| Point::new(10.0, 0.0), |_| Point::new(0.0, 10.0), |p| *p * 0.15, |p| Point::new(-p.y, p.x) * 0.15];
        for movement in moves.map(|movement| flatten(mean.iter().map(movement))) {
            covariance.ger(1.0, &movement, &movement, 1.0);
        }
        Self { mean, covariance: covariance.as_slice().to_vec() }
    }

    pub fn mean(&self) -> &[Point] {
        &self.mean
    }

    /// Whether a shape that was read from a file can be used.
    pub fn is_sound(&self) -> bool {
        self.covariance.len() == (2 * self.mean.len()).pow(2)
            && self.mean.iter().all(|point| point.length() < 1000.0)
            && self.covariance.iter().all(|value| value.abs() < 1e7)
            && self.matrix().cholesky().is_some()
    }

    /// Conditions on an estimate of each landmark. `frame` takes the head frame to the estimates' coordinates.
    ///
    /// With prior covariance K, estimates y of covariance R, and P = (K + R)⁻¹, the fit is mean + K a for
    /// a = P (y - mean). Leaving landmark i out would miss its estimate by Pii⁻¹ ai, with covariance Pii⁻¹.
    pub fn fit(&self, frame: &Affine, estimates: &[Estimate]) -> Option<Vec<Fitted>> {
        let prior = self.matrix();
        let to_head = frame.inverse();
        let seen: Vec<_> = estimates.iter().map(|estimate| estimate.through(&to_head)).collect();
        let offsets = flatten(seen.iter().zip(&self.mean).map(|(seen, &mean)| seen.point - mean));
        let mut noise: Vec<_> = seen.iter().map(|seen| seen.spread).collect();
        // Each pass discounts the worst outlier alone, since it makes its neighbours look wrong too.
        let mut passes_left = self.mean.len() / 3;
        loop {
            let mut total = prior.clone();
            for (i, r) in noise.iter().enumerate() {
                let mut block = total.fixed_view_mut::<2, 2>(2 * i, 2 * i);
                block += nalgebra::Matrix2::new(r.xx, r.xy, r.xy, r.yy);
            }
            let factor = total.cholesky()?;
            let pull = factor.solve(&offsets);
            let left_out = |i: usize| {
                // P is the transpose of L⁻¹ times L⁻¹, whose columns are zero above the diagonal.
                let size = offsets.len() - 2 * i;
                let mut columns = DMatrix::identity(size, 2);
                factor.l_dirty().view((2 * i, 2 * i), (size, size)).solve_lower_triangular_unchecked_mut(&mut columns);
                let block = columns.tr_mul(&columns).fixed_view::<2, 2>(0, 0).try_inverse()?;
                let miss = block * pull.fixed_rows::<2>(2 * i);
                Some((Point::new(miss.x, miss.y), Covariance { xx: block.m11, xy: block.m12, yy: block.m22 }))
            };
            let misses: Vec<_> = (0..seen.len()).map(left_out).collect::<Option<_>>()?;
            let surprises = misses.iter().map(|(miss, spread)| spread.mahalanobis(*miss));
            let (worst, surprise) = surprises.enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
            if surprise > OUTLIER && passes_left > 0 {
                noise[worst] = noise[worst] + Covariance::round(misses[worst].0.length() * (surprise / OUTLIER - 0.7));
                passes_left -= 1;
                continue;
            }
            let fit = &prior * pull;
            let fitted = |(i, &(miss, spread)): (usize, &(Point, Covariance))| Fitted {
                point: frame.apply(self.mean[i] + Point::new(fit[2 * i], fit[2 * i + 1])),
                expected: Estimate { point: seen[i].point - miss, spread: spread + noise[i] * -1.0 }.through(frame),
            };
            return Some(misses.iter().enumerate().map(fitted).collect());
        }
    }

    /// The log of how much the image's y axis is stretched against its x axis, judged by the points.
    ///
    /// Faces are long and short by nature, so this is the generalised least-squares estimate: it weighs most the
    /// proportions in which real heads differ least. `frame` takes the head frame to the points' coordinates.
    pub fn stretch(&self, frame: &Affine, points: &[Point]) -> Option<f64> {
        let prior = self.matrix().cholesky()?;
        let to_head = frame.inverse();
        let offsets = flatten(points.iter().zip(&self.mean).map(|(&point, &mean)| to_head.apply(point) - mean));
        let stretching = frame.then(&Affine::scaling(-0.5, 0.5)).then(&to_head);
        let direction = flatten(self.mean.iter().map(|&mean| stretching.apply_to_vector(mean)));
        let weights = prior.solve(&direction);
        Some(weights.dot(&offsets) / weights.dot(&direction))
    }

    fn matrix(&self) -> DMatrix<f64> {
        DMatrix::from_column_slice(2 * self.mean.len(), 2 * self.mean.len(), &self.covariance)
    }
}

impl Estimate {
    pub fn through(&self, transform: &Affine) -> Self {
        Self { point: transform.apply(self.point), spread: self.spread.through(transform) }
    }
}

/// x1, y1, x2, y2 and so on.
pub fn flatten(points: impl Iterator<Item = Point>) -> DVector<f64> {
    DVector::from_vec(points.flat_map(|point| [point.x, point.y]).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::random::gaussian_point;

    #[test]
    fn a_stretch_is_told_from_the_ways_in_which_heads_differ() {
        let mut random = fastrand::Rng::with_seed(1);
        let mean: Vec<_> = (0..12).map(|_| gaussian_point(&mut random) * 40.0).collect();
        // The lower half of the face is longer in some heads than in others.
        let head = |long: f64| Vec::from_iter(mean.iter().map(|p| Point::new(p.x, p.y + long * p.y.max(0.0))));
        let tracing = |_| head(gaussian_point(&mut random).x * 0.2).into_iter().map(Some).collect();
        let shape = Shape::learn(mean.clone(), &Vec::from_iter((0..300).map(tracing)));
        let frame = Affine::similarity(10.0, 0.3).taking(Point::default(), Point::new(900.0, 1400.0));
        for stretch in [0.0f64, 0.1, -0.1] {
            let to_image = frame.then(&Affine::scaling((-stretch / 2.0).exp(), (stretch / 2.0).exp()));
            let points: Vec<_> = head(0.3).into_iter().map(|point| to_image.apply(point)).collect();
            assert!((shape.stretch(&frame, &points).unwrap() - stretch).abs() < 0.015, "{stretch}");
        }
    }

    #[test]
    fn a_confident_outlier_is_put_back_and_the_rest_stay() {
        let mut random = fastrand::Rng::with_seed(1);
        let mean: Vec<_> = (0..12).map(|_| gaussian_point(&mut random) * 40.0).collect();
        let mut tracing = || mean.iter().map(|&p| Some(p + gaussian_point(&mut random))).collect::<Vec<_>>();
        let tracings: Vec<_> = (0..300).map(|_| tracing()).collect();
        let shape = Shape::learn(mean.clone(), &tracings);
        assert!(shape.is_sound());

        let frame = Affine::similarity(10.0, 0.3).taking(Point::default(), Point::new(900.0, 1400.0));
        for outlier in 0..mean.len() {
            let truth: Vec<_> = tracing().into_iter().flatten().map(|p| frame.apply(p * 1.05)).collect();
            let mut seen: Vec<_> =
                truth.iter().map(|&point| Estimate { point, spread: Covariance::round(2.0) }).collect();
            seen[outlier].point.x += 250.0;
            for (i, fitted) in shape.fit(&frame, &seen).unwrap().iter().enumerate() {
                assert!(fitted.point.distance(truth[i]) < if i == outlier { 50.0 } else { 3.0 }, "{outlier}, {i}");
                assert!(fitted.expected.spread.mahalanobis(fitted.expected.point - truth[i]) < 4.0);
            }
        }
    }
}
