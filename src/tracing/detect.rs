//! A film to its first record, by a model.

use std::f64::consts::FRAC_PI_2;
use std::path::Path;

use super::{
    Detection, DetectorNotes, Doubt, Ellipse, FilmFacts, GivenDetails, ModelInfo, Origin, Pose, Record, RecordedPoint,
};
use crate::detect::{Head, ScoreMap};
use crate::error::{Code, Error, Result};
use crate::geometry::round;
use crate::imaging::{self, Film};
use crate::model::Model;
use crate::model::find::{DetectOptions, Findings, FoundPoint, find};
use crate::simd::Simd;

impl Record {
    /// The record, and the score map behind each of the model's labels. The methods of 2014 give no maps.
    pub fn detect(
        model: &Model,
        film: &Film,
        options: &DetectOptions,
        details: &GivenDetails,
        simd: Simd,
    ) -> Result<(Self, Vec<ScoreMap>)> {
        let mut facts = FilmFacts::of(film);
        let patient = details.resolve(&facts.patient)?;
        let Findings { located, scale, training_film } = find(model, film, options, simd)?;
        facts.scales.ruler = scale.ruler;
        let pixel_mm = 1.0 / located.head.frame.scale();
        let doubts = [
            model.contents.method.baseline().map(|_| Doubt::NoUncertainty),
            (!located.disputed.is_empty()).then_some(Doubt::Disputed(located.disputed)),
            (pixel_mm > COARSE_MM).then_some(Doubt::Coarse(round(pixel_mm, 1))),
            located.weak_match.then_some(Doubt::WeakMatch),
            training_film.then_some(Doubt::TrainingFilm),
        ];
        let detector = DetectorNotes {
            model: Some(ModelInfo { name: model.name.clone(), version: model.version.clone() }),
            pose: Some(pose(&located.head)),
            head_aspect: Some(round(located.head_aspect, 3)),
            doubts: doubts.into_iter().flatten().collect(),
        };
        let points = model.contents.labels.iter().zip(&located.points).enumerate().map(point).collect();
        let scale = scale.spacing.zip(scale.source);
        let mut record = Self { film: facts, detector, points, scale, patient, ..Self::default() };
        record.trace_outlines(film);
        Ok((record, located.maps))
    }
}

/// [`Record::detect`] for a caller who wants only the result, and has no patient's details.
pub fn examine(model: &Model, film: &Film, options: &DetectOptions, simd: Simd) -> Result<(Detection, Vec<ScoreMap>)> {
    let (record, maps) = Record::detect(model, film, options, &GivenDetails::default(), simd)?;
    Ok((record.detection(None), maps))
}

pub fn detect(model: &Model, bytes: &[u8], options: &DetectOptions) -> Result<Detection> {
    detect_film(model, &imaging::decode(bytes)?, options)
}

pub fn detect_film(model: &Model, film: &Film, options: &DetectOptions) -> Result<Detection> {
    examine(model, film, options, Simd::best()).map(|(detection, _)| detection)
}

/// Refuses a file that is too large before reading it.
pub fn read_film(path: &Path) -> Result<Film> {
    if path.metadata().is_ok_and(|file| file.len() > imaging::MAX_IMAGE_BYTES as u64) {
        return Err(Error::new(Code::TooLarge, format!("the file is over {} MB", imaging::MAX_IMAGE_BYTES >> 20)));
    }
    imaging::decode(&std::fs::read(path).map_err(|cause| Error::file(path, cause))?)
}

/// Millimetres of head in a pixel, past which landmarks are doubtful.
const COARSE_MM: f64 = 0.55;

fn point((index, (label, found)): (usize, (&String, &FoundPoint))) -> RecordedPoint {
    RecordedPoint {
        radius95_px: found.spread.map(|(_, radius)| round(radius, 2)),
        ellipse95: found.spread.map(|(spread, _)| Ellipse::of(spread)),
        review: found.review,
        ..RecordedPoint::new(label, index + 1, found.at.rounded(2), Origin::Found)
    }
}

fn pose(head: &Head) -> Pose {
    let quarters = (head.turn() / FRAC_PI_2).round();
    Pose {
        mirrored: head.mirrored(),
        quarter_turns: quarters.rem_euclid(4.0) as u8,
        tilt_deg: round((head.turn() - quarters * FRAC_PI_2).to_degrees(), 1),
        negative: head.negative,
    }
}
