//! Sums the leaves that some trees give each cell in every other row of a window.

use super::tree::Tree;
use crate::imaging::Channels;
use crate::simd::{Level, Simd};

/// So many bytes can't overflow a 16-bit sum.
pub const MOST_TREES: usize = 256;

/// A sum for each byte of two of the window's four runs.
pub type Sums = [[u16; 64]; 2];

/// Where the first or second run of the even or odd rows lies, from the start of a window.
#[inline(always)]
pub fn run_start(odd: bool, run: usize) -> usize {
    (2 * run + usize::from(odd)) * Channels::RUN_STRIDE
}

#[allow(unsafe_code, reason = "calls the vector kernels")]
pub fn sum_leaves(simd: Simd, trees: &[Tree], channels: &Channels, odd: bool) -> Sums {
    match simd.level() {
        Level::Plain => plain(trees, channels, odd),
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        // SAFETY: a `Simd` has only a level that the processor has.
        Level::Portable => unsafe { super::vector::portable(trees, channels, odd) },
        // SAFETY: as above.
        #[cfg(target_arch = "x86_64")]
        Level::Avx2 => unsafe { super::vector::avx2(trees, channels, odd) },
        // SAFETY: as above.
        #[cfg(target_arch = "x86_64")]
        Level::Avx512 => unsafe { super::vector::avx512(trees, channels, odd) },
    }
}

fn plain(trees: &[Tree], channels: &Channels, odd: bool) -> Sums {
    let mut sums = [[0u16; 64]; 2];
    for tree in trees {
        for (run, sums) in sums.iter_mut().enumerate() {
            let mut leaves = [0u8; 64];
            for question in tree.questions.iter().rev() {
                let [first, second]: [&[u8; 64]; 2] = question.probes.map(|probe| {
                    let start = probe.start() + run_start(odd, run);
                    channels.bytes()[start..].first_chunk().expect("probes lie inside the patch")
                });
                for i in 0..64 {
                    leaves[i] = leaves[i] << 1 | u8::from(question.answer(first[i], second[i]));
                }
            }
            leaves.iter_mut().for_each(|leaf| *leaf = tree.leaves[usize::from(*leaf & 63)]);
            for i in 0..64 {
                sums[i] = sums[i].wrapping_add(leaves[i].into());
            }
        }
    }
    sums
}
