//! A film's bytes to its landmarks.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::Result;
use crate::geometry::Spacing;
use crate::imaging::{self, SpacingSource};
use crate::model::Model;

pub fn detect(_model: &Model, bytes: &[u8], options: &DetectOptions) -> Result<Detection> {
    let film = imaging::decode(bytes)?;
    let image = ImageInfo {
        width: film.grey.width(),
        height: film.grey.height(),
        spacing_mm: options.spacing,
        spacing_source: options.spacing.map(|_| SpacingSource::Request),
    };
    let model = ModelInfo { name: "default".into(), version: "untrained".into() };
    Ok(Detection { model: Some(model), image, pose: None, landmarks: Vec::new(), warnings: Vec::new() })
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DetectOptions {
    pub spacing: Option<Spacing>,
    /// The distance between the marks of a ruler that doesn't show it.
    pub ruler_pitch_mm: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Detection {
    /// Null for a tracing that the caller brought.
    pub model: Option<ModelInfo>,
    pub image: ImageInfo,
    /// How the head lies in the image; null for a tracing that the caller brought.
    pub pose: Option<Pose>,
    pub landmarks: Vec<FoundLandmark>,
    pub warnings: Vec<Warning>,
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
    /// The true point lies within this distance 95 times in 100. Null for a point that a person placed.
    pub radius95_px: Option<f64>,
    pub ellipse95: Option<Ellipse>,
    /// The point is doubtful: look at it first.
    pub review: bool,
    /// The point lies outside the image, so it is inferred and not seen.
    pub outside: bool,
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
    pub const SIGMAS: f64 = 2.447_746_830_680_816;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Warning {
    /// Stable, like an error's code.
    pub code: String,
    pub detail: String,
}
