//! Point correspondence between two images: control points, five matching methods, and figures of merit.
//! `docs/matching.md` describes each.

pub mod auto;
pub mod distort;
mod extract;
mod matching;
mod paper;
mod params;
pub mod pixels;
mod registration;
pub mod significance;
mod stop;
pub mod subtraction;
pub mod warp;

pub use matching::{Found, Matching, Problem, Status, shows};
pub use paper::paper_reduction;
pub use params::{Extractor, Method, Params};
pub use registration::Registration;
pub use stop::Stop;
