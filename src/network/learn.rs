//! Back-propagation of the cross-entropy between a target and the softmax of a window's scores.

use fastrand::Rng;

use super::layer::{self, LAYERS, Tables};
use super::multiply::{LANES, View, multiply, strided};
use super::optimiser::Parameters;
use super::{Network, VALUE_BITS, WEIGHT_BITS, Weights};
use crate::forest::{CELLS, softmax};
use crate::geometry::random::gaussian;
use crate::imaging::Channels;
use crate::simd::Simd;

const LAST: usize = LAYERS.len() - 1;

/// The hidden layers' matrices take this many times the rate.
const MATRIX_RATE: f32 = 3.0;

/// Places whose values fit the fastest cache together.
const BLOCK: usize = 128;

/// A network in floating point, as it is trained.
pub struct Learner {
    layers: Vec<Learning>,
    /// The latest patch's input, then each layer's output.
    values: Vec<Vec<f32>>,
}

struct Learning {
    tables: &'static Tables,
    matrices: Vec<Parameters>,
    biases: Vec<Parameters>,
}

impl Learner {
    pub fn new(landmarks: usize, random: &mut Rng) -> Self {
        let start = |(index, tables): (usize, &'static Tables)| {
            let (inputs, outputs) = (tables.taps.len(), tables.layer.outputs);
            // He's scale keeps the values' size from layer to layer. A landmark that is never taught scores level.
            let spread = if index == LAST { 0.0 } else { (2.0 / inputs as f64).sqrt() };
            let matrix =
                |_| Parameters::new((0..inputs * outputs).map(|_| (gaussian(random) * spread) as f32).collect());
            let matrices = (0..tables.layer.matrices(landmarks)).map(matrix).collect();
            Learning { tables, matrices, biases: vec![Parameters::new(vec![0.0; outputs]); landmarks] }
        };
        Self { layers: Tables::of_values().iter().enumerate().map(start).collect(), values: vec![vec![]; LAST + 2] }
    }

    /// Adds one patch's gradient to the next step. `target` sums to 1.
    pub fn add(&mut self, channels: &Channels, landmark: usize, target: &[f32; CELLS]) {
        let shares = softmax(&self.score(channels, landmark), None);
        let mut slopes = vec![0.0; self.values[LAST + 1].len()];
        (0..CELLS).for_each(|cell| slopes[layer::output_of(cell)] = shares[cell] - target[cell]);
        for (index, layer) in self.layers.iter_mut().enumerate().rev() {
            layer.add(landmark, &self.values[index], &slopes);
            if index > 0 {
                slopes = layer.pass_back(landmark, &self.values[index], &slopes);
            }
        }
    }

    pub fn step(&mut self, rate: f32, decay: f32) {
        for (index, Learning { tables, matrices, biases }) in self.layers.iter_mut().enumerate() {
            biases.iter_mut().for_each(|biases| biases.step_each(rate, 0.0));
            matrices.iter_mut().for_each(|matrix| match index {
                LAST => matrix.step_each(rate, decay),
                _ => matrix.step_matrix(tables.layer.outputs, MATRIX_RATE * rate, decay),
            });
        }
    }

    pub fn network(&self) -> Network {
        let fixed = |value: f32, bits: u32| (value * (1 << bits) as f32).round();
        let weights = |Learning { tables, matrices, biases }: &Learning| {
            let width = tables.layer.outputs;
            let pair =
                |rows: &[f32], i: usize| [rows[i], rows[width + i]].map(|value| fixed(value, WEIGHT_BITS) as i16);
            let paired = |matrix: &Parameters| {
                matrix.values.chunks(2 * width).flat_map(|rows| (0..width).map(move |i| pair(rows, i))).collect()
            };
            let start = |&bias: &f32| fixed(bias, VALUE_BITS + WEIGHT_BITS) as i32;
            let biases = biases.iter().map(|biases| biases.values.iter().map(start).collect()).collect();
            Weights { matrices: matrices.iter().map(paired).collect(), biases }
        };
        Network { layers: Box::new(std::array::from_fn(|index| weights(&self.layers[index]))) }
    }

    fn score(&mut self, channels: &Channels, landmark: usize) -> [f32; CELLS] {
        let (simd, unit) = (Simd::best(), 1.0 / (1 << VALUE_BITS) as f32);
        self.values[0].clear();
        self.values[0].extend(layer::input(simd, channels).iter().map(|&value| f32::from(value) * unit));
        for (index, Learning { tables, matrices, biases }) in self.layers.iter().enumerate() {
            let [input, output] = self.values.get_disjoint_mut([index, index + 1]).expect("they differ");
            let matrix = &matrices[tables.layer.matrix_of(landmark)];
            tables.apply(simd, input, &matrix.values, &biases[landmark].values, output);
            if index < LAST {
                output.iter_mut().for_each(|value| *value = if *value > 0.0 { *value } else { 0.0 });
            }
        }
        std::array::from_fn(|cell| self.values[LAST + 1][layer::output_of(cell)])
    }
}

