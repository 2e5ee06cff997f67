//! When a detection is refused, and when it comes with a warning.

use std::ops::RangeInclusive;

use super::{FoundLandmark, Warning};
use crate::detect::{Head, Layout};
use crate::error::{Code, Error, Result};
use crate::geometry::{Affine, Spacing};
use crate::imaging::{Film, Grey, MOST_STRETCH, Scale, SpacingSource};

const LEAST_SIDE: usize = 128;

/// Millimetres of head in a pixel, past which landmarks are doubtful, and past which they are refused.
const COARSE_MM: f64 = 0.55;
const TOO_COARSE_MM: f64 = 1.0;

/// From a small child at life size to a large adult, magnified. The model's own mean head is the measure, since a
/// model may have any landmarks. `measure` warns of about the same sizes in any tracing, against its schematic head.
const TIMES_MODELS_HEAD: RangeInclusive<f64> = 0.6..=1.6;

pub fn enough_pixels(image: &Grey) -> Result<()> {
    match image.width().min(image.height()) {
        LEAST_SIDE.. => Ok(()),
        _ => Err(too_small(format!("the image has only {} x {} pixels", image.width(), image.height()))),
    }
}

/// A pixel's height over its width, as far as the request or the file says.
pub fn aspect(film: &Film, spacing: Option<Spacing>) -> Result<f64> {
    possible_aspect(spacing.map(|spacing| spacing.y() / spacing.x()).or(film.pixel_aspect).unwrap_or(1.0))
}

pub fn possible_aspect(aspect: f64) -> Result<f64> {
    match aspect {
        0.25..=4.0 => Ok(aspect),
        _ => Err(Error::new(
            Code::InvalidSpacing,
            format!("pixels {aspect:.2} times as tall as they are wide are not possible: give the true spacing"),
        )),
    }
}

pub fn no_head() -> Error {
    let detail = "no lateral skull was found in the image: send a lateral cephalogram that shows the whole face";
    Error::new(Code::NotLateralSkull, detail)
}

/// Refuses a head that can't be right, and marks every landmark for review on a film that is doubtful as a whole.
pub fn review(
    head: &Head,
    layout: &Layout,
    aspect: f64,
    scale: &Scale,
    landmarks: &mut [FoundLandmark],
) -> Result<Vec<Warning>> {
    let pixel_mm = 1.0 / head.frame.scale();
    let coarse = format!("a pixel covers about {pixel_mm:.1} mm of the head");
    if pixel_mm > TOO_COARSE_MM {
        return Err(too_small(coarse));
    }
    scale.spacing.map_or(Ok(()), |spacing| head_size(head, spacing, scale.source))?;

    let mut warnings = Vec::new();
    let mut warn = |holds: bool, code: &str, detail: &str| warnings.extend(holds.then(|| Warning::new(code, detail)));
    let stretch = Head::stretch_of(&head.frame.then(&Affine::scaling(1.0, aspect)));
    let (weak, stretched) = (!layout.is_convincing(), stretch.abs() > MOST_STRETCH);
    warn(pixel_mm > COARSE_MM, "low_resolution", &format!("{coarse}: send the film at its full size"));
    warn(weak, "weak_match", "the film looks little like those that the model knows: check every landmark");
    warn(stretched, "stretched", "the head looks stretched, which makes angles wrong: give the spacing of x and of y");
    if weak || stretched || pixel_mm > COARSE_MM {
        landmarks.iter_mut().for_each(|landmark| landmark.review = true);
    }
    warnings.extend(outside_image(landmarks).map(|detail| Warning::new("outside_image", detail)));
    warnings.extend(scale.reason.iter().map(|reason| Warning::new("no_spacing", reason)));
    warnings.extend(scale.disagreement.iter().map(|detail| Warning::new("spacing_disagreement", detail)));
    Ok(warnings)
}

/// The words of the warning of this name, if it holds.
pub fn outside_image(landmarks: &[FoundLandmark]) -> Option<String> {
    let outside: Vec<_> = landmarks.iter().filter(|landmark| landmark.outside).map(|l| l.symbol.as_str()).collect();
    (!outside.is_empty()).then(|| format!("outside the image, and so inferred and not seen: {}", outside.join(", ")))
}

fn head_size(head: &Head, spacing: Spacing, source: Option<SpacingSource>) -> Result<()> {
    let size = head.frame.then(&Affine::scaling(spacing.x(), spacing.y())).scale();
    if TIMES_MODELS_HEAD.contains(&size) {
        return Ok(());
    }
    let whose = if source == Some(SpacingSource::Request) { "the given" } else { "the film's own" };
    let cause = format!("{whose} spacing of {} mm makes the head {size:.2} times the usual size", spacing.y());
    Err(Error::new(Code::InvalidSpacing, format!("{cause}: give the true millimetres per pixel of this image")))
}

fn too_small(cause: String) -> Error {
    Error::new(Code::ImageTooSmall, format!("{cause}: send the film at its full size, at least 600 pixels tall"))
}
