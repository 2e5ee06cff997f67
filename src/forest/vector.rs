//! The twins of `kernel::plain`.
//!
//! A byte shuffle looks up 16 leaves by the first four answers, and the last two choose among four shuffles.
//! Leaves are summed without widening: once as 16-bit pairs, and once as the pairs' high bytes alone.
#![allow(unsafe_code, reason = "vector kernels")]

use std::array::from_fn;

use super::kernel::{Sums, run_start};
use super::tree::{Question, Tree};
use crate::imaging::Channels;
use crate::simd::{Bytes, Vector128};

#[cfg_attr(target_arch = "x86_64", target_feature(enable = "sse4.1"))]
#[cfg_attr(target_arch = "aarch64", target_feature(enable = "neon"))]
pub fn portable(trees: &[Tree], channels: &Channels, odd: bool) -> Sums {
    // SAFETY: the instructions are enabled.
    unsafe { by_shuffles::<Vector128, 8>(trees, channels, odd) }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
pub fn avx2(trees: &[Tree], channels: &Channels, odd: bool) -> Sums {
    // SAFETY: the instructions are enabled.
    unsafe { by_shuffles::<crate::simd::Vector256, 4>(trees, channels, odd) }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512bw")]
pub fn avx512(trees: &[Tree], channels: &Channels, odd: bool) -> Sums {
    // SAFETY: the instructions are enabled.
    unsafe { by_shuffles::<crate::simd::Vector512, 2>(trees, channels, odd) }
}

/// `PARTS` vectors make up the two runs.
///
/// # Safety
/// The processor must have the vector's instructions.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "the parts must stay in registers")]
unsafe fn by_shuffles<V: Bytes, const PARTS: usize>(trees: &[Tree], channels: &Channels, odd: bool) -> Sums {
    const { assert!(size_of::<[[V; PARTS]; 2]>() == size_of::<Pairs>()) };
    // SAFETY: the caller's promise. A probe's four runs of 64 bytes lie inside the channels, and any bits are a
    // valid `u16`.
    unsafe {
        let zero = V::splat8(0);
        let mut pairs = [zero; PARTS];
        let mut highs = [zero; PARTS];
        for tree in trees {
            let mut indices = [zero; PARTS];
            for question in tree.questions[..4].iter().rev() {
                for part in 0..PARTS {
                    indices[part] = indices[part].add8(indices[part]).sub8(ask(channels, question, odd, part));
                }
            }
            let leaves = tree.leaves.as_chunks().0;
            for part in 0..PARTS {
                let fifth = ask(channels, &tree.questions[4], odd, part);
                let sixth = ask(channels, &tree.questions[5], odd, part);
                let index = indices[part];
                let low = V::repeat(&leaves[0]).shuffle(index).blend(V::repeat(&leaves[1]).shuffle(index), fifth);
                let high = V::repeat(&leaves[2]).shuffle(index).blend(V::repeat(&leaves[3]).shuffle(index), fifth);
                let found = low.blend(high, sixth);
                pairs[part] = pairs[part].add16(found);
                highs[part] = highs[part].add16(found.shift_right16::<8>());
            }
        }
        separate(std::mem::transmute_copy(&[pairs, highs]))
    }
}

/// One part's answers, as a mask.
///
/// # Safety
/// As for [`by_shuffles`], and the part must lie in the two runs.
#[inline(always)]
unsafe fn ask<V: Bytes>(channels: &Channels, question: &Question, odd: bool, part: usize) -> V {
    let byte = part * size_of::<V>();
    let offset = run_start(odd, byte / 64) + byte % 64;
    let [a, b] = question.probes;
    // SAFETY: the caller's promise.
    unsafe {
        let read = |start: usize| channels.bytes().as_ptr().add(start).add(offset).cast::<V>().read_unaligned();
        read(a.start()).saturating_sub8(read(b.start())).greater8(V::splat8(question.threshold))
    }
}

/// The sums of the 16-bit pairs, and of their high bytes.
type Pairs = [[[u16; 32]; 2]; 2];

fn separate([pairs, highs]: Pairs) -> Sums {
    from_fn(|run| {
        from_fn(|byte| {
            let pair = pairs[run][byte / 2];
            let high = highs[run][byte / 2];
            if byte % 2 == 1 { high } else { pair.wrapping_sub(high << 8) }
        })
    })
}
