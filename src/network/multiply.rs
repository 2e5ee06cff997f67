//! The one kernel behind the network's every pass: a matrix that is read through tables of offsets, times a dense one.

use crate::simd::{Level, Simd};

/// Columns summed at a time. A dense matrix is a multiple of this wide.
pub const LANES: usize = 16;

/// The matrix whose entry `(i, j)` is `values[rows[i] + columns[j]]`. Swapping the tables transposes it.
#[derive(Clone, Copy)]
pub struct View<'a, T> {
    pub values: &'a [T],
    pub rows: &'a [u32],
    pub columns: &'a [u32],
}

/// What matrices are made of: floats, or pairs of integers whose product is their dot product.
/// Both it and its sum are four bytes, for which any bits are valid.
pub trait Term: Copy {
    type Sum: Copy + Default;
    const IS_FLOAT: bool;
    fn add_product(self, other: Self, sum: Self::Sum) -> Self::Sum;
}

impl Term for f32 {
    type Sum = f32;
    const IS_FLOAT: bool = true;

    fn add_product(self, other: Self, sum: f32) -> f32 {
        self.mul_add(other, sum)
    }
}

impl Term for [i16; 2] {
    type Sum = i32;
    const IS_FLOAT: bool = false;

    fn add_product(self, other: Self, sum: i32) -> i32 {
        let product = |i: usize| i32::from(self[i]).wrapping_mul(other[i].into());
        sum.wrapping_add(product(0).wrapping_add(product(1)))
    }
}

/// `left` times `right`, which is dense, row by row.
#[derive(Clone, Copy)]
pub struct Product<'a, T: Term> {
    pub left: View<'a, T>,
    pub right: &'a [T],
    /// What each row of sums starts from. Without it, the product is added to the sums that are there.
    pub start: Option<&'a [T::Sum]>,
}

impl<T: Term> Product<'_, T> {
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.right.len() / self.left.columns.len()
    }
}

/// The sums are dense, row by row.
#[allow(unsafe_code, reason = "calls the vector kernel")]
#[inline(never)]
pub fn multiply<T: Term>(simd: Simd, product @ Product { left, start, .. }: Product<T>, sums: &mut [T::Sum]) {
    let width = product.width();
    let reach = simd.run(
        #[inline(always)]
        || furthest(left.rows) + furthest(left.columns),
    );
    assert!(reach < left.values.len() && width.is_multiple_of(LANES) && sums.len() == left.rows.len() * width);
    assert!(start.is_none_or(|row| row.len() == width));
    match simd.level() {
        Level::Plain => plain(product, sums),
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        // SAFETY: a `Simd` has only a level that the processor has, and the sizes were just checked.
        Level::Portable => unsafe { super::vector::portable(product, sums) },
        #[cfg(target_arch = "x86_64")]
        // SAFETY: as above.
        Level::Avx2 => unsafe { super::vector::avx2(product, sums) },
        #[cfg(target_arch = "x86_64")]
        // SAFETY: as above.
        Level::Avx512 => unsafe { super::vector::avx512(product, sums) },
    }
}

#[inline(always)]
fn furthest(offsets: &[u32]) -> usize {
    let mut most = 0;
    for &offset in offsets {
        most = offset.max(most);
    }
    most as usize
}

fn plain<T: Term>(product @ Product { left, right, start }: Product<T>, sums: &mut [T::Sum]) {
    let width = product.width();
    for (&row, sums) in left.rows.iter().zip(sums.chunks_exact_mut(width)) {
        if let Some(start) = start {
            sums.copy_from_slice(start);
        }
        for (block, sums) in sums.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let mut lanes = *sums;
            for (&column, right) in left.columns.iter().zip(right.chunks_exact(width)) {
                let term = left.values[row as usize + column as usize];
                let right = &right.as_chunks::<LANES>().0[block];
                for lane in 0..LANES {
                    lanes[lane] = term.add_product(right[lane], lanes[lane]);
                }
            }
            *sums = lanes;
        }
    }
}

/// The offsets of `count` rows that lie `stride` apart.
pub fn strided(count: usize, stride: usize) -> Vec<u32> {
    (0..count).map(|index| (index * stride) as u32).collect()
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn check<T: Term<Sum: PartialEq>>(levels: &[Simd], term: fn(&mut Rng) -> T) {
        let mut random = Rng::with_seed(1);
        for round in 0..200 {
            let mut offsets = || (0..random.usize(1..30)).map(|_| random.u32(..100)).collect::<Vec<_>>();
            let rows = offsets();
            let columns = offsets();
            let width = LANES * (1 + round % 6);
            let [values, right] =
                [200, columns.len() * width].map(|count| (0..count).map(|_| term(&mut random)).collect::<Vec<_>>());
            let entry = |index: usize| {
                let terms = columns.iter().map(|column| values[(rows[index / width] + column) as usize]);
                let pairs = terms.zip(right.iter().skip(index % width).step_by(width));
                pairs.fold(Default::default(), |sum, (a, &b)| a.add_product(b, sum))
            };
            for &simd in levels {
                let mut sums = vec![Default::default(); rows.len() * width];
                let product = Product {
                    left: View { values: &values, rows: &rows, columns: &columns },
                    right: &right,
                    start: None,
                };
                multiply(simd, product, &mut sums);
                // Starting from zeros drops what the first product left.
                if round % 2 == 1 {
                    multiply(simd, Product { start: Some(&vec![Default::default(); width]), ..product }, &mut sums);
                }
                assert!(sums.iter().enumerate().all(|(index, &sum)| sum == entry(index)), "{simd:?}, round {round}");
            }
        }
    }

    #[test]
    fn every_kernel_gives_the_bits_of_the_plain_sum() {
        let levels = Simd::announced("the networks");
        check(&levels, |random| random.f32() - 0.5);
        check(&levels, |random| [random.i16(..), random.i16(..)]);
    }
}
