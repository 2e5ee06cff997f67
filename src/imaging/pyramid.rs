use super::Grey;
use crate::geometry::{Affine, Point};
use crate::simd::Simd;

/// An image at full size and at each halving of it, so that it can be sampled at any scale without aliasing.
pub struct Pyramid<'a> {
    full: std::borrow::Cow<'a, Grey>,
    halvings: Vec<Grey>,
}

impl<'a> Pyramid<'a> {
    pub fn new(image: &'a Grey) -> Self {
        Self { halvings: halvings(image), full: std::borrow::Cow::Borrowed(image) }
    }

    pub fn owning(image: Grey) -> Self {
        Self { halvings: halvings(&image), full: std::borrow::Cow::Owned(image) }
    }

    pub fn image(&self) -> &Grey {
        &self.full
    }

    /// The level whose pixels are nearest to `step` full-size pixels wide, and the way from full-size coordinates to it.
    pub fn level_for(&self, step: f64) -> (&Grey, Affine) {
        let level = (step.log2().round() as usize).min(self.halvings.len());
        let shrink = 0.5f64.powi(level as i32);
        let corner = Point::new(-0.5, -0.5);
        let image = level.checked_sub(1).map_or(self.image(), |index| &self.halvings[index]);
        (image, Affine::scaling(shrink, shrink).taking(corner, corner))
    }
}

fn halvings(image: &Grey) -> Vec<Grey> {
    std::iter::successors(halve(image), halve).collect()
}

fn halve(image: &Grey) -> Option<Grey> {
    let (width, height) = (image.width() / 2, image.height() / 2);
    if width.min(height) < 4 {
        return None;
    }
    let mut pixels = vec![0; width * height];
    Simd::best().run(
        #[inline(always)]
        || {
            for (y, row) in pixels.chunks_exact_mut(width).enumerate() {
                let (above, below) = (image.row(2 * y).as_chunks().0, image.row(2 * y + 1).as_chunks().0);
                for ((pixel, &above), &below) in row.iter_mut().zip(above).zip(below) {
                    let (above, below) = (u16::from_le_bytes(above), u16::from_le_bytes(below));
                    *pixel = (((above & 255) + (above >> 8) + (below & 255) + (below >> 8) + 2) >> 2) as u8;
                }
            }
        },
    );
    Some(Grey::new(width, height, pixels))
}
