//! Units, and the one place where a number is rounded for people to read.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::terms::without_float_noise;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = MeasurementUnit)]
pub enum Unit {
    Deg,
    Mm,
    Ratio,
    Percent,
}

impl Unit {
    /// As JSON spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Deg => "deg",
            Self::Mm => "mm",
            Self::Ratio => "ratio",
            Self::Percent => "percent",
        }
    }

    /// As printed after a number.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Deg => "°",
            Self::Mm => "mm",
            Self::Ratio => "",
            Self::Percent => "%",
        }
    }

    /// To the places that the unit deserves.
    pub fn number(self, value: f64) -> String {
        decimal(value, if self == Self::Ratio { 3 } else { 1 })
    }

    /// [`Self::number`], with the unit's symbol.
    pub fn text(self, value: f64) -> String {
        format!("{}{}{}", self.number(value), if self == Self::Mm { " " } else { "" }, self.symbol())
    }

    /// One number where the two ends are the same.
    pub(super) fn range(self, [low, high]: [f64; 2]) -> String {
        if low == high { self.number(low) } else { format!("{} to {}", self.number(low), self.number(high)) }
    }
}

/// A tie goes away from zero, as it does by hand, however the number is held in binary. The minus sign is a true one,
/// which is harder to overlook, and a zero never has it.
fn decimal(value: f64, places: usize) -> String {
    let scale = 10f64.powi(places as i32);
    let size = without_float_noise(value.abs() * scale).round() / scale;
    format!("{}{size:.places$}", if value < 0.0 && size > 0.0 { "−" } else { "" })
}
