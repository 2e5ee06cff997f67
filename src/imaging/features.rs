//! The 8-bit features of a patch's cells. All but one ignore its brightness and contrast.
//!
//! These are plain integer loops, which the compiler turns into vector code for each level of [`Simd`].

use super::Patch;
use crate::simd::Simd;

const SIDE: usize = Patch::CELLS;
const AREA: usize = SIDE * SIDE;
/// A plane with a spare row at each end.
const PADDED: usize = AREA + 2 * SIDE;
/// Cells whose gradients fit the fastest cache together.
const BLOCK: usize = 8 * SIDE;

/// The room in which features are worked out. It is kept between patches, to spare the allocator.
#[repr(C, align(64))]
pub struct Features {
    /// The top-left, top-right, bottom-left and bottom-right pixel of each cell.
    corners: [[i16; PADDED]; 4],
    directions: [[u16; AREA]; 8],
    mean: [u16; AREA],
    strength: [u16; AREA],
    gain: [u16; AREA],
    wide: [u16; AREA],
    wider: [u16; AREA],
    padded: [u16; PADDED],
    plane: [u8; AREA],
    padded_plane: [u8; PADDED],
}

impl Features {
    pub fn new() -> Box<Self> {
        let plane = [0; AREA];
        Box::new(Self {
            corners: [[0; PADDED]; 4],
            directions: [plane; 8],
            mean: plane,
            strength: plane,
            gain: plane,
            wide: plane,
            wider: plane,
            padded: [0; PADDED],
            plane: [0; AREA],
            padded_plane: [0; PADDED],
        })
    }

    /// Hands each channel's number and cells to `take`. Channels 0 to 15 are the gradient in eight directions,
    /// clockwise from the right, each sharp and then with a wider blur. Then come the gradient's strength, the
    /// intensity, and four band-passes.
    pub fn compute(
        &mut self,
        simd: Simd,
        patch: &Patch,
        with_wider_blurs: bool,
        take: &mut dyn FnMut(usize, &[u8; AREA]),
    ) {
        let Self { corners, directions, mean, strength, gain, wide, wider, padded, plane, padded_plane } = self;
        gradients(simd, patch, corners, directions, mean, strength);
        blur::<_, 1>(simd, strength, padded);
        *wide = *strength;
        blur::<_, 2>(simd, wide, padded);
        *wider = *wide;
        blur::<_, 4>(simd, wider, padded);
        blur::<_, 8>(simd, wider, padded);
        // The floor, a quarter of a grey level a pixel, keeps blank areas blank.
        combine(simd, wide, wider, gain, |near, far| {
            let total = 0.6 * f32::from(near) + 0.9 * f32::from(far) + 33.0;
            // Adding 2^23 leaves the rounded quotient in the low bits.
            (1_048_576.0 / total + 8_388_608.0).to_bits() as u16
        });

        for (index, direction) in directions.iter().enumerate() {
            combine(simd, direction, gain, plane, compress);
            blur::<_, 1>(simd, plane, padded_plane);
            take(2 * index, plane);
            if with_wider_blurs {
                blur::<_, 2>(simd, plane, padded_plane);
                blur::<_, 2>(simd, plane, padded_plane);
                take(2 * index + 1, plane);
            }
        }
        combine(simd, strength, gain, plane, |strength, gain| compress(strength >> 1, gain));
        take(16, plane);
        combine(simd, mean, mean, plane, |mean, _| (mean >> 6) as u8);
        take(17, plane);
        let blurs = [blur::<u16, 1>, blur::<u16, 2>, blur::<u16, 4>, blur::<u16, 8>];
        for (channel, (blur, boost)) in (18..).zip(blurs.into_iter().zip([3, 2, 1, 0])) {
            *wide = *mean;
            blur(simd, mean, padded);
            combine(simd, wide, mean, wider, move |sharp, soft| {
                ((sharp.wrapping_sub(soft) as i16).clamp(-4095, 4095) << boost) as u16
            });
            combine(simd, wider, gain, plane, |band, gain| {
                let scaled = (i32::from(band as i16).wrapping_mul(i32::from(gain as i16)) >> 16) as i16;
                scaled.clamp(-128, 127) as u8 ^ 128
            });
            take(channel, plane);
        }
    }
}

