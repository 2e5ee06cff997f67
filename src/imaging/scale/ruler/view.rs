use crate::geometry::{Affine, Point};
use crate::imaging::{Grey, MOST_STRETCH, Pyramid};

/// Marks are read on pixels of about this size.
const PIXEL_MM: f64 = 0.17;

/// The film in rough millimetres that are the same in every direction, with y along the ruler.
#[derive(Clone, Copy)]
pub struct View<'a> {
    grey: &'a Grey,
    to_pixels: Affine,
    pub pixel_widths_per_mm: f64,
}

impl<'a> View<'a> {
    /// `None` if the head is stretched in a way that `aspect` doesn't explain: a ruler measures one direction only.
    pub fn of_head(film: &'a Pyramid, head: &Affine, aspect: f64) -> Option<Self> {
        let square = head.then(&Affine::scaling(1.0, aspect));
        let even = (square.x.length() / square.y.length()).ln().abs() <= MOST_STRETCH;
        let y = square.y * (square.scale() / square.y.length());
        let x = Point::new(y.y, -y.x) * square.determinant().signum();
        let (grey, to_level) = film.level_for(PIXEL_MM * head.scale());
        let to_pixels = Affine { x, y, ..square }.then(&Affine::scaling(1.0, 1.0 / aspect)).then(&to_level);
        even.then_some(Self { grey, to_pixels, pixel_widths_per_mm: square.scale() })
    }

    pub fn moved_to(self, origin: Point) -> Self {
        Self { to_pixels: Affine::translation(origin).then(&self.to_pixels), ..self }
    }

    pub fn turned(self, radians: f64) -> Self {
        Self { to_pixels: Affine::similarity(1.0, radians).then(&self.to_pixels), ..self }
    }

    /// Interpolated; beyond the film, its edge goes on.
    pub fn at(&self, x: f64, y: f64) -> f64 {
        self.grey.sample(self.to_pixels.apply(Point::new(x, y))).into()
    }

    /// Adds to `sums` what is [`at`](Self::at) each step along y from `start`.
    pub fn add_column(&self, start: Point, step: f64, sums: &mut [f32]) {
        self.grey.add_samples(self.to_pixels.apply(start), self.to_pixels.y * step, sums);
    }

    /// The nearest pixels to points `step` apart from `start` along x, and 0 beyond the film.
    pub fn coarse_row(&self, start: Point, step: f64) -> impl Iterator<Item = u8> {
        // Fixed point, since the search spends most of its time here.
        let fixed = |point: Point| [point.x, point.y].map(|value| i64::from((value * 65536.0) as i32));
        let [x, y] = fixed(self.to_pixels.apply(start) + Point::new(0.5, 0.5));
        let [dx, dy] = fixed(self.to_pixels.x * step);
        let pixels = self.grey.pixels();
        let width = self.grey.width();
        let height = self.grey.height();
        (0..).map(move |index| {
            let (column, row) = (((x + index * dx) >> 16) as usize, ((y + index * dy) >> 16) as usize);
            if column < width && row < height { pixels[row * width + column] } else { 0 }
        })
    }
}
