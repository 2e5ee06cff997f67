//! Mirzaalian and Hamarneh: a random forest gives each landmark's likelihood at every place, and a pictorial structure
//! finds the best places for all of them together.

mod channels;
mod pictorial;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::channels::{Channels, Reading};
use self::pictorial::{Link, State};
use super::gaussian::Gaussian;
use super::integral::{IntegralImage, Spot};
use super::training::TrainingSet;
use super::tree::{Classifier, Cut, Rule};
use crate::geometry::Point;

const RULE: Rule = Rule { trees: 22, cut: Cut::Best, features: 125, candidates: 40, depth: 10, least: 6 };
/// Positive windows lie within the first distance of the landmark, and negative ones beyond the second.
const RADIUS_MM: f64 = 1.2;
const CLEAR_MM: f64 = 2.0;

const STEP_MM: f64 = 1.3;
/// The weight of a place's negative log likelihood, against half the squares of the Mahalanobis distances.
const APPEARANCE: f32 = 6.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mirzaalian {
    finders: Vec<Finder>,
    links: Vec<Link>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Finder {
    place: Gaussian,
    forest: Classifier,
}

impl Mirzaalian {
    pub fn train(set: &TrainingSet) -> Self {
        let channels: Vec<_> = set.films.par_iter().map(|film| Channels::new(&film.integral)).collect();
        let finders = set.each(|landmark, random| {
            let examples = set.examples_in(channels.iter(), landmark);
            let draw = |random: &mut fastrand::Rng| examples.classes(random, RADIUS_MM, CLEAR_MM);
            Finder { place: set.place(landmark), forest: RULE.classifier(&Reading::pool(), random, draw) }
        });
        Self { finders, links: pictorial::spanning_tree(set.landmarks(), |from, to| set.link(from, to)) }
    }

    pub fn locate(&self, integral: &IntegralImage) -> Vec<Point> {
        pictorial::solve(self.states(integral), &self.links)
    }

    pub fn locate_without_shape(&self, integral: &IntegralImage) -> Vec<Point> {
        self.states(integral).iter().map(|states| pictorial::cheapest(states.iter().copied())).collect()
    }

    pub fn is_sound(&self, landmarks: usize) -> bool {
        self.finders.len() == landmarks
            && self.finders.iter().all(|own| own.place.is_sound() && own.forest.is_classifier(Reading::pool().len()))
            && pictorial::is_tree(&self.links, landmarks)
    }

    fn states(&self, integral: &IntegralImage) -> Vec<Vec<State>> {
        let channels = Channels::new(integral);
        let pool = Reading::pool();
        let states = |Finder { place, forest }: &Finder| {
            let places = place.grid(STEP_MM);
            let chances = forest.chances(&pool, &Spot::upright(&channels, &places));
            places.into_iter().zip(chances).map(|(place, chance)| (place, -APPEARANCE * (chance + 0.01).ln())).collect()
        };
        self.finders.par_iter().map(states).collect()
    }
}
