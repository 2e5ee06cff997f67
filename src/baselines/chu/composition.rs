//! Sparse shape composition. A found shape y is explained as a few training shapes and a few gross errors:
//!
//! minimise |T(y) - mean - D x - e|² / 2 + λ |x|₁ + μ |e|₁
//!
//! where D's columns are the aligned training shapes less their mean. The pose T alternates with x and e.

use nalgebra::{DMatrix, DVector};

use crate::geometry::{Affine, Point};
use crate::shape::flatten;

/// λ, in mm², and μ: what is left of a coordinate's misfit counts as a gross error past this.
const SHAPE_PENALTY: f64 = 2.0;
const GROSS_MM: f64 = 1.0;

const POSES: usize = 5;
const SWEEPS: usize = 60;

/// The composition of `shapes` that explains the found points, in their pose.
pub fn regularise(shapes: &[Vec<Point>], found: &[Point]) -> Vec<Point> {
    let mean_of = |shapes: &[Vec<Point>]| -> Vec<_> {
        (0..found.len()).map(|landmark| Point::mean(shapes.iter().map(|shape| shape[landmark]))).collect()
    };
    let rough = mean_of(shapes);
    let aligned: Vec<_> = shapes.iter().map(|shape| moved(shape, &pose(shape, &rough))).collect();
    let mean = flatten(mean_of(&aligned).into_iter());
    let size = mean.len();
    let count = shapes.len();
    // The errors are weights too, of the columns of an identity matrix.
    let mut columns = DMatrix::zeros(size, count + size);
    columns.columns_mut(count, size).fill_with_identity();
    for (index, shape) in aligned.into_iter().enumerate() {
        columns.set_column(index, &(flatten(shape.into_iter()) - &mean));
    }
    let penalties = [vec![SHAPE_PENALTY; count], vec![GROSS_MM; size]].concat();

    let points = |flat: DVector<f64>| Vec::from_iter(flat.as_slice().chunks(2).map(|xy| Point::new(xy[0], xy[1])));
    let mut weights = DVector::zeros(count + size);
    let mut to_mean = Affine::IDENTITY;
    for _ in 0..POSES {
        to_mean = pose(found, &points(&mean + &columns * &weights));
        lasso(&columns, &(flatten(moved(found, &to_mean).into_iter()) - &mean), &penalties, &mut weights, SWEEPS);
    }
    moved(&points(mean + columns.columns(0, count) * weights.rows(0, count)), &to_mean.inverse())
}

/// Improves the weights w toward the least |target - columns w|² / 2 + Σ penalty |w|, one at a time.
fn lasso(columns: &DMatrix<f64>, target: &DVector<f64>, penalties: &[f64], weights: &mut DVector<f64>, sweeps: usize) {
    let mut misfit = target - columns * &*weights;
    let squares: Vec<_> = columns.column_iter().map(|column| column.norm_squared().max(1e-12)).collect();
    for index in (0..sweeps).flat_map(|_| 0..penalties.len()) {
        let pull = columns.column(index).dot(&misfit) + squares[index] * weights[index];
        let weight = (pull.abs() - penalties[index]).max(0.0).copysign(pull) / squares[index];
        if weight != weights[index] {
            misfit.axpy(weights[index] - weight, &columns.column(index), 1.0);
            weights[index] = weight;
        }
    }
}

fn pose(from: &[Point], to: &[Point]) -> Affine {
    Affine::fit_similarity(from.iter().zip(to).map(|(&from, &to)| (from, to, 1.0))).unwrap_or(Affine::IDENTITY)
}

fn moved(shape: &[Point], transform: &Affine) -> Vec<Point> {
    shape.iter().map(|&point| transform.apply(point)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::baselines::every_choice;
    use crate::geometry::random::{gaussian, gaussian_point};

    #[test]
    fn no_pattern_of_signs_beats_the_lasso() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..30 {
            let columns = DMatrix::from_fn(6, 4, |_, _| gaussian(&mut random));
            let target = DVector::from_fn(6, |_, _| gaussian(&mut random));
            let penalties = DVector::from_fn(4, |_, _| random.f64());
            let cost = |w: &DVector<f64>| (&target - &columns * w).norm_squared() / 2.0 + penalties.dot(&w.abs());
            // With its signs given, the problem is one of least squares.
            let given_signs = |choice: Vec<usize>| {
                let signs = DVector::from_iterator(4, choice.into_iter().map(|sign| sign as f64 - 1.0));
                let used = &columns * DMatrix::from_diagonal(&signs.abs());
                let normal = used.tr_mul(&used) + DMatrix::from_diagonal(&signs.map(|sign| 1.0 - sign.abs()));
                cost(&normal.lu().solve(&(used.tr_mul(&target) - penalties.component_mul(&signs))).unwrap())
            };
            let least = every_choice(vec![3; 4]).map(given_signs).fold(f64::MAX, f64::min);
            let mut weights = DVector::zeros(4);
            lasso(&columns, &target, penalties.as_slice(), &mut weights, 2000);
            assert!((cost(&weights) - least).abs() < 1e-8);
        }
    }

    #[test]
    fn a_gross_error_is_put_back_in_any_pose() {
        let mut random = fastrand::Rng::with_seed(1);
        let [mean, mode] = [40.0, 3.0].map(|sd| Vec::from_iter((0..15).map(|_| gaussian_point(&mut random) * sd)));
        let shape = |weight: f64| Vec::from_iter(mean.iter().zip(&mode).map(|(&mean, &mode)| mean + mode * weight));
        let shapes: Vec<_> = (0..40).map(|_| shape(gaussian(&mut random))).collect();
        let truth = moved(&shape(1.3), &Affine::similarity(1.1, 0.2).taking(Point::default(), Point::new(90.0, 50.0)));
        for wrong in 0..truth.len() {
            let mut found = truth.clone();
            found[wrong].x += 25.0;
            assert!(regularise(&shapes, &found).iter().zip(&truth).all(|(a, b)| a.distance(*b) < 1.0), "{wrong}");
        }
    }
}