/// Sums, over each cell's four pixels, the value and the gradient's share in each of eight directions.
fn gradients(
    simd: Simd,
    patch: &Patch,
    corners: &mut [[i16; PADDED]; 4],
    directions: &mut [[u16; AREA]; 8],
    mean: &mut [u16; AREA],
    strength: &mut [u16; AREA],
) {
    simd.run(
        #[inline(always)]
        || {
            for (y, pixels) in patch.rows.iter().enumerate() {
                let (mut even, mut odd) = ([0; SIDE], [0; SIDE]);
                for x in 0..SIDE {
                    (even[x], odd[x]) = (pixels[2 * x] as i16, pixels[2 * x + 1] as i16);
                }
                *row_mut(&mut corners[y % 2 * 2], (y / 2 + 1) * SIDE) = even;
                *row_mut(&mut corners[y % 2 * 2 + 1], (y / 2 + 1) * SIDE) = odd;
            }
            for corner in corners.iter_mut() {
                corner.copy_within(SIDE..2 * SIDE, 0);
                corner.copy_within(AREA..AREA + SIDE, AREA + SIDE);
            }
            let (mut dx, mut dy) = ([[0; BLOCK]; 4], [[0; BLOCK]; 4]);
            for start in (0..AREA).step_by(BLOCK) {
                let block = |corner: usize, at: usize| &corners[corner][at..at + BLOCK];
                for corner in 0..4 {
                    let (left, up) = (start + SIDE - 1 + corner % 2, start + SIDE * (corner / 2));
                    subtract(block(corner ^ 1, left + 1), block(corner ^ 1, left), &mut dx[corner]);
                    subtract(block(corner ^ 2, up + SIDE), block(corner ^ 2, up), &mut dy[corner]);
                    // At a row's end, the neighbour belongs to another row.
                    dx[corner].iter_mut().skip(corner % 2 * (SIDE - 1)).step_by(SIDE).for_each(|dx| *dx = 0);
                }
                // Each gradient is split between the two compass directions next to it.
                let [e, se, s, sw, w, nw, n, ne] = directions.each_mut().map(|plane| &mut plane[start..start + BLOCK]);
                let straight = |ahead: i16, aside: i16| ahead.wrapping_sub(aside.wrapping_abs());
                let diagonal = |a: i16, b: i16| a.min(b).wrapping_add(a.min(b) >> 1);
                sum_shares(&dx, &dy, e, straight);
                sum_shares(&dy, &dx, s, straight);
                sum_shares(&dx, &dy, w, |x, y| straight(x.wrapping_neg(), y));
                sum_shares(&dy, &dx, n, |y, x| straight(y.wrapping_neg(), x));
                sum_shares(&dx, &dy, se, diagonal);
                sum_shares(&dx, &dy, sw, |x, y| diagonal(x.wrapping_neg(), y));
                sum_shares(&dx, &dy, ne, |x, y| diagonal(x, y.wrapping_neg()));
                sum_shares(&dx, &dy, nw, |x, y| diagonal(x.wrapping_neg(), y.wrapping_neg()));
            }
            for i in 0..AREA {
                mean[i] = corners.iter().fold(0, |sum: u16, corner| sum.wrapping_add(corner[i + SIDE] as u16));
            }
            for i in 0..AREA {
                strength[i] = directions.iter().fold(0, |sum: u16, direction| sum.wrapping_add(direction[i]));
            }
        },
    );
}

#[inline(always)]
fn subtract(a: &[i16], b: &[i16], out: &mut [i16; BLOCK]) {
    for i in 0..BLOCK {
        out[i] = a[i].wrapping_sub(b[i]);
    }
}

#[inline(always)]
fn sum_shares(a: &[[i16; BLOCK]; 4], b: &[[i16; BLOCK]; 4], out: &mut [u16], share: impl Fn(i16, i16) -> i16) {
    for i in 0..BLOCK {
        let part = |corner: usize| share(a[corner][i], b[corner][i]).max(0) as u16;
        out[i] = part(0).wrapping_add(part(1)).wrapping_add(part(2)).wrapping_add(part(3));
    }
}

/// Divides by the local gradient strength, then takes something like a square root, made of three lines.
#[inline(always)]
fn compress(value: u16, gain: u16) -> u8 {
    let ratio = ((u32::from(value.min(4095) << 4).wrapping_mul(u32::from(gain)) >> 16) as u16).min(1023);
    (ratio << 2).min(ratio.wrapping_add(ratio >> 1).wrapping_add(30)).min((ratio >> 1).wrapping_add(100)).min(255) as u8
}

#[inline(always)]
fn combine<T>(simd: Simd, a: &[u16; AREA], b: &[u16; AREA], out: &mut [T; AREA], rule: impl Fn(u16, u16) -> T) {
    simd.run(
        #[inline(always)]
        move || {
            for i in 0..AREA {
                out[i] = rule(a[i], b[i]);
            }
        },
    );
}

/// Weights 1, 2, 1 at `REACH` cells apart, down and then across.
fn blur<T: Average, const REACH: usize>(simd: Simd, plane: &mut [T; AREA], padded: &mut [T; PADDED]) {
    simd.run(
        #[inline(always)]
        || {
            for y in 0..SIDE {
                let (up, down) = (y.saturating_sub(REACH), (y + REACH).min(SIDE - 1));
                let (up, centre, down) = (*row(plane, up * SIDE), *row(plane, y * SIDE), *row(plane, down * SIDE));
                let out = row_mut(padded, (y + 1) * SIDE);
                for x in 0..SIDE {
                    out[x] = up[x].average(down[x]).average(centre[x]);
                }
            }
            for y in 0..SIDE {
                let at = (y + 1) * SIDE;
                let (left, centre, right) = (row(padded, at - REACH), row(padded, at), row(padded, at + REACH));
                let out = row_mut(plane, y * SIDE);
                for x in 0..SIDE {
                    out[x] = left[x].average(right[x]).average(centre[x]);
                }
                // Near the ends, one neighbour belongs to another row. A test in the loop would stop it being vector code.
                for x in 0..REACH {
                    out[x] = centre[x].average(right[x]).average(centre[x]);
                }
                for x in SIDE - REACH..SIDE {
                    out[x] = centre[x].average(left[x]).average(centre[x]);
                }
            }
        },
    );
}

#[inline(always)]
pub(super) fn row<T>(values: &[T], start: usize) -> &[T; SIDE] {
    values[start..].first_chunk().expect("the row is inside the plane")
}

#[inline(always)]
pub(super) fn row_mut<T>(values: &mut [T], start: usize) -> &mut [T; SIDE] {
    values[start..].first_chunk_mut().expect("the row is inside the plane")
}

/// The mean, rounded up, which processors do in one instruction.
trait Average: Copy {
    fn average(self, other: Self) -> Self;
}

impl Average for u8 {
    #[inline(always)]
    fn average(self, other: Self) -> Self {
        (u16::from(self).wrapping_add(u16::from(other)).wrapping_add(1) >> 1) as u8
    }
}

impl Average for u16 {
    #[inline(always)]
    fn average(self, other: Self) -> Self {
        (u32::from(self).wrapping_add(u32::from(other)).wrapping_add(1) >> 1) as u16
    }
}
