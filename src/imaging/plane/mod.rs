mod filter;
mod kernel;
mod lay;

pub use self::kernel::weighted_sums;
pub use self::lay::matching_levels;
use crate::geometry::{Affine, Point};
use crate::imaging::Grey;

/// A float image, row by row.
#[derive(Clone)]
pub struct Plane {
    pub width: usize,
    pub height: usize,
    pub values: Vec<f32>,
}

/// From the pixels of an image reduced by `factor` to those of the original.
pub fn enlarging(factor: f64) -> Affine {
    let corner = Point::new(-0.5, -0.5);
    Affine::scaling(factor, factor).taking(corner, corner)
}

impl Plane {
    /// Pixels between the places at which a warp's transform is called.
    pub const LATTICE: usize = 16;

    pub fn zeros(width: usize, height: usize) -> Self {
        Self { width, height, values: vec![0.0; width * height] }
    }

    pub fn from_fn(width: usize, height: usize, mut value: impl FnMut(usize, usize) -> f32) -> Self {
        let mut values = Vec::with_capacity(width * height);
        (0..height).for_each(|y| values.extend((0..width).map(|x| value(x, y))));
        Self { width, height, values }
    }

    /// The image with each side divided by `factor`.
    pub fn of(grey: &Grey, factor: f64) -> Self {
        resample(grey.pixels(), grey.width(), (factor, factor))
    }

    /// The image stretched to a size.
    pub fn sized(grey: &Grey, width: usize, height: usize) -> Self {
        let factors = (grey.width() as f64 / width as f64, grey.height() as f64 / height as f64);
        resample(grey.pixels(), grey.width(), factors)
    }

    pub fn reduced(&self, factor: f64) -> Self {
        resample(&self.values, self.width, (factor, factor))
    }

    pub fn to_grey(&self) -> Grey {
        Grey::new(self.width, self.height, self.values.iter().map(|value| (value + 0.5) as u8).collect())
    }

    pub fn at(&self, x: usize, y: usize) -> f32 {
        self.values[y * self.width + x]
    }

    pub fn row(&self, y: usize) -> &[f32] {
        &self.values[y * self.width..][..self.width]
    }

    pub fn position(&self, index: usize) -> Point {
        Point::new((index % self.width) as f64, (index / self.width) as f64)
    }

    pub fn map(mut self, change: impl Fn(f32) -> f32) -> Self {
        self.values.iter_mut().for_each(|value| *value = change(*value));
        self
    }

    /// Combines each value, in place, with that of a plane of the same size.
    pub fn with(mut self, other: &Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        self.values.iter_mut().zip(&other.values).for_each(|(value, &other)| *value = combine(*value, other));
        self
    }

    /// Bilinear; `None` outside the pixel centres.
    #[inline(always)]
    pub fn sample(&self, x: f32, y: f32) -> Option<f32> {
        if !(x >= 0.0 && y >= 0.0 && x <= (self.width - 1) as f32 && y <= (self.height - 1) as f32) {
            return None;
        }
        let (left, top) = (x as u32, y as u32);
        let (across, down) = (x - left as f32, y - top as f32);
        // On the last row or column the far neighbour has no weight, and must not be read.
        let (right, below) = (usize::from(across > 0.0), if down > 0.0 { self.width } else { 0 });
        let near = &self.values[top as usize * self.width + left as usize..][..=below + right];
        let upper = near[0] + (near[right] - near[0]) * across;
        let lower = near[below] + (near[below + right] - near[below]) * across;
        Some(upper + (lower - upper) * down)
    }

    /// Zero outside the image.
    pub fn value(&self, point: Point) -> f32 {
        self.sample(point.x as f32, point.y as f32).unwrap_or(0.0)
    }

    /// The square within `reach` of a pixel, with zeros outside the image.
    pub fn around(&self, centre: Point, reach: usize) -> Self {
        let mut window = Self::zeros(2 * reach + 1, 2 * reach + 1);
        let (left, top) = (centre.x.round() as isize - reach as isize, centre.y.round() as isize - reach as isize);
        let (start, end) = (left.max(0), (left + window.width as isize).min(self.width as isize));
        for (y, row) in (top..).zip(window.values.chunks_mut(window.width)) {
            if start < end && (0..self.height as isize).contains(&y) {
                let source = &self.row(y as usize)[start as usize..end as usize];
                row[(start - left) as usize..][..source.len()].copy_from_slice(source);
            }
        }
        window
    }

