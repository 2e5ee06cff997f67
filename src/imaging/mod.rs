//! Bytes to a grey film with its spacing; pyramids, warps and feature channels.

mod bend;
pub(crate) mod channels;
mod decode;
mod encode;
mod features;
mod grey;
mod patch;
mod plane;
mod pyramid;
mod sample;
mod scale;
mod warp;

pub use bend::Bent;
pub use channels::{Channels, Symmetry};
pub use decode::*;
pub use encode::{encode_colour_jpeg, encode_colour_png, encode_jpeg, encode_png};
pub use features::Features;
pub use grey::Grey;
pub use patch::{Patch, Placement};
pub use plane::{Plane, enlarging, matching_levels, weighted_sums};
pub use pyramid::Pyramid;
pub use scale::*;
