//! Boosted oblivious trees that score every cell of a window at once: their stored form, kernels and learner.

mod kernel;
mod learn;
mod softmax;
mod tree;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod vector;

pub use learn::{Boosting, Round};
pub use softmax::softmax;
pub use tree::Forest;

/// The cells in a window.
pub const CELLS: usize = crate::imaging::Channels::WINDOW.pow(2);
