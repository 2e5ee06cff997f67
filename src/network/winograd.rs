//! A 3 x 3 convolution with 16 products for each tile of 2 x 2 places, where the plain way takes 36.
//!
//! This is F(2 x 2, 3 x 3) of Lavin and Gray, "Fast algorithms for convolutional neural networks" (2016). Their matrix
//! G is doubled here, so that all stays whole and the result is exactly four times the plain sum.

use std::array::from_fn;

use super::aligned::Aligned;
use super::layer::{Grid, Layer, Operands};
use super::multiply::{LANES, Product, View, multiply, strided};
use super::run::rectified;
use crate::simd::Simd;

/// Tiles that go through the three steps together. Every kernel's rows divide it.
const BATCH: usize = 24;

pub struct Winograd {
    grid: Grid,
    /// Values at each place of the input.
    depth: usize,
    /// A matrix for each of the 4 x 4 products.
    matrices: Aligned<[i16; 2]>,
    /// Where each tile's first value lies in the input, and in the output.
    tiles: Vec<[usize; 2]>,
    /// The values from one of a tile's columns to the next, and from one row to the next.
    input_steps: [usize; 2],
    output_steps: [usize; 2],
    /// The offsets of a batch's tiles, and of a tile's pairs of values.
    tables: [Vec<u32>; 2],
    zeros: Vec<i32>,
}

/// Whether the sum of any four of these rectified values fits in 16 bits. A real film's are far smaller.
pub fn can_take(simd: Simd, values: &[i16]) -> bool {
    simd.run(
        #[inline(always)]
        || {
            let mut bits = 0;
            for &value in values {
                bits |= value as u16;
            }
            bits < 1 << 13
        },
    )
}

impl Winograd {
    /// `None` for another kind of layer, or for weights whose sums don't fit in 16 bits.
    pub fn new(layer: &Layer, matrix: &[[i16; 2]]) -> Option<Self> {
        let grid = layer.grid;
        let dilation = layer.dilation.filter(|dilation| grid.width.min(grid.height) >= 2 * dilation)?;
        let pairs = layer.taps.len() / 9;
        let size = pairs * grid.depth;
        let mut matrices = Aligned::<[i16; 2]>::zeros(16 * size);
        for (entry, half) in (0..size).flat_map(|entry| [(entry, 0), (entry, 1)]) {
            let spread = |[a, b, c]: [i32; 3]| [2 * a, a + b + c, a - b + c, 2 * c];
            let rows = [0, 3, 6].map(|row| spread(from_fn(|x| matrix[(row + x) * size + entry][half].into())));
            for x in 0..4 {
                for (y, weight) in spread(rows.map(|row| row[x])).into_iter().enumerate() {
                    matrices[(4 * y + x) * size + entry][half] = weight.try_into().ok()?;
                }
            }
        }
        // A last tile that would stick out is moved back, over places that are then worked out twice.
        let starts = |side: usize| {
            let firsts = (0..side).filter(move |at| (at / dilation).is_multiple_of(2));
            firsts.map(move |at| if at + dilation < side { at } else { at - dilation })
        };
        let tile = |x: usize, y: usize| {
            [2 * layer.places[y * grid.width + x] as usize, grid.offset(x + grid.border, y + grid.border)]
        };
        Some(Self {
            grid,
            depth: 2 * pairs,
            matrices,
            tiles: starts(grid.height).flat_map(|y| starts(grid.width).map(move |x| tile(x, y))).collect(),
            input_steps: [1, 3].map(|tap| 2 * layer.taps[tap * pairs] as usize),
            output_steps: [grid.offset(dilation, 0), grid.offset(0, dilation)],
            tables: [strided(BATCH, 16 * pairs), strided(pairs, 1)],
            zeros: vec![0; grid.depth],
        })
    }

    /// As [`Layer::apply`] with a rectifier, for an input that it [`can_take`].
    pub fn apply(
        &self,
        simd: Simd,
        operands: Operands<[i16; 2], i16>,
        spread: &mut Aligned<i16>,
        sums: &mut Aligned<i32>,
        output: &mut [i16],
    ) {
        let outputs = self.grid.depth;
        let spread = spread.at_least(BATCH * 16 * self.depth);
        // The slack keeps the 16 products' sums from falling on the same sets of the cache.
        let stride = BATCH * outputs + LANES;
        let sums = sums.at_least(16 * stride);
        for tiles in self.tiles.chunks(BATCH) {
            self.spread_inputs(simd, tiles, operands.input.as_flattened(), spread);
            let matrices = self.matrices.chunks_exact(self.matrices.len() / 16);
            for (index, (right, sums)) in matrices.zip(sums.chunks_exact_mut(stride)).enumerate() {
                let values = spread[index * self.depth..].as_chunks().0;
                let left = View { values, rows: &self.tables[0][..tiles.len()], columns: &self.tables[1] };
                multiply(simd, Product { left, right, start: Some(&self.zeros) }, &mut sums[..tiles.len() * outputs]);
            }
            self.gather_outputs(simd, tiles, operands, sums, output);
        }
    }

