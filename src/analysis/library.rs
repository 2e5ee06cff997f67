//! The measurements, analyses, norms and summary rules in use.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::KnownLandmarks;
use super::file::{Row, Words};
use super::formula::{Formula, Line};
use super::population::Population;
use super::summary::Rule;
use crate::error::{Code, Error, Result};

#[derive(Clone, Debug)]
pub struct Analyses {
    pub landmarks: KnownLandmarks,
    /// Name and formula by id.
    pub(super) measurements: IndexMap<String, (String, Formula)>,
    /// The indices of the measurements that are left out while they lack a landmark.
    pub(super) optional: HashSet<usize>,
    pub(super) analyses: Vec<Analysis>,
    /// The default comes first.
    pub(super) populations: Vec<Population>,
    pub(super) rules: Vec<Rule>,
}

#[derive(Clone, Debug)]
pub(super) struct Analysis {
    pub name: String,
    pub source: String,
    /// `None` if it takes the patient's.
    pub population: Option<String>,
    pub enlargement: f64,
    pub note: Option<String>,
    pub rows: Vec<LinkedRow>,
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug)]
pub(super) struct LinkedRow {
    /// The index of its measurement.
    pub measurement: usize,
    pub row: Row,
    pub words: Words,
    pub shares_norms: bool,
}

impl Analyses {
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.analyses.iter().map(|analysis| analysis.name.as_str())
    }

    /// The ids of the measurements in the analysis of this name, or else in the first.
    pub fn row_ids(&self, name: &str) -> impl Iterator<Item = &str> {
        let analysis = self.analyses.iter().find(|analysis| analysis.name == name).or(self.analyses.first());
        let rows = analysis.into_iter().flat_map(|analysis| &analysis.rows);
        rows.filter_map(|row| self.measurements.get_index(row.measurement)).map(|(id, _)| id.as_str())
    }

    /// The name of the analysis that a person means, in any letter case, or `all`.
    pub fn name_of(&self, given: &str) -> Result<&str> {
        let mut known = self.names().chain(["all"]);
        let names = known.clone().collect::<Vec<_>>().join(", ");
        let none = || Error::new(Code::InvalidField, format!("there is no such analysis: use one of {names}"));
        known.find(|name| name.to_lowercase() == given.trim().to_lowercase()).ok_or_else(none)
    }
}
