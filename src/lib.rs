//! Cephalometric landmarks, measurements and scoring. `docs/architecture.md` is the map of these modules.

pub mod analysis;
pub mod api;
pub mod auth;
pub mod baselines;
pub mod challenge;
pub mod cli;
pub mod correspond;
pub mod detect;
pub mod error;
pub mod forest;
pub mod geometry;
pub mod imaging;
pub mod jobs;
pub mod landmarks;
pub mod model;
pub mod render;
pub mod score;
pub mod settings;
pub mod shape;
pub mod simd;
pub mod stats;
pub mod store;
pub mod superimpose;
pub mod tasks;
pub mod train;
pub mod web;
