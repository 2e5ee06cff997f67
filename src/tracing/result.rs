//! A record as callers see it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::analysis::Frame;
use crate::geometry::{Covariance, Point, Spacing, round};
use crate::imaging::{DicomIds, SpacingSource};
use crate::landmarks::{LandmarkSet, Tracing, catalog};
use crate::outline::Outline;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Detection {
    /// Null for a tracing that the caller brought.
    pub model: Option<ModelInfo>,
    pub image: ImageInfo,
    /// The film's identifiers. Null unless it is DICOM, and has some.
    pub dicom: Option<DicomIds>,
    /// What the film's ruler shows, if it was read and another source overruled it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ruler_spacing_mm: Option<Spacing>,
    /// The life-size spacing in the film's DICOM tags, if another source overruled it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dicom_spacing_mm: Option<Spacing>,
    /// The magnified spacing in those tags, if another source overruled it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detector_spacing_mm: Option<Spacing>,
    /// A spacing in those tags that may be either, if another source overruled it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unspecified_spacing_mm: Option<Spacing>,
    /// How the head lies in the image; null for a tracing that the caller brought.
    pub pose: Option<Pose>,
    /// The pixel's height over its width that would give the head ordinary proportions. No measurement uses it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head_aspect: Option<f64>,
    pub landmarks: Vec<FoundLandmark>,
    /// Empty for a tracing without its film.
    #[serde(default)]
    pub outlines: Vec<OutlineView>,
    pub warnings: Vec<WarningView>,
}

impl Detection {
    /// The symbols of the landmarks that need a second look.
    pub fn doubtful(&self) -> Vec<String> {
        self.landmarks
            .iter()
            .filter(|landmark| landmark.is_doubtful())
            .map(|landmark| landmark.symbol.clone())
            .collect()
    }

    pub fn landmark(&self, symbol: &str) -> Option<&FoundLandmark> {
        self.landmarks.iter().find(|landmark| landmark.symbol == symbol)
    }

    /// Which way the head lies in the image.
    pub fn frame(&self) -> Frame {
        self.image.frame(|symbol| self.landmark(symbol).map(FoundLandmark::at))
    }
}

