//! One formula's value on one tracing, with its uncertainty.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::formula::Formula;
use super::terms::without_float_noise;
use super::{Frame, HeadSize, KnownLandmarks, Subject, Unit};
use crate::geometry::{Point, Spacing};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Measurement {
    pub id: String,
    pub name: String,
    /// Null if it can't be measured: `note` says why.
    pub value: Option<f64>,
    pub unit: Unit,
    /// Carried over from its landmarks' errors, with a fixed one for a point that a person placed, confirmed or imported. Null if none is known.
    pub sd: Option<f64>,
    /// The value with its unit, as the page and the report show it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value_text: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sd_text: Option<String>,
    /// It is built on a doubtful landmark.
    pub review: bool,
    /// The symbols of the landmarks that it lacks, and `spacing` if it lacks one that a head can have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Measurement {
    pub(super) fn missing_landmarks(&self) -> impl Iterator<Item = &String> {
        self.missing.iter().filter(|name| *name != SPACING)
    }
}

const SPACING: &str = "spacing";

#[derive(Clone, Copy, Debug)]
pub struct TracedPoint {
    pub at: Point,
    /// One standard deviation along each axis of its error, in pixels.
    pub spread: Option<[Point; 2]>,
    pub doubtful: bool,
}

/// Applies formulas to one tracing, in the upright frame. Its points are in the order of the known landmarks.
pub(super) struct Measurer<'a> {
    known: &'a KnownLandmarks,
    points: Vec<Option<TracedPoint>>,
    has_spacing: bool,
    pub frame: Frame,
    size: Option<HeadSize>,
    pub head: Vec<Point>,
}

impl<'a> Measurer<'a> {
    pub fn new<'l>(
        known: &'a KnownLandmarks,
        labelled: impl IntoIterator<Item = (&'l str, TracedPoint)>,
        spacing: Option<Spacing>,
        aspect: f64,
        subject: &Subject,
    ) -> Self {
        let mut points = vec![None; known.all().len()];
        for (label, point) in labelled {
            // A point under the very symbol counts before one under another of its names.
            if let Some(landmark) = known.find(label)
                && (landmark.symbol == label || points[landmark.number - 1].is_none())
            {
                points[landmark.number - 1] = Some(point);
            }
        }
        let places: Vec<_> = points.iter().map(|point| point.map(|point| point.at)).collect();
        let frame = Frame::with_aspect(&places, spacing, aspect);
        let size = spacing.and_then(|spacing| HeadSize::of(&places, spacing, subject));
        let head = places.iter().map(|&place| frame.place(place)).collect();
        Self { known, points, has_spacing: spacing.is_some(), frame, size, head }
    }

    pub fn measure(&self, id: &str, name: &str, formula: &Formula) -> Measurement {
        let needs = &formula.needs;
        let symbols = |wanted: fn(Option<TracedPoint>) -> bool| {
            let chosen = needs.landmarks.iter().filter(move |&&index| wanted(self.points[index]));
            chosen.map(|&index| self.known.all()[index].symbol.clone()).collect::<Vec<_>>()
        };
        let mut missing = symbols(|point| point.is_none());
        let withheld = needs.spacing && self.size.as_ref().is_some_and(|size| !size.is_possible());
        missing.extend((withheld || (needs.spacing && !self.has_spacing)).then(|| SPACING.to_owned()));
        let value = match formula.value(&self.head) {
            _ if withheld => Err("No head has this size: check the spacing".to_owned()),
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
            value: value.map(without_float_noise),
            unit: formula.unit,
            sd: value.and_then(|value| self.sd(formula, value)),
            value_text: None,
            sd_text: None,
            review: value.is_some() && !doubtful.is_empty(),
            missing,
            note,
        }
    }

    /// Takes the points' errors as independent.
    fn sd(&self, formula: &Formula, value: f64) -> Option<f64> {
        let variances = self.variances(formula, value).map(|(_, variance)| variance);
        variances.reduce(|a, b| a + b).map(|variance| without_float_noise(variance.sqrt())).filter(|sd| sd.is_finite())
    }

    /// What each point's error adds to a value's variance, by the point's index. It is moved one SD each way along each
    /// axis of its error: unlike a derivative, that still sees the error where a formula has a fold, as an angle does at 0.
    pub fn variances(&self, formula: &Formula, value: f64) -> impl Iterator<Item = (usize, f64)> {
        let mut head = self.head.clone();
        formula.needs.landmarks.iter().filter_map(move |&index| {
            let [major, minor] = self.points[index]?.spread?.map(|axis| self.frame.upright.apply_to_vector(axis));
            let squares = [major, -major, minor, -minor].map(|step| {
                head[index] = self.head[index] + step;
                (formula.value(&head) - value).powi(2)
            });
            head[index] = self.head[index];
            Some((index, squares.iter().sum::<f64>() / 2.0))
        })
    }
}
