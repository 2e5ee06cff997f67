//! One formula's value on one tracing, with its uncertainty.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Frame;
use super::formula::{Formula, Unit};
use super::frame::Head;
use super::terms::settled;
use crate::geometry::{Point, Spacing};
use crate::landmarks::catalog;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Measurement {
    pub id: String,
    pub name: String,
    /// Null if it can't be measured: `note` says why.
    pub value: Option<f64>,
    pub unit: Unit,
    /// Carried over from the found landmarks' uncertainty. Null if a person placed all of its points.
    pub sd: Option<f64>,
    /// It is built on a doubtful landmark.
    pub review: bool,
    /// The symbols of the landmarks that it lacks, and `spacing` if it lacks that.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub struct TracedPoint {
    pub at: Point,
    /// One standard deviation along each axis of its error, in pixels.
    pub spread: Option<[Point; 2]>,
    pub doubtful: bool,
}

/// A tracing in the upright frame.
pub(super) struct Gauge<'a> {
    points: &'a [Option<TracedPoint>],
    has_spacing: bool,
    pub frame: Frame,
    pub head: Head,
}

impl<'a> Gauge<'a> {
    pub fn new(points: &'a [Option<TracedPoint>], spacing: Option<Spacing>, aspect: f64) -> Self {
        let places: Vec<_> = points.iter().map(|point| point.map(|point| point.at)).collect();
        let frame = Frame::with_aspect(&places, spacing, aspect);
        Self { points, has_spacing: spacing.is_some(), frame, head: frame.place(&places) }
    }

    pub fn measure(&self, id: &str, name: &str, formula: &Formula) -> Measurement {
        let needs = &formula.needs;
        let symbols = |wanted: fn(Option<TracedPoint>) -> bool| {
            let chosen = needs.landmarks.iter().filter(move |&&index| wanted(self.point(index)));
            chosen.map(|&index| catalog::ALL[index].symbol.to_owned()).collect::<Vec<_>>()
        };
        let mut missing = symbols(|point| point.is_none());
        missing.extend((needs.spacing && !self.has_spacing).then(|| "spacing".to_owned()));
        let value = match formula.value(&self.head) {
            _ if !missing.is_empty() => Err(format!("Needs {}", missing.join(", "))),
            _ if needs.facing && !self.frame.facing_known => Err("Too few points to tell the face's side".to_owned()),
            value if !value.is_finite() => Err("Two of its points coincide".to_owned()),
            value => Ok(value),
        };
        let doubtful = symbols(|point| point.is_some_and(|point| point.doubtful));
        let (value, note) = match value {
            Ok(value) => (Some(value), (!doubtful.is_empty()).then(|| format!("Check {}", doubtful.join(", ")))),
            Err(cause) => (None, Some(cause)),
        };
        Measurement {
            id: id.to_owned(),
            name: name.to_owned(),
            value: value.map(settled),
            unit: formula.unit,
            sd: value.and_then(|value| self.sd(formula, value)),
            review: value.is_some() && !doubtful.is_empty(),
            missing,
            note,
        }
    }

    fn point(&self, index: usize) -> Option<TracedPoint> {
        self.points.get(index).copied().flatten()
    }

    /// Moves each point one SD each way along each axis of its error, and takes the errors as independent.
    /// Unlike a derivative, that still sees the error where a formula has a fold, as an angle does at 0.
    fn sd(&self, formula: &Formula, value: f64) -> Option<f64> {
        let mut head = self.head;
        let variances = formula.needs.landmarks.iter().filter_map(|&index| {
            let [major, minor] = self.point(index)?.spread?.map(|axis| self.frame.upright.apply_to_vector(axis));
            let squares = [major, -major, minor, -minor].map(|step| {
                head[index] = self.head[index] + step;
                (formula.value(&head) - value).powi(2)
            });
            head[index] = self.head[index];
            Some(squares.iter().sum::<f64>() / 2.0)
        });
        variances.reduce(|a, b| a + b).map(|variance| settled(variance.sqrt())).filter(|sd| sd.is_finite())
    }
}
