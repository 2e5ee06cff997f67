//! A film's record as plain values, the changes to it, and the warnings that follow from it.
//!
//! A [`Record`] is the state. A [`Detection`] and a [`Measured`] are what callers see of it, and are worked out afresh.

mod approval;
mod correct;
mod dates;
mod details;
mod detect;
mod identity;
mod import;
mod measure;
mod note;
mod outlines;
mod pairing;
mod patient;
mod record;
mod reread;
mod result;
mod training;
mod warnings;

pub use self::approval::Approval;
pub use self::correct::{Calibration, PlacedPoint, PointEdits};
pub use self::details::{FilmDetails, Known};
pub use self::detect::{detect, detect_film, examine, read_film};
pub use self::identity::{GivenDetails, PatientEdits};
pub use self::import::{Imported, TracedFilm, from_tracing};
pub use self::measure::{HUMAN_SD_MM, Measured, analyse, half_axes, measure};
pub use self::outlines::DrawnOutline;
pub use self::pairing::Names;
pub use self::patient::Patient;
pub use self::record::{DetectorNotes, Doubt, FilmFacts, Record, RecordedPoint};
pub use self::result::*;
pub use self::warnings::Warning;
pub use crate::model::find::DetectOptions;
