//! Pictures of the whole head for the U-Net to learn from, each as another patient and machine might have given it.

use fastrand::Rng;

use super::Example;
use super::augment::NOISE;
use super::bend::Bend;
use super::plan::UNetPlan;
use crate::geometry::random::{gaussian, gaussian_point};
use crate::geometry::{Affine, Point};
use crate::imaging::Plane;

/// Standard deviations of the stretch and shear, and of the shift at each node of a bend.
const STRETCH: f64 = 0.04;
const ROUGHNESS_MM: f64 = 0.5;

/// A picture, and where each landmark lies in it.
pub struct Picture {
    pub pixels: Plane,
    pub points: Vec<Option<Point>>,
}

/// `to_head` takes a picture's pixels to the head frame.
pub fn draw(examples: &[&Example], plan: &UNetPlan, to_head: &Affine, size: [usize; 2], random: &mut Rng) -> Picture {
    let example = examples[random.usize(..examples.len())];
    // A partner that lacks one of the landmarks could not be aligned there.
    let covers = |other: &&Example| {
        example.points.iter().zip(&other.points).all(|(own, theirs)| theirs.is_some() || own.is_none())
    };
    let partner = (0..20).map(|_| examples[random.usize(..examples.len())]).find(covers).unwrap_or(example);
    let stretch = gaussian_point(random) * STRETCH;
    let distortion = Affine {
        x: Point::new(1.0 + stretch.x, stretch.y),
        y: Point::new(stretch.y, 1.0 - stretch.x),
        shift: gaussian_point(random) * 2.0,
    };
    let pose = Affine::similarity((gaussian(random) * plan.size).exp(), gaussian(random) * plan.turn);
    let to_head = to_head.then(&distortion).then(&pose);
    let per_mm = 1.0 / to_head.scale();
    let in_picture = |example: &Example| -> Vec<_> {
        let from_film = to_head.then(&example.frame).inverse();
        example.points.iter().map(|point| point.map(|point| from_film.apply(point))).collect()
    };
    let pairs =
        |a: &[Option<Point>], b: &[Option<Point>]| Vec::from_iter(a.iter().zip(b).filter_map(|(a, b)| a.zip(*b)));

    // Bending the head toward another's shape, or away from it, makes a third that is as likely.
    let own = in_picture(example);
    let theirs = in_picture(partner);
    let share = random.f64() * 1.4 - 0.5;
    let moved = |&(own, theirs): &(Point, Point)| (own + (theirs - own) * share, (own - theirs) * share);
    let mut bend = Bend::through(&Vec::from_iter(pairs(&own, &theirs).iter().map(moved)), 18.0 * per_mm, 0.1, size);
    bend.roughen(ROUGHNESS_MM * per_mm, random);
    let mut points: Vec<_> = own.iter().map(|point| bend.invert((*point)?)).collect();
    let mut pixels = cut(example, &to_head, &bend, size, random);

    // X-rays add up, so two heads that are aligned on their landmarks make a third.
    if random.f64() < plan.overlaid {
        let shifts = Vec::from_iter(pairs(&points, &theirs).iter().map(|&(own, theirs)| (own, theirs - own)));
        let bend = Bend::through(&shifts, 12.0 * per_mm, 0.01, size);
        let share = random.f32() / 2.0;
        pixels = pixels.with(&cut(partner, &to_head, &bend, size, random), |own, theirs| own + (theirs - own) * share);
        for (point, theirs) in points.iter_mut().zip(theirs) {
            if let Some((point, theirs)) = point.as_mut().zip(theirs.and_then(|theirs| bend.invert(theirs))) {
                *point = *point + (theirs - *point) * f64::from(share);
            }
        }
    }
    let mut pixels = expose(pixels, random);
    for _ in 0..random.usize(..=3) {
        clutter(&mut pixels, per_mm, random);
    }
    if random.f64() < 0.3 {
        crop(&mut pixels, &points, per_mm, random);
    }
    Picture { pixels, points }
}

