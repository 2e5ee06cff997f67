//! Measurements, norms, classes and the summary. `docs/clinic/own-analyses.md` describes the files that define them.

mod file;
mod findings;
mod folder;
mod formula;
mod frame;
pub mod isbi;
mod known;
mod library;
mod loader;
mod measurement;
mod norm;
mod population;
mod row;
mod size;
mod summary;
mod terms;
mod unit;
mod values;

pub use findings::{AnalysisResult, Findings, Subject, add_texts};
pub use frame::Frame;
pub use known::{KnownLandmark, KnownLandmarks};
pub use library::Analyses;
pub use measurement::{Measurement, TracedPoint};
pub use norm::{Enlargement, Sex};
pub use population::{DEFAULT_POPULATION, PopulationInfo};
pub use row::{AnalysisRow, Level};
pub use size::HeadSize;
pub use summary::{Certainty, Finding};
pub use unit::Unit;
pub use values::{Calculator, Quantity};

pub use crate::landmarks::SCHEMATIC_HEAD;
