use crate::forest::CELLS;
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
    pub fn blend(maps: &[Self], weights: impl IntoIterator<Item = f32>) -> Self {
        let mut sum = Self { logits: [0.0; CELLS], to_film: maps[maps.len() - 1].to_film };
        for (map, weight) in maps.iter().zip(weights) {
            let to_map = sum.to_film.then(&map.to_film.inverse());
            for (index, logit) in sum.logits.iter_mut().enumerate() {
                *logit += weight * map.logit_at(to_map.apply(Self::cell(index)));
            }
        }
        sum
    }

    /// The share of the whole map that each cell has.
    pub fn softmax(&self) -> [f32; CELLS] {
        let peak = self.peak().1;
        let weights = self.logits.map(|logit| (logit - peak).exp());
        let total: f32 = weights.iter().sum();
        weights.map(|weight| weight / total)
    }

    /// The mean and spread of the softmax, in the film's pixels.
    pub fn estimate(&self) -> Estimate {
        let (mut point, mut squares) = (Point::default(), Covariance::default());
        for (index, weight) in self.softmax().into_iter().enumerate() {
            point = point + Self::cell(index) * weight.into();
            squares = squares + Covariance::along(Self::cell(index)) * weight.into();
        }
        // A cell's own width adds a variance of a twelfth.
        let spread = squares + Covariance::along(point) * -1.0 + Covariance::round(0.289);
        Estimate { point, spread }.through(&self.to_film)
    }

    /// The best cell's place in the film, and its logit.
    pub fn peak(&self) -> (Point, f32) {
        let best = (0..CELLS).fold(0, |best, index| if self.logits[index] > self.logits[best] { index } else { best });
        (self.to_film.apply(Self::cell(best)), self.logits[best])
    }

    /// The chance that the landmark lies within so many cells of a point of the film.
    pub fn presence_near(&self, point: Point, cells: f64) -> f64 {
        let centre = self.to_film.inverse().apply(point);
        let near = (0..CELLS).filter(|&index| Self::cell(index).distance(centre) <= cells);
        let odds: f64 = near.map(|index| f64::from(self.logits[index].min(60.0).exp())).sum();
        odds / (1.0 + odds)
    }

    /// Bilinear, and level beyond the edges.
    pub fn logit_at(&self, cell: Point) -> f32 {
        let split = |value: f64| {
            let value = (value as f32).clamp(0.0, SIDE as f32 - 1.0);
            let whole = (value as usize).min(SIDE - 2);
            (whole, value - whole as f32)
        };
        let ((x, right), (y, down)) = (split(cell.x), split(cell.y));
        let row = |y: usize| self.logits[y * SIDE + x] * (1.0 - right) + self.logits[y * SIDE + x + 1] * right;
        row(y) * (1.0 - down) + row(y + 1) * down
    }
}
