//! Tells a photograph that was taken from the side by the film's edges, which then aren't square to each other.
//!
//! The head itself can't tell: real heads differ by as much as a camera that is 20° off distorts them.

use std::f64::consts::FRAC_PI_2;

use crate::geometry::{Affine, Point};
use crate::imaging::{Grey, Pyramid};

/// Edges that are further than this from parallel or square come from a camera about 3° off, or more.
pub const MOST_DEGREES: f64 = 2.5;

/// The image is looked at with pixels of about this size, on lines so many of those pixels apart.
const PIXEL_MM: f64 = 0.9;
const APART: usize = 6;

/// The least step in grey levels that counts as an edge, and how many edges are taken from each line.
const STEP: i32 = 20;
const EDGES: usize = 2;

/// No anatomy is straight for this long.
const LEAST_MM: f64 = 130.0;

/// An edge this near to level or upright is a border that software drew.
const DRAWN_DEGREES: f64 = 0.3;

/// By how many degrees the straight edges around the landmarks are out of square. `per_mm` is the film's pixels to
/// a millimetre of head, and `aspect` a pixel's height over its width.
pub fn degrees(film: &Pyramid, landmarks: &[Point], per_mm: f64, aspect: f64) -> f64 {
    let (level, to_level) = film.level_for(PIXEL_MM * per_mm);
    let off_square = |radians: f64| (radians - (radians / FRAC_PI_2).round() * FRAC_PI_2).abs().to_degrees();
    let turn = |side: usize| {
        let view = View::new(level, side);
        let from_film = to_level.then(&view.to_image.inverse());
        let landmarks: Vec<_> = landmarks.iter().map(|&point| from_film.apply(point)).collect();
        let slope = innermost_slope(&view, &landmarks, LEAST_MM * per_mm * to_level.scale())?;
        let along = view.to_image.apply_to_vector(Point::new(1.0, slope));
        Some((along.y * aspect).atan2(along.x)).filter(|&turn| off_square(turn) > DRAWN_DEGREES)
    };
    let turns: Vec<_> = (0..4).filter_map(turn).collect();
    turns.iter().flat_map(|a| turns.iter().map(move |b| off_square(a - b))).fold(0.0, f64::max)
}

/// The image as seen from one of its sides: x runs along that side, and y inward.
struct View<'a> {
    image: &'a Grey,
    to_image: Affine,
    size: [usize; 2],
}

impl<'a> View<'a> {
    fn new(image: &'a Grey, side: usize) -> Self {
        let (width, height) = (image.width(), image.height());
        let (x, y, size) = match side / 2 {
            0 => (Point::new(1.0, 0.0), Point::new(0.0, 1.0), [width, height]),
            _ => (Point::new(0.0, 1.0), Point::new(1.0, 0.0), [height, width]),
        };
        let to_image = match side % 2 {
            0 => Affine { x, y, shift: Point::default() },
            _ => Affine { x, y: -y, shift: y * (size[1] - 1) as f64 },
        };
        Self { image, to_image, size }
    }

    /// The first few sharp steps on the way in along one line.
    fn edges(&self, x: usize) -> Vec<Point> {
        let index = |point: Point| point.y as isize * self.image.width() as isize + point.x as isize;
        let start = index(self.to_image.apply(Point::new(x as f64, 0.0)));
        let stride = index(self.to_image.y);
        let grey = |y: usize| i32::from(self.image.pixels()[(start + y as isize * stride) as usize]);
        // The step at a depth is that from the pixel before it to the one after.
        let step_at = |y: usize| (grey(y + 1) - grey(y - 1)).abs();
        let peak = |y: usize| {
            let step = Some(step_at(y)).filter(|&step| step >= STEP)?;
            let [before, after] = [step_at(y - 1), step_at(y + 1)];
            let centre = y as f64 + f64::from(after - before) / f64::from(before + step + after);
            (step > before && step >= after).then(|| Point::new(x as f64, centre))
        };
        (2..self.size[1].saturating_sub(2)).filter_map(peak).take(EDGES).collect()
    }
}

/// The slope of the long straight edge that is nearest to the landmarks, and passes outside them all.
fn innermost_slope(view: &View, landmarks: &[Point], least_length: f64) -> Option<f64> {
    let lines: Vec<_> = (APART / 2..view.size[0]).step_by(APART).map(|x| view.edges(x)).collect();
    let apart = APART as f64;
    let through = |(start, end): (Point, Point)| {
        let slope = (end.y - start.y) / (end.x - start.x);
        let below = |point: &Point| point.y - start.y - slope * (point.x - start.x);
        let clearance = landmarks.iter().map(below).fold(f64::MAX, f64::min);
        if slope.abs() > 1.2 || clearance < 0.0 {
            return None;
        }
        let on: Vec<_> = lines.iter().flatten().filter(|point| below(point).abs() < 0.6).collect();
        let span = on.last()?.x - on[0].x;
        let centre = Point::mean(on.iter().map(|&&point| point));
        let sum = |part: fn(Point) -> f64| on.iter().map(|&&point| part(point - centre)).sum::<f64>();
        let is_edge = span * slope.hypot(1.0) >= least_length && on.len() as f64 >= 0.8 * span / apart;
        is_edge.then(|| (clearance, sum(|offset| offset.x * offset.y) / sum(|offset| offset.x * offset.x)))
    };
    let gap = (least_length / 2.0 / apart) as usize;
    let pairs = lines
        .iter()
        .zip(lines.get(gap.max(1)..)?)
        .flat_map(|(a, b)| a.iter().flat_map(|&a| b.iter().map(move |&b| (a, b))));
    pairs.filter_map(through).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, slope)| slope)
}
