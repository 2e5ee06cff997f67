use crate::geometry::Point;

/// An 8-bit grey image, row by row.
#[derive(Clone, PartialEq, Eq)]
pub struct Grey {
    width: usize,
    height: usize,
    pixels: Vec<u8>,
}

impl Grey {
    /// # Panics
    /// If a side is zero, or the pixels don't fill the rectangle exactly.
    pub fn new(width: usize, height: usize, pixels: Vec<u8>) -> Self {
        assert!(width > 0 && height > 0 && pixels.len() == width * height, "not a {width} x {height} image");
        Self { width, height, pixels }
    }

    pub fn from_fn(width: usize, height: usize, mut pixel: impl FnMut(usize, usize) -> u8) -> Self {
        let mut pixels = Vec::with_capacity(width * height);
        (0..height).for_each(|y| pixels.extend((0..width).map(|x| pixel(x, y))));
        Self::new(width, height, pixels)
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.height
    }

    pub fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    pub fn pixels_mut(&mut self) -> &mut [u8] {
        &mut self.pixels
    }

    pub fn into_pixels(self) -> Vec<u8> {
        self.pixels
    }

    pub fn row(&self, y: usize) -> &[u8] {
        &self.pixels[y * self.width..][..self.width]
    }

    pub fn at(&self, x: usize, y: usize) -> u8 {
        self.row(y)[x]
    }

    /// Interpolated; beyond the image, its edge goes on.
    #[inline]
    pub fn sample(&self, at: Point) -> f32 {
        let split = |value: f64, size: usize| {
            let value = (value as f32).max(0.0).min((size - 1) as f32);
            let whole = value as u32 as usize;
            (whole, (whole + 1).min(size - 1), value - whole as f32)
        };
        let (left, right, across) = split(at.x, self.width);
        let (top, bottom, down) = split(at.y, self.height);
        let along = |y: usize| {
            let [left, right] = [left, right].map(|x| f32::from(self.pixels[y * self.width + x]));
            left + across * (right - left)
        };
        along(top) + down * (along(bottom) - along(top))
    }

    /// Adds a [`sample`](Self::sample) at each step from `start` to `sums`.
    pub fn add_samples(&self, start: Point, step: Point, sums: &mut [f32]) {
        if self.depth(start).min(self.depth(start + step * sums.len() as f64)) < 2.0 {
            sums.iter_mut().enumerate().for_each(|(index, sum)| *sum += self.sample(start + step * index as f64));
            return;
        }
        // Inside the image nothing needs clamping, and fixed point takes a third of the instructions.
        let [mut x, mut y, dx, dy] = [start.x, start.y, step.x, step.y].map(|value| (value * 65536.0) as i64);
        for sum in sums {
            let square = &self.pixels[(y >> 16) as usize * self.width + (x >> 16) as usize..][..self.width + 2];
            let [across, down] = [x, y].map(|value| i32::from((value >> 8) as u8));
            let mix =
                |from: i32, to: i32, share: i32| (from << 8).wrapping_add(to.wrapping_sub(from).wrapping_mul(share));
            let along = |left: usize| mix(square[left].into(), square[left + 1].into(), across);
            *sum += mix(along(0), along(self.width), down) as f32 / 65536.0;
            x = x.wrapping_add(dx);
            y = y.wrapping_add(dy);
        }
    }

    /// How far inside the image a point lies, in pixels; negative outside it.
    pub fn depth(&self, point: Point) -> f64 {
        depth(self.size(), point)
    }
}

pub(super) fn depth([width, height]: [usize; 2], point: Point) -> f64 {
    let Point { x, y } = point + Point::new(0.5, 0.5);
    x.min(y).min(width as f64 - x).min(height as f64 - y)
}

impl std::fmt::Debug for Grey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Grey({} x {})", self.width, self.height)
    }
}
