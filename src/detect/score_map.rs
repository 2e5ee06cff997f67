use crate::forest::{CELLS, softmax};
use crate::geometry::{Affine, Covariance, Point};
use crate::imaging::Channels;
use crate::shape::Estimate;

const SIDE: usize = Channels::WINDOW;

/// How much each cell of a window looks like a landmark.
#[derive(Clone, Debug)]
pub struct ScoreMap {
    /// Row by row. Where a stage also learned what the landmark is not, zero means even odds.
    pub logits: [f32; CELLS],
    /// From a cell's column and row to the film's pixels.
    pub to_film: Affine,
}

impl ScoreMap {
    pub fn cell(index: usize) -> Point {
        Point::new((index % SIDE) as f64, (index / SIDE) as f64)
    }

    /// The weighted sum of some maps, on the cells of the last.
    pub fn blend(maps: &[(Self, f32)]) -> Self {
        let ((last, weight), others) = maps.split_last().expect("there is a map");
        let mut sum = Self { logits: last.logits.map(|logit| weight * logit), ..*last };
        for (map, weight) in others {
            let Affine { x: across, y: down, shift } = sum.to_film.then(&map.to_film.inverse());
            for (y, row) in sum.logits.chunks_exact_mut(SIDE).enumerate() {
                let start = shift + down * y as f64;
                let xs = between(start.x, across.x);
                let ys = between(start.y, across.y);
                for (logit, (&(x, right), &(y, down))) in row.iter_mut().zip(xs.iter().zip(&ys)) {
                    let at = |x: i32, y: i32| map.logits[(y * SIDE as i32 + x) as usize % CELLS];
                    let row = |y: i32| at(x, y) + (at(x + 1, y) - at(x, y)) * right;
                    *logit += weight * (row(y) + (row(y + 1) - row(y)) * down);
                }
            }
        }
        sum
    }

    /// The share of the whole map that each cell has.
    pub fn softmax(&self) -> [f32; CELLS] {
        softmax(&self.logits, None)
    }

    /// The mean and spread of the softmax, in the film's pixels.
    pub fn estimate(&self) -> Estimate {
        // For each column, the sums of the weight, and of the weight times the row and its square.
        let mut columns = [[0.0f32; SIDE]; 3];
        for (y, row) in self.softmax().chunks_exact(SIDE).enumerate() {
            for (sums, factor) in columns.iter_mut().zip([1, y, y * y]) {
                sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += weight * factor as f32);
            }
        }
        let moment = |x_power: u32, y_power: usize| -> f64 {
            columns[y_power].iter().enumerate().map(|(x, &sum)| f64::from(sum) * x.pow(x_power) as f64).sum()
        };
        let point = Point::new(moment(1, 0), moment(0, 1));
        let squares = Covariance { xx: moment(2, 0), xy: moment(1, 1), yy: moment(0, 2) };
        // A cell's own width adds a variance of a twelfth.
        let spread = squares + Covariance::along(point) * -1.0 + Covariance::round(0.289);
        Estimate { point, spread }.through(&self.to_film)
    }

    /// The place in the film of the best cell that is allowed, and its logit.
    pub fn peak(&self, is_allowed: impl Fn(Point) -> bool) -> Option<(Point, f32)> {
        let mut best = None;
        for (index, &logit) in self.logits.iter().enumerate() {
            if best.is_none_or(|(_, most)| logit > most) {
                let place = self.to_film.apply(Self::cell(index));
                best = if is_allowed(place) { Some((place, logit)) } else { best };
            }
        }
        best
    }

    /// The chance that the landmark lies within so many cells of a point of the film.
    pub fn presence_near(&self, point: Point, cells: f64) -> f64 {
        let centre = self.to_film.inverse().apply(point);
        let span = |middle: f64| (middle - cells).ceil() as usize..SIDE.min((middle + cells + 1.0) as usize);
        let square = span(centre.y).flat_map(|y| span(centre.x).map(move |x| y * SIDE + x));
        let near = square.filter(|&index| (Self::cell(index) - centre).length() <= cells);
        let odds: f64 = near.map(|index| f64::from(self.logits[index].min(60.0).exp())).sum();
        odds / (1.0 + odds)
    }
}

/// Places along a line as a cell and the share of the next one, for blending. Beyond its edges, a map is level.
fn between(start: f64, step: f64) -> [(i32, f32); SIDE] {
    std::array::from_fn(|index| {
        let value = (start as f32 + step as f32 * index as f32).clamp(0.0, SIDE as f32 - 1.001);
        (value as i32, value - (value as i32) as f32)
    })
}
