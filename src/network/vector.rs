//! [`multiply`](super::multiply::multiply) in vectors: one loop, with tiles that fill each processor's registers.
#![allow(unsafe_code, reason = "a vector kernel")]

use super::multiply::{Product, Term};
use crate::simd::{Vector, Vector128};

/// # Safety
/// The sizes must be those that `multiply` asserts.
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "sse4.1"))]
pub unsafe fn portable<T: Term>(product: Product<T>, sums: &mut [T::Sum]) {
    // SAFETY: the caller's promise.
    unsafe {
        let done = tiles::<T, Vector128, 2, 4>(product, sums, 0);
        tiles::<T, Vector128, 1, 4>(product, sums, done);
    }
}

/// # Safety
/// As for [`portable`].
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma")]
pub unsafe fn avx2<T: Term>(product: Product<T>, sums: &mut [T::Sum]) {
    use crate::simd::Vector256;

    // SAFETY: the caller's promise.
    unsafe {
        let done = tiles::<T, Vector256, 6, 2>(product, sums, 0);
        let done = tiles::<T, Vector256, 4, 2>(product, sums, done);
        tiles::<T, Vector256, 1, 2>(product, sums, done);
    }
}

/// # Safety
/// As for [`portable`].
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512bw,avx512vl,avx512vnni")]
pub unsafe fn avx512<T: Term>(product: Product<T>, sums: &mut [T::Sum]) {
    use crate::simd::Vector512;

    // SAFETY: the caller's promise.
    unsafe {
        let done = match product.width() {
            width if width.is_multiple_of(48) => tiles::<T, Vector512, 8, 3>(product, sums, 0),
            width if width.is_multiple_of(32) => tiles::<T, Vector512, 8, 2>(product, sums, 0),
            _ => tiles::<T, Vector512, 8, 1>(product, sums, 0),
        };
        tiles::<T, Vector512, 1, 1>(product, sums, done);
    }
}

/// Sums as many whole tiles of `ROWS` rows and `VECTORS` vectors as there are from row `first` on, and returns the
/// first row that is left.
///
/// # Safety
/// As for [`portable`], and a tile's width must divide the product's.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "the tile must stay in registers")]
unsafe fn tiles<T: Term, V: Vector, const ROWS: usize, const VECTORS: usize>(
    product @ Product { left, right, start }: Product<T>,
    sums: &mut [T::Sum],
    first: usize,
) -> usize {
    let width = product.width();
    let groups = left.rows[first..].as_chunks::<ROWS>().0;
    let mut sums = sums.as_mut_ptr().wrapping_add(first * width);
    for group in groups {
        // Plain loops and `wrapping_` keep calls and checks out of the kernel in the tests' builds too.
        let mut starts = [left.values.as_ptr(); ROWS];
        for row in 0..ROWS {
            starts[row] = starts[row].wrapping_add(group[row] as usize);
        }
        let (from, stride) = start.map_or((sums.cast_const(), width), |row| (row.as_ptr(), 0));
        let mut block = 0;
        while block < width {
            // SAFETY: terms and sums are four bytes, for which any bits are valid. A tile lies inside any row of
            // `width`, `right` has such a row for each column, and every entry of `left` lies inside its values.
            unsafe {
                // Floats are summed in the first of these, and integers in the second.
                let mut floats = [[V::splat32(0); VECTORS]; ROWS];
                let mut integers = [[V::splat32(0).to_sums(); VECTORS]; ROWS];
                for row in 0..ROWS {
                    floats[row] = from.add(block).add(row.wrapping_mul(stride)).cast::<[V; VECTORS]>().read_unaligned();
                    for vector in 0..VECTORS {
                        integers[row][vector] = floats[row][vector].to_sums();
                    }
                }
                let mut next = right.as_ptr().add(block);
                for &column in left.columns {
                    let right = next.cast::<[V; VECTORS]>().read_unaligned();
                    next = next.wrapping_add(width);
                    for row in 0..ROWS {
                        let term = V::splat32(starts[row].add(column as usize).cast::<u32>().read_unaligned());
                        for vector in 0..VECTORS {
                            if T::IS_FLOAT {
                                floats[row][vector] = floats[row][vector].add_floats(term, right[vector]);
                            } else {
                                integers[row][vector] = V::add_pairs(integers[row][vector], term, right[vector]);
                            }
                        }
                    }
                }
                for row in 0..ROWS {
                    let out = sums.add(block).add(row.wrapping_mul(width)).cast::<V>();
                    for vector in 0..VECTORS {
                        let sum = if T::IS_FLOAT { floats[row][vector] } else { V::from_sums(integers[row][vector]) };
                        out.add(vector).write_unaligned(sum);
                    }
                }
            }
            block = block.wrapping_add(VECTORS * size_of::<V>() / size_of::<T>());
        }
        sums = sums.wrapping_add(ROWS.wrapping_mul(width));
    }
    first + groups.len() * ROWS
}
