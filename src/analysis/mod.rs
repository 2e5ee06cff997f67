//! Measurements, norms and classes.

mod frame;
pub mod isbi;
mod terms;

pub use frame::{Frame, SCHEMATIC_HEAD};
