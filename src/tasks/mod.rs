//! One plain function for each thing that a user asks for, from input bytes to result object.

pub mod correspond;
pub mod detect;
pub mod measure;
pub mod score;
pub mod superimpose;
pub mod trial;
