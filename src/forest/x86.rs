//! The twins of `kernel::portable`.
//!
//! A byte shuffle looks up 16 leaves by the first four answers, and the last two choose among four shuffles.
//! Leaves are summed without widening: once as 16-bit pairs, and once as the pairs' high bytes alone.
#![allow(unsafe_code, reason = "vector kernels")]

use std::arch::x86_64::*;
use std::array::from_fn;

use super::kernel::{Sums, run_start};
use super::tree::{Question, Tree};
use crate::imaging::Channels;

#[target_feature(enable = "avx512bw")]
pub fn avx512(trees: &[Tree], channels: &Channels, odd: bool) -> Sums {
    let zero = _mm512_setzero_si512();
    let (mut pairs, mut highs) = ([zero; 2], [zero; 2]);
    for tree in trees {
        let ask = |question: &Question, run: usize| {
            // SAFETY: a probe's four runs of 64 bytes lie inside the channels.
            let (a, b) = unsafe { read_probes(channels, question, run_start(odd, run)) };
            _mm512_cmpgt_epi8_mask(_mm512_subs_epi8(a, b), _mm512_set1_epi8(question.threshold))
        };
        let quarter = |quarter: usize| _mm512_broadcast_i32x4(leaves(tree, quarter));
        for run in 0..2 {
            let mut index = zero;
            for level in 0..4 {
                let bit = _mm512_set1_epi8(1 << level);
                index = _mm512_mask_add_epi8(index, ask(&tree.questions[level], run), index, bit);
            }
            let (fifth, sixth) = (ask(&tree.questions[4], run), ask(&tree.questions[5], run));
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

#[target_feature(enable = "avx2")]
pub fn avx2(trees: &[Tree], channels: &Channels, odd: bool) -> Sums {
    let zero = _mm256_setzero_si256();
    let (mut pairs, mut highs) = ([zero; 4], [zero; 4]);
    for tree in trees {
        let ask = |question: &Question, half: usize| {
            // SAFETY: a probe's four runs of 64 bytes lie inside the channels.
            let (a, b) = unsafe { read_probes(channels, question, run_start(odd, half / 2) + half % 2 * 32) };
            _mm256_cmpgt_epi8(_mm256_subs_epi8(a, b), _mm256_set1_epi8(question.threshold))
        };
        let mut indices = [zero; 4];
        for question in tree.questions[..4].iter().rev() {
            for (half, index) in indices.iter_mut().enumerate() {
                *index = _mm256_sub_epi8(_mm256_add_epi8(*index, *index), ask(question, half));
            }
        }
        for (half, &index) in indices.iter().enumerate() {
            let look_up = |quarter| _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(leaves(tree, quarter)), index);
            let (fifth, sixth) = (ask(&tree.questions[4], half), ask(&tree.questions[5], half));
            let low = _mm256_blendv_epi8(look_up(0), look_up(1), fifth);
            let found = _mm256_blendv_epi8(low, _mm256_blendv_epi8(look_up(2), look_up(3), fifth), sixth);
            pairs[half] = _mm256_add_epi16(pairs[half], found);
            highs[half] = _mm256_add_epi16(highs[half], _mm256_srli_epi16::<8>(found));
        }
    }
    // SAFETY: the sizes match, and any bits are a valid `u16`.
    unsafe { separate(std::mem::transmute::<[[__m256i; 4]; 2], Pairs>([pairs, highs])) }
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

#[inline(always)]
fn leaves(tree: &Tree, quarter: usize) -> __m128i {
    // SAFETY: the sizes match, and any bits are a valid vector.
    unsafe { std::mem::transmute::<[u8; 16], __m128i>(tree.leaves.as_chunks().0[quarter]) }
}

/// The sums of the 16-bit pairs, and of their high bytes.
type Pairs = [[[u16; 32]; 2]; 2];

fn separate([pairs, highs]: Pairs) -> Sums {
    from_fn(|run| {
        from_fn(|byte| {
            let (pair, high) = (pairs[run][byte / 2], highs[run][byte / 2]);
            if byte % 2 == 1 { high } else { pair.wrapping_sub(high << 8) }
        })
    })
}
