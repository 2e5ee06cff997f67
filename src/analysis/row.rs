//! Reading a value against the patient's norm.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::file::{Row, Words};
use super::norm::{self, Norm};
use super::terms::without_float_noise;
use super::{Enlargement, Measurement, Subject, Unit};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AnalysisRow {
    /// Of an entry in `measurements`, which holds the value.
    pub id: String,
    /// What this analysis calls it.
    pub name: String,
    /// The mean, or the middle of `norm_range`. Null if no norm fits the patient.
    pub norm: Option<f64>,
    /// Null if the norm is a range.
    pub norm_sd: Option<f64>,
    /// The lowest and the highest normal value, if the norm is a range.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub norm_range: Option<[f64; 2]>,
    /// The norm as the page and the report show it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub norm_text: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub norm_source: Option<String>,
    /// The norm is of another population than the patient's, or is of adults and the patient is a child.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub norm_borrowed: bool,
    /// What the analysis's author aimed at, from the first number to the second. Nothing is read against it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal: Option<[f64; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal_text: Option<String>,
    /// The distance from the norm, in the norm's SDs.
    pub deviation: Option<f64>,
    pub level: Option<Level>,
    /// Null if there is no value or no norm: `note` says why.
    pub reading: Option<String>,
    /// The value is within its own SD of another reading, or reads otherwise if a given spacing is life size.
    pub borderline: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// `normal` is within one SD of the norm, or within its range, inclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ReadingLevel)]
pub enum Level {
    Low,
    Normal,
    High,
}

impl Level {
    /// Of an [`AnalysisRow::position`].
    pub(super) fn at(position: f64) -> Self {
        match without_float_noise(position) {
            ..-1.0 => Self::Low,
            -1.0..=1.0 => Self::Normal,
            _ => Self::High,
        }
    }
}

impl AnalysisRow {
    /// Where a value lies, on the scale on which the normal ones run from -1 to 1.
    pub fn position(&self, value: f64) -> Option<f64> {
        Some((value - self.norm?) / self.reach()?)
    }

    /// How far from the norm a value is still normal.
    pub fn reach(&self) -> Option<f64> {
        self.norm_sd.or(self.norm_range.map(|[low, high]| (high - low) / 2.0))
    }
}

/// A row's result, with what the summary must know of it besides.
pub(super) struct Reading {
    pub row: AnalysisRow,
    /// Of the films behind the norm, if it is that of a length, and else 1.
    pub enlargement: f64,
    /// The lowest and the highest position that the value's SD, and any doubt of the film's enlargement, allow.
    pub positions: Option<[f64; 2]>,
    pub other_population: bool,
}

pub(super) fn read(
    row: &Row,
    words: &Words,
    (norms, other_population): (&[Norm], bool),
    measurement: &Measurement,
    subject: &Subject,
) -> Reading {
    let mut result = AnalysisRow {
        id: measurement.id.clone(),
        name: row.name.as_ref().unwrap_or(&measurement.name).clone(),
        goal: row.goal.map(|goal| goal.ends()),
        note: measurement.note.clone(),
        ..AnalysisRow::default()
    };
    let Some(norm) = norms.iter().find(|norm| norm.fits(subject)) else {
        result.note = joined(measurement.value.map(|_| norm::why_none_fits(norms, subject)), result.note);
        return Reading { row: result, enlargement: 1.0, positions: None, other_population };
    };

    let band = norm.band(subject);
    let enlargement = norm.enlargement.filter(|_| measurement.unit == Unit::Mm).unwrap_or(1.0);
    // Where the film's enlargement is unknown, the norm is shown as published, though the other may hold.
    let [shown, other] = match subject.enlargement {
        Enlargement::LifeSize => [enlargement; 2],
        Enlargement::Magnified => [1.0; 2],
        Enlargement::Unknown => [1.0, enlargement],
    };
    let scaled = |figure: f64| without_float_noise(figure / shown);
    result.norm = Some(scaled(band.centre));
    result.norm_sd = (!band.is_range).then(|| scaled(band.reach));
    result.norm_range = band.is_range.then(|| [band.centre - band.reach, band.centre + band.reach].map(scaled));
    result.norm_source.clone_from(&norm.source);
    result.norm_borrowed = other_population || norm.is_too_old_for(subject);
    let Some(value) = measurement.value else {
        return Reading { row: result, enlargement, positions: None, other_population };
    };

    let position = |value: f64, factor: f64| without_float_noise((value * factor - band.centre) / band.reach);
    let error = measurement.sd.unwrap_or_default();
    let if_life_size = position(value, other);
    let positions =
        [position(value - error, shown).min(if_life_size), position(value + error, shown).max(if_life_size)];
    let level = Level::at(position(value, shown));
    let reading = words.at(level, value);
    result.deviation = (!band.is_range).then(|| position(value, shown));
    result.level = Some(level);
    result.reading = Some(reading.to_owned());
    result.borderline = Level::at(positions[0]) != Level::at(positions[1])
        || words.at(level, value - error) != words.at(level, value + error);
    let scale_decides = Level::at(if_life_size) != level;
    result.note = joined(scale_decides.then_some("Unless the spacing is life size"), result.note);
    Reading { row: result, enlargement, positions: Some(positions), other_population }
}

impl Words {
    pub(super) fn at(&self, level: Level, value: f64) -> &str {
        match level {
            Level::Low => {
                self.negative.as_deref().filter(|_| value < 0.0).or(self.low.as_deref()).unwrap_or("Below the norm")
            }
            Level::Normal => self.normal.as_deref().unwrap_or("Within the norm"),
            Level::High => self.high.as_deref().unwrap_or("Above the norm"),
        }
    }
}

fn joined(first: Option<&str>, second: Option<String>) -> Option<String> {
    first.map(String::from).into_iter().chain(second).reduce(|first, second| format!("{first}. {second}"))
}
