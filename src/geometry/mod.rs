//! Points, units, transforms and fitting them.

mod affine;
mod point;
mod units;

pub use affine::Affine;
pub use point::Point;
pub use units::{Mm, Spacing};
