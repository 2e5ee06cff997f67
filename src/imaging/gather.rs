//! Fetches the four pixels around each of a run of places, which is the slow part of sampling an image.

use super::Grey;
use super::warp::RUN;
use crate::simd::{Level, Simd};

/// For each place, its pixel and the one to the right as a little-endian pair; then the pair below those.
pub type Pairs = [[u16; RUN]; 2];

/// Columns and rows. A place whose pairs would lie past the image's last byte gets zeros.
pub type Places = [[u16; RUN]; 2];

#[allow(unsafe_code, reason = "calls the vector kernel")]
#[inline(always)]
pub fn gather(simd: Simd, image: &Grey, places: &Places, pairs: &mut Pairs) {
    match simd.level() {
        Level::Plain | Level::Portable => one_by_one(image, places, 0..RUN, pairs),
        // SAFETY: a `Simd` has only a level that the processor has, and both of these include AVX2.
        #[cfg(target_arch = "x86_64")]
        Level::Avx2 | Level::Avx512 => unsafe { x86::by_shuffles(image, places, pairs) },
    }
}

#[inline(always)]
fn one_by_one(image: &Grey, [xs, ys]: &Places, which: std::ops::Range<usize>, [above, below]: &mut Pairs) {
    let next_rows = image.pixels().get(image.width()..).unwrap_or_default();
    let rows = &image.pixels()[..next_rows.len()];
    for i in which {
        let at = usize::from(ys[i]) * image.width() + usize::from(xs[i]);
        (above[i], below[i]) = match (rows.get(at..at + 2), next_rows.get(at..at + 2)) {
            (Some(&[a, b]), Some(&[c, d])) => (u16::from_le_bytes([a, b]), u16::from_le_bytes([c, d])),
            _ => (0, 0),
        };
    }
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code, reason = "a vector kernel")]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::*;

    /// Past this, shuffling each row costs more than fetching each pixel.
    const MOST_ROWS: usize = 6;

    /// Eight places along a nearly level line lie in a box 16 pixels wide and a few tall, so a byte shuffle of each
    /// of the box's rows fetches them all. Two boxes go at once, and any that fail the test go one by one.
    #[target_feature(enable = "avx2")]
    pub fn by_shuffles(image: &Grey, places @ [xs, ys]: &Places, pairs: &mut Pairs) {
        // One height for the whole run keeps the branches predictable.
        let rows = usize::from(ys[RUN - 1].abs_diff(ys[0])) * 7 / (RUN - 1) + 2;
        if rows > MOST_ROWS {
            return one_by_one(image, places, 0..RUN, pairs);
        }
        let (pixels, width) = (image.pixels(), image.width());
        for first in (0..RUN).step_by(16) {
            let corner = |all: &[u16; RUN]| [first, first + 8].map(|i| all[i].min(all[i + 7]));
            let (left, top) = (corner(xs), corner(ys));
            let from_corner = |all: &[u16; RUN], [a, b]: [u16; 2]| {
                // SAFETY: the sizes match, and any bits are a valid vector.
                let all = unsafe { transmute::<[u16; 16], __m256i>(all.as_chunks().0[first / 16]) };
                _mm256_sub_epi16(all, _mm256_setr_m128i(_mm_set1_epi16(a as i16), _mm_set1_epi16(b as i16)))
            };
            let (across, down) = (from_corner(xs, left), from_corner(ys, top));
            let past = |offsets, last: usize| _mm256_subs_epu16(offsets, _mm256_set1_epi16(last as i16));
            let astray = _mm256_or_si256(past(across, 14), past(down, rows - 1));
            let starts = [0, 1].map(|half| usize::from(top[half]) * width + usize::from(left[half]));
            if _mm256_testz_si256(astray, astray) == 0 || starts[0].max(starts[1]) + rows * width + 16 > pixels.len() {
                one_by_one(image, places, first..first + 16, pairs);
                continue;
            }
            let control =
                _mm256_add_epi16(_mm256_mullo_epi16(across, _mm256_set1_epi16(0x101)), _mm256_set1_epi16(0x100));
            let fetch = |row: usize| {
                let start = |half: usize| pixels.as_ptr().wrapping_add(starts[half] + row * width).cast();
                // SAFETY: `row` is at most `rows`, and the test above found the end of that row inside the image.
                _mm256_shuffle_epi8(unsafe { _mm256_loadu2_m128i(start(1), start(0)) }, control)
            };
            let (mut above, mut last) = (fetch(0), fetch(1));
            let mut below = last;
            for row in 1..rows {
                let (next, here) = (fetch(row + 1), _mm256_cmpeq_epi16(down, _mm256_set1_epi16(row as i16)));
                (above, below, last) =
                    (_mm256_blendv_epi8(above, last, here), _mm256_blendv_epi8(below, next, here), next);
            }
            for (pairs, found) in pairs.iter_mut().zip([above, below]) {
                // SAFETY: the sizes match, and any bits are a valid `u16`.
                pairs.as_chunks_mut().0[first / 16] = unsafe { transmute::<__m256i, [u16; 16]>(found) };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_fetches_the_same_pixels() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..2000 {
            let image = Grey::from_fn(random.usize(1..200), random.usize(1..40), |_, _| random.u8(..));
            let mut line = |side: usize, slope: f64| {
                let (start, step) = (random.f64() * side as f64, (random.f64() * 2.0 - 1.0) * slope);
                let wobble = f64::from(round % 3);
                std::array::from_fn(|i| ((start + step * i as f64 + random.f64() * wobble) as usize).min(side) as u16)
            };
            let places = [line(image.width(), 2.2), line(image.height(), 0.4)];
            let fetch = |simd| {
                let mut pairs = [[1; RUN]; 2];
                gather(simd, &image, &places, &mut pairs);
                pairs
            };
            assert!(Simd::available().all(|simd| fetch(simd) == fetch(Simd::PLAIN)), "round {round}");
        }
    }
}