    /// Writes, for each tile and each of its 16 products, the sum or difference of inputs that is multiplied.
    fn spread_inputs(&self, simd: Simd, tiles: &[[usize; 2]], input: &[i16], spread: &mut [i16]) {
        let Self { depth, input_steps: [across, down], .. } = *self;
        simd.run(
            #[inline(always)]
            || {
                for (&[start, _], spread) in tiles.iter().zip(spread.chunks_exact_mut(16 * depth)) {
                    let input = &input[start..][..3 * (across + down) + depth];
                    for first in (0..depth).step_by(LANES) {
                        let mut rows = [[[0; LANES]; 4]; 4];
                        for (y, row) in rows.iter_mut().enumerate() {
                            let at = |x: usize| lanes(input, y * down + x * across + first);
                            *row = spread_four(at(0), at(1), at(2), at(3));
                        }
                        for x in 0..4 {
                            let column = spread_four(rows[0][x], rows[1][x], rows[2][x], rows[3][x]);
                            for (y, values) in column.iter().enumerate() {
                                spread[(4 * y + x) * depth + first..][..LANES].copy_from_slice(values);
                            }
                        }
                    }
                }
            },
        );
    }

    /// Makes each tile's four places of its 16 products.
    fn gather_outputs(
        &self,
        simd: Simd,
        tiles: &[[usize; 2]],
        Operands { biases, skip, .. }: Operands<[i16; 2], i16>,
        sums: &[i32],
        output: &mut [i16],
    ) {
        let depth = self.grid.depth;
        let stride = sums.len() / 16;
        let [across, down] = self.output_steps;
        simd.run(
            #[inline(always)]
            || {
                for (tile, &[_, start]) in tiles.iter().enumerate() {
                    for first in (0..depth).step_by(LANES) {
                        let mut columns = [[[0; LANES]; 2]; 4];
                        for (x, column) in columns.iter_mut().enumerate() {
                            let at = |y: usize| lanes(sums, (4 * y + x) * stride + tile * depth + first);
                            *column = gather_two(at(0), at(1), at(2), at(3));
                        }
                        let biases = lanes(biases, first);
                        for y in 0..2 {
                            let row = gather_two(columns[0][y], columns[1][y], columns[2][y], columns[3][y]);
                            for (x, sums) in row.iter().enumerate() {
                                let at = start + y * down + x * across + first;
                                let skip = skip.map_or([0; LANES], |skip| lanes(skip, at));
                                let mut values = [0; LANES];
                                for lane in 0..LANES {
                                    values[lane] = rectified((sums[lane] >> 2).wrapping_add(biases[lane]), skip[lane]);
                                }
                                output[at..][..LANES].copy_from_slice(&values);
                            }
                        }
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn lanes<T: Copy>(values: &[T], start: usize) -> [T; LANES] {
    *values[start..].first_chunk().expect("the lanes are inside the grid")
}

/// Their matrix B, transposed.
#[inline(always)]
fn spread_four(a: [i16; LANES], b: [i16; LANES], c: [i16; LANES], d: [i16; LANES]) -> [[i16; LANES]; 4] {
    let mut out = [[0; LANES]; 4];
    for i in 0..LANES {
        out[0][i] = a[i].wrapping_sub(c[i]);
        out[1][i] = b[i].wrapping_add(c[i]);
        out[2][i] = c[i].wrapping_sub(b[i]);
        out[3][i] = b[i].wrapping_sub(d[i]);
    }
    out
}

/// Their matrix A, transposed.
#[inline(always)]
fn gather_two(a: [i32; LANES], b: [i32; LANES], c: [i32; LANES], d: [i32; LANES]) -> [[i32; LANES]; 2] {
    let mut out = [[0; LANES]; 2];
    for i in 0..LANES {
        out[0][i] = a[i].wrapping_add(b[i]).wrapping_add(c[i]);
        out[1][i] = b[i].wrapping_sub(c[i]).wrapping_sub(d[i]);
    }
    out
}
