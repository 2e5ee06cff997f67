use super::{Plane, weighted_sums};
use crate::geometry::Point;

impl Plane {
    /// Gaussian.
    pub fn blurred(&self, sigma: f32) -> Self {
        let reach = (sigma * 2.5).ceil() as i32;
        let weights = (-reach..=reach).map(|at| (-0.5 * (at as f32 / sigma).powi(2)).exp());
        let total: f32 = weights.clone().sum();
        let weights: Vec<f32> = weights.map(|weight| weight / total).collect();
        self.filtered(&weights, &weights)
    }

    /// Sobel derivatives along x and y, per pixel.
    pub fn gradient(&self) -> (Self, Self) {
        let slope = [-0.5, 0.0, 0.5];
        let smooth = [0.25, 0.5, 0.25];
        (self.filtered(&slope, &smooth), self.filtered(&smooth, &slope))
    }

    /// The smaller eigenvalue of the structure tensor: high where a patch can be placed along both axes.
    pub fn cornerness(&self, sigma: f32) -> Self {
        let (x, y) = self.gradient();
        let mut out = x.clone().with(&y, |x, y| x * y).blurred(sigma);
        let (xx, yy) = (x.map(|x| x * x).blurred(sigma), y.map(|y| y * y).blurred(sigma));
        for ((xy, xx), yy) in out.values.iter_mut().zip(xx.values).zip(yy.values) {
            *xy = 0.5 * (xx + yy) - (0.25 * (xx - yy) * (xx - yy) + *xy * *xy).sqrt();
        }
        out
    }

    /// Up to `count` positive local maxima, highest first, no two within `apart` pixels along both axes.
    pub fn maxima(&self, apart: usize, count: usize) -> Vec<Point> {
        let mut found = Vec::new();
        for y in 1..self.height.saturating_sub(1) {
            let rows = self.row(y - 1).windows(3).zip(self.row(y).windows(3)).zip(self.row(y + 1).windows(3));
            for (x, ((above, row), below)) in (1..).zip(rows) {
                let highest = |three: &[f32]| three[0].max(three[1]).max(three[2]);
                if row[1] > highest(above).max(row[0]).max(0.0).max(highest(below).max(row[2]).next_down()) {
                    found.push((row[1], x, y));
                }
            }
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut taken = vec![false; self.values.len()];
        let claim = |&(_, x, y): &(f32, usize, usize)| {
            let free = !taken[y * self.width + x];
            if free {
                for row in taken.chunks_mut(self.width).take(y + apart + 1).skip(y.saturating_sub(apart)) {
                    row[x.saturating_sub(apart)..self.width.min(x + apart + 1)].fill(true);
                }
            }
            free
        };
        found.into_iter().filter(claim).take(count).map(|(_, x, y)| Point::new(x as f64, y as f64)).collect()
    }

    /// The value below which `share` of the positive values lie, judged from a sample; zero if there are none.
    pub fn quantile(&self, share: f64) -> f32 {
        let sample = self.values.iter().step_by((self.values.len() / 8000) | 1);
        let mut values: Vec<f32> = sample.copied().filter(|&value| value > 0.0).collect();
        let Some(last) = values.len().checked_sub(1) else { return 0.0 };
        *values.select_nth_unstable_by((last as f64 * share) as usize, f32::total_cmp).1
    }

    /// The pixels that `passes` and that are joined, through such pixels, to one of `seeds`.
    pub fn flood(&self, seeds: impl IntoIterator<Item = usize>, passes: impl Fn(f32) -> bool) -> Vec<bool> {
        let mut reached = vec![false; self.values.len()];
        let mut waiting: Vec<usize> = seeds.into_iter().collect();
        while let Some(index) = waiting.pop() {
            let y = index / self.width;
            let start = index - index % self.width;
            let open = |index: usize| !reached[index] && passes(self.values[index]);
            if !open(index) {
                continue;
            }
            let left = (start..index).rfind(|&at| !open(at)).map_or(start, |at| at + 1);
            let right = (index..start + self.width).find(|&at| !open(at)).unwrap_or(start + self.width);
            let columns = (left - start).saturating_sub(1)..self.width.min(right - start + 1);
            for y in [y.wrapping_sub(1), y + 1].into_iter().filter(|&y| y < self.height) {
                let beside = y * self.width + columns.start..y * self.width + columns.end;
                waiting.extend(beside.clone().filter(|&at| open(at) && (at == beside.start || !open(at - 1))));
            }
            reached[left..right].fill(true);
        }
        reached
    }

    /// The pixels above `low` that are joined to one above `high`.
    pub fn hysteresis(&self, low: f32, high: f32) -> Vec<bool> {
        self.flood((0..self.values.len()).filter(|&index| self.values[index] > high), |value| value > low)
    }

    /// A separable filter of odd lengths; the border repeats.
    pub fn filtered(&self, across: &[f32], down: &[f32]) -> Self {
        let width = self.width;
        let reach = across.len() / 2;
        let (columns, mut rows): (Vec<u32>, _) = ((0..across.len() as u32).collect(), vec![0; down.len()]);
        // The slack after the line lets the kernel read whole vectors.
        let mut out = Self::zeros(width, self.height);
        let mut line = vec![0.0; width + 2 * reach + 16];
        for (y, out) in out.values.chunks_mut(width).enumerate() {
            for (tap, row) in rows.iter_mut().enumerate() {
                *row = ((y + tap).saturating_sub(down.len() / 2).min(self.height - 1) * width) as u32;
            }
            weighted_sums(&self.values, 0, &rows, down, &mut line[reach..reach + width], width);
            let (first, last) = (line[reach], line[reach + width - 1]);
            line[..reach].fill(first);
            line[reach + width..].fill(last);
            weighted_sums(&line, 0, &columns, across, out, width);
        }
        out
    }
}
