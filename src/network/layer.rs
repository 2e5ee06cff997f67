//! A convolution as a product of matrices.

use super::multiply::{LANES, Product, Term, View, multiply};
use crate::imaging::Channels;
use crate::simd::Simd;

/// Bits after the binary point. Sixteen in all leave room for values up to 128 and weights up to 32.
pub const VALUE_BITS: u32 = 8;
pub const WEIGHT_BITS: u32 = 10;

/// Places whose sums stay in the fastest cache together. Every kernel's tiles divide it.
pub const BLOCK: usize = 48;

/// A network ends in 8 x 8 places, each of which scores 2 x 2 cells of the window.
pub const PLACES: usize = Channels::WINDOW / 2;

/// Where a layer reads and writes. All but a network's last are followed by a rectifier.
pub struct Layer {
    /// It reads its input at `places[i] + taps[j]`. Both count terms: floats, or pairs of integers.
    pub places: Vec<u32>,
    pub taps: Vec<u32>,
    /// The grid that it writes.
    pub grid: Grid,
    /// An earlier layer with the same grid, whose values are added before the rectifier.
    pub skip: Option<usize>,
    /// For a kernel of 3 x 3 that slides one place at a time over rectified values, the places between its taps.
    pub dilation: Option<usize>,
}

/// Values that lie place by place, within a border of zeros.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    pub width: usize,
    pub height: usize,
    /// Values at each place.
    pub depth: usize,
    pub border: usize,
}

impl Grid {
    /// The last layer's. The kernels give 16 outputs at a time, of which four are used.
    pub const SCORES: Self = Self { width: PLACES, height: PLACES, depth: LANES, border: 0 };

    pub const fn values(&self) -> usize {
        self.offset(0, self.height + 2 * self.border)
    }

    /// Where a place's values start, counting columns and rows from the corner of the border.
    pub const fn offset(&self, x: usize, y: usize) -> usize {
        (y * (self.width + 2 * self.border) + x) * self.depth
    }

    /// The column and row of each place inside the border.
    pub fn places(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let width = self.width;
        (0..self.height).flat_map(move |y| (0..width).map(move |x| (x, y)))
    }

    /// Splits the places into runs of at most [`BLOCK`]: each one's numbers, and where its values lie.
    pub fn runs(&self) -> impl Iterator<Item = [std::ops::Range<usize>; 2]> + use<> {
        // With no border, the rows join up.
        let grid = if self.border == 0 { Self { width: self.width * self.height, height: 1, ..*self } } else { *self };
        let length = grid.width.div_ceil(grid.width.div_ceil(2 * BLOCK));
        (0..grid.height).flat_map(move |y| {
            (0..grid.width).step_by(length).map(move |x| {
                let count = length.min(grid.width - x);
                let first = y * grid.width + x;
                let start = grid.offset(x + grid.border, y + grid.border);
                [first..first + count, start..start + count * grid.depth]
            })
        })
    }
}

/// Which of the last layer's values scores a cell of the window.
pub fn output_of(cell: usize) -> usize {
    let (x, y) = (cell % Channels::WINDOW, cell / Channels::WINDOW);
    Grid::SCORES.offset(x / 2, y / 2) + y % 2 * 2 + x % 2
}

impl Layer {
    /// Fills the inside of `output` with the sums, each through `activate` along with its value of `skip`, or zero.
    /// `scratch` has room for [`Self::scratch_length`] sums.
    #[inline(always)]
    pub fn apply<T: Term, V: Copy + Default>(
        &self,
        simd: Simd,
        Operands { input, matrix, biases, skip }: Operands<T, V>,
        scratch: &mut [T::Sum],
        output: &mut [V],
        activate: impl Fn(T::Sum, V) -> V,
    ) {
        let mut summed: &[u32] = &[];
        for [places, target] in self.grid.runs() {
            let sums = &mut scratch[..target.len()];
            let rows = &self.places[places];
            // A layer that doubles its input reads each row twice running.
            if std::mem::replace(&mut summed, rows) != rows {
                let left = View { values: input, rows, columns: &self.taps };
                multiply(simd, Product { left, right: matrix, start: Some(biases) }, sums);
            }
            let values = output[target.clone()].iter_mut().zip(&*sums);
            simd.run(
                #[inline(always)]
                || match skip {
                    None => {
                        for (value, &sum) in values {
                            *value = activate(sum, V::default());
                        }
                    }
                    Some(skip) => {
                        for ((value, &sum), &skip) in values.zip(&skip[target]) {
                            *value = activate(sum, skip);
                        }
                    }
                },
            );
        }
    }

    pub fn scratch_length(&self) -> usize {
        2 * BLOCK * self.grid.depth
    }
}

/// What a layer reads.
#[derive(Clone, Copy)]
pub struct Operands<'a, T: Term, V> {
    pub input: &'a [T],
    pub matrix: &'a [T],
    pub biases: &'a [T::Sum],
    pub skip: Option<&'a [V]>,
}

/// A landmark's own item, or the one that all share.
pub fn own<T>(items: &[T], landmark: usize) -> &T {
    &items[landmark % items.len()]
}
