//! The float image, and the filters and correlation that every method shares.

mod canny;
mod correlate;
mod detail;
mod field;
mod filter;
mod kernel;
mod plane;

pub use canny::canny;
pub use correlate::{Peak, Surface, Template};
pub use detail::detail;
pub use field::{field_of_view, unpadded};
pub use kernel::weighted_sums;
pub use plane::{Plane, enlarging};