fn cut(example: &Example, to_head: &Affine, bend: &Bend, [width, height]: [usize; 2], random: &mut Rng) -> Plane {
    let to_film = to_head.then(&example.frame);
    let blur = if random.f64() < 0.15 { 1.0 + random.f64() } else { 0.5 + random.f64() * 0.4 };
    let (level, to_level) = example.film.level_for(to_film.scale() * blur);
    let to_level = to_film.then(&to_level);
    let sample = |x: f32, y: f32| level.sample(Point::new(x.into(), y.into()));
    Plane::warped_by(width, height, |pixel| to_level.apply(bend.apply(pixel)), sample)
}

/// Changes the sharpness, the tone curve, the contrast and the noise.
fn expose(mut pixels: Plane, random: &mut Rng) -> Plane {
    if random.f64() < 0.4 {
        let amount = random.f32() * 2.2 - 0.7;
        let soft = pixels.blurred(0.7 + 3.0 * random.f32().powi(2));
        pixels = pixels.with(&soft, |value, soft| value + (value - soft) * amount);
    }
    let curve = (random.f32() * 1.8 - 0.9) / 255.0;
    let contrast = 1.2 - 0.9 * random.f32().powi(2);
    let lift = (1.0 - contrast) * 255.0 * random.f32();
    let noise_level = contrast * 4.0 * random.f32().powi(4);
    for row in pixels.values.chunks_exact_mut(pixels.width) {
        let noise = &NOISE[random.usize(..NOISE.len() / 2)..];
        for (value, noise) in row.iter_mut().zip(noise) {
            let toned = (*value + curve * *value * (255.0 - *value)) * contrast + lift + noise * noise_level;
            *value = toned.clamp(0.0, 255.0);
        }
    }
    pixels
}

/// Lays a bar over the picture, as a head holder, a ruler or the edge of a soft-tissue filter would.
fn clutter(pixels: &mut Plane, per_mm: f64, random: &mut Rng) {
    let centre = Point::new(random.f64() * pixels.width as f64, random.f64() * pixels.height as f64);
    let along = Affine::similarity(1.0, random.f64() * 7.0 * f64::from(random.bool())).y;
    let [half_width, half_length] = [2.0 + 12.0 * random.f32(), 4.0 + 50.0 * random.f32()].map(|mm| mm * per_mm as f32);
    let opacity = random.f32().powi(2);
    let grey = 255.0 * random.f32().sqrt();
    let [along_x, along_y] = [along.x as f32, along.y as f32];
    for (y, row) in pixels.values.chunks_exact_mut(pixels.width).enumerate() {
        for (x, value) in (0..u16::MAX).zip(row) {
            let (x, y) = (f32::from(x) - centre.x as f32, y as f32 - centre.y as f32);
            let inside =
                (half_length - (x * along_x + y * along_y).abs()).min(half_width - (x * along_y - y * along_x).abs());
            *value += (grey - *value) * opacity * inside.clamp(0.0, 1.0);
        }
    }
}

/// Ends the film near its outermost landmarks, or just short of them, at the image's edge or at a blank margin.
fn crop(pixels: &mut Plane, points: &[Option<Point>], per_mm: f64, random: &mut Rng) {
    let Some([low, high]) = Point::bounds(points.iter().flatten().copied()) else { return };
    let mut margin = || (-9.0 + 55.0 * random.f64()) * per_mm;
    let (width, height) = (pixels.width, pixels.height);
    let [left, right] = [low.x - margin(), high.x + margin()].map(|x| (x as usize).min(width - 1));
    let [top, bottom] = [low.y - margin(), high.y + margin()].map(|y| (y as usize).min(height - 1));
    let (right, bottom) = (right.max(left), bottom.max(top));
    let blank = random.bool().then(|| [0.0, 255.0, 255.0 * random.f32()][random.usize(..3)]);
    *pixels = Plane::from_fn(width, height, |x, y| {
        let nearest = (x.clamp(left, right), y.clamp(top, bottom));
        blank.filter(|_| nearest != (x, y)).unwrap_or(pixels.at(nearest.0, nearest.1))
    });
}
