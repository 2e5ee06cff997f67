//! What a film itself says.

use serde::{Deserialize, Serialize};

use super::{StoredJson, details, patient, stored_type};
use crate::error::Result;
use crate::geometry::Spacing;
use crate::imaging::{FilmScales, SpacingTag};
use crate::store::cases::Details;
use crate::store::json::Versioned;
use crate::tracing::FilmFacts;

pub fn film(facts: &FilmFacts) -> Result<Versioned> {
    let FilmFacts { size, pixel_aspect, scales, ref patient, ids: _ } = *facts;
    Film { size, pixel_aspect, scales: scales.into(), patient: details(patient) }.write()
}

/// Without the DICOM identifiers, which have columns of their own.
pub fn facts(stored: &Versioned) -> Result<FilmFacts> {
    let Film { size, pixel_aspect, scales, patient: tagged } = Film::read(stored)?;
    Ok(FilmFacts { size, pixel_aspect, scales: scales.into(), patient: patient(tagged)?, ids: Default::default() })
}

#[derive(Serialize, Deserialize)]
struct Film {
    size: [usize; 2],
    pixel_aspect: Option<f64>,
    scales: Scales,
    patient: Details,
}

impl StoredJson for Film {
    const VERSION: i64 = 1;
}

stored_type!(struct Scales = FilmScales {
    calibrated: Option<Spacing>,
    ruler: Option<Spacing>,
    estimated: Option<Spacing>,
    detector: Option<Spacing>,
    unspecified: Option<Spacing>,
    unreadable: Option<Tag> => option,
});
stored_type!(enum Tag = SpacingTag { Pixel, Imager, Scanned });
