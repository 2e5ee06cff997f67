//! All that a team or the public is told of a score.

use std::fmt;

use indexmap::IndexMap;
use serde::{Serialize, Serializer};
use utoipa::ToSchema;

/// A team's result. It has no room for an image's error, a hint or a further digit.
#[derive(Serialize, ToSchema)]
pub struct TeamResult {
    /// Always true. While the board is hidden, it is the only field.
    accepted: bool,
    #[serde(flatten)]
    figures: Option<PublicFigures>,
}

impl TeamResult {
    pub fn new(figures: Option<PublicFigures>) -> Self {
        Self { accepted: true, figures }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct PublicFigures {
    /// The mean radial error.
    pub mre_mm: Rounded,
    /// Over all errors, dividing by N - 1.
    pub sd_mm: Option<Rounded>,
    /// The percentage of points within each limit in millimetres.
    #[schema(value_type = HashMap<String, Rounded>)]
    pub sdr: IndexMap<String, Rounded>,
}

/// A figure rounded to 0.01.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ToSchema)]
#[schema(value_type = f64, as = RoundedFigure)]
pub struct Rounded(i64);

impl Rounded {
    pub fn new(figure: f64) -> Self {
        Self((figure * 100.0).round() as i64)
    }

    pub fn hundredths(self) -> i64 {
        self.0
    }

    pub fn value(self) -> f64 {
        self.0 as f64 / 100.0
    }
}

impl Serialize for Rounded {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.value())
    }
}

/// No figure is negative.
impl fmt::Display for Rounded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:02}", self.0 / 100, self.0 % 100)
    }
}
