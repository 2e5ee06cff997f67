//! Points, units, transforms and fitting them.

mod affine;
mod covariance;
mod moments;
mod point;
pub mod random;
mod units;

pub use affine::Affine;
pub use covariance::Covariance;
pub use moments::Moments;
pub use point::Point;
pub use units::{Mm, Spacing};

/// To so many decimals, for results that people read. Never minus zero.
pub fn round(value: f64, decimals: i32) -> f64 {
    (value * 10f64.powi(decimals)).round() / 10f64.powi(decimals) + 0.0
}
