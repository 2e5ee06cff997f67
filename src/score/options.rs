use std::str::FromStr;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::{Code, Error, Result};
use crate::stats::Bootstrap;

/// The defaults are a challenge's: the submission must cover the truth exactly.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ScoreOptions {
    pub limits_mm: Limits,
    pub missing: Missing,
    /// Pass over images and landmarks that the truth doesn't have.
    pub ignore_extra: bool,
    /// Of the bootstrap; 0 leaves the intervals out.
    pub resamples: u16,
    pub seed: u64,
}

impl Default for ScoreOptions {
    fn default() -> Self {
        let resamples = Bootstrap::RESAMPLES as u16;
        Self { limits_mm: Limits::default(), missing: Missing::Refuse, ignore_extra: false, resamples, seed: 0 }
    }
}

/// What becomes of true points that the submission lacks, singly or as whole images.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = MissingPolicy)]
pub enum Missing {
    /// Refuse the submission
    Refuse,
    /// Count them as misses in SDR; MRE can't include them
    #[value(alias = "misses")]
    Miss,
    /// Leave them out of every figure
    Skip,
}

impl FromStr for Missing {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refusal = |_| Error::new(Code::InvalidField, format!("\"{text:.40}\" is not refuse, miss or skip"));
        <Self as ValueEnum>::from_str(text.trim(), true).map_err(refusal)
    }
}

/// The limits of SDR in millimetres, rising.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<f64>")]
pub struct Limits(Vec<f64>);

impl Limits {
    const MOST: usize = 20;

    pub fn mm(&self) -> &[f64] {
        &self.0
    }

    /// As results name them: `2.0`, `2.5`.
    pub fn keys(&self) -> Vec<String> {
        self.0.iter().map(|limit| format!("{limit:?}")).collect()
    }

    fn refusal() -> Error {
        let detail =
            format!("give 1 to {} limits in millimetres, above 0 and up to 1000, such as 2,2.5,3,4", Self::MOST);
        Error::new(Code::InvalidField, detail)
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self(vec![2.0, 2.5, 3.0, 4.0])
    }
}

impl TryFrom<Vec<f64>> for Limits {
    type Error = Error;

    fn try_from(mut limits: Vec<f64>) -> Result<Self> {
        limits.sort_by(f64::total_cmp);
        limits.dedup();
        let fit = (1..=Self::MOST).contains(&limits.len()) && limits.iter().all(|&mm| mm > 0.0 && mm <= 1000.0);
        if fit { Ok(Self(limits)) } else { Err(Self::refusal()) }
    }
}

/// Reads `2,2.5,3`, `2 2.5 3 mm`, `[2, 2.5]`, and `2;2,5;3` with decimal commas.
impl FromStr for Limits {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = if text.contains(';') { text.replace(',', ".") } else { text.to_owned() }.replace("mm", "");
        let limits = text.split([',', ';', ' ', '[', ']']).map(str::trim).filter(|part| !part.is_empty());
        limits.map(str::parse).collect::<Result<Vec<f64>, _>>().map_err(|_| Self::refusal())?.try_into()
    }
}
