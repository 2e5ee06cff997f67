//! Cuts training patches, each as another patient, machine or scanner might have given it.

use std::f64::consts::FRAC_PI_2;
use std::sync::LazyLock;

use fastrand::Rng;

use super::{Example, Views};
use crate::detect::Head;
use crate::geometry::random::{gaussian, gaussian_point};
use crate::geometry::{Affine, Point};
use crate::imaging::{Patch, Placement};
use crate::simd::Simd;

const SIDE: usize = Patch::PIXELS;

/// Standard deviations of the stretch and shear, and of the bend at the patch's edge in cells.
const STRETCH: f64 = 0.06;
const BEND: f64 = 2.0;

/// Standard normal numbers, read from a random start, since drawing one for each pixel would be slow.
pub static NOISE: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let mut random = Rng::with_seed(0);
    (0..2 * SIDE * SIDE).map(|_| gaussian(&mut random) as f32).collect()
});

/// A patch that has the film's point `truth` at its own point `at`.
pub fn place(example: &Example, views: &Views, truth: Point, at: Point, random: &mut Rng) -> Placement {
    let stretch = gaussian(random) * STRETCH;
    let shear = gaussian(random) * STRETCH;
    let distortion = Affine { x: Point::new(1.0 + stretch, shear), y: Point::new(shear, 1.0 - stretch), shift: at };
    let size = views.cell_mm * (gaussian(random) * views.size).exp();
    let to_film = distortion.then(&Affine::similarity(size, gaussian(random) * views.turn)).then(&example.frame);
    let bend = [(); 3].map(|()| gaussian_point(random) * BEND / (Patch::CELLS as f64 / 2.0).powi(2));
    let blur = if random.f64() < 0.2 { 1.0 + random.f64() * 1.5 } else { 0.85 + random.f64() * 0.35 };
    let placement = Placement { to_film, bend, blur, negative: false };
    Placement { to_film: to_film.then(&Affine::translation(truth - placement.apply(at))), ..placement }
}

/// Spoils a placement, so that the point is not to be found near `at`: the pose, the size or the place is wrong.
pub fn misplace(placement: Placement, at: Point, random: &mut Rng) -> Placement {
    let kind = random.usize(..4);
    let pose = if kind < 2 || random.bool() { random.usize(1..16) } else { 0 };
    let size = match kind {
        1 => gaussian(random) * 0.4,
        2 => (0.5 + random.f64() * 0.7).copysign(random.f64() - 0.6),
        _ => 0.0,
    };
    let cells = if kind == 3 { 12.0 + random.f64() * 20.0 } else { random.f64() * 12.0 };
    let away = Affine::similarity(cells, random.f64() * 4.0 * FRAC_PI_2).x;
    let change = Head::mirror(pose & 1 == 1).then(&Affine::similarity(size.exp(), (pose / 4) as f64 * FRAC_PI_2));
    Placement { to_film: change.taking(at, at + away).then(&placement.to_film), negative: pose & 2 == 2, ..placement }
}

/// Lays up to half of another patch over this one. X-rays add up, so two heads aligned on a landmark make a third.
pub fn overlay(patch: &mut Patch, other: &Patch, random: &mut Rng) {
    let share = random.u16(..=8);
    for (pixel, &other) in patch.rows.as_flattened_mut().iter_mut().zip(other.rows.as_flattened()) {
        *pixel = (*pixel * (16 - share) + other * share) >> 4;
    }
}

/// Changes how a patch looks, and moves nothing.
pub fn restyle(patch: &mut Patch, example: &Example, placement: &Placement, random: &mut Rng) {
    if random.f64() < 0.15 {
        sharpen(patch, random.i32(4..24));
    }
    expose(patch, random);
    if random.f64() < 0.3 {
        crop(patch, example, placement, random);
    }
}

/// Adds so many sixteenths of each pixel's excess over the four pixels two steps away.
fn sharpen(patch: &mut Patch, amount: i32) {
    let soft = patch.rows.clone();
    for y in 2..SIDE - 2 {
        for x in 2..SIDE - 2 {
            let around = i32::from(soft[y - 2][x] + soft[y + 2][x] + soft[y][x - 2] + soft[y][x + 2]);
            let value = i32::from(soft[y][x]);
            patch.rows[y][x] = (value + (4 * value - around) * amount / 64).clamp(0, Patch::WHITE.into()) as u16;
        }
    }
}

/// Changes the tone curve, the contrast and the noise.
fn expose(patch: &mut Patch, random: &mut Rng) {
    let white = f32::from(Patch::WHITE);
    let curve = (random.f32() * 1.8 - 0.9) / white;
    let contrast = 1.15 - 0.85 * random.f32().powi(2);
    let lift = (1.0 - contrast) * white * random.f32();
    let noise_level = contrast * 70.0 * random.f32().powi(4);
    let noise = &NOISE[random.usize(..SIDE * SIDE)..];
    Simd::best().run(
        #[inline(always)]
        move || {
            for (pixel, noise) in patch.rows.as_flattened_mut().iter_mut().zip(noise) {
                let value = f32::from(*pixel);
                let value = (value + curve * value * (white - value)) * contrast + lift + noise * noise_level;
                // Adding 2^23 leaves the rounded value in the low bits.
                *pixel = (value.clamp(0.0, white) + 8_388_608.0).to_bits() as u16;
            }
        },
    );
}

/// Ends the film a little beyond its landmarks, at the image's edge or at a blank margin.
fn crop(patch: &mut Patch, example: &Example, placement: &Placement, random: &mut Rng) {
    let to_patch = placement.to_film.inverse();
    let pixels = || example.points.iter().flatten().map(|&point| to_patch.apply(point) * 2.0);
    let per_mm = 2.0 * example.frame.scale() / placement.to_film.scale();
    let [left, right, top, bottom] = [(-1.0, 0.0), (1.0, 0.0), (0.0, -1.0), (0.0, 1.0)].map(|(x, y)| {
        let furthest = pixels().map(|point| point.dot(Point::new(x, y))).fold(f64::MIN, f64::max);
        let edge = (furthest + (2.0 + 60.0 * random.f64().powi(2)) * per_mm) * (x + y);
        ((edge + SIDE as f64 / 2.0) as usize).min(SIDE - 1)
    });
    let margin = random.bool().then(|| [0, Patch::WHITE, random.u16(..Patch::WHITE)][random.usize(..3)]);
    for row in patch.rows.iter_mut() {
        let (first, last) = (row[left], row[right]);
        row[..left].fill(margin.unwrap_or(first));
        row[right + 1..].fill(margin.unwrap_or(last));
    }
    let (first, last) = (patch.rows[top], patch.rows[bottom]);
    patch.rows[..top].fill(margin.map_or(first, |grey| [grey; SIDE]));
    patch.rows[bottom + 1..].fill(margin.map_or(last, |grey| [grey; SIDE]));
}
