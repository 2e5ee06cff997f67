//! Where a film's millimetres come from.

mod ruler;
mod tags;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::ruler::RULER_PITCHES_MM;
pub use self::tags::{SpacingTag, SpacingTags};
use super::Film;
use crate::geometry::{Affine, Spacing};

/// The share by which two sources of a spacing may differ without a warning.
pub const MAX_DISAGREEMENT: f64 = 0.03;

/// The log of the most that a real head's proportions differ from the mean's. Past it, the pixels are to blame.
pub const MOST_STRETCH: f64 = 0.19;

#[derive(Clone, Debug, PartialEq)]
pub struct Scale {
    pub spacing: Option<Spacing>,
    pub source: Option<SpacingSource>,
    /// What the ruler shows, whether or not it was chosen.
    pub ruler: Option<Spacing>,
}

/// Every spacing that a film itself gives.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FilmScales {
    /// A DICOM spacing that was calibrated to the patient's scale.
    pub calibrated: Option<Spacing>,
    pub ruler: Option<Spacing>,
    /// The DICOM spacing at the detector, reduced by the machine's estimate of its magnification, or by its distances.
    pub estimated: Option<Spacing>,
    /// A DICOM spacing that is taken to be magnified.
    pub detector: Option<Spacing>,
    /// PixelSpacing with no other tag to say whether it is magnified: PS3.3 10.7.1.1.
    pub unspecified: Option<Spacing>,
    /// A tag that is there, but holds no possible spacing.
    pub unreadable: Option<SpacingTag>,
}

impl FilmScales {
    /// The most trustworthy of these and the one that a person gave.
    pub fn choose(&self, given: Option<Spacing>) -> Option<(Spacing, SpacingSource)> {
        let ranked = [
            (given, SpacingSource::Request),
            (self.calibrated, SpacingSource::Dicom),
            (self.ruler, SpacingSource::Ruler),
            (self.estimated, SpacingSource::Dicom),
            (self.detector, SpacingSource::DicomDetector),
            (self.unspecified, SpacingSource::DicomUnspecified),
        ];
        ranked.into_iter().find_map(|(spacing, source)| Some((spacing?, source)))
    }

    /// The best that the DICOM tags give.
    pub fn tagged(&self) -> Option<(Spacing, SpacingSource)> {
        Self { ruler: None, ..*self }.choose(None)
    }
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
    /// A DICOM spacing that may be either of those.
    DicomUnspecified,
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
    let stated_aspect = request.map(|spacing| spacing.y() / spacing.x()).filter(|&aspect| aspect != 1.0);
    let aspect = stated_aspect.or(film.pixel_aspect).unwrap_or(1.0);
    let ruler = head.and_then(|head| ruler::read(&film.pyramid, head, aspect, ruler_pitch_mm));
    let (spacing, source) = FilmScales { ruler, ..film.spacing_tags.scales() }.choose(request).unzip();
    Scale { spacing, source, ruler }
}

/// By what share `spacing` exceeds `base`, along the axis where they differ more.
pub fn spacing_excess(spacing: Spacing, base: Spacing) -> f64 {
    let (x, y) = (spacing.x() / base.x() - 1.0, spacing.y() / base.y() - 1.0);
    if x.abs() > y.abs() { x } else { y }
}
