//! A small network that learns further channels from one patch's own, and scores the patch's middle window on them.
//!
//! It is padded nowhere, so its grid shrinks from layer to layer, down to the window.

use std::cell::RefCell;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::layer::{Grid, Layer, VALUE_BITS};
use super::learn::{Pass, Stack};
use super::run::{Cached, Program, Values, Weights};
use crate::forest::CELLS;
use crate::imaging::{Features, Patch};
use crate::simd::Simd;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PatchNetwork {
    weights: Box<[Weights; KERNELS.len()]>,
    #[serde(skip)]
    program: Cached<Program>,
}

thread_local! {
    static SCRATCH: RefCell<(Input, Values)> = RefCell::default();
}

impl PatchNetwork {
    /// The logit of each cell of the patch's middle window, row by row.
    pub fn score(&self, simd: Simd, patch: &Patch, landmark: usize) -> [f32; CELLS] {
        let program = self.program.0.get_or_init(|| Program::new(layers(2), &*self.weights));
        SCRATCH.with_borrow_mut(|(input, values)| program.score(simd, landmark, input.of(simd, patch), values))
    }

    /// Whether a network that was read from a file can be run.
    pub fn is_sound(&self, landmarks: usize) -> bool {
        self.weights.iter().zip(&layers(2)).all(|(weights, layer)| weights.fit(layer, landmarks))
    }
}

pub struct PatchLearner {
    pub stack: Stack,
}

impl PatchLearner {
    pub fn new(landmarks: usize, random: &mut Rng) -> Self {
        let counted = |(index, layer)| (layer, if index < SHARED { 1 } else { landmarks }, landmarks);
        Self { stack: Stack::new(layers(1).into_iter().enumerate().map(counted), 4 * READ.len(), random) }
    }

    /// Adds one patch's gradient to a pass. `loss` gives its gradient by the logits.
    pub fn add(
        &self,
        pass: &mut Pass,
        patch: &Patch,
        landmark: usize,
        loss: impl FnOnce(&[f32; CELLS]) -> [f32; CELLS],
    ) {
        let unit = 1.0 / (1 << VALUE_BITS) as f32;
        let input: Vec<_> = SCRATCH.with_borrow_mut(|(input, _)| {
            input.of(Simd::best(), patch).iter().map(|&value| f32::from(value) * unit).collect()
        });
        self.stack.forward(pass, landmark, &input);
        pass.judge(loss);
        self.stack.backward(pass, landmark, &input, None);
    }

    pub fn network(&self) -> PatchNetwork {
        let weights = self.stack.weights().try_into().expect("there are weights for each layer");
        PatchNetwork { weights, program: Cached::default() }
    }
}

/// Each kernel's width, the places between its taps, and its outputs. The first three make channels that all landmarks
/// learn together, and the rest are a template of most of the patch for each.
const KERNELS: [(usize, usize, usize); 6] = [(1, 1, 16), (3, 1, 16), (3, 2, 16), (7, 3, 32), (1, 1, 32), (1, 1, 16)];
const SHARED: usize = 3;

/// With offsets that count so many values at a time.
fn layers(step: usize) -> Vec<Layer> {
    // The grid that a layer reads, with the distances between its columns, its rows, and a place's pairs of values.
    let mut side = Patch::CELLS / 2;
    let mut depth = 4 * READ.len();
    let mut strides = [2, Patch::CELLS * depth / 2, Patch::CELLS];
    let layer = |(width, apart, outputs): (usize, usize, usize)| {
        let [across, down, between_pairs] = strides;
        let square = |side: usize| (0..side * side).map(move |i| i % side * across + i / side * down);
        let values = (0..depth).step_by(step).map(|value| value / 2 * between_pairs + value % 2);
        let taps = square(width).flat_map(|tap| values.clone().map(move |value| tap * apart + value));
        let taps = taps.map(|offset| (offset / step) as u32).collect();
        side -= (width - 1) * apart;
        depth = outputs;
        strides = [depth, side * depth, 2];
        let places = square(side).map(|offset| (offset / step) as u32).collect();
        Layer {
            places,
            taps,
            grid: Grid { width: side, height: side, depth, border: 0 },
            skip: None,
            dilation: (width == 3).then_some(apart),
        }
    };
    KERNELS.map(layer).into()
}

