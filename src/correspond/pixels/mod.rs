//! The filters and correlation that every method shares.

mod canny;
mod correlate;
mod detail;
mod field;
mod sums;

pub use canny::canny;
pub use correlate::{Peak, Surface, Template};
pub use detail::detail;
pub use field::{field_of_view, unpadded};

pub use crate::imaging::{Plane, enlarging, weighted_sums};
