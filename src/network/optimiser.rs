//! Turns gradients into steps.

use super::aligned::Aligned;
use super::multiply::{Product, View, multiply, strided};
use crate::simd::Simd;

/// The share of the past in the running means of the gradient, and of its square.
const MOMENTUM: f32 = 0.9;
const MEMORY: f32 = 0.99;

/// Keeps means that are left to decay out of the slow denormal numbers.
const TINY: f32 = 1e-20;

/// Numbers being learned.
#[derive(Clone)]
pub struct Parameters {
    pub values: Aligned<f32>,
    /// The values' running average, which has less of the latest steps' noise.
    pub averages: Vec<f32>,
    mean: Vec<f32>,
    square: Vec<f32>,
}

impl Parameters {
    pub fn new(values: &[f32]) -> Self {
        let zeros = vec![0.0; values.len()];
        Self { values: values.into(), averages: values.into(), mean: zeros.clone(), square: zeros }
    }

    /// Kingma and Ba's Adam. The rate's warm-up stands in for its correction of the first steps.
    pub fn step_each<'a>(&mut self, gradients: impl Iterator<Item = &'a [f32]>, rate: f32, decay: f32) {
        let gradient = self.total(gradients);
        let means = self.mean.iter_mut().zip(&mut self.square);
        for ((value, gradient), (mean, square)) in self.values.iter_mut().zip(&*gradient).zip(means) {
            *mean = MOMENTUM * *mean + (1.0 - MOMENTUM) * gradient + TINY;
            *square = MEMORY * *square + (1.0 - MEMORY) * gradient * gradient + TINY;
            *value -= rate * (*mean / (square.sqrt() + 1e-6) + decay * *value);
        }
    }

    /// Jordan and others' Muon, for a matrix with so many columns: every direction of the momentum gets about the same
    /// step. It learns from fewer films than Adam needs.
    pub fn step_matrix<'a>(
        &mut self,
        gradients: impl Iterator<Item = &'a [f32]>,
        columns: usize,
        rate: f32,
        decay: f32,
    ) {
        let mut ahead = self.total(gradients);
        for (mean, gradient) in self.mean.iter_mut().zip(&mut *ahead) {
            *mean = MOMENTUM * *mean + *gradient + TINY;
            *gradient += MOMENTUM * *mean;
        }
        let step = orthogonal(ahead, columns);
        // This makes the entries' root mean square about 0.2, as with Adam.
        let size = 0.2 * ((step.len() / columns) as f32).sqrt();
        self.values.iter_mut().zip(&*step).for_each(|(value, step)| *value -= rate * (size * step + decay * *value));
    }

    pub fn average(&mut self, share: f32) {
        self.averages.iter_mut().zip(&*self.values).for_each(|(average, value)| *average += share * (value - *average));
    }

    fn total<'a>(&self, gradients: impl Iterator<Item = &'a [f32]>) -> Aligned<f32> {
        let mut total = Aligned::zeros(self.values.len());
        gradients.for_each(|gradient| total.iter_mut().zip(gradient).for_each(|(sum, slope)| *sum += slope));
        total
    }
}

/// Brings a matrix's singular values near 1, by Newton and Schulz's iteration X(aI + bG + cG²) with G = XᵀX.
fn orthogonal(mut matrix: Aligned<f32>, width: usize) -> Aligned<f32> {
    let mut squares = vec![0.0; width];
    for row in matrix.chunks_exact(width) {
        squares.iter_mut().zip(row).for_each(|(sum, value)| *sum += value * value);
    }
    let shrink = 1.0 / (squares.iter().sum::<f32>().sqrt() + 1e-9);
    matrix.iter_mut().for_each(|value| *value *= shrink);
    let rows = strided(matrix.len() / width, width);
    let columns = strided(width, 1);
    let product = |values: &[f32], rows: &[u32], columns: &[u32], right: &[f32]| {
        let mut sums = Aligned::zeros(rows.len() * width);
        multiply(Simd::best(), Product { left: View { values, rows, columns }, right, start: None }, &mut sums);
        sums
    };
    for _ in 0..4 {
        let gram = product(&matrix, &columns, &rows, &matrix);
        let mut factor = product(&gram, &strided(width, width), &columns, &gram);
        factor.iter_mut().zip(&*gram).for_each(|(square, gram)| *square = 2.0315 * *square - 4.775 * gram);
        factor.iter_mut().step_by(width + 1).for_each(|diagonal| *diagonal += 3.4445);
        matrix = product(&matrix, &rows, &columns, &factor);
    }
    matrix
}
