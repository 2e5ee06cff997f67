//! A 3 x 3 convolution with 16 products for each tile of 2 x 2 places, where the plain way takes 36.
//!
//! This is F(2 x 2, 3 x 3) of Lavin and Gray, "Fast algorithms for convolutional neural networks" (2016). Their matrix
//! G is doubled here, so that all stays whole and the result is exactly four times the plain sum.
#![allow(unsafe_code, reason = "vector kernels")]

use std::array::from_fn;

use super::aligned::Aligned;
use super::layer::{Grid, Layer, Operands, WEIGHT_BITS};
use super::multiply::{LANES, Product, View, multiply, strided};
use crate::simd::{Bytes, Kernel, Simd};

/// How many tiles go through the three steps together, for a layer of so many outputs. Every kernel's rows divide it.
fn batch(outputs: usize) -> usize {
    if outputs <= LANES { 48 } else { 24 }
}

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
}

/// Whether there are vectors, and the sum of any four of these rectified values fits in 16 bits. A real film's are far
/// smaller.
pub fn can_take(simd: Simd, values: &[i16]) -> bool {
    simd != Simd::PLAIN
        && simd.run(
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
        let pairs = Some(layer.taps.len() / 9).filter(|pairs| (2 * pairs).is_multiple_of(LANES))?;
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
            tables: [strided(batch(grid.depth), 16 * pairs), strided(pairs, 1)],
        })
    }

    /// As [`Layer::apply`] with a rectifier, for an input that it [`can_take`].
    pub fn apply(
        &self,
        simd: Simd,
        Operands { input, biases, skip, .. }: Operands<[i16; 2], i16>,
        spread: &mut Aligned<i16>,
        sums: &mut Aligned<i32>,
        output: &mut [i16],
    ) {
        let outputs = self.grid.depth;
        let spread = spread.at_least(batch(outputs) * 16 * self.depth);
        let sums = sums.at_least(16 * self.stride());
        // The sixth product goes into each of a tile's places once, so it can carry their biases.
        let zeros = vec![0; outputs];
        let biases = Vec::from_iter(biases.iter().map(|bias| bias.wrapping_mul(4)));
        let [spreading, gathering] = [self.depth, outputs].map(|depth| simd.dividing(depth * size_of::<i16>()));
        for tiles in self.tiles.chunks(batch(outputs)) {
            spreading.run_kernel(Spread { of: self, tiles, input: input.as_flattened(), spread });
            let matrices = self.matrices.chunks_exact(self.matrices.len() / 16);
            for (index, (right, sums)) in matrices.zip(sums.chunks_exact_mut(self.stride())).enumerate() {
                let values = spread[index * self.depth..].as_chunks().0;
                let left = View { values, rows: &self.tables[0][..tiles.len()], columns: &self.tables[1] };
                let start = Some(if index == 5 { &biases[..] } else { &zeros });
                multiply(simd, Product { left, right, start }, &mut sums[..tiles.len() * outputs]);
            }
            gathering.run_kernel(Gather { of: self, tiles, sums, skip, output });
        }
    }

    /// From one product's sums to the next's. The slack keeps the 16 from falling on the same sets of the cache.
    fn stride(&self) -> usize {
        batch(self.grid.depth) * self.grid.depth + LANES
    }
}

/// Writes, for each tile and each of its 16 products, the sum or difference of inputs that is multiplied.
struct Spread<'a> {
    of: &'a Winograd,
    tiles: &'a [[usize; 2]],
    input: &'a [i16],
    spread: &'a mut [i16],
}

impl Kernel for Spread<'_> {
    type Output = ();

    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "the tile must stay in registers")]
    unsafe fn run<V: Bytes>(self) {
        let Winograd { depth, input_steps: [across, down], .. } = *self.of;
        for (&[start, _], spread) in self.tiles.iter().zip(self.spread.chunks_exact_mut(16 * depth)) {
            let input = &self.input[start..][..3 * (across + down) + depth];
            for first in (0..depth).step_by(size_of::<V>() / 2) {
                // SAFETY: the caller's promise. The depth is a multiple of a vector, and both slices were just cut
                // to hold a whole tile.
                unsafe {
                    let mut rows = [[V::splat8(0); 4]; 4];
                    let mut row = input.as_ptr().add(first);
                    for y in 0..4 {
                        let at = |x: usize| row.add(across.wrapping_mul(x)).cast::<V>().read_unaligned();
                        rows[y] = spread_four(at(0), at(1), at(2), at(3));
                        row = row.wrapping_add(down);
                    }
                    for x in 0..4 {
                        let column = spread_four(rows[0][x], rows[1][x], rows[2][x], rows[3][x]);
                        for y in 0..4 {
                            let out = spread.as_mut_ptr().add(first).add(depth.wrapping_mul(4 * y + x));
                            out.cast::<V>().write_unaligned(column[y]);
                        }
                    }
                }
            }
        }
    }
}

/// Makes each tile's four places of its 16 products, and rectifies them.
struct Gather<'a> {
    of: &'a Winograd,
    tiles: &'a [[usize; 2]],
    sums: &'a [i32],
    skip: Option<&'a [i16]>,
    output: &'a mut [i16],
}

