//! The elastic transform: a cubic polynomial plus a thin-plate spline, and its damped least-squares fit.

use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::geometry::{Affine, Point};
use crate::simd::Simd;

/// With `(u, v) = (p - centre) / radius`, takes `p` to the sum of `coefficients` times these terms:
/// 1, u, v, u², uv, v², u³, u²v, uv², v³, and then r² ln r for the distance r from `(u, v)` to each knot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Warp {
    centre: Point,
    radius: f64,
    knots: Vec<Point>,
    coefficients: Vec<Point>,
}

/// Evidence that `from` goes to `to`.
#[derive(Clone, Copy, Debug)]
pub struct Tie {
    pub from: Point,
    pub to: Point,
    /// The inverse covariance of `to`, as xx, xy and yy.
    pub precision: [f64; 3],
}

impl Tie {
    /// The square of the miss at `image`, in SDs. No tie is taken to be better than a fiftieth of a `pixel`.
    pub fn square_miss(&self, image: Point, pixel: f64) -> f64 {
        let Point { x, y } = image - self.to;
        let [xx, xy, yy] = self.precision;
        xx * x * x + 2.0 * xy * x * y + yy * y * y + (xx + yy) * (0.02 * pixel).powi(2)
    }

    /// Its weight in a robust fit, which starts to fall at a miss of `tolerance`.
    pub fn weight(&self, image: Point, tolerance: f64) -> f64 {
        (1.0 + self.square_miss(image, 0.0) / (self.precision[0] + self.precision[2]) / tolerance.powi(2)).powi(-2)
    }
}

/// How far each part of a warp is expected to move a point, as a share of its radius. The fit is damped to match.
#[derive(Clone, Copy)]
pub struct Freedom {
    pub quadratic: f64,
    pub cubic: f64,
    pub spline: f64,
}

const MONOMIALS: usize = 10;

impl From<Affine> for Warp {
    fn from(affine: Affine) -> Self {
        let coefficients = vec![affine.shift, affine.x, affine.y];
        Self { centre: Point::default(), radius: 1.0, knots: Vec::new(), coefficients }
    }
}

impl Warp {
    pub fn apply(&self, point: Point) -> Point {
        self.coefficients.iter().zip(self.terms(point)).map(|(&coefficient, term)| coefficient * term).sum()
    }

    /// The affine transform that agrees with this one close to `point`.
    pub fn near(&self, point: Point) -> Affine {
        Affine::tangent(|point| self.apply(point), point)
    }

    fn terms(&self, point: Point) -> impl Iterator<Item = f64> {
        let unit @ Point { x: u, y: v } = (point - self.centre) / self.radius;
        let monomials = [1.0, u, v, u * u, u * v, v * v, u * u * u, u * u * v, u * v * v, v * v * v];
        monomials.into_iter().chain(self.knots.iter().map(move |&knot| thin_plate(unit - knot)))
    }
}

fn thin_plate(vector: Point) -> f64 {
    let square = vector.dot(vector);
    0.5 * square * square.max(1e-300).ln()
}

/// Fits warps to ties that start at one set of points.
pub struct Fitter {
    frame: Warp,
    /// Each term's value at every point.
    columns: Vec<Vec<f64>>,
}

impl Fitter {
    /// The spline has `grid` by `grid` knots over the points, so a fit costs time in proportion to their number.
    pub fn new(points: impl Iterator<Item = Point> + Clone, grid: usize) -> Self {
        let [low, high] = Point::bounds(points.clone()).unwrap_or_default();
        let half = Point::new((high.x - low.x).max(8.0), (high.y - low.y).max(8.0)) / 2.0;
        let radius = half.x.max(half.y);
        let along = |index: usize| (2.0 * index as f64 / (grid - 1) as f64 - 1.0) / radius;
        let knots = (0..grid * grid).map(|at| Point::new(half.x * along(at % grid), half.y * along(at / grid)));
        let frame = Warp { centre: (low + high) / 2.0, radius, knots: knots.collect(), coefficients: Vec::new() };
        let mut columns = vec![Vec::new(); MONOMIALS + grid * grid];
        points
            .for_each(|point| columns.iter_mut().zip(frame.terms(point)).for_each(|(column, term)| column.push(term)));
        Self { frame, columns }
    }

