//! Follows one straight run of evenly spaced marks, and fits their pitch.

use std::f64::consts::TAU;

use super::view::View;
use crate::geometry::Point;

/// The true pitch lies within this factor of the head's rough one; half and double do not.
const PITCH_LEEWAY: f64 = 1.38;
/// How far a run is followed each way, in expected pitches.
const REACH: usize = 26;
/// The least correlation between a run and itself moved by one mark.
const MIN_LIKENESS: f64 = 0.8;
const MIN_MARKS: usize = 7;
/// How far a mark may lie from the even grid, in pitches.
const MAX_RESIDUAL: f64 = 0.045;
/// A long run may lie further off, as a scale drawn on whole pixels does. A break that hides within this moves the
/// pitch by three times as much at most.
const RESIDUAL_PER_MARK: f64 = 0.002;
/// The largest standard error of a pitch, as a share of it.
const MAX_PITCH_ERROR: f64 = 0.004;

pub struct Run<'a> {
    /// Its y axis crosses every mark.
    pub view: View<'a>,
    /// The y of each bright crest, in order. The marks are either these or the troughs between them.
    pub crests: Vec<f64>,
    /// In rough millimetres.
    pub pitch: f64,
    /// How many crests the pitch was fitted to.
    pub even_marks: usize,
}

impl<'a> Run<'a> {
    /// Starts from the origin of `view`.
    pub fn follow(view: View<'a>, expected_pitch: f64) -> Option<Self> {
        let view = aligned(view, expected_pitch);
        let view = view.moved_to(middle_of_marks(&view, 0.0, expected_pitch));
        let middle = Profile::along(&view, expected_pitch, 4);
        let rough_pitch = middle.strongest_pitch(expected_pitch).filter(|&pitch| middle.repeats_every(pitch))?;
        let crests_in = |view: &View| Profile::along(view, expected_pitch, REACH).crests(rough_pitch);
        let view = aimed(view, [-2.0 * rough_pitch, 2.0 * rough_pitch], rough_pitch);
        let [_, first, _, .., last, _] = crests_in(&view)[..] else { return None };
        let view = aimed(view, [first, last], rough_pitch);
        let crests = crests_in(&view);
        let (pitch, even_marks) = even_pitch(&crests)?;
        Some(Self { view, crests, pitch, even_marks })
    }
}

/// Turns y along the ruler. Its sides and its marks are at right angles, so their gradients agree at four times the angle.
fn aligned(view: View, pitch: f64) -> View {
    const SIDE: usize = 21;
    let step = 0.25 * pitch.min(2.0);
    let offset = |index: usize| (index as f64 - (SIDE / 2) as f64) * step;
    let mut patch = [[0.0; SIDE]; SIDE];
    for (x, column) in patch.iter_mut().enumerate() {
        view.add_column(Point::new(offset(x), offset(0)), step, column);
    }
    let double = |v: Point| Point::new(v.x * v.x - v.y * v.y, 2.0 * v.x * v.y);
    let mut sum = Point::default();
    for columns in patch.windows(3) {
        for y in 1..SIDE - 1 {
            // Scharr's weights, which favour no direction.
            let smooth = |change: [f32; 3]| f64::from(3.0 * (change[0] + change[2]) + 10.0 * change[1]);
            let across = smooth([y - 1, y, y + 1].map(|y| columns[2][y] - columns[0][y]));
            let gradient = Point::new(across, smooth([0, 1, 2].map(|x| columns[x][y + 1] - columns[x][y - 1])));
            sum = sum + double(double(gradient)) / (gradient.dot(gradient) + 1.0);
        }
    }
    view.turned(sum.y.atan2(sum.x) / 4.0)
}

/// Lays y through the marks at two heights. A turn of two degrees would leave short marks behind.
fn aimed(view: View, heights: [f64; 2], pitch: f64) -> View {
    let [top, bottom] = heights.map(|y| middle_of_marks(&view, y, pitch));
    let along = bottom - top;
    view.moved_to(top + along * (-top.y / along.y)).turned(-along.x.atan2(along.y))
}

/// The point at height `y` that is midway along the marks near it.
fn middle_of_marks(view: &View, y: f64, pitch: f64) -> Point {
    let mut moment = 0.0;
    let mut total = f64::MIN_POSITIVE;
    for x in (-4..=4).map(|column| f64::from(column) * 0.3) {
        let mut line = [0.0; 21];
        view.add_column(Point::new(x, y - 2.5 * pitch), pitch / 4.0, &mut line);
        let ripple: f64 = line.windows(5).map(|five| f64::from((2.0 * five[2] - five[0] - five[4]).abs())).sum();
        (moment, total) = (moment + x * ripple.powi(3), total + ripple.powi(3));
    }
    Point::new(moment / total, y)
}

/// The brightness along the y axis, centred on the origin.
struct Profile {
    values: Vec<f64>,
    step: f64,
}

