//! Bytes to a grey film with its spacing; pyramids, warps and feature channels.

mod decode;
mod grey;
mod scale;

pub use decode::*;
pub use grey::Grey;
pub use scale::*;
