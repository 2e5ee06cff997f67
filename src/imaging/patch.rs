use super::Pyramid;
use super::sample::{RUN, sample_run};
use crate::geometry::{Affine, Point};
use crate::simd::Simd;

/// A square cut from a film at some place, turn and scale, in sixteenths of a grey level.
///
/// Its coordinates count cells of 2 x 2 pixels from its centre.
pub struct Patch {
    pub rows: Box<[[u16; Self::PIXELS]; Self::PIXELS]>,
}

/// Where a patch lies in a film.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    /// From patch coordinates to the film's pixels.
    pub to_film: Affine,
    /// Added to patch coordinates first, times x², xy and y². Training bends patches; detection doesn't.
    pub bend: [Point; 3],
    /// Above 1, the patch is read from a coarser level than its scale asks for.
    pub blur: f64,
    pub negative: bool,
}

impl Placement {
    pub fn new(to_film: Affine, negative: bool) -> Self {
        Self { to_film, bend: Default::default(), blur: 1.0, negative }
    }

    #[inline]
    pub fn apply(&self, p: Point) -> Point {
        self.to_film.apply(p + self.bend[0] * (p.x * p.x) + self.bend[1] * (p.x * p.y) + self.bend[2] * (p.y * p.y))
    }
}

impl Patch {
    pub const PIXELS: usize = RUN;
    pub const CELLS: usize = Self::PIXELS / 2;
    pub const WHITE: u16 = 255 * 16;

    pub fn cut(&mut self, simd: Simd, film: &Pyramid, placement: &Placement) {
        let (level, to_level) = film.level_for(placement.to_film.scale() / 2.0 * placement.blur);
        let placement = Placement { to_film: placement.to_film.then(&to_level), ..*placement };
        let coordinate = |pixel: usize| (pixel as f64 + 0.5 - Self::CELLS as f64) / 2.0;
        // A pixel is half a cell wide.
        let curvature = placement.to_film.apply_to_vector(placement.bend[0]) / 4.0;
        for (y, row) in self.rows.iter_mut().enumerate() {
            let first = placement.apply(Point::new(coordinate(0), coordinate(y)));
            let second = placement.apply(Point::new(coordinate(1), coordinate(y)));
            sample_run(simd, level, [first, second - first - curvature, curvature], row);
        }
        if placement.negative {
            self.rows.as_flattened_mut().iter_mut().for_each(|value| *value = Self::WHITE.wrapping_sub(*value));
        }
    }
}

impl Default for Patch {
    fn default() -> Self {
        Self { rows: Box::new([[0; Self::PIXELS]; Self::PIXELS]) }
    }
}
