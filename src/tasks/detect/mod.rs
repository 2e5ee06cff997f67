//! A film's bytes to its landmarks.

mod baseline;
mod checks;
mod result;
pub mod score_maps;

use std::f64::consts::FRAC_PI_2;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub(super) use self::checks::{outside_image, possible_aspect};
pub use self::result::*;
use crate::detect::{Calibration, Detector, Fingerprint, Head, Layout, Scanner, ScoreMap, Verdict};
use crate::error::{Code, Error, Result};
use crate::geometry::{Point, Spacing, round};
use crate::imaging::{self, Film, Pyramid, SpacingSource};
use crate::landmarks::{LandmarkSet, Tracing};
use crate::model::{Method, Model};
use crate::simd::Simd;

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

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DetectOptions {
    pub spacing: Option<Spacing>,
    /// The distance between the marks of a ruler that doesn't show it.
    pub ruler_pitch_mm: Option<f64>,
}

/// The detection, and the score map behind each of its landmarks. The methods of 2014 give no maps.
pub fn examine(model: &Model, film: &Film, options: &DetectOptions, simd: Simd) -> Result<(Detection, Vec<ScoreMap>)> {
    checks::enough_pixels(&film.grey)?;
    let pyramid = Pyramid::new(&film.grey);
    let scanner = Scanner { film: &pyramid, simd, fold: None };
    let (aspect, labels) = (checks::aspect(film, options.spacing)?, &model.contents.labels);
    let Findings { layout, head, mut landmarks, mut warnings, maps } = match &model.contents.method {
        Method::Sella(detector, calibration) => find(detector, calibration, labels, scanner, aspect)?,
        Method::Baseline(framing, baseline) => baseline::find(framing, baseline, labels, scanner, aspect)?,
    };
    let nasion = landmarks.iter().find(|landmark| landmark.symbol == "N");
    let ruler_frame = nasion.map(|nasion| head.frame.taking(Point::default(), nasion.at()));
    let scale = imaging::choose_scale(film, options.spacing, options.ruler_pitch_mm, ruler_frame.as_ref());

    warnings.extend(checks::review(&head, &layout, aspect, &scale, &mut landmarks)?);
    let print = Fingerprint::of(&pyramid, &head);
    if model.contents.training_films.iter().any(|known| known.matches(&print)) {
        let detail = "the model was trained on this film, so its accuracy here says nothing about other films";
        warnings.push(Warning::new("training_film", detail));
    }
    let detection = Detection {
        model: Some(ModelInfo { name: model.name.clone(), version: model.version.clone() }),
        image: ImageInfo::of(film, &scale),
        ruler_spacing_mm: scale.ruler.filter(|_| scale.source != Some(SpacingSource::Ruler)),
        pose: Some(pose(&head)),
        landmarks,
        warnings,
    };
    Ok((detection, maps))
}

/// What a method found, before the checks that all methods share.
struct Findings {
    layout: Layout,
    head: Head,
    landmarks: Vec<FoundLandmark>,
    warnings: Vec<Warning>,
    maps: Vec<ScoreMap>,
}

fn find(
    detector: &Detector,
    calibration: &Calibration,
    labels: &[String],
    scanner: Scanner,
    aspect: f64,
) -> Result<Findings> {
    let layout = detector.best_head(scanner, aspect).filter(|layout| layout.is_head());
    let found = layout.as_ref().and_then(|layout| detector.refine(scanner, layout, aspect));
    let (layout, (head, sightings)) = layout.zip(found).ok_or_else(checks::no_head)?;

    let judge = |(landmark, sighting)| calibration.judge(scanner, &head, landmark, sighting);
    let verdicts: Vec<_> = sightings.iter().enumerate().map(judge).collect();
    let points: Vec<_> = verdicts.iter().map(|verdict| verdict.estimate.point).collect();
    let head = head.refit(detector.shape.mean(), &points, aspect).unwrap_or(head);
    let landmarks = verdicts.iter().enumerate().map(|(i, verdict)| landmark(labels, i, verdict)).collect();
    let maps = sightings.into_iter().map(|sighting| sighting.map).collect();
    Ok(Findings { layout, head, landmarks, warnings: Vec::new(), maps })
}

/// Named detections as one set, with every landmark that any of them has, for writing in some format.
pub fn landmark_set<'a>(detections: impl IntoIterator<Item = (&'a str, &'a Detection)> + Clone) -> LandmarkSet {
    let all = detections.clone().into_iter().flat_map(|(_, detection)| &detection.landmarks);
    let numbered: std::collections::BTreeSet<_> = all.map(|landmark| (landmark.number, &landmark.symbol)).collect();
    let labels: indexmap::IndexSet<_> = numbered.into_iter().map(|(_, symbol)| symbol.clone()).collect();
    let tracing = |(name, detection): (&str, &Detection)| {
        let points = labels.iter().map(|label| detection.landmark(label).map(FoundLandmark::at)).collect();
        let ImageInfo { width, height, spacing_mm: spacing, .. } = detection.image;
        Tracing { name: name.into(), points, spacing, size: Some([width, height]), result: None }
    };
    LandmarkSet { images: detections.into_iter().map(tracing).collect(), labels: labels.into_iter().collect() }
}

fn landmark(labels: &[String], index: usize, verdict: &Verdict) -> FoundLandmark {
    let (major, minor, turn) = (verdict.estimate.spread * Ellipse::SIGMAS.powi(2)).axes();
    let [semi_major_px, semi_minor_px, angle_deg] = [major, minor, turn.to_degrees()].map(|value| round(value, 2));
    FoundLandmark {
        radius95_px: Some(round(verdict.radius95, 2)),
        ellipse95: Some(Ellipse { semi_major_px, semi_minor_px, angle_deg }),
        review: verdict.review,
        outside: verdict.outside,
        ..FoundLandmark::unvouched(labels, index, verdict.estimate.point)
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