/// The channels that are read, each with the centre and the spread of its usual values. Wider blurs can be learned.
const READ: [(usize, i16, i16); 14] = [
    (0, -80, 40),
    (2, -80, 40),
    (4, -80, 40),
    (6, -80, 40),
    (8, -80, 40),
    (10, -80, 40),
    (12, -80, 40),
    (14, -80, 40),
    (16, -80, 40),
    (17, 0, 100),
    (18, 0, 40),
    (19, 0, 40),
    (20, 0, 40),
    (21, 0, 40),
];

/// The first layer's values: by row, then channel, then column. A place is 2 x 2 cells.
struct Input {
    features: Box<Features>,
    rows: Vec<[i16; Patch::CELLS]>,
}

impl Default for Input {
    fn default() -> Self {
        Self { features: Features::new(), rows: vec![[0; Patch::CELLS]; Patch::CELLS * READ.len()] }
    }
}

impl Input {
    fn of(&mut self, simd: Simd, patch: &Patch) -> &[i16] {
        self.features.compute(simd, patch, false, &mut |channel, cells| {
            let Some(index) = READ.iter().position(|read| read.0 == channel) else { return };
            let (_, centre, spread) = READ[index];
            let factor = (1 << VALUE_BITS) / spread;
            let rows = &mut self.rows[index..];
            simd.run(
                #[inline(always)]
                move || {
                    for (y, &cells) in cells.as_chunks::<{ Patch::CELLS }>().0.iter().enumerate() {
                        for (value, cell) in rows[y * READ.len()].iter_mut().zip(cells) {
                            *value = i16::from(cell).wrapping_sub(centre + 128).wrapping_mul(factor);
                        }
                    }
                },
            );
        });
        self.rows.as_flattened()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::forest::softmax;
    use crate::imaging::channels::tests::noisy_patch;

    #[test]
    fn the_first_layer_reads_each_value_once_and_the_last_covers_the_window() {
        let layers = layers(1);
        let first = &layers[0];
        let mut read: Vec<_> = first.places.iter().flat_map(|at| first.taps.iter().map(move |tap| at + tap)).collect();
        read.sort_unstable();
        assert!(read.into_iter().eq(0..Input::default().of(Simd::best(), &Patch::default()).len() as u32));
        assert_eq!(layers[KERNELS.len() - 1].grid, Grid::SCORES);
    }

    #[test]
    fn the_integer_network_scores_what_was_learned() {
        const TRUE_CELL: usize = 5 * 16 + 9;
        let patch = noisy_patch(Simd::best(), 2);
        let mut learner = PatchLearner::new(2, &mut Rng::with_seed(1));
        let mut pass = learner.stack.pass();
        let mut learned = [0.0; CELLS];
        for step in 0..=12 {
            pass.clear();
            learner.add(&mut pass, &patch, 1, |logits| {
                learned = softmax(logits, None);
                std::array::from_fn(|cell| learned[cell] - f32::from(cell == TRUE_CELL))
            });
            learner.stack.step(&[&pass], if step < 12 { 0.003 } else { 0.0 }, 0.1);
        }
        learner.stack.average(1.0);
        let network = learner.network();
        assert!(learned[TRUE_CELL] > 0.5 && network.is_sound(2) && !network.is_sound(3));
        let logits = network.score(Simd::PLAIN, &patch, 1);
        assert!(softmax(&logits, None).iter().zip(learned).all(|(share, learned)| (share - learned).abs() < 0.03));
        assert!(Simd::announced("the patch network").into_iter().all(|simd| network.score(simd, &patch, 1) == logits));
        assert_eq!(network.score(Simd::best(), &patch, 0), [0.0; CELLS]);
    }
}
