//! Detection by a method of 2014. These answer for any image, so the built-in detector first checks that the image is
//! one for which their answer means something. It gives them no position.

use super::{Findings, FoundLandmark, Warning, checks};
use crate::baselines::{Baseline, Framed, Framing};
use crate::detect::Scanner;
use crate::error::{Code, Error, Result};
use crate::geometry::Point;
use crate::model::Model;

/// Well past the error of the head search's rough landmarks.
const DISPUTED_MM: f64 = 12.0;

pub fn find(
    framing: &Framing,
    baseline: &Baseline,
    labels: &[String],
    scanner: Scanner,
    aspect: f64,
) -> Result<Findings> {
    let (finder, known) = Model::head_finder()?;
    let layout = finder.best_head(scanner, aspect).filter(|layout| layout.is_head());
    let layout = layout.ok_or_else(checks::no_head)?;
    let (film, head) = (scanner.film, layout.head);
    let inside = |points: &[Point]| points.iter().all(|&point| point.is_finite() && scanner.depth(point) >= 0.0);
    if let Some(fault) = framing.fault(&Framed { film, aspect, head }) {
        return Err(refusal(&fault));
    }
    if !inside(&layout.points) {
        return Err(refusal("the image cuts off part of the face"));
    }
    let (sheet, to_film) = framing.sheet(film, aspect);
    let points: Vec<_> = baseline.locate(&sheet).into_iter().map(|point| to_film.apply(point)).collect();
    if !inside(&points) {
        return Err(refusal("the method puts a landmark outside the image"));
    }
    let landmarks = points.iter().enumerate().map(|(index, &at)| FoundLandmark::unvouched(labels, index, at)).collect();
    let detail = "this model's method gives no uncertainty and can't tell when it is wrong: check every landmark";
    let mut warnings = vec![Warning::new("no_uncertainty", detail)];
    let far = |(label, point): (&String, &Point)| {
        let rough = layout.points[known.iter().position(|own| own == label)?];
        (point.distance(rough) > DISPUTED_MM * head.frame.scale()).then(|| label.clone())
    };
    let disputed = Vec::from_iter(labels.iter().zip(&points).filter_map(far)).join(", ");
    if !disputed.is_empty() {
        let detail = format!("over {DISPUTED_MM} mm from where the default model roughly puts them: {disputed}");
        warnings.push(Warning::new("disputed", detail));
    }
    Ok(Findings { layout, head, landmarks, warnings, maps: Vec::new() })
}

fn refusal(cause: &str) -> Error {
    let cure = "a method of 2014 needs a film framed like its training films, so use the default model";
    Error::new(Code::UnlikeTrainingFilms, format!("{cause}: {cure}"))
}
