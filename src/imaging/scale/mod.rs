//! Where a film's millimetres come from.

mod ruler;
mod tags;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::ruler::RULER_PITCHES_MM;
pub use self::tags::SpacingTags;
use super::Film;
use crate::geometry::{Affine, Spacing};

/// The share by which two sources of a spacing may differ without a warning.
pub const MAX_DISAGREEMENT: f64 = 0.03;

/// The log of the most that a real head's proportions differ from the mean's. Past it, the pixels are to blame.
pub const MOST_STRETCH: f64 = 0.21;

#[derive(Clone, Debug, PartialEq)]
pub struct Scale {
    pub spacing: Option<Spacing>,
    pub source: Option<SpacingSource>,
    /// Why there is no spacing, and the cure.
    pub reason: Option<String>,
    /// What the ruler shows, whether or not it was chosen.
    pub ruler: Option<Spacing>,
    /// Says so when the ruler and the best other source differ by over 3%, or the request and a life-size DICOM spacing.
    pub disagreement: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SpacingSource {
    Request,
    /// A DICOM spacing at the patient's scale.
    Dicom,
    Ruler,
    /// A DICOM spacing at the detector, where the head is about 10% larger than life.
    DicomDetector,
}

/// Takes the most trustworthy spacing there is.
///
/// `head` says where to look for a ruler, and without it none is read. It takes an upright, right-facing head, in
/// rough millimetres from Nasion with y down, to the film's pixels. `ruler_pitch_mm` is the distance between the marks
/// of a ruler that doesn't show its own pitch.
pub fn choose_scale(
    film: &Film,
    request: Option<Spacing>,
    ruler_pitch_mm: Option<f64>,
    head: Option<&Affine>,
) -> Scale {
    let trusted = request.map(|spacing| (spacing, SpacingSource::Request)).or(film.spacing_tags.calibrated());
    let other = trusted.or(film.spacing_tags.uncalibrated());
    let stated_aspect = request.map(|spacing| spacing.y() / spacing.x()).filter(|&aspect| aspect != 1.0);
    let aspect = stated_aspect.or(film.pixel_aspect).unwrap_or(1.0);
    let ruler = head.and_then(|head| ruler::read(&film.grey, head, aspect, ruler_pitch_mm));
    let chosen = trusted.or(ruler.map(|spacing| (spacing, SpacingSource::Ruler))).or(other);
    let tagged = film.spacing_tags.calibrated().or(film.spacing_tags.uncalibrated());
    let with_tags = || overruled(tagged.filter(|(_, source)| *source == SpacingSource::Dicom)?.0, request?);
    let with_ruler = ruler.zip(other).and_then(|(ruler, other)| disagreement(ruler, other, trusted.is_none()));
    Scale {
        spacing: chosen.map(|(spacing, _)| spacing),
        source: chosen.map(|(_, source)| source),
        reason: chosen.is_none().then(|| {
            let ruler =
                if head.is_some() { "no millimetre ruler could be read" } else { "a tracing's ruler is not read" };
            format!("the file states no pixel spacing and {ruler}: give the spacing in millimetres per pixel")
        }),
        ruler,
        disagreement: with_ruler.or_else(with_tags),
    }
}

/// Says so if a spacing that a person gave is far from the film's own.
pub fn overruled(own: Spacing, given: Spacing) -> Option<String> {
    (difference(given, own).abs() > MAX_DISAGREEMENT).then(|| {
        let sides = |spacing: Spacing| format!("{:.4} x {:.4}", spacing.x(), spacing.y());
        format!("the film itself gives {} mm per pixel, and lengths follow the given {}", sides(own), sides(given))
    })
}

fn disagreement(ruler: Spacing, (other, source): (Spacing, SpacingSource), ruler_used: bool) -> Option<String> {
    let name = match source {
        SpacingSource::Request => "the given spacing",
        SpacingSource::DicomDetector => "the DICOM spacing at the detector, which is magnified,",
        _ => "the DICOM spacing",
    };
    let excess = difference(other, ruler);
    (excess.abs() > MAX_DISAGREEMENT).then(|| {
        let (percent, way) = (100.0 * excess.abs(), if excess > 0.0 { "larger" } else { "smaller" });
        let used = if ruler_used { "lengths follow the ruler" } else { "lengths do not follow the ruler" };
        format!("the ruler in the film shows {:.4} mm per pixel, and {name} is {percent:.1}% {way}: {used}", ruler.y())
    })
}

/// By what share `spacing` exceeds `base`, along the axis where they differ more.
fn difference(spacing: Spacing, base: Spacing) -> f64 {
    let (x, y) = (spacing.x() / base.x() - 1.0, spacing.y() / base.y() - 1.0);
    if x.abs() > y.abs() { x } else { y }
}
