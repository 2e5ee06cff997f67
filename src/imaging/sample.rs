//! Bilinear sampling along a line or a gentle curve. Positions outside the image take the nearest edge pixel.
#![allow(unsafe_code, reason = "a vector kernel")]

use super::Grey;
use crate::geometry::Point;
use crate::simd::{Bytes, Kernel, Simd};

/// Pixels sampled in one go.
pub const RUN: usize = 128;

/// A curve is taken to be straight for so many pixels, which are one group of a vector.
const PIECE: usize = 8;
const PIECES: usize = RUN / PIECE;

/// Bits after the binary point in a coordinate.
const FRACTION: i32 = 12;

/// Samples at `curve[0] + curve[1] * i + curve[2] * i * i`, giving sixteenths of a grey level.
pub fn sample_run(simd: Simd, image: &Grey, [start, step, bend]: [Point; 3], out: &mut [u16; RUN]) {
    let axes =
        [Axis::new([start.x, step.x, bend.x], image.width()), Axis::new([start.y, step.y, bend.y], image.height())];
    // The rows that a piece may start in. Past six, shuffling each row costs more than fetching each pixel.
    let rows = (axes[1].longest_piece() >> FRACTION) as usize + 2;
    let fits = rows <= 6 && axes[0].longest_piece() < 14 << FRACTION && image.width() >= 16 && image.height() > rows;
    if !fits || simd.run_kernel(ByShuffles { image, axes, rows, out }).is_none() {
        out.as_chunks_mut().0.iter_mut().enumerate().for_each(|(piece, out)| one_by_one(image, axes, piece, out));
    }
}

/// One coordinate of a curve, in fixed point.
#[derive(Clone, Copy)]
struct Axis {
    start: i32,
    step: i32,
    /// With eight more bits.
    bend: i32,
    /// Just short of the last pixel, so that the pixel after the one sampled exists.
    limit: i32,
}

impl Axis {
    fn new([start, step, bend]: [f64; 3], side: usize) -> Self {
        // Within these bounds, which are far beyond any image, nothing overflows.
        let fixed = |value: f64, bits: i32, most: i32| ((value * f64::from(1 << bits)) as i32).clamp(-most, most);
        Self {
            start: fixed(start, FRACTION, 1 << 29),
            step: fixed(step, FRACTION, 1 << 21),
            bend: fixed(bend, FRACTION + 8, 1 << 21),
            limit: (((side.min(1 << 16) as i32 - 1) << FRACTION) - 1).max(0),
        }
    }

    /// Where a piece starts, and its step.
    #[inline(always)]
    fn piece(self, piece: usize) -> [i32; 2] {
        let at = (piece * PIECE) as i32;
        let slope = |sum_of_ends: i32| self.step.wrapping_add(self.bend.wrapping_mul(sum_of_ends) >> 8);
        [self.start.wrapping_add(slope(at).wrapping_mul(at)), slope(at.wrapping_mul(2).wrapping_add(PIECE as i32 - 1))]
    }

    /// From the first place of a piece to its last.
    fn longest_piece(self) -> i32 {
        self.piece(0)[1].abs().max(self.piece(PIECES - 1)[1].abs()) * (PIECE as i32 - 1)
    }
}

#[inline(never)]
fn one_by_one(image: &Grey, [xs, ys]: [Axis; 2], piece: usize, out: &mut [u16; PIECE]) {
    let [width, height] = image.size();
    let [right, below] = [usize::from(width > 1), if height > 1 { width } else { 0 }];
    let [[x, across], [y, down]] = [xs.piece(piece), ys.piece(piece)];
    for (index, out) in (0..).zip(out) {
        let x = (x + across * index).clamp(0, xs.limit);
        let y = (y + down * index).clamp(0, ys.limit);
        let square = &image.pixels()[(y >> FRACTION) as usize * width + (x >> FRACTION) as usize..][..=below + right];
        let along = |left: usize| mix(square[left].into(), square[left + right].into(), x);
        *out = mix(along(0), along(below), y) >> 4;
    }
}

/// Sixteen times the blend of `a` with `b`, by a coordinate's fraction to the nearest sixteenth.
#[inline(always)]
fn mix(a: u16, b: u16, coordinate: i32) -> u16 {
    let share = ((coordinate as u16 & ((1 << FRACTION) - 1)) + (1 << (FRACTION - 5))) >> (FRACTION - 4);
    (a << 4).wrapping_add(b.wrapping_sub(a).wrapping_mul(share))
}

/// A piece of a nearly level curve lies in a box 16 pixels wide and a few tall, so a byte shuffle of each of the box's
/// rows fetches all its pixels, and a place in the box fits in 16 bits.
struct ByShuffles<'a> {
    image: &'a Grey,
    axes: [Axis; 2],
    rows: usize,
    out: &'a mut [u16; RUN],
}

/// One axis of each piece's box.
struct Boxes {
    corners: [i32; PIECES],
    /// The piece's start, from the corner, and its step.
    starts: [u16; PIECES],
    steps: [u16; PIECES],
    /// Not zero for a piece that crosses the image's edge, and so is not straight once it is held inside.
    crosses: [i32; PIECES],
}

