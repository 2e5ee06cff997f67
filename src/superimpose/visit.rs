use super::{UprightLandmark, UprightTracing};
use crate::analysis::Frame;
use crate::error::{Code, Error, Result};
use crate::geometry::{Affine, Covariance};
use crate::tracing::{Detection, Ellipse, FoundLandmark, Patient, Record, half_axes};

/// One film's tracing, and whose it is.
#[derive(Clone, Debug)]
pub struct Visit {
    pub detection: Detection,
    pub patient: Patient,
}

/// What users' messages call the two.
pub(super) const ORDER: [&str; 2] = ["earlier", "later"];

/// The share of a point's variance that is new on each film. Repeat exposures show 0.1, and 0.35 for doubtful points.
/// They are few, so these leave room.
const UNREPEATED: f64 = 0.14;
const UNREPEATED_DOUBTFUL: f64 = 0.4;

/// The lips and the chin's skin never rest in quite the same way twice.
const MOBILE: [&str; 8] = ["Sn", "A'", "Ls", "Stms", "Stmi", "Li", "B'", "Pog'"];
const MOBILE_SD_MM: f64 = 0.5;

impl Visit {
    pub(super) fn doubts(&self, symbol: &str) -> bool {
        self.detection.landmark(symbol).is_some_and(FoundLandmark::is_doubtful)
    }

    /// The tracing with the errors that count against `other`'s. A point that a person placed would otherwise count as
    /// exact. A model makes much the same error on each film of one patient, and that part cancels.
    pub(super) fn with_errors(&self, other: &Self, placed_sd_mm: f64) -> Detection {
        let to_pixels = self.detection.frame().upright.inverse();
        let [own, others] = [self, other].map(|visit| visit.detection.model.as_ref().map(|model| &model.version));
        let mut detection = self.detection.clone();
        for landmark in &mut detection.landmarks {
            let twin = other.detection.landmark(&landmark.symbol).filter(|twin| twin.ellipse95.is_some());
            let spread =
                match (landmark.ellipse95.map(Ellipse::spread), twin.filter(|_| own.is_some() && own == others)) {
                    (None, _) => Covariance::round(placed_sd_mm).through(&to_pixels),
                    (Some(spread), None) => spread,
                    (Some(spread), Some(twin)) if landmark.is_doubtful() || twin.is_doubtful() => {
                        spread * UNREPEATED_DOUBTFUL
                    }
                    (Some(spread), Some(_)) => spread * UNREPEATED,
                };
            let posture = if MOBILE.contains(&&*landmark.symbol) { MOBILE_SD_MM } else { 0.0 };
            landmark.ellipse95 = Some(Ellipse::of(spread + Covariance::round(posture).through(&to_pixels)));
        }
        detection
    }

    pub(super) fn upright(&self, other: &Self, placed_sd_mm: f64) -> Result<UprightTracing> {
        if self.detection.image.spacing_mm.is_none() {
            let detail = "its pixel spacing is unknown, so a change of scale would look like growth: set its scale";
            return Err(Error::new(Code::SpacingRequired, detail));
        }
        let record = Record { patient: self.patient.clone(), ..Record::from(self.detection.clone()) };
        if record.head_size().is_some_and(|size| !size.is_possible()) {
            let detail = "its spacing gives it a size that is found in no head: set its true scale";
            return Err(Error::new(Code::NotComparable, detail));
        }
        let Frame { upright, facing_known: true, .. } = self.detection.frame() else {
            return Err(Error::new(Code::NotComparable, "it has too few points to tell the face's side: place more"));
        };
        let one_sd = Affine::scaling(1.0 / Ellipse::SIGMAS, 1.0 / Ellipse::SIGMAS).then(&upright);
        let landmark = |landmark: FoundLandmark| UprightLandmark {
            at: upright.apply(landmark.at()),
            spread: landmark.ellipse95.map(half_axes).unwrap_or_default().map(|axis| one_sd.apply_to_vector(axis)),
            symbol: landmark.symbol,
        };
        Ok(UprightTracing {
            upright,
            landmarks: self.with_errors(other, placed_sd_mm).landmarks.into_iter().map(landmark).collect(),
        })
    }
}
