//! Point correspondence between two images: control points, five matching methods, and figures of merit.
//! `docs/researcher/matching.md` describes each.

pub mod auto;
pub mod distort;
mod extract;
mod images;
mod matching;
mod options;
mod paper;
mod params;
pub mod pixels;
mod point_table;
mod registration;
mod result;
pub mod significance;
mod stop;
pub mod subtraction;
pub mod warp;

pub use images::{check_image, correspond, correspond_images, decode_pair};
pub use matching::{Found, Matching, Problem, Status, shows};
pub use options::{Options, PointFiles};
pub use paper::paper_reduction;
pub use params::{Extractor, Method, Params};
pub use registration::Registration;
pub use result::{Correspondence, Merit, PointMatch, Transform};
pub use stop::Stop;
