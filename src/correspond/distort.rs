//! The paper's known changes to an image: its two transformations, noise and blur.

use std::f64::consts::TAU;

use super::pixels::Plane;
use crate::geometry::{Affine, Point};
use crate::imaging::Grey;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Distortion {
    Affine(Affine),
    /// Equation 6, with a = 8 and T = 128.
    Sinusoid,
}

impl Distortion {
    /// Equation 5: scale 1.02 and 10 degrees about the centre, then a shift of (5, -5).
    pub fn affine(image: &Grey) -> Self {
        let centre = Point::new(image.width() as f64 - 1.0, image.height() as f64 - 1.0) / 2.0;
        Self::Affine(Affine::similarity(1.02, 10f64.to_radians()).taking(centre, centre + Point::new(5.0, -5.0)))
    }

    pub fn apply(&self, point: Point) -> Point {
        match self {
            Self::Affine(affine) => affine.apply(point),
            Self::Sinusoid => point + Point::new((point.y / 128.0).sin(), (point.x / 128.0).cos()) * 8.0,
        }
    }

    /// The image with each point moved as by [`apply`](Self::apply), on black.
    pub fn image(&self, image: &Grey) -> Grey {
        let source = |point: Point| match self {
            Self::Affine(affine) => affine.inverse().apply(point),
            // Each step cuts the error to a sixteenth.
            Self::Sinusoid => (0..6).fold(point, |guess, _| guess + point - self.apply(guess)),
        };
        Plane::of(image, 1.0).warped(image.width(), image.height(), 0.0, source).to_grey()
    }
}

/// Adds Gaussian noise, whose variance is on a scale where white is one.
pub fn noisy(image: &Grey, variance: f64, seed: u64) -> Grey {
    let mut random = fastrand::Rng::with_seed(seed);
    Grey::from_fn(image.width(), image.height(), |x, y| {
        let normal = (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos();
        (f64::from(image.at(x, y)) + 255.0 * variance.sqrt() * normal).round() as u8
    })
}

/// Gaussian blur, with a standard deviation of half the radius.
pub fn blurred(image: &Grey, radius: f64) -> Grey {
    Plane::of(image, 1.0).blurred(radius as f32 / 2.0).to_grey()
}

/// The peak signal to noise ratio in decibels (equation 11) of two images of one size.
pub fn psnr(clean: &Grey, spoiled: &Grey) -> f64 {
    let squares: f64 =
        clean.pixels().iter().zip(spoiled.pixels()).map(|(&a, &b)| f64::from(a.abs_diff(b)).powi(2)).sum();
    10.0 * (255.0 * 255.0 * clean.pixels().len() as f64 / squares).log10()
}
