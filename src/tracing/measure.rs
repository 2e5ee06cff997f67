//! Landmarks to measurements and analyses.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Detection, Ellipse, FoundLandmark, ImageInfo, Patient, Record};
use crate::analysis::{
    Analyses, AnalysisResult, Enlargement, Finding, Measurement, PopulationInfo, Subject, TracedPoint,
};
use crate::geometry::{Affine, Point};
use crate::imaging::SpacingSource;

impl Record {
    pub fn measure(&self, analyses: &Analyses) -> Measured {
        analyse_for(self.detection(Some(analyses)), analyses, &self.patient, self.population.as_deref())
    }
}

/// Measures a result as a record of its own, so its warnings are worked out again.
pub fn measure(detection: Detection, analyses: &Analyses, patient: &Patient) -> Measured {
    Record { patient: patient.clone(), ..Record::from(detection) }.measure(analyses)
}

/// Adds the measurements and their readings, and leaves the rest as it is.
pub fn analyse(detection: Detection, analyses: &Analyses, patient: &Patient) -> Measured {
    analyse_for(detection, analyses, patient, None)
}

fn analyse_for(detection: Detection, analyses: &Analyses, patient: &Patient, population: Option<&str>) -> Measured {
    let subject = Subject { population: analyses.population_index(population), ..subject(&detection.image, patient) };
    let spacing = detection.image.spacing_mm;
    let findings = analyses.apply(traced_points(&detection), spacing, detection.image.aspect(), &subject);
    let influence = |symbol: &str| analyses.landmarks.find(symbol).map_or(0.0, |it| findings.influence[it.number - 1]);
    let mut review_order = detection.doubtful();
    review_order.sort_by(|a, b| influence(b).total_cmp(&influence(a)));
    Measured {
        detection,
        review_order,
        placed_sd_mm: Some(HUMAN_SD_MM),
        measurements: findings.measurements,
        analyses: findings.analyses,
        summary: findings.summary,
        population: Some(findings.population),
        isbi_classes: findings.isbi_classes,
    }
}

/// What picks the norms, and the sizes that a head may have.
pub(super) fn subject(image: &ImageInfo, patient: &Patient) -> Subject {
    let enlargement = match image.spacing_source {
        Some(SpacingSource::Dicom | SpacingSource::Ruler) => Enlargement::LifeSize,
        Some(SpacingSource::DicomDetector) => Enlargement::Magnified,
        Some(SpacingSource::Request | SpacingSource::DicomUnspecified) | None => Enlargement::Unknown,
    };
    let months = patient.age_in_months().map_or(0, |months| (months % 12) as u8);
    Subject { sex: patient.sex, age: patient.age(), months, enlargement, ..Subject::default() }
}

/// The error, along each axis, of a point that a person placed or confirmed. The two doctors of the Hamedan set differ by
/// 1.45 mm on average, which two errors of this size would give.
pub const HUMAN_SD_MM: f64 = 0.8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Measured {
    #[serde(flatten)]
    pub detection: Detection,
    /// The symbols of the doubtful landmarks. Those whose error moves a reading most come first.
    #[serde(default)]
    pub review_order: Vec<String>,
    /// The error along each axis that each `sd` allows for a point that a person placed, confirmed or imported. Null for numbers that
    /// were signed with sella 0.1.0, which allowed none.
    pub placed_sd_mm: Option<f64>,
    /// Each value once, the eight of ISBI first.
    pub measurements: Vec<Measurement>,
    pub analyses: Vec<AnalysisResult>,
    /// What the readings come to, a topic at a time. Empty for numbers that were signed with sella 0.1.0.
    #[serde(default)]
    pub summary: Vec<Finding>,
    /// Whose norms the analyses share. Null for numbers that were signed with sella 0.1.0.
    pub population: Option<PopulationInfo>,
    /// The challenge's classes, for those of its eight that have a value. They are not clinical norms.
    #[schema(value_type = std::collections::BTreeMap<String, u8>)]
    pub isbi_classes: IndexMap<String, u8>,
}

impl Measured {
    pub fn measurement(&self, id: &str) -> Option<&Measurement> {
        self.measurements.iter().find(|measurement| measurement.id == id)
    }
}

fn traced_points(detection: &Detection) -> impl Iterator<Item = (&str, TracedPoint)> {
    let human = human_spread(detection);
    let traced = move |landmark: &FoundLandmark| TracedPoint {
        at: landmark.at(),
        spread: match landmark.ellipse95 {
            Some(ellipse) => Some(half_axes(ellipse).map(|axis| axis / Ellipse::SIGMAS)),
            None => human.filter(|_| landmark.origin.is_by_person()),
        },
        doubtful: landmark.is_doubtful(),
    };
    detection.landmarks.iter().map(move |landmark| (landmark.symbol.as_str(), traced(landmark)))
}

/// [`HUMAN_SD_MM`] in pixels. With no spacing, the size of the head stands in for it.
fn human_spread(detection: &Detection) -> Option<[Point; 2]> {
    let frame = detection.frame();
    let sd = HUMAN_SD_MM * if detection.image.spacing_mm.is_some() { 1.0 } else { frame.size };
    let to_pixels = frame.upright.inverse();
    sd.is_finite().then(|| [to_pixels.x * sd, to_pixels.y * sd])
}

pub fn half_axes(ellipse: Ellipse) -> [Point; 2] {
    let turn = Affine::similarity(1.0, ellipse.angle_deg.to_radians());
    [turn.x * ellipse.semi_major_px, turn.y * ellipse.semi_minor_px]
}
