//! The network's layers, and where each reads and writes.
//!
//! A layer's values lie on a square grid, place by place. It is padded nowhere, so the grid shrinks to the window:
//! 8 x 8 places, each of which scores 2 x 2 cells.

use std::sync::LazyLock;

use super::VALUE_BITS;
use super::multiply::{Term, View, multiply};
use crate::imaging::{Channels, Patch};
use crate::simd::Simd;

/// A convolution. All but the last are followed by a rectifier.
#[derive(Clone, Copy)]
pub struct Layer {
    /// The kernel has so many taps each way, so many places apart.
    width: usize,
    apart: usize,
    pub outputs: usize,
    /// Each landmark has weights of its own.
    own: bool,
}

/// Three layers of channels that all landmarks learn together, then a template of most of the patch for each.
pub const LAYERS: [Layer; 6] = [
    Layer { width: 1, apart: 1, outputs: 16, own: false },
    Layer { width: 3, apart: 1, outputs: 16, own: false },
    Layer { width: 3, apart: 2, outputs: 16, own: false },
    Layer { width: 7, apart: 3, outputs: 32, own: true },
    Layer { width: 1, apart: 1, outputs: 32, own: true },
    // The kernels give 16 outputs at a time, of which four are used.
    Layer { width: 1, apart: 1, outputs: 16, own: true },
];

impl Layer {
    pub fn matrices(&self, landmarks: usize) -> usize {
        if self.own { landmarks } else { 1 }
    }

    pub fn matrix_of(&self, landmark: usize) -> usize {
        if self.own { landmark } else { 0 }
    }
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
pub fn input(simd: Simd, channels: &Channels) -> Vec<i16> {
    let mut rows = Vec::with_capacity(Patch::CELLS * READ.len());
    simd.run(
        #[inline(always)]
        || {
            for y in 0..Patch::CELLS {
                for (channel, centre, spread) in READ {
                    let (mut row, factor) = ([0; Patch::CELLS], (1 << VALUE_BITS) / spread);
                    for (value, cell) in row.iter_mut().zip(channels.row(channel, y)) {
                        *value = i16::from(cell).wrapping_sub(centre).wrapping_mul(factor);
                    }
                    rows.push(row);
                }
            }
        },
    );
    rows.into_flattened()
}

/// Which of the last layer's values scores a cell of the window.
pub fn output_of(cell: usize) -> usize {
    let (x, y) = (cell % Channels::WINDOW, cell / Channels::WINDOW);
    (y / 2 * Channels::WINDOW / 2 + x / 2) * LAYERS[LAYERS.len() - 1].outputs + y % 2 * 2 + x % 2
}

/// A layer as a product of matrices: it reads its input at `places[i] + taps[j]`.
pub struct Tables {
    pub layer: Layer,
    pub places: Vec<u32>,
    pub taps: Vec<u32>,
}

impl Tables {
    /// With offsets that count single values.
    pub fn of_values() -> &'static [Self] {
        static TABLES: LazyLock<Vec<Tables>> = LazyLock::new(|| Tables::in_steps_of(1));
        &TABLES
    }

    /// With offsets that count pairs of values.
    pub fn of_pairs() -> &'static [Self] {
        static TABLES: LazyLock<Vec<Tables>> = LazyLock::new(|| Tables::in_steps_of(2));
        &TABLES
    }

    fn in_steps_of(step: usize) -> Vec<Self> {
        // The grid that a layer reads, with the distances between its columns, its rows, and a place's pairs of values.
        let (mut side, mut depth) = (Patch::CELLS / 2, 4 * READ.len());
        let mut strides = [2, Patch::CELLS * depth / 2, Patch::CELLS];
        let tables = |layer: Layer| {
            let [across, down, between_pairs] = strides;
            let square = |side: usize| (0..side * side).map(move |i| i % side * across + i / side * down);
            let values = (0..depth).step_by(step).map(|value| value / 2 * between_pairs + value % 2);
            let taps = square(layer.width).flat_map(|tap| values.clone().map(move |value| tap * layer.apart + value));
            let taps = taps.map(|offset| (offset / step) as u32).collect();
            (side, depth) = (side - (layer.width - 1) * layer.apart, layer.outputs);
            strides = [depth, side * depth, 2];
            Self { layer, places: square(side).map(|offset| (offset / step) as u32).collect(), taps }
        };
        LAYERS.map(tables).into()
    }

    /// Sets `sums` to the layer's outputs, before any rectifier.
    pub fn apply<T: Term>(&self, simd: Simd, input: &[T], matrix: &[T], biases: &[T::Sum], sums: &mut Vec<T::Sum>) {
        sums.clear();
        sums.extend_from_slice(biases);
        // Doubling takes a few large copies in place of one small one for each place.
        let length = self.places.len() * biases.len();
        while sums.len() < length {
            sums.extend_from_within(..sums.len().min(length - sums.len()));
        }
        multiply(simd, View { values: input, rows: &self.places, columns: &self.taps }, matrix, sums);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_layer_reads_each_value_once_and_the_last_covers_the_window() {
        let (first, last) = (&Tables::of_values()[0], &Tables::of_values()[LAYERS.len() - 1]);
        let mut read: Vec<_> = first.places.iter().flat_map(|at| first.taps.iter().map(move |tap| at + tap)).collect();
        read.sort_unstable();
        assert!(read.into_iter().eq(0..input(Simd::best(), &Channels::default()).len() as u32));
        assert_eq!(last.places.len() * 4, crate::forest::CELLS);
    }

    #[test]
    fn the_sharp_channels_are_all_that_is_read() {
        let (mut patch, mut random) = (Patch::default(), fastrand::Rng::with_seed(1));
        patch.rows.as_flattened_mut().fill_with(|| random.u16(..Patch::WHITE));
        let [all, sharp] = [Channels::compute, Channels::compute_sharp].map(|compute| {
            let mut channels = Channels::default();
            compute(&mut channels, Simd::best(), &patch);
            input(Simd::best(), &channels)
        });
        assert!(all == sharp);
    }
}
