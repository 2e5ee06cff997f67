//! Small convolutional networks that score a landmark's window, each with its learner.
//!
//! Their errors differ from the forests', so the blend beats both.

mod aligned;
mod input;
mod layer;
mod learn;
mod multiply;
mod optimiser;
mod patch;
mod run;
mod unet;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod vector;
mod winograd;

pub use self::learn::Pass;
pub use self::patch::{PatchLearner, PatchNetwork};
pub use self::unet::{Architecture, Level, UNet, UNetLearner, UNetPass, Window};
