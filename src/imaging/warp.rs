//! An image along an affine transform. Positions outside it take the nearest edge pixel.

use super::sample::{RUN, sample_run};
use super::{Grey, Pyramid};
use crate::geometry::{Affine, Point};
use crate::simd::Simd;

impl Pyramid<'_> {
    /// The image whose pixel `p` shows this one at `to_source.apply(p)`.
    pub fn warp(&self, to_source: &Affine, width: usize, height: usize) -> Grey {
        let (level, to_level) = self.level_for(to_source.scale());
        level.warp(&to_source.then(&to_level), width, height)
    }
}

impl Grey {
    /// Like [`Pyramid::warp`], but with nothing done against aliasing.
    pub fn warp(&self, to_source: &Affine, width: usize, height: usize) -> Grey {
        let mut pixels = vec![0; width * height];
        let mut run = [0; RUN];
        for (y, row) in pixels.chunks_exact_mut(width).enumerate() {
            for (index, pixels) in row.chunks_mut(RUN).enumerate() {
                let start = to_source.apply(Point::new((index * RUN) as f64, y as f64));
                sample_run(Simd::best(), self, [start, to_source.x, Point::default()], &mut run);
                pixels.iter_mut().zip(&run).for_each(|(pixel, value)| *pixel = ((value + 8) >> 4) as u8);
            }
        }
        Grey::new(width, height, pixels)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_identity_copies_the_image() {
        let mut random = fastrand::Rng::with_seed(1);
        let image = Grey::from_fn(300, 41, |_, _| random.u8(..));
        assert_eq!(Pyramid::new(&image).warp(&Affine::IDENTITY, 300, 41), image);
    }

    #[test]
    fn a_ramp_is_read_at_the_right_place_at_any_scale() {
        let image = Grey::from_fn(256, 256, |x, y| ((x + y) / 2) as u8);
        let pyramid = Pyramid::new(&image);
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..50 {
            let to_source = Affine::similarity(0.3 + random.f64() * 9.0, random.f64() * 7.0)
                .taking(Point::new(7.0, 7.0), Point::new(128.0, 120.0));
            let warped = pyramid.warp(&to_source, 15, 15);
            for (x, y) in [(0, 0), (14, 3), (7, 7), (2, 14)] {
                let source = to_source.apply(Point::new(x as f64, y as f64));
                assert!((f64::from(warped.at(x, y)) - (source.x + source.y) / 2.0).abs() < 1.5);
            }
        }
    }

    #[test]
    fn tiny_images_and_far_positions_are_safe() {
        for (width, height) in [(1, 1), (1, 9), (9, 1), (2, 2)] {
            let image = Grey::from_fn(width, height, |_, _| 9);
            let far = Affine::similarity(1e9, 1.0).taking(Point::default(), Point::new(-1e12, f64::NAN));
            assert_eq!(Pyramid::new(&image).warp(&far, 3, 3).pixels().len(), 9);
        }
    }
}
