//! Where a film's millimetres come from.

mod tags;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::tags::SpacingTags;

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
