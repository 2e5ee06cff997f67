//! Back-propagation through a stack of layers, in floating point.

use fastrand::Rng;
use rayon::prelude::*;

use super::aligned::Aligned;
use super::layer::{BLOCK, Grid, Layer, Operands, VALUE_BITS, WEIGHT_BITS, output_of, own};
use super::multiply::{LANES, Product, View, multiply, strided};
use super::optimiser::Parameters;
use super::run::Weights;
use crate::forest::CELLS;
use crate::geometry::random::gaussian;
use crate::simd::Simd;

/// The hidden layers' matrices take this many times the rate.
const MATRIX_RATE: f32 = 3.0;

/// Layers as they are trained.
pub struct Stack {
    layers: Vec<Learning>,
}

struct Learning {
    layer: Layer,
    /// Values at each place of the layer's input.
    depth: usize,
    matrices: Vec<Parameters>,
    biases: Vec<Parameters>,
    /// For each matrix and each of the kernel's places, the transpose of that place's rows.
    transposes: Vec<Aligned<f32>>,
}

/// One thread's share of a step: the latest input's values, and the sum of all its inputs' gradients.
pub struct Pass {
    values: Vec<Aligned<f32>>,
    /// The loss's gradient by those values.
    slopes: Vec<Aligned<f32>>,
    matrices: Vec<Vec<Aligned<f32>>>,
    biases: Vec<Vec<Aligned<f32>>>,
}

impl Stack {
    /// Each layer comes with its numbers of matrices and of lists of biases. `depth` is that of the input.
    pub fn new(layers: impl IntoIterator<Item = (Layer, usize, usize)>, mut depth: usize, random: &mut Rng) -> Self {
        let start = |(layer, matrices, biases): (Layer, usize, usize)| {
            let inputs = layer.taps.len();
            let outputs = layer.grid.depth;
            // He's scale keeps the values' size from layer to layer. A landmark that is never taught scores level.
            let spread = match layer.skip {
                _ if layer.is_last() => 0.0,
                Some(_) => (0.3 / inputs as f64).sqrt(),
                None => (2.0 / inputs as f64).sqrt(),
            };
            let mut matrix = || Vec::from_iter((0..inputs * outputs).map(|_| (gaussian(random) * spread) as f32));
            let mut learning = Learning {
                layer,
                depth: std::mem::replace(&mut depth, outputs),
                matrices: (0..matrices).map(|_| Parameters::new(&matrix())).collect(),
                biases: vec![Parameters::new(&vec![0.0; outputs]); biases],
                transposes: vec![Aligned::zeros(inputs * outputs); matrices],
            };
            let Learning { depth, matrices, transposes, .. } = &mut learning;
            matrices.iter().zip(transposes).for_each(|(matrix, out)| transpose(&matrix.values, *depth, outputs, out));
            learning
        };
        Self { layers: layers.into_iter().map(start).collect() }
    }

    pub fn pass(&self) -> Pass {
        let grids = || self.layers.iter().map(|learning| Aligned::zeros(learning.layer.grid.values())).collect();
        let like = |all: &[Parameters]| all.iter().map(|one| Aligned::zeros(one.values.len())).collect();
        Pass {
            values: grids(),
            slopes: grids(),
            matrices: self.layers.iter().map(|learning| like(&learning.matrices)).collect(),
            biases: self.layers.iter().map(|learning| like(&learning.biases)).collect(),
        }
    }

    /// Leaves the last layer's values in [`Pass::output`], with slopes of zero.
    pub fn forward(&self, pass: &mut Pass, landmark: usize, input: &[f32]) {
        let simd = Simd::best();
        for (index, Learning { layer, matrices, biases, .. }) in self.layers.iter().enumerate() {
            let (earlier, later) = pass.values.split_at_mut(index);
            let input = earlier.last().map_or(input, |values| values);
            let operands = Operands {
                input,
                matrix: &own(matrices, landmark).values,
                biases: &own(biases, landmark).values,
                skip: layer.skip.map(|skip| &*earlier[skip]),
            };
            let floor = if layer.is_last() { f32::MIN } else { 0.0 };
            let rectified = |sum: f32, skip: f32| if sum + skip > floor { sum + skip } else { floor };
            layer.apply(simd, operands, &mut Aligned::zeros(layer.scratch_length()), &mut later[0], rectified);
        }
    }