impl Learning {
    /// `slopes` is the loss's gradient by this layer's sums.
    fn add(&mut self, landmark: usize, input: &[f32], slopes: &[f32]) {
        let Tables { layer, places, taps } = self.tables;
        for slopes in slopes.chunks_exact(layer.outputs) {
            self.biases[landmark].gradient.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += slope);
        }
        let gradient = &mut self.matrices[layer.matrix_of(landmark)].gradient;
        for (places, slopes) in places.chunks(BLOCK).zip(slopes.chunks(BLOCK * layer.outputs)) {
            multiply(Simd::best(), View { values: input, rows: taps, columns: places }, slopes, gradient);
        }
    }

    /// The loss's gradient by the sums of the layer before, which gave `input`.
    fn pass_back(&self, landmark: usize, input: &[f32], slopes: &[f32]) -> Vec<f32> {
        let Tables { layer, places, taps } = self.tables;
        let (rows, columns) = (strided(places.len(), layer.outputs), strided(layer.outputs, 1));
        let (mut back, mut parts) = (vec![0.0; input.len()], vec![[0.0; LANES]; places.len()]);
        let matrix = &self.matrices[layer.matrix_of(landmark)].values;
        // Each run of taps reads neighbouring values of one place.
        for (run, weights) in taps.chunks(LANES).zip(matrix.chunks(LANES * layer.outputs)) {
            let column = |output: usize| std::array::from_fn(|tap| weights[tap * layer.outputs + output]);
            let transposed: Vec<[f32; LANES]> = (0..layer.outputs).map(column).collect();
            let slopes = View { values: slopes, rows: &rows, columns: &columns };
            multiply(Simd::best(), slopes, transposed.as_flattened(), parts.as_flattened_mut());
            for (&place, part) in places.iter().zip(&mut parts) {
                let sums = &mut back[(place + run[0]) as usize..][..LANES];
                sums.iter_mut().zip(std::mem::take(part)).for_each(|(sum, part)| *sum += part);
            }
        }
        back.iter_mut().zip(input).for_each(|(slope, &value)| *slope = if value > 0.0 { *slope } else { 0.0 });
        back
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::imaging::channels::tests::of_noise;

    const TRUE_CELL: usize = 5 * 16 + 9;

    fn target() -> [f32; CELLS] {
        std::array::from_fn(|cell| f32::from(cell == TRUE_CELL))
    }

    fn taught(channels: &Channels, steps: usize) -> Learner {
        let mut learner = Learner::new(2, &mut Rng::with_seed(1));
        for _ in 0..steps {
            learner.add(channels, 1, &target());
            learner.step(0.003, 0.1);
        }
        learner
    }

    #[test]
    fn each_layers_gradient_is_the_slope_of_the_loss() {
        let channels = of_noise(Simd::best(), 1);
        let mut learner = taught(&channels, 2);
        learner.add(&channels, 1, &target());
        for (index, layer) in LAYERS.iter().enumerate() {
            let gradient = learner.layers[index].matrices[layer.matrix_of(1)].gradient.clone();
            let step = 0.01 / gradient.iter().map(|slope| slope * slope).sum::<f32>();
            let mut loss_after = |step: f32| {
                let values = &mut learner.layers[index].matrices[layer.matrix_of(1)].values;
                values.iter_mut().zip(&gradient).for_each(|(value, slope)| *value += step * slope);
                let logits = learner.score(&channels, 1).map(f64::from);
                logits.iter().map(|logit| logit.exp()).sum::<f64>().ln() - logits[TRUE_CELL]
            };
            let [up, down, _] = [step, -2.0 * step, step].map(&mut loss_after);
            assert!(((up - down) / 0.02 - 1.0).abs() < 0.03, "layer {index}: {}", up - down);
        }
    }

    #[test]
    fn the_integer_network_scores_what_was_learned() {
        let channels = of_noise(Simd::best(), 2);
        let mut learner = taught(&channels, 12);
        let (network, learned) = (learner.network(), softmax(&learner.score(&channels, 1), None));
        assert!(learned[TRUE_CELL] > 0.5 && network.is_sound(2) && !network.is_sound(3));
        let logits = network.score(Simd::PORTABLE, &channels, 1);
        assert!(softmax(&logits, None).iter().zip(learned).all(|(share, learned)| (share - learned).abs() < 0.03));
        assert!(Simd::available().all(|simd| network.score(simd, &channels, 1) == logits));
        assert_eq!(network.score(Simd::best(), &channels, 0), [0.0; CELLS]);
    }
}