    /// The most probable warp, with each tie's precision multiplied by its weight. `None` if the ties don't fix one.
    pub fn fit(&self, ties: &[Tie], weights: &[f64], freedom: Freedom) -> Option<Warp> {
        // The unknowns are all the x coefficients, then all the y ones; a tie on a slanting edge couples the two.
        let n = self.columns.len();
        let mut normal = DMatrix::zeros(2 * n, 2 * n);
        let mut right = DVector::zeros(2 * n);
        let (to_x, to_y): (Vec<f64>, Vec<f64>) = ties.iter().map(|tie| (tie.to.x, tie.to.y)).unzip();
        for (i, column) in self.columns.iter().enumerate() {
            let [xx, xy, yy] = [0, 1, 2].map(|part| -> Vec<f64> {
                ties.iter().zip(weights).zip(column).map(|((tie, w), term)| tie.precision[part] * w * term).collect()
            });
            right[i] = dot(&xx, &to_x) + dot(&xy, &to_y);
            right[n + i] = dot(&xy, &to_x) + dot(&yy, &to_y);
            // Only the lower triangle is read.
            for (j, other) in self.columns[..=i].iter().enumerate() {
                let damping = self.damping(i, j, freedom);
                let coupling = dot(&xy, other);
                normal[(i, j)] = dot(&xx, other) + damping;
                normal[(n + i, n + j)] = dot(&yy, other) + damping;
                (normal[(n + i, j)], normal[(n + j, i)]) = (coupling, coupling);
            }
        }
        let solution = normal.cholesky()?.solve(&right);
        let coefficients: Vec<_> = (0..n).map(|i| Point::new(solution[i], solution[n + i])).collect();
        coefficients.iter().all(|c| c.is_finite()).then(|| Warp { coefficients, ..self.frame.clone() })
    }

    /// Where a warp from [`fit`](Self::fit) takes the points.
    pub fn images(&self, warp: &Warp) -> Vec<Point> {
        let mut images = vec![Point::default(); self.columns[0].len()];
        for (column, &coefficient) in self.columns.iter().zip(&warp.coefficients) {
            images.iter_mut().zip(column).for_each(|(image, &term)| *image = *image + coefficient * term);
        }
        images
    }

    fn damping(&self, i: usize, j: usize, freedom: Freedom) -> f64 {
        let precision = |share: f64| (share * self.frame.radius).powi(-2);
        match (i, j) {
            (3..6, _) if i == j => precision(freedom.quadratic),
            (6..MONOMIALS, _) if i == j => precision(freedom.cubic),
            (MONOMIALS.., MONOMIALS..) => {
                // Bending energy. The second part holds the spline's weights to having no affine part of their own.
                let (a, b) = (self.frame.knots[i - MONOMIALS], self.frame.knots[j - MONOMIALS]);
                (thin_plate(a - b) + 1e3 * (1.0 + a.dot(b))) * precision(freedom.spline)
            }
            _ => 0.0,
        }
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    Simd::best().run(
        #[inline(always)]
        move || {
            let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
            let mut sums = [0.0; 16];
            for (a, b) in a.iter().zip(b) {
                for lane in 0..16 {
                    sums[lane] += a[lane] * b[lane];
                }
            }
            sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recovers_a_wave_from_ties_that_each_fix_one_direction() {
        let mut random = fastrand::Rng::with_seed(1);
        let wave = |p: Point| p + Point::new((p.y / 70.0).sin(), (p.x / 70.0).cos()) * 6.0;
        let tie = |_| {
            let from = Point::new(random.f64(), random.f64()) * 400.0;
            let angle = random.f64() * 7.0;
            let (sin, cos) = angle.sin_cos();
            let to = wave(from) + Point::new(-sin, cos) * (random.f64() * 20.0);
            Tie { from, to, precision: [cos * cos, cos * sin, sin * sin] }
        };
        let ties: Vec<Tie> = (0..600).map(tie).collect();
        let freedom = Freedom { quadratic: 0.02, cubic: 0.02, spline: 0.02 };
        let warp = Fitter::new(ties.iter().map(|tie| tie.from), 7).fit(&ties, &[1e3; 600], freedom).unwrap();
        assert!(ties.iter().all(|tie| warp.apply(tie.from).distance(wave(tie.from)) < 0.3));
    }
}