    /// Adds the gradient that follows from the slopes in [`Pass::output`], and adds the input's own slopes to `back`.
    pub fn backward(&self, pass: &mut Pass, landmark: usize, input: &[f32], mut back: Option<&mut [f32]>) {
        let simd = Simd::best();
        for (index, learning @ Learning { layer, transposes, .. }) in self.layers.iter().enumerate().rev() {
            let input = index.checked_sub(1).map_or(input, |before| &pass.values[before]);
            let values = &*pass.values[index];
            let (earlier, later) = pass.slopes.split_at_mut(index);
            let own_slopes = &mut *later[0];
            let matrix = &mut pass.matrices[index][landmark % learning.matrices.len()];
            let biases = &mut pass.biases[index][landmark % learning.biases.len()];
            let floor = if layer.is_last() { f32::MIN } else { 0.0 };
            let mut block = Aligned::zeros(2 * BLOCK * layer.grid.depth);
            let mut parts = Aligned::zeros(2 * BLOCK * learning.depth);
            let tables = [strided(2 * BLOCK, layer.grid.depth), strided(layer.grid.depth, 1)];
            simd.run(
                #[inline(always)]
                || {
                    for [places, target] in layer.grid.runs() {
                        let places = &layer.places[places];
                        let slopes = &mut block[..target.len()];
                        // Taking the slopes leaves zeros for the next input.
                        for ((kept, slope), &value) in
                            slopes.iter_mut().zip(&mut own_slopes[target.clone()]).zip(&values[target.clone()])
                        {
                            let slope = std::mem::take(slope);
                            *kept = if value > floor { slope } else { 0.0 };
                        }
                        if let Some(skip) = layer.skip {
                            add(&mut earlier[skip][target], slopes);
                        }
                        slopes.chunks_exact(layer.grid.depth).for_each(|slopes| add(biases, slopes));
                        let left = View { values: input, rows: &layer.taps, columns: places };
                        multiply(simd, Product { left, right: slopes, start: None }, matrix);
                        let back = earlier.last_mut().map(|slopes| &mut **slopes).or(back.as_deref_mut());
                        let Some(back) = back else { continue };
                        let slopes = View { values: &*slopes, rows: &tables[0][..places.len()], columns: &tables[1] };
                        let parts = &mut parts[..places.len() * learning.depth];
                        let transposes = own(transposes, landmark).chunks_exact(learning.depth * layer.grid.depth);
                        for (tap, transpose) in layer.taps.iter().step_by(learning.depth).zip(transposes) {
                            parts.fill(0.0);
                            multiply(simd, Product { left: slopes, right: transpose, start: None }, parts);
                            for (place, part) in places.iter().zip(parts.chunks_exact(learning.depth)) {
                                add(&mut back[(place + tap) as usize..][..part.len()], part);
                            }
                        }
                    }
                },
            );
        }
    }

    /// Steps by the sum of the passes' gradients, in their order, so that any number of threads learns the same.
    pub fn step(&mut self, passes: &[&Pass], rate: f32, decay: f32) {
        self.layers.par_iter_mut().enumerate().for_each(|(index, learning)| {
            let Learning { layer, depth, matrices, biases, transposes } = learning;
            for (which, biases) in biases.iter_mut().enumerate() {
                biases.step_each(passes.iter().map(|pass| &*pass.biases[index][which]), rate, 0.0);
            }
            matrices.par_iter_mut().zip(transposes).enumerate().for_each(|(which, (matrix, out))| {
                let gradients = passes.iter().map(|pass| &*pass.matrices[index][which]);
                match layer.is_last() {
                    true => matrix.step_each(gradients, rate, decay),
                    false => matrix.step_matrix(gradients, layer.grid.depth, MATRIX_RATE * rate, decay),
                }
                transpose(&matrix.values, *depth, layer.grid.depth, out);
            });
        });
    }

