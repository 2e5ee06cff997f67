//! The numbers and the warnings that a clinician signed. Later norms, formulas and releases never change them.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{StoredJson, stored_type};
use crate::analysis;
use crate::error::Result;
use crate::store::json::{Versioned, from_json};
use crate::tracing::{Detection, Measured, Record, WarningView};

pub fn signed(measured: &Measured) -> Result<Versioned> {
    let Measured { detection, review_order, placed_sd_mm, measurements, analyses, summary, population, isbi_classes } =
        measured.clone();
    let signed = Signed {
        review_order: Some(review_order),
        placed_sd_mm,
        warnings: detection.warnings.into_iter().map(Into::into).collect(),
        measurements: measurements.into_iter().map(Into::into).collect(),
        analyses: analyses.into_iter().map(Into::into).collect(),
        summary: summary.into_iter().map(Into::into).collect(),
        population: population.map(Into::into),
        isbi_classes,
    };
    signed.write()
}

/// The first release stored the whole result, of which this layout is a part.
pub fn signed_from_legacy(result: &str) -> Result<Versioned> {
    from_json::<Signed>(result)?.write()
}

pub fn as_signed(record: &Record, stored: &Versioned) -> Result<Measured> {
    let Signed { review_order, placed_sd_mm, warnings, measurements, analyses, summary, population, isbi_classes } =
        Signed::read(stored)?;
    let mut measurements: Vec<_> = measurements.into_iter().map(Into::into).collect();
    let mut analyses: Vec<_> = analyses.into_iter().map(Into::into).collect();
    analysis::add_texts(&mut measurements, &mut analyses);
    let detection = Detection { warnings: warnings.into_iter().map(Into::into).collect(), ..record.detection(None) };
    Ok(Measured {
        review_order: review_order.unwrap_or_else(|| detection.doubtful()),
        detection,
        placed_sd_mm,
        measurements,
        analyses,
        summary: summary.into_iter().map(Into::into).collect(),
        population: population.map(Into::into),
        isbi_classes,
    })
}

#[derive(Serialize, Deserialize)]
struct Signed {
    review_order: Option<Vec<String>>,
    placed_sd_mm: Option<f64>,
    warnings: Vec<Warning>,
    measurements: Vec<Measurement>,
    analyses: Vec<Analysis>,
    #[serde(default)]
    summary: Vec<Finding>,
    population: Option<Population>,
    isbi_classes: IndexMap<String, u8>,
}

impl StoredJson for Signed {
    const VERSION: i64 = 1;
}

stored_type!(struct Warning = WarningView { code: String, detail: String });
stored_type!(struct Measurement = analysis::Measurement {
    id: String,
    name: String,
    value: Option<f64>,
    unit: Unit => into,
    sd: Option<f64>,
    #[serde(skip)]
    value_text: Option<String>,
    #[serde(skip)]
    sd_text: Option<String>,
    review: bool,
    #[serde(default)]
    missing: Vec<String>,
    note: Option<String>,
});
stored_type!(enum Unit = analysis::Unit { Deg, Mm, Ratio, Percent });
stored_type!(struct Analysis = analysis::AnalysisResult {
    name: String,
    source: String,
    population: String,
    enlargement: f64,
    note: Option<String>,
    rows: Vec<Row> => list,
    #[serde(default)]
    further_landmarks: Vec<String>,
    lines: Vec<[f64; 4]>,
});
stored_type!(struct Row = analysis::AnalysisRow {
    id: String,
    name: String,
    norm: Option<f64>,
    norm_sd: Option<f64>,
    norm_range: Option<[f64; 2]>,
    #[serde(skip)]
    norm_text: Option<String>,
    norm_source: Option<String>,
    #[serde(default)]
    norm_borrowed: bool,
    goal: Option<[f64; 2]>,
    #[serde(skip)]
    goal_text: Option<String>,
    deviation: Option<f64>,
    level: Option<Level> => option,
    reading: Option<String>,
    borderline: bool,
    note: Option<String>,
});
stored_type!(enum Level = analysis::Level { Low, Normal, High });
stored_type!(struct Finding = analysis::Finding {
    topic: String,
    finding: String,
    based_on: Vec<String>,
    evidence: String,
    certainty: Certainty => into,
    review: bool,
});
stored_type!(enum Certainty = analysis::Certainty { Clear, Borderline, Conflicting });
stored_type!(struct Population = analysis::PopulationInfo { id: String, name: String });
