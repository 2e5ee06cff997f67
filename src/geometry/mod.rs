//! Points, units, transforms and fitting them.

mod affine;
mod covariance;
mod point;
pub mod random;
mod units;

pub use affine::Affine;
pub use covariance::Covariance;
pub use point::Point;
pub use units::{Mm, Spacing};
