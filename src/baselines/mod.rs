//! The five methods of the 2014 ISBI challenge. `docs/researcher/baselines.md` compares each with its paper.

mod chen;
mod chu;
mod framing;
mod gaussian;
mod haar;
mod ibragimov;
mod integral;
mod mirzaalian;
mod training;
mod tree;
mod vandaele;
mod votes;

use serde::{Deserialize, Serialize};

use self::chen::Chen;
use self::chu::Chu;
pub use self::framing::{Framed, Framing};
use self::ibragimov::Ibragimov;
pub use self::integral::{CELL_MM, IntegralImage};
use self::mirzaalian::Mirzaalian;
pub use self::training::{Traced, TrainingSet};
use self::vandaele::Vandaele;
use crate::geometry::Point;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Kind {
    /// Haar-like features and a random forest, then a game among the landmarks
    Ibragimov,
    /// Regression forests that vote, then sparse shape composition
    Chu,
    /// Displacements of patches, estimated jointly
    Chen,
    /// A random forest, then a pictorial structure
    Mirzaalian,
    /// Extremely randomized trees on raw pixels
    Vandaele,
}

/// A trained method.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Baseline {
    Ibragimov(Ibragimov),
    Chu(Chu),
    Chen(Chen),
    Mirzaalian(Mirzaalian),
    Vandaele(Vandaele),
}

impl Baseline {
    /// Every landmark must be traced on at least one of the films.
    pub fn train(kind: Kind, set: &TrainingSet) -> Self {
        match kind {
            Kind::Ibragimov => Self::Ibragimov(Ibragimov::train(set)),
            Kind::Chu => Self::Chu(Chu::train(set)),
            Kind::Chen => Self::Chen(Chen::train(set)),
            Kind::Mirzaalian => Self::Mirzaalian(Mirzaalian::train(set)),
            Kind::Vandaele => Self::Vandaele(Vandaele::train(set)),
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Ibragimov(_) => Kind::Ibragimov,
            Self::Chu(_) => Kind::Chu,
            Self::Chen(_) => Kind::Chen,
            Self::Mirzaalian(_) => Kind::Mirzaalian,
            Self::Vandaele(_) => Kind::Vandaele,
        }
    }

    /// The landmarks, in the integral image's coordinates.
    pub fn locate(&self, integral: &IntegralImage) -> Vec<Point> {
        match self {
            Self::Ibragimov(method) => method.locate(integral),
            Self::Chu(method) => method.locate(integral),
            Self::Chen(method) => method.locate(integral),
            Self::Mirzaalian(method) => method.locate(integral),
            Self::Vandaele(method) => method.locate(integral),
        }
    }

    /// From appearance alone. `None` for a method that has no shape model to leave out.
    pub fn locate_without_shape(&self, integral: &IntegralImage) -> Option<Vec<Point>> {
        match self {
            Self::Ibragimov(method) => Some(method.locate_without_shape(integral)),
            Self::Chu(method) => Some(method.locate_without_shape(integral)),
            Self::Mirzaalian(method) => Some(method.locate_without_shape(integral)),
            Self::Chen(_) | Self::Vandaele(_) => None,
        }
    }

    /// Whether a method that was read from a file can be run, in bounded time.
    pub fn is_sound(&self, landmarks: usize) -> bool {
        match self {
            Self::Ibragimov(method) => method.is_sound(landmarks),
            Self::Chu(method) => method.is_sound(landmarks),
            Self::Chen(method) => method.is_sound(landmarks),
            Self::Mirzaalian(method) => method.is_sound(landmarks),
            Self::Vandaele(method) => method.is_sound(landmarks),
        }
    }
}

/// For brute force: every list whose items lie under these counts.
#[cfg(test)]
fn every_choice(counts: Vec<usize>) -> impl Iterator<Item = Vec<usize>> {
    (0..counts.iter().product()).map(move |mut rest: usize| {
        let digit = |&count: &usize| {
            let digit = rest % count;
            rest /= count;
            digit
        };
        counts.iter().map(digit).collect()
    })
}
