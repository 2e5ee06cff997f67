//! Picking a patient's norm, and reading a value against it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::file::{Norm, Row};
use super::terms::settled;
use super::{Measurement, Subject, Unit};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AnalysisRow {
    /// Of an entry in `measurements`, which holds the value.
    pub id: String,
    /// What this analysis calls it.
    pub name: String,
    /// Null if no norm fits the patient.
    pub norm: Option<f64>,
    pub norm_sd: Option<f64>,
    /// The distance from the norm, in the norm's SDs.
    pub deviation: Option<f64>,
    pub level: Option<Level>,
    /// Null if there is no value or no norm: `note` says why.
    pub reading: Option<String>,
    /// The reading could go either way: `note` gives the other.
    pub borderline: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// `normal` is within one SD of the norm, inclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ReadingLevel)]
pub enum Level {
    Low,
    Normal,
    High,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sex {
    Female,
    Male,
    Other,
}

/// How the film's millimetres stand to the patient's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Enlargement {
    LifeSize,
    /// Measured at the detector, as the norms were.
    Magnified,
    #[default]
    Unknown,
}

/// `norm_enlargement` is that of the films which the norms came from.
pub(super) fn read(row: &Row, measurement: &Measurement, subject: &Subject, norm_enlargement: f64) -> AnalysisRow {
    let mut result = AnalysisRow {
        id: measurement.id.clone(),
        name: row.name.as_ref().unwrap_or(&measurement.name).clone(),
        norm: None,
        norm_sd: None,
        deviation: None,
        level: None,
        reading: None,
        borderline: false,
        note: measurement.note.clone(),
    };
    let Some(norm) = row.norms.iter().find(|norm| norm.fits(subject)) else {
        let cause = measurement.value.map(|_| why_no_norm(&row.norms, subject));
        return AnalysisRow { note: joined(cause, result.note.take()), ..result };
    };

    // The first divisor is the one that is shown. Where the film's enlargement is unknown, both may hold.
    let divisors = match (measurement.unit, subject.enlargement) {
        (Unit::Mm, Enlargement::LifeSize) => [norm_enlargement; 2],
        (Unit::Mm, Enlargement::Unknown) => [1.0, norm_enlargement],
        _ => [1.0; 2],
    };
    (result.norm, result.norm_sd) = (Some(settled(norm.mean / divisors[0])), Some(settled(norm.sd / divisors[0])));
    let Some(value) = measurement.value else { return result };

    let deviation = |value: f64, divisor: f64| settled((value * divisor - norm.mean) / norm.sd);
    let words = |value: f64, divisor: f64| match deviation(value, divisor) {
        ..-1.0 => (Level::Low, row.low.as_deref().unwrap_or("Below the norm")),
        -1.0..=1.0 => (Level::Normal, row.normal.as_deref().unwrap_or("Within the norm")),
        _ => (Level::High, row.high.as_deref().unwrap_or("Above the norm")),
    };
    let (level, reading) = words(value, divisors[0]);
    let toward_limit = match level {
        Level::Normal => deviation(value, divisors[0]).signum(),
        _ => -deviation(value, divisors[0]).signum(),
    };
    let nudged = words(value + toward_limit * measurement.sd.unwrap_or(0.0), divisors[0]);
    let other = [("Could be", nudged), ("If the spacing is life size", words(value, divisors[1]))]
        .into_iter()
        .find(|(_, other)| other.0 != level)
        .map(|(case, other)| format!("{case}: {}", other.1));
    AnalysisRow {
        deviation: Some(deviation(value, divisors[0])),
        level: Some(level),
        reading: Some(reading.to_owned()),
        borderline: other.is_some(),
        note: joined(other, result.note.take()),
        ..result
    }
}

impl Norm {
    fn fits(&self, subject: &Subject) -> bool {
        let in_range = |age| self.min_age.is_none_or(|min| age >= min) && self.max_age.is_none_or(|max| age <= max);
        self.sex.is_none_or(|sex| subject.sex == Some(sex)) && (!self.has_ages() || subject.age.is_some_and(in_range))
    }

    fn has_ages(&self) -> bool {
        self.min_age.or(self.max_age).is_some()
    }
}

fn why_no_norm(norms: &[Norm], subject: &Subject) -> String {
    let by_age = norms.iter().any(Norm::has_ages);
    let by_sex = norms.iter().any(|norm| norm.sex.is_some());
    let age_fits = norms.iter().any(|norm| norm.fits(&Subject { sex: norm.sex, ..*subject }));
    let cause = match (by_age && subject.age.is_none(), by_sex && subject.sex.is_none()) {
        _ if norms.is_empty() => "No norm",
        (true, true) => "The norm needs age and sex",
        (true, false) => "The norm needs the age",
        _ if !age_fits => "No norm for this age",
        (false, true) => "The norm needs the sex",
        (false, false) => "No norm for this sex",
    };
    cause.to_owned()
}

fn joined(first: Option<String>, second: Option<String>) -> Option<String> {
    first.into_iter().chain(second).reduce(|first, second| format!("{first}. {second}"))
}
