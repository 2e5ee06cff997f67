//! Running trained layers, in integers, which take half the time of the learner's floating point.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::aligned::Aligned;
use super::layer::{Grid, Layer, Operands, VALUE_BITS, WEIGHT_BITS, output_of, own};
use super::winograd::{self, Winograd};
use crate::forest::CELLS;
use crate::simd::Simd;

/// One layer's weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weights {
    /// One matrix, or one for each landmark. It has a row for each pair of inputs, and a column for each output.
    pub matrices: Vec<Vec<[i16; 2]>>,
    /// Where each output's sum starts: one list, or one for each landmark.
    pub biases: Vec<Vec<i32>>,
}

impl Weights {
    /// Whether weights that were read from a file suit their layer.
    pub fn fit(&self, layer: &Layer, landmarks: usize) -> bool {
        let counts = [self.matrices.len(), self.biases.len()];
        counts.iter().all(|count| [1, landmarks].contains(count))
            && self.matrices.iter().all(|matrix| matrix.len() == layer.taps.len() * layer.grid.depth)
            && self.biases.iter().all(|biases| biases.len() == layer.grid.depth)
    }
}

/// Layers with their weights laid out for the kernels.
pub struct Program(Vec<Step>);

struct Step {
    layer: Layer,
    matrices: Vec<Aligned<[i16; 2]>>,
    biases: Vec<Vec<i32>>,
    winograd: Option<Winograd>,
}

impl Program {
    pub fn new(layers: Vec<Layer>, weights: &[Weights]) -> Self {
        let step = |(layer, Weights { matrices, biases }): (Layer, &Weights)| Step {
            winograd: if let [matrix] = &matrices[..] { Winograd::new(&layer, matrix) } else { None },
            matrices: matrices.iter().map(|matrix| Aligned::from(&matrix[..])).collect(),
            biases: biases.clone(),
            layer,
        };
        Self(layers.into_iter().zip(weights).map(step).collect())
    }

    /// Runs every layer with its rectifier, and leaves their values in `values`, which may hold an earlier run's.
    pub fn run(&self, simd: Simd, landmark: usize, input: &[i16], values: &mut Values) {
        run(simd, &self.0, landmark, input, values);
    }

    /// For layers that end in a window's scores: the logit of each cell, row by row.
    pub fn score(&self, simd: Simd, landmark: usize, input: &[i16], values: &mut Values) -> [f32; CELLS] {
        let (last, hidden) = self.0.split_last().expect("a network has layers");
        run(simd, hidden, landmark, input, values);
        let Values { grids, sums, .. } = values;
        let mut scores = [0; Grid::SCORES.values()];
        let operands = last.operands(landmark, &grids[hidden.len() - 1].1, None);
        last.layer.apply(simd, operands, sums.at_least(last.layer.scratch_length()), &mut scores, |sum, _| sum);
        std::array::from_fn(|cell| scores[output_of(cell)] as f32 / (1 << (VALUE_BITS + WEIGHT_BITS)) as f32)
    }
}

fn run(simd: Simd, steps: &[Step], landmark: usize, input: &[i16], values: &mut Values) {
    let Values { grids, sums, tiles } = values;
    if !grids.iter().map(|(grid, _)| grid).eq(steps.iter().map(|step| &step.layer.grid)) {
        *grids = steps.iter().map(|step| (step.layer.grid, Aligned::zeros(step.layer.grid.values()))).collect();
    }
    for (index, step @ Step { layer, winograd, .. }) in steps.iter().enumerate() {
        let (earlier, later) = grids.split_at_mut(index);
        let input = earlier.last().map_or(input, |(_, values)| values);
        let operands = step.operands(landmark, input, layer.skip.map(|skip| &*earlier[skip].1));
        let output = &mut later[0].1;
        match winograd.as_ref().filter(|_| winograd::can_take(simd, input)) {
            Some(winograd) => winograd.apply(simd, operands, tiles, sums, output),
            None => layer.apply(simd, operands, sums.at_least(layer.scratch_length()), output, rectified),
        }
    }
}

#[inline(always)]
fn rectified(sum: i32, skip: i16) -> i16 {
    ((sum >> WEIGHT_BITS).wrapping_add(skip.into()).clamp(i16::MIN.into(), i16::MAX.into()) as i16).max(0)
}

impl Step {
    fn operands<'a, V>(
        &'a self,
        landmark: usize,
        input: &'a [i16],
        skip: Option<&'a [V]>,
    ) -> Operands<'a, [i16; 2], V> {
        let matrix = own(&self.matrices, landmark);
        let biases = own(&self.biases, landmark);
        Operands { input: input.as_chunks().0, matrix, biases, skip }
    }
}

/// Each layer's values. Only the inside of a grid is ever written, so its border stays zero from run to run.
#[derive(Default)]
pub struct Values {
    grids: Vec<(Grid, Aligned<i16>)>,
    sums: Aligned<i32>,
    tiles: Aligned<i16>,
}

impl Values {
    pub fn last(&self) -> &[i16] {
        self.grids.last().map_or(&[], |(_, values)| values)
    }
}

/// What is worked out from a network when it first runs. It is no part of the network's value, or of its file.
pub struct Cached<T>(pub OnceLock<T>);

impl<T> Default for Cached<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Clone for Cached<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> PartialEq for Cached<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> std::fmt::Debug for Cached<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Cached")
    }
}
