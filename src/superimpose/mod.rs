//! Laying a patient's later film on an earlier one, by a turn and a shift alone, and what moved between the two.
//!
//! Each pair is `[before, after]`. Lengths are millimetres in a film's upright frame: y down, the face to the right.

mod base;
mod colours;
mod head;
mod movement;
pub mod structure;

pub use base::Base;
pub use colours::{Show, two_colours};
pub use head::{Head, Spot};
pub use movement::{Alignment, Movement};