/// Named detections as one set, with every landmark that any of them has, for writing in some format.
pub fn landmark_set<'a>(detections: impl IntoIterator<Item = (&'a str, &'a Detection)> + Clone) -> LandmarkSet {
    let all = detections.clone().into_iter().flat_map(|(_, detection)| &detection.landmarks);
    let numbered: std::collections::BTreeSet<_> = all.map(|landmark| (landmark.number, &landmark.symbol)).collect();
    let labels: indexmap::IndexSet<_> = numbered.into_iter().map(|(_, symbol)| symbol.clone()).collect();
    let tracing = |(name, detection): (&str, &Detection)| {
        let points = labels.iter().map(|label| detection.landmark(label).map(FoundLandmark::at)).collect();
        let ImageInfo { width, height, spacing_mm: spacing, .. } = detection.image;
        Tracing { spacing, size: Some([width, height]), ..Tracing::new(name, points) }
    };
    LandmarkSet { images: detections.into_iter().map(tracing).collect(), labels: labels.into_iter().collect() }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ModelInfo {
    pub name: String,
    pub version: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ImageInfo {
    pub width: usize,
    pub height: usize,
    /// Null when unknown.
    pub spacing_mm: Option<Spacing>,
    pub spacing_source: Option<SpacingSource>,
    /// A pixel's height over its width, where the file says that they differ. A spacing overrules it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pixel_aspect: Option<f64>,
}

impl ImageInfo {
    /// The frame of the head whose landmarks are at these places.
    pub(super) fn frame(&self, place: impl Fn(&str) -> Option<Point>) -> Frame {
        let points: Vec<_> = catalog::UNDERIVED.iter().map(|known| place(known.symbol)).collect();
        Frame::with_aspect(&points, self.spacing_mm, self.aspect())
    }

    /// A pixel's height over its width, as far as it is known.
    pub fn aspect(&self) -> f64 {
        self.spacing_mm.map(|spacing| spacing.y() / spacing.x()).or(self.pixel_aspect).unwrap_or(1.0)
    }
}

/// What was done to an upright, right-facing film to give this image: mirrored first, then turned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Pose {
    pub mirrored: bool,
    /// Clockwise, 0 to 3.
    pub quarter_turns: u8,
    /// The clockwise turn that remains, against the model's mean head.
    pub tilt_deg: f64,
    /// Bone is dark.
    pub negative: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FoundLandmark {
    pub number: usize,
    pub symbol: String,
    pub name: String,
    pub x: f64,
    pub y: f64,
    pub origin: Origin,
    /// The true point lies within this distance 95 times in 100. Null for a point that a person placed, confirmed or imported,
    /// and for a method that gives no uncertainty.
    pub radius95_px: Option<f64>,
    pub ellipse95: Option<Ellipse>,
    /// The point is doubtful: look at it first.
    pub review: bool,
    /// The point lies outside the image, so it is inferred and not seen.
    pub outside: bool,
}

impl FoundLandmark {
    pub fn at(&self) -> Point {
        Point::new(self.x, self.y)
    }

    pub fn is_doubtful(&self) -> bool {
        self.review || self.outside
    }
}

/// Who put a point where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = LandmarkOrigin)]
pub enum Origin {
    /// A model.
    Found,
    /// A model, and a person has agreed.
    Confirmed,
    /// A person, by adding or moving it.
    Placed,
    /// It came in a file of landmarks.
    Imported,
    /// It is read off the outline of the skin, and follows that.
    Derived,
}

impl Origin {
    /// Whether a person has placed, confirmed or imported the point.
    pub fn is_by_person(self) -> bool {
        !matches!(self, Self::Found | Self::Derived)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Outline)]
pub struct OutlineView {
    /// `upper_profile`, `lower_profile`, `mandible`, `symphysis`, `maxilla`, `cranial_base`, `nasal_bone`, `orbit`,
    /// or one of the teeth `U1`, `L1`, `U6` and `L6`.
    pub name: String,
    /// `[x, y]` pairs, about a millimetre apart.
    pub points: Vec<[f64; 2]>,
    /// The first and last index of each stretch that the film doesn't show. Draw those dashed.
    #[serde(default)]
    pub unseen: Vec<[usize; 2]>,
}

impl From<&Outline> for OutlineView {
    fn from(outline: &Outline) -> Self {
        let points = outline.points.iter().map(|at| [at.x, at.y]).collect();
        Self { name: outline.name.clone(), points, unseen: outline.unseen() }
    }
}

/// The ellipse about a landmark that holds the true point 95 times in 100.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Ellipse {
    pub semi_major_px: f64,
    pub semi_minor_px: f64,
    /// Of the major axis, clockwise from the x axis.
    pub angle_deg: f64,
}

impl Ellipse {
    /// A two-dimensional Gaussian has 95% of its mass within this many standard deviations.
    pub const SIGMAS: f64 = crate::detect::SIGMAS_95;

    pub fn of(spread: Covariance) -> Self {
        let (major, minor, turn) = (spread * Self::SIGMAS.powi(2)).axes();
        let [semi_major_px, semi_minor_px, angle_deg] = [major, minor, turn.to_degrees()].map(|value| round(value, 2));
        Self { semi_major_px, semi_minor_px, angle_deg }
    }

    pub fn spread(self) -> Covariance {
        let [major, minor] = super::half_axes(self).map(|axis| Covariance::along(axis / Self::SIGMAS));
        major + minor
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Warning)]
pub struct WarningView {
    /// Stable, like an error's code.
    pub code: String,
    pub detail: String,
}

impl WarningView {
    pub fn new(code: &str, detail: impl Into<String>) -> Self {
        Self { code: code.into(), detail: detail.into() }
    }

    /// With its subject in front, for a list of warnings about several things.
    pub fn about(&self, subject: &str) -> Self {
        Self::new(&self.code, format!("{subject}: {}", self.detail))
    }
}
