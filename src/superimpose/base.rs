use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::{Code, Error, Result};
use crate::geometry::{Affine, Point};

/// What is taken to have stayed still.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = SuperimpositionBase)]
pub enum Base {
    /// The line from Sella to Nasion, at Sella.
    #[default]
    Sn,
    /// The image of the anterior cranial base.
    CranialBase,
    /// The image of the palate and the zygomatic process.
    Maxilla,
    /// The image of the symphysis and the body below the roots.
    Mandible,
}

impl Base {
    pub const STRUCTURAL: [Self; 3] = [Self::CranialBase, Self::Maxilla, Self::Mandible];

    pub fn words(self) -> &'static str {
        ["S-N at Sella", "the anterior cranial base", "the maxilla", "the mandible"][self as usize]
    }

    /// The landmarks at the back and the front of the line that locates it.
    pub fn ends(self) -> [&'static str; 2] {
        match self {
            Self::Sn | Self::CranialBase => ["S", "N"],
            Self::Maxilla => ["PNS", "ANS"],
            Self::Mandible => ["Go", "Me"],
        }
    }

    /// The convex region whose image is compared, clockwise, given that line. It leaves out what grows or is moved
    /// most: Nasion and the frontal sinus, the back of the sella, the nasal spines, the teeth and the ramus.
    pub fn outline(self, [back, front]: [Point; 2]) -> Vec<Point> {
        // Shares of the line's length, along it and below it.
        let corners: &[(f64, f64)] = match self {
            Self::Sn => &[],
            Self::CranialBase => &[(0.03, -0.1), (0.5, -0.22), (0.78, -0.22), (0.78, 0.06), (0.4, 0.18), (0.03, 0.12)],
            Self::Maxilla => &[(0.12, -0.12), (0.35, -0.4), (0.8, -0.4), (0.88, -0.05), (0.8, 0.12), (0.12, 0.06)],
            Self::Mandible => &[(0.2, -0.21), (0.98, -0.21), (1.05, -0.1), (1.0, -0.01), (0.2, -0.05)],
        };
        let along = front - back;
        let place = Affine { x: along, y: Point::new(-along.y, along.x), shift: back };
        corners.iter().map(|&(x, y)| place.apply(Point::new(x, y))).collect()
    }
}

/// In any letter case, with or without hyphens, spaces and underscores.
impl std::str::FromStr for Base {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_lowercase().replace(['-', '–', '_', ' '], "").as_str() {
            "sn" | "sellanasion" => Ok(Self::Sn),
            "cranialbase" | "anteriorcranialbase" => Ok(Self::CranialBase),
            "maxilla" => Ok(Self::Maxilla),
            "mandible" => Ok(Self::Mandible),
            _ => Err(Error::new(
                Code::InvalidField,
                format!("\"{text:.40}\" can't be superimposed on: use sn, cranial_base, maxilla or mandible"),
            )),
        }
    }
}
