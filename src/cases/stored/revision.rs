//! One revision: its points and outlines, its scale, and what the detector said.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{StoredJson, details, film, patient, stored_type};
use crate::error::Result;
use crate::geometry::{Point, Spacing};
use crate::imaging::SpacingSource;
use crate::outline;
use crate::store::cases::Details;
use crate::store::cases::revisions::RevisionRow;
use crate::store::events::Actor;
use crate::store::json::Versioned;
use crate::store::now;
use crate::tracing::{self, Record};

/// A revision that is made now.
pub fn revision_row(number: u32, record: &Record, author: &Actor, change: String) -> Result<RevisionRow> {
    let Record { film: _, detector, points, removed, outlines, scale, patient, confirmed_patient, population, note } =
        record;
    let contents = Contents {
        points: points.iter().cloned().map(Into::into).collect(),
        removed: removed.clone(),
        outlines: outlines.iter().map(Into::into).collect(),
        scale: scale.map(|(spacing, source)| (spacing, source.into())),
        detector: detector.clone().into(),
        confirmed_patient: confirmed_patient.as_ref().map(details),
        stated_age: patient.stated_age,
        population: population.clone(),
        note: note.clone(),
    };
    Ok(RevisionRow {
        number,
        created_at: now(),
        author: author.clone(),
        change,
        details: details(patient),
        contents: contents.write()?,
    })
}

pub fn record(film: &Versioned, contents: &Versioned, details: Details) -> Result<Record> {
    let Contents { points, removed, outlines, scale, detector, confirmed_patient, stated_age, population, note } =
        Contents::read(contents)?;
    Ok(Record {
        film: film::facts(film)?,
        detector: detector.into(),
        points: points.into_iter().map(Into::into).collect(),
        removed,
        outlines: outlines.into_iter().map(Into::into).collect(),
        scale: scale.map(|(spacing, source)| (spacing, source.into())),
        patient: patient(Details { stated_age, ..details })?,
        confirmed_patient: confirmed_patient.map(patient).transpose()?,
        population,
        note,
    })
}

#[derive(Serialize, Deserialize)]
struct Contents {
    points: Vec<Landmark>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    removed: BTreeSet<String>,
    #[serde(default)]
    outlines: Vec<Outline>,
    scale: Option<(Spacing, Source)>,
    detector: Detector,
    confirmed_patient: Option<Details>,
    /// The patient's other details are columns of the revision's row.
    stated_age: Option<u8>,
    population: Option<String>,
    note: Option<String>,
}

impl StoredJson for Contents {
    const VERSION: i64 = 1;
}

#[derive(Serialize, Deserialize)]
struct Outline {
    name: String,
    points: Vec<[f64; 2]>,
    unseen: Vec<[usize; 2]>,
    anchors: Vec<(String, Point)>,
}

impl From<&outline::Outline> for Outline {
    fn from(live: &outline::Outline) -> Self {
        let points = live.points.iter().map(|at| [at.x, at.y]).collect();
        Self { name: live.name.clone(), points, unseen: live.unseen(), anchors: live.anchors.clone() }
    }
}

impl From<Outline> for outline::Outline {
    fn from(Outline { name, points, unseen, anchors }: Outline) -> Self {
        let seen = outline::seen_outside(&unseen, points.len());
        Self { name, points: points.into_iter().map(|[x, y]| Point::new(x, y)).collect(), seen, anchors }
    }
}

stored_type!(struct Landmark = tracing::RecordedPoint {
    number: usize,
    symbol: String,
    name: String,
    at: Point,
    origin: Origin => into,
    radius95_px: Option<f64>,
    ellipse95: Option<Ellipse> => option,
    review: bool,
});
stored_type!(enum Origin = tracing::Origin { Found, Confirmed, Placed, Imported, Derived });
stored_type!(struct Ellipse = tracing::Ellipse { semi_major_px: f64, semi_minor_px: f64, angle_deg: f64 });
stored_type!(enum Source = SpacingSource { Request, Dicom, Ruler, DicomDetector, DicomUnspecified });

stored_type!(struct Detector = tracing::DetectorNotes {
    model: Option<Model> => option,
    pose: Option<Pose> => option,
    head_aspect: Option<f64>,
    doubts: Vec<Doubt> => list,
});
stored_type!(struct Model = tracing::ModelInfo { name: String, version: String });
stored_type!(struct Pose = tracing::Pose { mirrored: bool, quarter_turns: u8, tilt_deg: f64, negative: bool });
stored_type!(enum Doubt = tracing::Doubt {
    Refused(cause: String),
    NoUncertainty,
    Disputed(labels: Vec<String>),
    Coarse(pixel_mm: f64),
    WeakMatch,
    StretchedAt(aspect: f64),
    TrainingFilm,
    OtherImageNamed,
    Misplaced(mm: f64),
});
