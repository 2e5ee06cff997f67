use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Point;
use crate::error::{Code, Error, Result};

/// A length in millimetres. Pixels become one only through a [`Spacing`].
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize, ToSchema)]
pub struct Mm(pub f64);

/// Millimetres per pixel along each axis.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Spacing {
    x: f64,
    y: f64,
}

impl Spacing {
    /// Wider than any radiograph needs, yet it shuts out dots per inch and micrometres.
    pub const RANGE: RangeInclusive<f64> = 0.005..=2.0;

    /// Of a pixel's height over its width. A file that states another is wrong.
    pub const ASPECTS: RangeInclusive<f64> = 0.2..=5.0;

    pub fn new(x: f64, y: f64) -> Result<Self> {
        match [x, y].into_iter().find(|value| !Self::RANGE.contains(value)) {
            Some(value) => Err(Self::refusal(value)),
            None => Ok(Self { x, y }),
        }
    }

    pub fn square(mm: f64) -> Result<Self> {
        Self::new(mm, mm)
    }

    pub fn x(self) -> f64 {
        self.x
    }

    pub fn y(self) -> f64 {
        self.y
    }

    /// The length of a vector given in pixels.
    pub fn length(self, vector: Point) -> Mm {
        Mm(Point::new(vector.x * self.x, vector.y * self.y).length())
    }

    fn refusal(value: impl std::fmt::Display) -> Error {
        let (low, high) = Self::RANGE.into_inner();
        let cure = format!("give millimetres per pixel from {low} to {high}, such as 0.1, or 0.1x0.12 for x and y");
        Error::new(Code::InvalidSpacing, format!("{value} is not a possible pixel spacing: {cure}"))
    }
}

/// Reads `0.1`, `0,1` or `0.1 mm`, and `0.1x0.12` for pixels that aren't square.
impl FromStr for Spacing {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refusal = |_| Self::refusal(format!("\"{text:.40}\""));
        let number = |part: &str| part.trim().trim_end_matches("mm").trim().replace(',', ".").parse().map_err(refusal);
        match text.to_lowercase().split_once(['x', '×']) {
            Some((x, y)) => Self::new(number(x)?, number(y)?),
            None => Self::square(number(&text.to_lowercase())?),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_spacing_as_people_type_it() {
        for text in ["0.1", " 0,1 ", "0.1 mm", ".1MM", "1e-1", "0.1x0.1"] {
            assert_eq!(text.parse(), Spacing::square(0.1), "{text}");
        }
        assert_eq!("0,1 X 0,12".parse(), Spacing::new(0.1, 0.12));
    }

    #[test]
    fn refuses_impossible_spacing() {
        for text in ["", "0", "-0.1", "NaN", "inf", "300", "1e-9", "0.1,0.1", "0.1x", "abc"] {
            assert_eq!(text.parse::<Spacing>().unwrap_err().code, Code::InvalidSpacing, "{text}");
        }
    }
}
