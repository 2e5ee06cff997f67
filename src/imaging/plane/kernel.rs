#![allow(unsafe_code, reason = "a vector kernel")]

use crate::simd::{Level, Simd};

const LANES: usize = 16;

/// Four runs are summed at a time, because one alone would wait on its own additions.
type Sums = [[f32; LANES]; 4];

/// `out[y * width + x]` becomes the sum over taps of `weight * source[y * stride + x + offset]`.
///
/// Blurring, sliding a template and comparing descriptors are all this one sum. Each output adds its taps in order,
/// with no fused multiply, so every processor gives the same bits.
pub fn weighted_sums(source: &[f32], stride: usize, offsets: &[u32], weights: &[f32], out: &mut [f32], width: usize) {
    Work { source, stride, offsets, weights, width }.sum(Simd::best(), out);
}

#[derive(Clone, Copy)]
struct Work<'a> {
    source: &'a [f32],
    stride: usize,
    offsets: &'a [u32],
    weights: &'a [f32],
    width: usize,
}

fn plain(work: Work, out: &mut [f32]) {
    work.run(out, |runs| {
        let mut sums = [[0.0; LANES]; 4];
        for (&offset, weight) in work.offsets.iter().zip(work.weights) {
            for (sums, run) in sums.iter_mut().zip(runs) {
                sums.iter_mut().zip(&run[offset as usize..][..LANES]).for_each(|(sum, value)| *sum += weight * value);
            }
        }
        sums
    });
}

impl Work<'_> {
    fn sum(self, simd: Simd, out: &mut [f32]) {
        match simd.level() {
            // SAFETY: holding the level proves that the processor has it.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { x86::avx2(self, out) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { x86::avx512(self, out) },
            _ => plain(self, out),
        }
    }

    /// Cuts the output into runs of `LANES`. Each slice that `sum` gets reaches `LANES` past the greatest offset.
    #[inline(always)]
    fn run(self, out: &mut [f32], sum: impl Fn([&[f32]; 4]) -> Sums) {
        let Self { source, stride, offsets, weights, width } = self;
        let span = offsets.iter().fold(0, |most, &offset| most.max(offset)) as usize + LANES;
        let mut runs = [source; 4];
        let mut places = [(0, 0); 4];
        let mut waiting = 0;
        let flush = |runs, places: &[(usize, usize)], out: &mut [f32]| {
            for (sums, &(to, count)) in sum(runs).iter().zip(places) {
                match count {
                    LANES => out[to..to + LANES].copy_from_slice(sums),
                    _ => out[to..to + count].copy_from_slice(&sums[..count]),
                }
            }
        };
        for y in 0..out.len() / width {
            for x in (0..width).step_by(LANES) {
                let run = &source[y * stride + x..];
                let to = y * width + x;
                let count = LANES.min(width - x);
                if run.len() < span {
                    for lane in 0..count {
                        let taps = offsets.iter().zip(weights);
                        out[to + lane] = taps.fold(0.0, |sum, (&at, weight)| sum + weight * run[lane + at as usize]);
                    }
                    continue;
                }
                (runs[waiting], places[waiting]) = (run, (to, count));
                waiting = (waiting + 1) % 4;
                if waiting == 0 {
                    flush(runs, &places, out);
                }
            }
        }
        // The spare runs are earlier ones or the whole source, which are no shorter than a waiting one.
        if waiting > 0 {
            flush(runs, &places[..waiting], out);
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::{Sums, Work};

    /// One statement for each vector of sums, so that they stay in registers even in a lightly optimised build.
    macro_rules! kernel {
        ($name:ident, $feature:literal, $vector:ty, $lanes:literal, $add:ident, $mul:ident, $($part:literal)*) => {
            #[target_feature(enable = $feature)]
            pub fn $name(work: Work, out: &mut [f32]) {
                work.run(out, |runs| {
                    // SAFETY: both types are the same number of floats.
                    let vector = |values| unsafe { transmute::<[f32; $lanes], $vector>(values) };
                    let mut sums = [vector([0.0; $lanes]); 64 / $lanes];
                    let starts = [$(runs[$part * $lanes / 16][$part * $lanes % 16..].as_ptr()),*];
                    let mut offsets = work.offsets;
                    let mut weights = work.weights;
                    while let ([offset, later_offsets @ ..], [weight, later_weights @ ..]) = (offsets, weights) {
                        let weight = vector([*weight; $lanes]);
                        $(
                            // SAFETY: every run reaches sixteen floats past every offset.
                            let values = unsafe { *starts[$part].wrapping_add(*offset as usize).cast::<[f32; $lanes]>() };
                            sums[$part] = $add(sums[$part], $mul(weight, vector(values)));
                        )*
                        (offsets, weights) = (later_offsets, later_weights);
                    }
                    // SAFETY: both types are 64 floats.
                    unsafe { transmute::<[$vector; 64 / $lanes], Sums>(sums) }
                });
            }
        };
    }

    kernel!(avx512, "avx512f", __m512, 16, _mm512_add_ps, _mm512_mul_ps, 0 1 2 3);
    kernel!(avx2, "avx2", __m256, 8, _mm256_add_ps, _mm256_mul_ps, 0 1 2 3 4 5 6 7);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_equals_the_definition_on_random_shapes() {
        let mut random = fastrand::Rng::with_seed(1);
        let levels = Simd::announced("weighted sums");
        for &simd in (0..200).flat_map(|_| &levels) {
            let width = random.usize(1..90);
            let rows = random.usize(1..7);
            let stride = random.usize(0..120);
            let offsets: &Vec<u32> = &(0..random.usize(1..9)).map(|_| random.u32(..40)).collect();
            let weights: &Vec<f32> = &offsets.iter().map(|_| random.f32() - 0.5).collect();
            let source: &Vec<f32> = &(0..(rows - 1) * stride + width + 39).map(|_| random.f32()).collect();
            let mut out = vec![f32::NAN; rows * width];
            Work { source, stride, offsets, weights, width }.sum(simd, &mut out);
            for (index, &found) in out.iter().enumerate() {
                let from = index / width * stride + index % width;
                assert_eq!(
                    found,
                    offsets.iter().zip(weights).map(|(&at, w)| w * source[from + at as usize]).sum::<f32>()
                );
            }
        }
    }
}
