//! When a film is refused.

use std::ops::RangeInclusive;

use super::skew;
use crate::detect::{Detector, Head, Layout, Scanner};
use crate::error::{Code, Error, Result};
use crate::geometry::{Affine, Spacing};
use crate::imaging::{Film, Scale, SpacingSource};

const LEAST_SIDE: usize = 128;

/// Millimetres of head in a pixel, past which no landmark can be trusted.
const TOO_COARSE_MM: f64 = 1.0;

/// From a small child at life size to a large adult, magnified. The model's own mean head is the measure, since a
/// model may have any landmarks. `measure` warns of about the same sizes in any tracing, against its schematic head.
const TIMES_MODELS_HEAD: RangeInclusive<f64> = 0.6..=1.6;

pub fn enough_pixels([width, height]: [usize; 2]) -> Result<()> {
    match width.min(height) {
        LEAST_SIDE.. => Ok(()),
        _ => Err(too_small(format!("the image has only {width} x {height} pixels"))),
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

/// The one head in the image, thumbnails aside, if it is seen squarely.
pub fn only_head(detector: &Detector, scanner: Scanner, aspect: f64) -> Result<Layout> {
    let mut layout = detector.best_head(scanner, aspect).filter(Layout::is_head).ok_or_else(no_head)?;
    while let Some(other) = detector.other_head(scanner, &layout.head, aspect) {
        if layout.head.frame.scale() >= Detector::THUMBNAIL * other.head.frame.scale() {
            let detail = "the image shows more than one head: crop it to the film that you want traced";
            return Err(Error::new(Code::SeveralHeads, detail));
        }
        layout = other;
    }
    let degrees = skew::degrees(scanner.film, &layout.points, layout.head.frame.scale(), aspect);
    if degrees > skew::MOST_DEGREES {
        let cause =
            format!("the film's edges are {degrees:.0}° out of square, so its angles and lengths would be wrong");
        let cure = "send the original file, scan the film, or photograph it from straight ahead";
        return Err(Error::new(Code::SkewedPhoto, format!("{cause}: {cure}")));
    }
    Ok(layout)
}

pub fn no_head() -> Error {
    let detail = "no lateral skull was found in the image: send a lateral cephalogram that shows the whole face";
    Error::new(Code::NotLateralSkull, detail)
}

/// Refuses a head that has too few pixels, or that the spacing makes impossibly large or small.
pub fn head_size(head: &Head, scale: &Scale) -> Result<()> {
    let pixel_mm = 1.0 / head.frame.scale();
    if pixel_mm > TOO_COARSE_MM {
        return Err(too_small(format!("a pixel covers about {pixel_mm:.1} mm of the head")));
    }
    let Some(spacing) = scale.spacing else { return Ok(()) };
    let size = head.frame.then(&Affine::scaling(spacing.x(), spacing.y())).scale();
    if TIMES_MODELS_HEAD.contains(&size) {
        return Ok(());
    }
    let whose = if scale.source == Some(SpacingSource::Request) { "the given" } else { "the film's own" };
    let cause = format!("{whose} spacing of {} mm makes the head {size:.2} times the usual size", spacing.y());
    Err(Error::new(Code::InvalidSpacing, format!("{cause}: give the true millimetres per pixel of this image")))
}

fn too_small(cause: String) -> Error {
    Error::new(Code::ImageTooSmall, format!("{cause}: send the film at its full size, at least 600 pixels tall"))
}
