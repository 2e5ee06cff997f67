//! A small convolutional network that learns further channels from a patch's own, and scores the window on them.
//!
//! Alone it is no more accurate than forests, but its errors differ from theirs, so the blend beats both.

mod layer;
mod learn;
mod multiply;
mod optimiser;

use serde::{Deserialize, Serialize};

use self::layer::{LAYERS, Tables};
pub use self::learn::Learner;
use crate::forest::CELLS;
use crate::imaging::Channels;
use crate::simd::Simd;

/// Bits after the binary point. Sixteen in all leave room for values up to 128 and weights up to 32.
const VALUE_BITS: u32 = 8;
const WEIGHT_BITS: u32 = 10;

/// In integers, which take half the time of the learner's floating point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Network {
    layers: Box<[Weights; LAYERS.len()]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Weights {
    /// One matrix, or one for each landmark. It has a row for each pair of inputs, and a column for each output.
    matrices: Vec<Vec<[i16; 2]>>,
    /// For each landmark, where each output's sum starts.
    biases: Vec<Vec<i32>>,
}

impl Network {
    /// The logit of each cell of the patch's middle window, row by row.
    pub fn score(&self, simd: Simd, channels: &Channels, landmark: usize) -> [f32; CELLS] {
        let (mut values, mut sums) = (layer::input(simd, channels), Vec::new());
        for (tables, weights) in Tables::of_pairs().iter().zip(&*self.layers) {
            let matrix = &weights.matrices[tables.layer.matrix_of(landmark)];
            tables.apply(simd, values.as_chunks().0, matrix, &weights.biases[landmark], &mut sums);
            values.resize(sums.len(), 0);
            simd.run(
                #[inline(always)]
                || {
                    for (value, &sum) in values.iter_mut().zip(&sums) {
                        *value = (sum >> WEIGHT_BITS).clamp(0, i16::MAX.into()) as i16;
                    }
                },
            );
        }
        std::array::from_fn(|cell| sums[layer::output_of(cell)] as f32 / (1 << (VALUE_BITS + WEIGHT_BITS)) as f32)
    }

    /// Whether a network that was read from a file can be run.
    pub fn is_sound(&self, landmarks: usize) -> bool {
        Tables::of_pairs().iter().zip(&*self.layers).all(|(tables, Weights { matrices, biases })| {
            matrices.len() == tables.layer.matrices(landmarks)
                && matrices.iter().all(|matrix| matrix.len() == tables.taps.len() * tables.layer.outputs)
                && biases.len() == landmarks
                && biases.iter().all(|biases| biases.len() == tables.layer.outputs)
        })
    }
}
