//! Chen and Zheng: the displacements from patches to a landmark are estimated jointly, from the training patches that
//! look most alike and from the patches' own places. Each patch then casts a Gaussian vote.

mod bank;
mod joint;

use fastrand::Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::bank::Bank;
use super::gaussian::Gaussian;
use super::integral::{IntegralImage, Spot};
use super::training::TrainingSet;
use super::votes;
use crate::geometry::random::gaussian_point;
use crate::geometry::{Covariance, Point};

/// For large patches and then small ones: a tile's side in cells, and how far from the landmark they are learned.
const COARSE_SIDE: u8 = 18;
const COARSE_REACH_MM: f64 = 24.0;
const FINE_SIDE: u8 = 8;
const FINE_REACH_MM: f64 = 9.0;
const TRAINING_PATCHES: usize = 6000;

/// Large test patches are drawn from the likely places, and small ones from this Gaussian about their answer.
const TEST_PATCHES: usize = 80;
const FINE_SD_MM: f64 = 3.0;
/// Each test patch is tied to so many of the nearest, with this weight against its appearance.
const TIES: usize = 4;
const TIE: f64 = 0.02;
const VOTE_MM: f64 = 1.5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chen(Vec<Finder>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Finder {
    place: Gaussian,
    coarse: Bank,
    fine: Bank,
}

impl Chen {
    pub fn train(set: &TrainingSet) -> Self {
        Self(set.each(|landmark, random| {
            let examples = set.examples(landmark);
            let mut bank = |side: u8, reach_mm: f64| {
                Bank::new(side, examples.draw(TRAINING_PATCHES, random, |random| reach_mm * random.f64().powf(0.7)))
            };
            Finder {
                place: set.place(landmark),
                coarse: bank(COARSE_SIDE, COARSE_REACH_MM),
                fine: bank(FINE_SIDE, FINE_REACH_MM),
            }
        }))
    }

    pub fn locate(&self, integral: &IntegralImage) -> Vec<Point> {
        let locate = |Finder { place, coarse, fine }: &Finder| {
            let rough = elect(integral, coarse, Gaussian { spread: place.spread * 2.0, ..*place });
            elect(integral, fine, Gaussian { mean: rough, spread: Covariance::round(FINE_SD_MM) })
        };
        self.0.par_iter().map(locate).collect()
    }

    pub fn is_sound(&self, landmarks: usize) -> bool {
        let sound = |own: &Finder| own.place.is_sound() && own.coarse.is_sound() && own.fine.is_sound();
        self.0.len() == landmarks && self.0.iter().all(sound)
    }
}

/// The mode of the votes of patches drawn from a region.
fn elect(integral: &IntegralImage, bank: &Bank, region: Gaussian) -> Point {
    // A fixed seed gives a film one answer.
    let mut random = Rng::with_seed(0);
    let to_image = region.unstandardise();
    let places: Vec<_> = (0..TEST_PATCHES).map(|_| to_image.apply(gaussian_point(&mut random))).collect();
    let by_appearance = |(spot, &place): (&Spot, &Point)| {
        let Gaussian { mean, spread } = Gaussian::fit(bank.neighbours(spot).into_iter());
        (place + mean, 1.0 / spread.trace())
    };
    let alone: Vec<_> = Spot::upright(integral, &places).iter().zip(&places).map(by_appearance).collect();
    let ties_of = |patch: usize| {
        let mut others: Vec<_> =
            (0..places.len()).map(|other| (places[other].distance(places[patch]), other)).collect();
        others.sort_by(|a, b| a.0.total_cmp(&b.0));
        others.into_iter().skip(1).take(TIES).map(move |(_, other)| [patch, other])
    };
    let ties: Vec<_> = (0..places.len()).flat_map(ties_of).collect();
    let together = joint::solve(&alone, &ties, TIE).into_iter().zip(&alone).map(|(place, alone)| (place, alone.1));
    votes::mode(&Vec::from_iter(together), VOTE_MM)
}
