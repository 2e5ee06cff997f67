//! A film's bytes to its landmarks.

mod checks;
mod result;
pub mod score_maps;

use std::f64::consts::FRAC_PI_2;

use serde::{Deserialize, Serialize};

pub use self::result::*;
use crate::detect::{Fingerprint, Head, Scanner, ScoreMap, Verdict};
use crate::error::Result;
use crate::geometry::{Point, Spacing, round};
use crate::imaging::{self, Film, Pyramid};
use crate::landmarks::{LandmarkSet, Tracing, catalog};
use crate::model::{Method, Model};
use crate::simd::Simd;

pub fn detect(model: &Model, bytes: &[u8], options: &DetectOptions) -> Result<Detection> {
    detect_film(model, &imaging::decode(bytes)?, options)
}

pub fn detect_film(model: &Model, film: &Film, options: &DetectOptions) -> Result<Detection> {
    examine(model, film, options, Simd::best()).map(|(detection, _)| detection)
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DetectOptions {
    pub spacing: Option<Spacing>,
    /// The distance between the marks of a ruler that doesn't show it.
    pub ruler_pitch_mm: Option<f64>,
}

/// The detection, and the score map behind each of its landmarks.
pub fn examine(model: &Model, film: &Film, options: &DetectOptions, simd: Simd) -> Result<(Detection, Vec<ScoreMap>)> {
    let Method::Sella(detector, calibration) = &model.contents.method;
    checks::enough_pixels(&film.grey)?;
    let pyramid = Pyramid::new(&film.grey);
    let scanner = Scanner { film: &pyramid, simd, fold: None };
    let aspect = checks::aspect(film, options.spacing)?;
    let layout = detector.best_head(scanner, aspect).filter(|layout| layout.is_head());
    let found = layout.as_ref().and_then(|layout| detector.refine(scanner, layout, aspect));
    let (layout, (head, sightings)) = layout.zip(found).ok_or_else(checks::no_head)?;

    let judge = |(landmark, sighting)| calibration.judge(scanner, &head, landmark, sighting);
    let verdicts: Vec<_> = sightings.iter().enumerate().map(judge).collect();
    let points: Vec<_> = verdicts.iter().map(|verdict| verdict.estimate.point).collect();
    let head = head.refit(detector.shape.mean(), &points, aspect).unwrap_or(head);
    let labels = &model.contents.labels;
    let nasion = labels.iter().position(|label| label == "N").map(|index| points[index]);
    let ruler_frame = nasion.map(|nasion| head.frame.taking(Point::default(), nasion));
    let scale = imaging::choose_scale(film, options.spacing, options.ruler_pitch_mm, ruler_frame.as_ref());

    let mut landmarks: Vec<_> = verdicts.iter().enumerate().map(|(i, verdict)| landmark(labels, i, verdict)).collect();
    let mut warnings = checks::review(&head, &layout, aspect, &scale, &mut landmarks)?;
    let print = Fingerprint::of(&pyramid, &head);
    if model.contents.training_films.iter().any(|known| known.matches(&print)) {
        let detail = "the model was trained on this film, so its accuracy here says nothing about other films";
        warnings.push(Warning::new("training_film", detail));
    }
    let detection = Detection {
        model: Some(ModelInfo { name: model.name.clone(), version: model.version.clone() }),
        image: ImageInfo::of(film, &scale),
        pose: Some(pose(&head)),
        landmarks,
        warnings,
    };
    Ok((detection, sightings.into_iter().map(|sighting| sighting.map).collect()))
}

/// Named detections as one set, with every landmark that any of them has, for writing in some format.
pub fn landmark_set<'a>(detections: impl IntoIterator<Item = (&'a str, &'a Detection)> + Clone) -> LandmarkSet {
    let all = detections.clone().into_iter().flat_map(|(_, detection)| &detection.landmarks);
    let numbered: std::collections::BTreeSet<_> = all.map(|landmark| (landmark.number, &landmark.symbol)).collect();
    let labels: indexmap::IndexSet<_> = numbered.into_iter().map(|(_, symbol)| symbol.clone()).collect();
    let tracing = |(name, detection): (&str, &Detection)| {
        let find = |label: &String| detection.landmarks.iter().find(|landmark| landmark.symbol == *label);
        let points = labels.iter().map(|label| find(label).map(|found| Point::new(found.x, found.y))).collect();
        let ImageInfo { width, height, spacing_mm: spacing, .. } = detection.image;
        Tracing { name: name.into(), points, spacing, size: Some([width, height]) }
    };
    LandmarkSet { images: detections.into_iter().map(tracing).collect(), labels: labels.into_iter().collect() }
}

fn landmark(labels: &[String], index: usize, verdict: &Verdict) -> FoundLandmark {
    let (label, Point { x, y }) = (&labels[index], verdict.estimate.point.rounded(2));
    let known = catalog::by_symbol(label);
    let (major, minor, turn) = (verdict.estimate.spread * Ellipse::SIGMAS.powi(2)).axes();
    let [semi_major_px, semi_minor_px, angle_deg] = [major, minor, turn.to_degrees()].map(|value| round(value, 2));
    FoundLandmark {
        number: known.map_or(index + 1, |known| known.number),
        symbol: label.clone(),
        name: known.map_or(label.as_str(), |known| known.name).into(),
        x,
        y,
        radius95_px: Some(round(verdict.radius95, 2)),
        ellipse95: Some(Ellipse { semi_major_px, semi_minor_px, angle_deg }),
        review: verdict.review,
        outside: verdict.outside,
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
