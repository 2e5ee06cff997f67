//! Overlays, charts and reports.

pub mod chart;
pub mod rings;
pub mod svg;
pub mod text;
