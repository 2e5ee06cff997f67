//! Landmarks to measurements and analyses, and those to pictures, a report and a table.

mod approval;
mod correct;
mod dates;
mod patient;
mod pictures;
mod report;
mod table;
mod tracing;
mod training;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::approval::Approval;
pub use self::correct::{Calibration, PlacedPoint, PointEdits, calibrate, edit_points, set_warning};
pub use self::patient::Patient;
pub use self::pictures::{overlay, overlay_png, overlay_svg};
pub use self::report::{ReportDetails, parts as report_parts, report_pdf};
pub use self::table::{CSV_HEADER, csv, csv_rows};
pub use self::tracing::{from_tracing, known_tracings, trace};
pub use self::training::for_training;
use super::detect::{Detection, FoundLandmark};
use crate::analysis::{Analyses, AnalysisResult, Enlargement, Frame, Measurement, Subject, TracedPoint};
use crate::geometry::{Affine, Point};
use crate::imaging::SpacingSource;
use crate::landmarks::catalog;
use crate::tasks::detect::Ellipse;

/// Landmarks are known by their symbols, and any others are passed over. A result's `detection` can be measured again.
pub fn measure(mut detection: Detection, analyses: &Analyses, patient: &Patient) -> Measured {
    let enlargement = match detection.image.spacing_source {
        Some(SpacingSource::Dicom | SpacingSource::Ruler) => Enlargement::LifeSize,
        Some(SpacingSource::DicomDetector) => Enlargement::Magnified,
        Some(SpacingSource::Request) | None => Enlargement::Unknown,
    };
    let subject = Subject { sex: patient.sex, age: patient.age(), enlargement };
    let spacing = detection.image.spacing_mm;
    let findings = analyses.apply(&traced_points(&detection), spacing, detection.image.aspect(), &subject);

    for (code, detail) in warnings(&findings.frame, spacing.map(|_| enlargement)) {
        set_warning(&mut detection, code, detail);
    }
    let (measurements, analyses, isbi_classes) = (findings.measurements, findings.analyses, findings.isbi_classes);
    Measured { detection, measurements, analyses, isbi_classes }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Measured {
    #[serde(flatten)]
    pub detection: Detection,
    /// Each value once, the eight of ISBI first.
    pub measurements: Vec<Measurement>,
    pub analyses: Vec<AnalysisResult>,
    /// The challenge's classes, for those of its eight that have a value. They are not clinical norms.
    #[schema(value_type = std::collections::BTreeMap<String, u8>)]
    pub isbi_classes: IndexMap<String, u8>,
}

impl Measured {
    pub fn measurement(&self, id: &str) -> Option<&Measurement> {
        self.measurements.iter().find(|measurement| measurement.id == id)
    }

    /// Which way the head lies in the image.
    pub fn frame(&self) -> Frame {
        let points: Vec<_> = traced_points(&self.detection).iter().map(|point| point.map(|point| point.at)).collect();
        Frame::with_aspect(&points, self.detection.image.spacing_mm, self.detection.image.aspect())
    }
}

fn traced_points(detection: &Detection) -> Vec<Option<TracedPoint>> {
    let traced = |landmark: &FoundLandmark| TracedPoint {
        at: Point::new(landmark.x, landmark.y),
        spread: landmark.ellipse95.map(|ellipse| half_axes(ellipse).map(|axis| axis / Ellipse::SIGMAS)),
        doubtful: landmark.review || landmark.outside,
    };
    let found = |symbol| detection.landmarks.iter().find(|landmark| landmark.symbol == symbol);
    catalog::ALL.iter().map(|known| found(known.symbol).map(traced)).collect()
}

pub(super) fn half_axes(ellipse: Ellipse) -> [Point; 2] {
    let turn = Affine::similarity(1.0, ellipse.angle_deg.to_radians());
    [turn.x * ellipse.semi_major_px, turn.y * ellipse.semi_minor_px]
}

/// From a small child at life size to a large adult, magnified.
const HEAD_SIZES: std::ops::RangeInclusive<f64> = 0.6..=1.45;

/// The public tracings reach 9.
const MAX_MISFIT: f64 = 14.0;

/// Every warning that measuring can give, with its words if it holds. `enlargement` is `None` without a spacing.
fn warnings(frame: &Frame, enlargement: Option<Enlargement>) -> [(&'static str, Option<String>); 3] {
    let magnified = "lengths are those at the detector, about 10% larger than life: calibrate on a ruler for true ones";
    let misshapen = "the points do not have the shape of a head: check their order and their places";
    let odd_size = enlargement.is_some() && frame.facing_known && !HEAD_SIZES.contains(&frame.size);
    let size = || format!("at this spacing the head is {:.2} times an adult's size: check the spacing", frame.size);
    [
        ("magnified_lengths", (enlargement == Some(Enlargement::Magnified)).then(|| magnified.into())),
        ("implausible_size", (odd_size && frame.misfit <= MAX_MISFIT).then(size)),
        ("implausible_shape", (frame.misfit > MAX_MISFIT).then(|| misshapen.into())),
    ]
}