impl Boxes {
    /// No corner is past `last_corner`, so that every box lies inside the image.
    #[inline(always)]
    fn new(axis: Axis, last_corner: usize) -> Self {
        let mut boxes = Self { corners: [0; _], starts: [0; _], steps: [0; _], crosses: [0; _] };
        for piece in 0..PIECES {
            let [start, step] = axis.piece(piece);
            let end = start.wrapping_add(step.wrapping_mul(PIECE as i32 - 1));
            let [first, last] = [start.max(0).min(axis.limit), end.max(0).min(axis.limit)];
            let corner = (first.min(last) >> FRACTION).min(last_corner as i32);
            boxes.corners[piece] = corner;
            boxes.starts[piece] = first.wrapping_sub(corner << FRACTION) as u16;
            boxes.steps[piece] = if first == last { 0 } else { step as u16 };
            boxes.crosses[piece] = if first == last { 0 } else { (first ^ start) | (last ^ end) };
        }
        boxes
    }

    /// The places of a vector's pieces, from `piece` on, in their boxes.
    ///
    /// # Safety
    /// The processor must have the vector's instructions, and there must be so many pieces.
    #[inline(always)]
    unsafe fn places<V: Bytes>(&self, piece: usize) -> V {
        const COUNTING: [u8; 16] = [0, 0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0, 7, 0];
        // SAFETY: the caller's promise.
        unsafe {
            let steps = V::splat_groups(self.steps.as_ptr().add(piece)).mul16(V::repeat(&COUNTING));
            V::splat_groups(self.starts.as_ptr().add(piece)).add16(steps)
        }
    }
}

impl Kernel for ByShuffles<'_> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<V: Bytes>(self) {
        let Self { image, axes, rows, out } = self;
        let [width, height] = image.size();
        let xs = Boxes::new(axes[0], width - 16);
        let ys = Boxes::new(axes[1], height - 1 - rows);
        let mut corners = [0; PIECES];
        let mut crosses = 0;
        for (piece, corner) in corners.iter_mut().enumerate() {
            *corner = (ys.corners[piece] as u32).wrapping_mul(width as u32).wrapping_add(xs.corners[piece] as u32);
            crosses |= xs.crosses[piece] | ys.crosses[piece];
        }
        for piece in (0..PIECES).step_by(V::GROUPS) {
            // SAFETY: the caller's promise. Each box, of 16 pixels by `rows + 1`, lies inside the image. The places of a
            // piece that crosses an edge may be wrong, but a shuffle reads no memory, and they are sampled again below.
            unsafe {
                let x: V = xs.places(piece);
                let y: V = ys.places(piece);
                let pairs = x.shift_right16::<FRACTION>().mul16(V::splat16(0x101)).add16(V::splat16(0x100));
                let row_of = y.shift_right16::<FRACTION>();
                let corner = |group: usize| image.pixels().as_ptr().add(corners[piece + group] as usize);
                let mut above = V::load_groups(corner).shuffle(pairs);
                let mut last = V::load_groups(|group| corner(group).add(width)).shuffle(pairs);
                let mut below = last;
                for row in 1..rows {
                    let next = V::load_groups(|group| corner(group).add(width.wrapping_mul(row + 1))).shuffle(pairs);
                    let is_here = row_of.equal16(V::splat16(row as u16));
                    above = above.blend(last, is_here);
                    below = below.blend(next, is_here);
                    last = next;
                }
                let low = V::splat16(255);
                let above = mix_lanes(above.and(low), above.shift_right16::<8>(), x);
                let below = mix_lanes(below.and(low), below.shift_right16::<8>(), x);
                let values = mix_lanes(above, below, y).shift_right16::<4>();
                out.as_mut_ptr().add(piece * PIECE).cast::<V>().write_unaligned(values);
            }
        }
        if crosses != 0 {
            for piece in (0..PIECES).filter(|&piece| xs.crosses[piece] | ys.crosses[piece] != 0) {
                one_by_one(image, axes, piece, &mut out.as_chunks_mut().0[piece]);
            }
        }
    }
}

/// [`mix`] in each lane.
///
/// # Safety
/// The processor must have the vector's instructions.
#[inline(always)]
unsafe fn mix_lanes<V: Bytes>(a: V, b: V, coordinates: V) -> V {
    // SAFETY: the caller's promise.
    unsafe {
        let fractions = coordinates.and(V::splat16((1 << FRACTION) - 1));
        let shares = fractions.add16(V::splat16(1 << (FRACTION - 5))).shift_right16::<{ FRACTION - 4 }>();
        a.shift_left16::<4>().add16(b.sub16(a).mul16(shares))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_samples_the_same_values() {
        let mut random = fastrand::Rng::with_seed(1);
        let levels = Simd::announced("sampling");
        for round in 0..3000 {
            let image = Grey::from_fn(random.usize(1..200), random.usize(1..40), |_, _| random.u8(..));
            let mut within =
                |x: f64, y: f64| Point::new((random.f64() * 2.0 - 1.0) * x, (random.f64() * 2.0 - 1.0) * y);
            let start = Point::new(60.0, 15.0) + within(120.0, 30.0);
            let curve =
                [start, within(2.2, 0.8 / f64::from(1 + round % 7)), within(0.003, 0.001) * f64::from(round % 2)];
            let sample = |simd| {
                let mut values = [1; RUN];
                sample_run(simd, &image, curve, &mut values);
                values
            };
            assert!(levels.iter().all(|&simd| sample(simd) == sample(Simd::PLAIN)), "round {round}");
        }
    }
}
