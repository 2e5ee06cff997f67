//! Errors and rates of found landmarks against true ones. `docs/researcher/scoring.md` defines each figure.

mod classes;
mod comparison;
mod errors;
mod figures;
mod hints;
mod measurements;
mod options;
mod per_image;
mod raters;
mod summary;
mod truth;

pub use classes::ClassScore;
pub use comparison::Comparison;
pub use errors::{Errors, Metric, Outcome};
pub use figures::Figures;
pub use hints::Hint;
pub use measurements::MeasurementScore;
pub use options::{Limits, Missing, ScoreOptions};
pub use per_image::{ImageScore, PerImage};
pub use raters::{NamedBytes, RaterAgreement, Raters, ScoreReport, score};
pub use summary::{Intervals, LandmarkScore, Score};
pub use truth::Truth;