    /// A new image whose pixel `p` is this one's at `source(p)`, or `outside`.
    ///
    /// `source` must be smooth: it is called on a lattice and interpolated, since a spline costs far more than a pixel.
    pub fn warped(&self, width: usize, height: usize, outside: f32, source: impl Fn(Point) -> Point) -> Self {
        Self::warped_by(width, height, source, |x, y| self.sample(x, y).unwrap_or(outside))
    }

    /// Like [`Self::warped`], for any way of sampling an image.
    pub fn warped_by(
        width: usize,
        height: usize,
        source: impl Fn(Point) -> Point,
        sample: impl Fn(f32, f32) -> f32,
    ) -> Self {
        const STEP: usize = Plane::LATTICE;
        let lattice_row = |y: usize| -> Vec<Point> {
            (0..=width.div_ceil(STEP)).map(|column| source(Point::new((column * STEP) as f64, y as f64))).collect()
        };
        let mut out = Self::zeros(width, height);
        let mut lower = lattice_row(0);
        for (band, rows) in out.values.chunks_mut(width * STEP).enumerate() {
            let upper = std::mem::replace(&mut lower, lattice_row((band + 1) * STEP));
            for (y, row) in rows.chunks_mut(width).enumerate() {
                let node = |column: usize| upper[column] + (lower[column] - upper[column]) * (y as f64 / STEP as f64);
                for (column, run) in row.chunks_mut(STEP).enumerate() {
                    let start = node(column);
                    let step = (node(column + 1) - node(column)) / STEP as f64;
                    let [mut x, mut y, step_x, step_y] = [start.x, start.y, step.x, step.y].map(|value| value as f32);
                    for value in run {
                        *value = sample(x, y);
                        (x, y) = (x + step_x, y + step_y);
                    }
                }
            }
        }
        out
    }
}

/// A triangle filter as wide as the reduction, so that fine texture doesn't alias.
fn resample<T: Copy + Into<f32>>(source: &[T], width: usize, factors: (f64, f64)) -> Plane {
    let height = source.len() / width;
    if factors == (1.0, 1.0) {
        return Plane { width, height, values: source.iter().map(|&value| value.into()).collect() };
    }
    let (columns, rows) = (taps(width, factors.0), taps(height, factors.1));
    let mut values = Vec::with_capacity(columns.len() * rows.len());
    let mut line = vec![0.0; width];
    for (first, weights) in &rows {
        line.fill(0.0);
        for (row, weight) in source[first * width..].chunks(width).zip(weights) {
            line.iter_mut().zip(row).for_each(|(sum, &value)| *sum += weight * value.into());
        }
        values.extend(
            columns.iter().map(|(first, weights)| line[*first..].iter().zip(weights).map(|(v, w)| v * w).sum::<f32>()),
        );
    }
    Plane { width: columns.len(), height: rows.len(), values }
}

/// For each output pixel along an axis, its first source pixel and the weights from there on.
fn taps(length: usize, factor: f64) -> Vec<(usize, Vec<f32>)> {
    let reach = factor.max(1.0);
    let tap = |index: usize| {
        let centre = ((index as f64 + 0.5) * factor - 0.5).clamp(0.0, (length - 1) as f64);
        let (first, last) = ((centre - reach + 1.0) as usize, ((centre + reach) as usize).min(length - 1));
        let weights = (first..=last).map(|at| reach - (at as f64 - centre).abs());
        let total: f64 = weights.clone().sum();
        (first, weights.map(|weight| (weight / total) as f32).collect())
    };
    (0..((length as f64 / factor).round() as usize).max(1)).map(tap).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reducing_and_warping_keep_coordinates() {
        let ramp = Plane::from_fn(90, 70, |x, y| (x + 2 * y) as f32);
        let probe = Point::new(11.0, 9.0);
        for factor in [1.0, 1.4, 2.0, 3.7] {
            let expected = ramp.value(enlarging(factor).apply(probe));
            assert!((ramp.reduced(factor).value(probe) - expected).abs() < 0.15, "{factor}");
        }
        let turn = Affine::similarity(1.1, 0.3).taking(probe, Point::new(40.5, 30.25));
        assert!((ramp.warped(33, 20, 0.0, |p| turn.apply(p)).value(probe) - 101.0).abs() < 1e-3);
        assert_eq!(ramp.sample(89.0, 69.0), Some(227.0));
        assert_eq!(ramp.sample(89.1, 69.0), None);
    }
}
