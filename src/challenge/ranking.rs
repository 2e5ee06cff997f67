use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Rounded, text};
use crate::error::{Error, Result};
use crate::geometry::Mm;
use crate::score::{Limits, Metric};

/// The metric that a board ranks by, named as its column in the CSV: `mre_mm` or `sdr_2.0`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Ranking(pub Metric);

impl Ranking {
    /// Every metric of a phase with these limits.
    pub fn all(limits: &Limits) -> impl Iterator<Item = Self> {
        [Metric::Mre].into_iter().chain(limits.mm().iter().map(|&limit| Metric::Sdr(Mm(limit)))).map(Self)
    }

    /// The lowest cost is the best. It is rounded as the figure is, or the order would tell what the figure hides.
    pub fn cost(self, figure: f64) -> i64 {
        let hundredths = Rounded::new(figure).hundredths();
        if self.0 == Metric::Mre { hundredths } else { -hundredths }
    }

    pub fn in_words(self) -> String {
        match self.0 {
            Metric::Mre => "mean radial error".into(),
            Metric::Sdr(Mm(limit)) => format!("success detection rate within {limit} mm"),
        }
    }
}

impl fmt::Display for Ranking {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Metric::Mre => f.write_str("mre_mm"),
            Metric::Sdr(Mm(limit)) => write!(f, "sdr_{limit:?}"),
        }
    }
}

/// Also reads `MRE`, `sdr2` and `SDR 2.5 mm`.
impl FromStr for Ranking {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let plain = name.to_lowercase().replace([' ', '_', '@', ':'], "").replace("mm", "");
        match plain.strip_prefix("sdr").map(str::parse) {
            Some(Ok(limit)) => Ok(Self(Metric::Sdr(Mm(limit)))),
            None if plain == "mre" => Ok(Self(Metric::Mre)),
            _ => Err(text::invalid("give mre_mm, or a rate and its limit, such as sdr_2.0")),
        }
    }
}

impl From<Ranking> for String {
    fn from(ranking: Ranking) -> Self {
        ranking.to_string()
    }
}

impl TryFrom<String> for Ranking {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        name.parse()
    }
}