impl Profile {
    fn along(view: &View, pitch: f64, pitches_each_way: usize) -> Self {
        const PER_PITCH: usize = 8;
        let step = pitch / PER_PITCH as f64;
        let half = PER_PITCH * pitches_each_way;
        // Wide pitches take several rows a step, so as not to pass over thin marks.
        let rows = pitch.ceil() as i32;
        let mut sums = vec![0.0; 2 * half + 1];
        for row in 0..rows {
            let top = ((f64::from(row) + 0.5) / f64::from(rows) - 0.5 - half as f64) * step;
            [-0.2, 0.2].into_iter().for_each(|x| view.add_column(Point::new(x, top), step, &mut sums));
        }
        Self { values: sums.into_iter().map(f64::from).collect(), step }
    }

    /// `None` if the peak lies at an end of the possible range, and so beyond it.
    fn strongest_pitch(&self, expected: f64) -> Option<f64> {
        const STEPS: usize = 24;
        let pitches: [_; STEPS + 1] =
            std::array::from_fn(|index| expected * PITCH_LEEWAY.powf(2.0 * index as f64 / STEPS as f64 - 1.0));
        let amplitudes = self.waves(0.0, pitches, 3.9 * expected)?.map(Point::length);
        let best = (0..=STEPS).max_by(|&a, &b| amplitudes[a].total_cmp(&amplitudes[b]))?;
        (1..STEPS).contains(&best).then_some(pitches[best])
    }

    /// Marks look alike from one to the next, which bone and the overtones of wider marks do not.
    fn repeats_every(&self, pitch: f64) -> bool {
        let lag = pitch / self.step;
        let half = (lag / 2.0).round() as usize;
        let ripple: Vec<_> =
            self.values.windows(2 * half + 1).map(|span| 2.0 * span[half] - span[0] - span[2 * half]).collect();
        let product = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let between = |pair: &[f64]| pair[0] + lag.fract() * (pair[1] - pair[0]);
        let after: Vec<_> = ripple[lag as usize..].windows(2).map(between).collect();
        let before = &ripple[..after.len()];
        product(before, &after) > MIN_LIKENESS * (product(before, before) * product(&after, &after)).sqrt()
    }

    /// Walks both ways from the origin until the ripple fades or jumps.
    fn crests(&self, pitch: f64) -> Vec<f64> {
        let crest_near = |y: f64| {
            let [wave] = self.waves(y, [pitch], pitch)?;
            Some((y + wave.y.atan2(wave.x) / TAU * pitch, wave.length()))
        };
        let Some((first, strength)) = crest_near(0.0).and_then(|(y, _)| crest_near(y)) else { return Vec::new() };
        let walk = |stride: f64| {
            std::iter::successors(Some(first), move |last| {
                let (y, amplitude) = crest_near(last + stride)?;
                (amplitude > 0.25 * strength && (y - last - stride).abs() < 0.2 * pitch).then_some(y)
            })
        };
        let mut crests: Vec<_> = walk(-pitch).skip(1).collect();
        crests.reverse();
        crests.extend(walk(pitch));
        crests
    }

    /// The cosine and sine parts of each pitch's ripple around `centre`, under a Hann window that spans `reach` each way.
    fn waves<const N: usize>(&self, centre: f64, pitches: [f64; N], reach: f64) -> Option<[Point; N]> {
        let middle = centre / self.step + (self.values.len() / 2) as f64;
        let (first, last) = ((middle - reach / self.step).ceil(), middle + reach / self.step);
        let values = self.values.get(first as usize..=last as usize).filter(|_| first >= 0.0)?;
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let circle = |period: f64| {
            let unit = |samples: f64| (samples * self.step * TAU / period).sin_cos();
            let ((sin, cos), (y, x)) = (unit(1.0), unit(first - middle));
            let mut next = Point::new(x, y);
            move || {
                let turned = Point::new(next.x * cos - next.y * sin, next.x * sin + next.y * cos);
                std::mem::replace(&mut next, turned)
            }
        };
        let mut window = circle(2.0 * reach);
        let mut phases = pitches.map(circle);
        let mut sums = [Point::default(); N];
        // Each turn must wait for the one before, so the pitches go side by side.
        for value in values {
            let weight = (value - mean) * (1.0 + window().x);
            sums.iter_mut().zip(&mut phases).for_each(|(sum, phase)| *sum = *sum + phase() * weight);
        }
        Some(sums)
    }
}

/// The pitch and length of the longest stretch of crests that lie on an even grid.
fn even_pitch(crests: &[f64]) -> Option<(f64, usize)> {
    (MIN_MARKS..=crests.len()).rev().find_map(|count| Some((crests.windows(count).find_map(fit_grid)?, count)))
}

fn fit_grid(crests: &[f64]) -> Option<f64> {
    let count = crests.len() as f64;
    let mean = crests.iter().sum::<f64>() / count;
    let centred = || crests.iter().enumerate().map(|(index, y)| (index as f64 - (count - 1.0) / 2.0, y - mean));
    let spread = count * (count * count - 1.0) / 12.0;
    let pitch = centred().map(|(index, y)| index * y).sum::<f64>() / spread;
    let residuals = || centred().map(|(index, y)| y / pitch - index);
    let standard_error = || (residuals().map(|miss| miss * miss).sum::<f64>() / (count - 2.0) / spread).sqrt();
    let tolerance = MAX_RESIDUAL.max(RESIDUAL_PER_MARK * count);
    (residuals().all(|miss| miss.abs() <= tolerance) && standard_error() <= MAX_PITCH_ERROR).then_some(pitch)
}
