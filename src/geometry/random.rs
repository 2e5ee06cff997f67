//! Seeded Gaussian numbers and points.

use fastrand::Rng;

use super::Point;

pub fn gaussian(random: &mut Rng) -> f64 {
    gaussian_point(random).x
}

/// Box and Muller's method.
pub fn gaussian_point(random: &mut Rng) -> Point {
    let (sin, cos) = (random.f64() * std::f64::consts::TAU).sin_cos();
    Point::new(cos, sin) * (-2.0 * (1.0 - random.f64()).ln()).sqrt()
}
