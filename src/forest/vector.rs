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
    // SAFETY: the caller's promise.
    unsafe {
        let (a, b): (V, V) = read_probes(channels, question, run_start(odd, byte / 64) + byte % 64);
        a.saturating_sub8(b).greater8(V::splat8(question.threshold))
    }
}

/// AVX-512's masks spare the blends.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512bw")]
pub fn avx512(trees: &[Tree], channels: &Channels, odd: bool) -> Sums {
    use std::arch::x86_64::*;

    let zero = _mm512_setzero_si512();
    let mut pairs = [zero; 2];
    let mut highs = [zero; 2];
    for tree in trees {
        let ask = |question: &Question, run: usize| {
            // SAFETY: a probe's four runs of 64 bytes lie inside the channels.
            let (a, b) = unsafe { read_probes(channels, question, run_start(odd, run)) };
            _mm512_cmpgt_epi8_mask(_mm512_subs_epi8(a, b), _mm512_set1_epi8(question.threshold))
        };
        let quarter = |quarter: usize| {
            // SAFETY: AVX-512 includes SSE.
            _mm512_broadcast_i32x4(unsafe { __m128i::repeat(&tree.leaves.as_chunks().0[quarter]) })
        };
        for run in 0..2 {
            let mut index = zero;
            for level in 0..4 {
                let bit = _mm512_set1_epi8(1 << level);
                index = _mm512_mask_add_epi8(index, ask(&tree.questions[level], run), index, bit);
            }
            let fifth = ask(&tree.questions[4], run);
            let sixth = ask(&tree.questions[5], run);
            let low = _mm512_mask_shuffle_epi8(_mm512_shuffle_epi8(quarter(0), index), fifth, quarter(1), index);
            let high = _mm512_mask_shuffle_epi8(_mm512_shuffle_epi8(quarter(2), index), fifth, quarter(3), index);
            let found = _mm512_mask_blend_epi8(sixth, low, high);
            pairs[run] = _mm512_add_epi16(pairs[run], found);
            highs[run] = _mm512_add_epi16(highs[run], _mm512_srli_epi16::<8>(found));
        }
    }
    // SAFETY: the sizes match, and any bits are a valid `u16`.
    unsafe { separate(std::mem::transmute::<[[__m512i; 2]; 2], Pairs>([pairs, highs])) }
}

/// # Safety
/// A `Vector`, for which any bits are valid, must fit in the channels at `offset` from the start of each probe.
#[inline(always)]
unsafe fn read_probes<Vector>(channels: &Channels, question: &Question, offset: usize) -> (Vector, Vector) {
    let [a, b] = question.probes;
    let bytes = channels.bytes().as_ptr();
    // SAFETY: the caller's promise.
    let read = |start: usize| unsafe { bytes.add(start).add(offset).cast::<Vector>().read_unaligned() };
    (read(a.start()), read(b.start()))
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
