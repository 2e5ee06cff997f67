//! Laying a patient's later film on an earlier one, by a turn and a shift alone, and what moved between the two.
//!
//! Each pair is `[before, after]`. Lengths are millimetres in a film's upright frame: y down, the face to the right.

mod base;
mod change;
mod checks;
mod movement;
mod pair;
mod result;
mod series;
pub mod structure;
mod upright;
mod visit;

pub use base::Base;
pub use movement::{Alignment, Movement};
pub use pair::{Options, Pair};
pub use result::{FitQuality, Horizontal, LandmarkMovement, MeasurementChange, Superimposition, Transform};
pub use series::{Layer, MAX_FILMS, Placement, Series, Stage};
pub use upright::{UprightLandmark, UprightTracing};
pub use visit::Visit;
