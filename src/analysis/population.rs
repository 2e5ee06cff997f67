//! Populations: the norms that the analyses share, so that one measurement has one reading.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::norm::Norm;
use super::{Analyses, Subject};
use crate::error::{Code, Error, Result};

/// Its norms stand in wherever another population has none.
pub const DEFAULT_POPULATION: &str = "default";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Population)]
pub struct PopulationInfo {
    pub id: String,
    pub name: String,
}

#[derive(Clone, Debug)]
pub(super) struct Population {
    pub info: PopulationInfo,
    /// Its norms are not for a patient who is known to be younger.
    pub min_age: Option<u8>,
    /// By the index of their measurement.
    pub norms: HashMap<usize, Vec<Norm>>,
}

impl Analyses {
    /// The default comes first.
    pub fn populations(&self) -> impl Iterator<Item = &PopulationInfo> {
        self.populations.iter().map(|population| &population.info)
    }

    /// The id of the population that a person means by an id or a name, in any letter case.
    pub fn population_id(&self, text: &str) -> Result<String> {
        let plain = |text: &str| text.trim().to_lowercase().replace([' ', '-'], "_");
        let found = self.populations().find(|known| [&known.id, &known.name].iter().any(|it| plain(it) == plain(text)));
        found.map(|known| known.id.clone()).ok_or_else(|| {
            let ids: Vec<_> = self.populations().map(|known| known.id.as_str()).collect();
            Error::new(Code::InvalidField, format!("population: there is no such one: use one of {}", ids.join(", ")))
        })
    }

    /// For [`Subject::population`]. One whose file has been removed gives way to the default, which the result then names.
    pub fn population_index(&self, id: Option<&str>) -> usize {
        self.populations().position(|known| Some(known.id.as_str()) == id).unwrap_or_default()
    }

    /// A measurement's norms for this patient, and whether they are the default's in place of the patient's own.
    pub(super) fn shared_norms(&self, measurement: usize, subject: &Subject) -> (&[Norm], bool) {
        let own = &self.populations[subject.population];
        let old_enough = own.min_age.zip(subject.age).is_none_or(|(min, age)| age >= min);
        match own.norms.get(&measurement) {
            Some(norms) if old_enough && norms.iter().any(|norm| norm.fits(subject)) => (norms, false),
            _ => (self.populations[0].norms.get(&measurement).map_or(&[], Vec::as_slice), subject.population != 0),
        }
    }
}