    /// Moves the running average of the weights this share of the way to the present ones.
    pub fn average(&mut self, share: f32) {
        let all = self.layers.iter_mut().flat_map(|learning| learning.matrices.iter_mut().chain(&mut learning.biases));
        all.for_each(|parameters| parameters.average(share));
    }

    /// The running average, in integers.
    pub fn weights(&self) -> Vec<Weights> {
        let fixed = |value: f32, bits: u32| (value * (1 << bits) as f32).round();
        let weights = |Learning { layer, matrices, biases, .. }: &Learning| {
            let width = layer.grid.depth;
            let pair =
                |rows: &[f32], i: usize| [rows[i], rows[width + i]].map(|value| fixed(value, WEIGHT_BITS) as i16);
            let paired = |matrix: &Parameters| {
                matrix.averages.chunks(2 * width).flat_map(|rows| (0..width).map(move |i| pair(rows, i))).collect()
            };
            let start = |&bias: &f32| fixed(bias, VALUE_BITS + WEIGHT_BITS) as i32;
            let biases = biases.iter().map(|biases| biases.averages.iter().map(start).collect()).collect();
            Weights { matrices: matrices.iter().map(paired).collect(), biases }
        };
        self.layers.iter().map(weights).collect()
    }
}

impl Pass {
    /// The last layer's values, and their slopes to fill in.
    pub fn output(&mut self) -> (&[f32], &mut [f32]) {
        let last = self.values.len() - 1;
        (&self.values[last], &mut self.slopes[last])
    }

    /// Sets the slopes of a stack that ends in a window's scores, given the loss's gradient by each cell's logit.
    pub fn judge(&mut self, loss: impl FnOnce(&[f32; CELLS]) -> [f32; CELLS]) {
        let (scores, slopes) = self.output();
        let by_cell = loss(&std::array::from_fn(|cell| scores[output_of(cell)]));
        (0..CELLS).for_each(|cell| slopes[output_of(cell)] = by_cell[cell]);
    }

    pub fn clear(&mut self) {
        self.matrices.iter_mut().chain(&mut self.biases).flatten().for_each(|gradient| gradient.fill(0.0));
    }
}

impl Layer {
    fn is_last(&self) -> bool {
        self.grid == Grid::SCORES
    }
}

#[inline(always)]
fn add(sums: &mut [f32], terms: &[f32]) {
    for (sums, terms) in sums.as_chunks_mut::<LANES>().0.iter_mut().zip(terms.as_chunks::<LANES>().0) {
        *sums = std::array::from_fn(|lane| sums[lane] + terms[lane]);
    }
}

/// Transposes each block of so many rows.
fn transpose(matrix: &[f32], rows: usize, columns: usize, out: &mut [f32]) {
    for (block, out) in matrix.chunks_exact(rows * columns).zip(out.chunks_exact_mut(rows * columns)) {
        for (column, out) in out.chunks_exact_mut(rows).enumerate() {
            out.iter_mut().zip(block.chunks_exact(columns)).for_each(|(value, row)| *value = row[column]);
        }
    }
}

#[cfg(test)]
impl Stack {
    /// Moves one layer's matrix along its gradient in `pass`, so far that the loss should rise by `rise`.
    pub fn climb(&mut self, pass: &Pass, index: usize, landmark: usize, rise: f32) {
        let gradient = own(&pass.matrices[index], landmark);
        let step = rise / gradient.iter().map(|slope| slope * slope).sum::<f32>();
        let matrices = &mut self.layers[index].matrices;
        let which = landmark % matrices.len();
        matrices[which].values.iter_mut().zip(gradient.iter()).for_each(|(value, slope)| *value += step * slope);
    }
}
