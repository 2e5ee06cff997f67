//! Overlays, charts and reports.

pub mod chart;
pub mod film;
pub mod overlay;
pub mod report;
pub mod rings;
pub mod svg;
pub mod text;
