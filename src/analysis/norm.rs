//! A norm as a file gives it, and what it comes to for one patient.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Subject;

/// It has `mean` and `sd`, or `range`, or `by_age`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Norm {
    mean: Option<f64>,
    sd: Option<f64>,
    range: Option<[f64; 2]>,
    /// Each entry is an age, a mean and an SD.
    by_age: Option<Vec<[f64; 3]>>,
    sex: Option<Sex>,
    min_age: Option<u8>,
    max_age: Option<u8>,
    /// It was measured on adults alone.
    #[serde(default)]
    adults: bool,
    #[serde(default, deserialize_with = "super::file::unless_blank")]
    pub source: Option<String>,
    /// Of the films that it comes from.
    pub enlargement: Option<f64>,
}

/// The values that read as normal.
#[derive(Clone, Copy, Debug)]
pub struct Band {
    pub centre: f64,
    /// One SD, or half a range.
    pub reach: f64,
    pub is_range: bool,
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

/// From this age, a norm of adults is taken as the patient's own.
const GROWN_AGE: u8 = 16;

impl Norm {
    pub fn fits(&self, subject: &Subject) -> bool {
        let (min, max) = self.ages();
        self.sex.is_none_or(|sex| subject.sex == Some(sex))
            && (!self.has_ages() || subject.age.is_some_and(|age| (min..=max).contains(&age)))
    }

    /// For a patient whom it fits.
    pub fn band(&self, subject: &Subject) -> Band {
        let age = f64::from(subject.age.unwrap_or_default()) + f64::from(subject.months) / 12.0;
        let (centre, reach) = match (&self.by_age, self.range) {
            (Some(table), _) => interpolate(table, age),
            (_, Some([low, high])) => ((low + high) / 2.0, (high - low) / 2.0),
            _ => (self.mean.unwrap_or(f64::NAN), self.sd.unwrap_or(f64::NAN)),
        };
        Band { centre, reach, is_range: self.range.is_some() }
    }

    pub fn is_too_old_for(&self, subject: &Subject) -> bool {
        self.adults && subject.age.is_some_and(|age| age < GROWN_AGE)
    }

    /// A table holds from a year before its first age, unless it says otherwise.
    fn ages(&self) -> (u8, u8) {
        let first = self.by_age.iter().flatten().next().map(|[age, ..]| (age - 1.0) as u8);
        (self.min_age.or(first).unwrap_or(0), self.max_age.unwrap_or(u8::MAX))
    }

    fn has_ages(&self) -> bool {
        self.min_age.or(self.max_age).is_some() || self.by_age.is_some()
    }

    fn covers(&self, other: &Self) -> bool {
        let (own_min, own_max) = self.ages();
        let (other_min, other_max) = other.ages();
        (self.sex.is_none() || self.sex == other.sex) && own_min <= other_min && own_max >= other_max
    }

    fn fault(&self) -> Option<&'static str> {
        let usable = |mean: f64, sd: f64| mean.is_finite() && sd.is_finite() && sd > 0.0;
        let figures = match (self.mean, self.sd, self.range, &self.by_age) {
            (Some(mean), Some(sd), None, None) if usable(mean, sd) => None,
            (_, _, None, None) => Some("a norm needs a finite mean, and an sd above 0"),
            (None, None, Some([low, high]), None) => {
                (!usable(low, high - low)).then_some("a range is [low, high], with low under high")
            }
            (None, None, None, Some(table)) => {
                let entries = table.iter().all(|&[age, mean, sd]| (0.0..=120.0).contains(&age) && usable(mean, sd));
                (table.is_empty() || !entries || !table.is_sorted_by(|a, b| a[0] < b[0]))
                    .then_some("by_age lists [age, mean, sd], with rising ages and each sd above 0")
            }
            _ => Some("a norm has just one of these: mean and sd, range, or by_age"),
        };
        let (min, max) = self.ages();
        figures.or((min > max).then_some("min_age is above max_age")).or(self.enlargement.and_then(enlargement_fault))
    }
}

/// Of a list in which the first norm that fits is used.
pub fn fault(norms: &[Norm]) -> Option<&'static str> {
    norms.iter().enumerate().find_map(|(index, norm)| {
        let hidden = norms[..index].iter().any(|earlier| earlier.covers(norm));
        let cause = "a norm is never used, since an earlier one fits all its patients: put it first";
        norm.fault().or(hidden.then_some(cause))
    })
}

pub fn enlargement_fault(factor: f64) -> Option<&'static str> {
    (!(1.0..=1.3).contains(&factor)).then_some("enlargement is a factor from 1 to 1.3, such as 1.08 for 8%")
}

pub fn why_none_fits(norms: &[Norm], subject: &Subject) -> &'static str {
    let by_age = norms.iter().any(Norm::has_ages);
    let by_sex = norms.iter().any(|norm| norm.sex.is_some());
    let age_fits = norms.iter().any(|norm| norm.fits(&Subject { sex: norm.sex, ..*subject }));
    match (by_age && subject.age.is_none(), by_sex && subject.sex.is_none()) {
        _ if norms.is_empty() => "No norm",
        (true, true) => "The norm needs age and sex",
        (true, false) => "The norm needs the age",
        _ if !age_fits => "No norm for this age",
        (false, true) => "The norm needs the sex",
        (false, false) => "No norm for this sex",
    }
}

/// The mean and the SD, straight between two ages and level beyond the table's ends.
fn interpolate(table: &[[f64; 3]], age: f64) -> (f64, f64) {
    let next = table.partition_point(|entry| entry[0] <= age);
    let before = table[next.saturating_sub(1)];
    let after = table[next.min(table.len() - 1)];
    let share = if after[0] > before[0] { (age - before[0]) / (after[0] - before[0]) } else { 0.0 };
    let between = |column: usize| before[column] + share * (after[column] - before[column]);
    (between(1), between(2))
}