impl Kernel for Gather<'_> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<V: Bytes>(self) {
        let Winograd { grid: Grid { depth, .. }, output_steps: [across, down], .. } = *self.of;
        let stride = self.of.stride();
        let lanes = size_of::<V>() / 4;
        for (tile, &[_, start]) in self.tiles.iter().enumerate() {
            let sums = &self.sums[tile * depth..][..15 * stride + depth];
            let place = start..start + across + down + depth;
            let skip = self.skip.map(|skip| skip[place.clone()].as_ptr());
            let output = self.output[place].as_mut_ptr();
            for first in (0..depth).step_by(2 * lanes) {
                // SAFETY: as for `Spread`.
                unsafe {
                    let low = gather_tile::<V>(sums.as_ptr().add(first), stride);
                    let high = gather_tile::<V>(sums.as_ptr().add(first).add(lanes), stride);
                    for (corner, offset) in [0, across, down, across + down].into_iter().enumerate() {
                        let mut values = low[corner].narrow32(high[corner]);
                        if let Some(skip) = skip {
                            values = values.saturating_add16(skip.add(first).add(offset).cast::<V>().read_unaligned());
                        }
                        output.add(first).add(offset).cast::<V>().write_unaligned(values.max16(V::splat8(0)));
                    }
                }
            }
        }
    }
}

/// Their matrix B, transposed.
///
/// # Safety
/// The processor must have the vector's instructions.
#[inline(always)]
unsafe fn spread_four<V: Bytes>(a: V, b: V, c: V, d: V) -> [V; 4] {
    // SAFETY: the caller's promise.
    unsafe { [a.sub16(c), b.add16(c), c.sub16(b), b.sub16(d)] }
}

/// Their matrix A, transposed, down and then across. It gives a tile's values, row by row.
///
/// # Safety
/// As for [`spread_four`], and a vector must be readable at `sums` and at each of 15 strides after it.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "the tile must stay in registers")]
unsafe fn gather_tile<V: Bytes>(sums: *const i32, stride: usize) -> [V; 4] {
    const BITS: i32 = WEIGHT_BITS as i32 + 2;
    // SAFETY: the caller's promise.
    unsafe {
        let mut rows = [[V::splat8(0); 4]; 2];
        for x in 0..4 {
            let at = |y: usize| sums.add(stride.wrapping_mul(4 * y + x)).cast::<V>().read_unaligned();
            rows[0][x] = at(0).add32(at(1)).add32(at(2));
            rows[1][x] = at(1).sub32(at(2)).sub32(at(3));
        }
        let mut values = [V::splat8(0); 4];
        for y in 0..2 {
            let [a, b, c, d] = rows[y];
            values[2 * y] = a.add32(b).add32(c).shift_right32::<BITS>();
            values[2 * y + 1] = b.sub32(c).sub32(d).shift_right32::<BITS>();
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use super::super::run::{Program, Values, Weights};
    use super::*;

    /// One layer, with a second that adds to it, so that both kinds of sum are tried.
    fn layers([width, height]: [usize; 2], depth: usize, dilation: usize) -> Vec<Layer> {
        let grid = Grid { width, height, depth, border: dilation };
        let square = (0..9).map(|tap| grid.offset(tap % 3 * dilation, tap / 3 * dilation) as u32 / 2);
        let layer = |skip| Layer {
            places: grid.places().map(|(x, y)| grid.offset(x, y) as u32 / 2).collect(),
            taps: square.clone().flat_map(|tap| tap..tap + depth as u32 / 2).collect(),
            grid,
            skip,
            dilation: Some(dilation),
        };
        vec![layer(None), layer(Some(0))]
    }

    #[test]
    fn it_gives_the_bits_of_the_plain_convolution() {
        let mut random = fastrand::Rng::with_seed(1);
        let levels = Simd::announced("Winograd's convolution");
        for round in 0..60 {
            let layers = layers([random.usize(1..15), random.usize(1..15)], 16 * random.usize(1..4), 1 + round % 2);
            // Now and then the weights or the values are too large for it, and the plain way is taken.
            let most_weight = if round % 10 == 3 { 9000 } else { 150 };
            let most_value = if round % 10 == 7 { i16::MAX } else { 2000 };
            let mut weights = |Layer { taps, grid, .. }: &Layer| {
                let pair = |_| [(); 2].map(|()| random.i16(-most_weight..most_weight));
                let matrices = vec![(0..taps.len() * grid.depth).map(pair).collect()];
                Weights { matrices, biases: vec![(0..grid.depth).map(|_| random.i32(-99_999..99_999)).collect()] }
            };
            let weights = Vec::from_iter(layers.iter().map(&mut weights));
            let input = Vec::from_iter((0..layers[0].grid.values()).map(|_| random.i16(0..most_value)));
            let program = Program::new(layers, &weights);
            let run = |simd| {
                let mut values = Values::default();
                program.run(simd, 0, &input, &mut values);
                values.last().to_vec()
            };
            assert!(levels.iter().all(|&simd| run(simd) == run(Simd::PLAIN)), "round {round}");
        }
    }
}
