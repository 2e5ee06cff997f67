use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Base;
use super::structure::Fit;
use crate::analysis::Unit;
use crate::geometry::{Point, round};
use crate::tracing::WarningView;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Superimposition {
    pub on: Base,
    pub transform: Transform,
    /// Null on S-N.
    pub fit: Option<FitQuality>,
    pub horizontal: Horizontal,
    /// The error along each axis that was assumed for points placed by hand.
    pub placed_sd_mm: f64,
    /// Those that both films have.
    pub landmarks: Vec<LandmarkMovement>,
    /// The landmarks of the cranial base that the later film's measurements take from the earlier film, by matching
    /// the two images. Empty if they don't match.
    #[serde(default)]
    pub carried: Vec<String>,
    /// Those that both films have a value for. They don't depend on `on`.
    pub measurements: Vec<MeasurementChange>,
    pub warnings: Vec<WarningView>,
}

/// Lays the later film on the earlier one. In millimetres it is a turn and a shift.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = SuperimpositionTransform)]
pub struct Transform {
    /// From the later film's pixels to the earlier one's, as two rows that multiply (x, y, 1).
    pub matrix: [[f64; 3]; 2],
    /// The turn given to the later film, once both are upright and face right; positive is clockwise.
    pub rotation_deg: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FitQuality {
    /// The share of the region's patches that lie within 0.5 mm of where the fit puts them.
    pub agreement: f64,
    /// The bone's size on the later film over that on the earlier: a check on the spacings, which is never applied.
    pub scale: f64,
    /// Of the shift at the middle of the region, and of the turn, from the scatter of the patches.
    pub sd_mm: f64,
    pub sd_deg: f64,
}

/// The line of the earlier film along which a movement counts as forward.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Horizontal {
    /// From Porion to Orbitale.
    Frankfort,
    /// The edge of the upright film, for a tracing without those two.
    Film,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LandmarkMovement {
    pub symbol: String,
    pub name: String,
    /// Like `after`, in the earlier film's pixels.
    pub before: Point,
    pub after: Point,
    pub forward_mm: f64,
    pub down_mm: f64,
    pub distance_mm: f64,
    /// Errors alone give a movement within an ellipse 95 times in 100. This is its reach in the movement's direction.
    pub uncertainty_mm: f64,
    /// The movement can't be told from error.
    pub within_uncertainty: bool,
    /// It rests on a doubtful landmark.
    pub review: bool,
    /// `forward_mm`, `down_mm`, `distance_mm` and `uncertainty_mm`, as the page and the report show them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub texts: Option<[String; 4]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct MeasurementChange {
    pub id: String,
    pub name: String,
    pub unit: Unit,
    pub before: f64,
    /// With the `carried` landmarks, so it may differ a little from the later film's own value.
    pub after: f64,
    pub change: f64,
    /// Errors alone give a smaller change 95 times in 100.
    pub uncertainty: f64,
    /// The change can't be told from error.
    pub within_uncertainty: bool,
    /// It rests on a doubtful landmark.
    pub review: bool,
    /// `before`, `after`, `change` and `uncertainty`, as the page and the report show them. Not given under `films`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub texts: Option<[String; 4]>,
}

impl Superimposition {
    /// Writes out the numbers as people are shown them, so that the page and the report can't round them differently.
    pub fn add_texts(&mut self) {
        let texts = |unit: Unit, [first, second, result, limit]: [f64; 4]| {
            Some([unit.text(first), unit.text(second), unit.text(result), format!("±{}", unit.number(limit))])
        };
        for point in &mut self.landmarks {
            point.texts = texts(Unit::Mm, [point.forward_mm, point.down_mm, point.distance_mm, point.uncertainty_mm]);
        }
        for value in &mut self.measurements {
            value.texts = texts(value.unit, [value.before, value.after, value.change, value.uncertainty]);
        }
    }
}

impl From<&Fit> for FitQuality {
    fn from(fit: &Fit) -> Self {
        let [agreement, scale, sd_mm, sd_deg] = [fit.agreement, fit.scale, fit.sd_mm, fit.sd_deg].map(|v| round(v, 4));
        Self { agreement, scale, sd_mm, sd_deg }
    }
}
