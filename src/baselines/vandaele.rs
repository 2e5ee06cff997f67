//! Vandaele et al.: extremely randomized trees classify pixels by the raw values around them, at six resolutions.

use fastrand::Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::gaussian::Gaussian;
use super::integral::{CELL_MM, IntegralImage, Spot, Tile};
use super::training::{Examples, TrainingSet};
use super::tree::{Classifier, Cut, Feature, Rule};
use crate::geometry::Point;
use crate::geometry::random::gaussian_point;
use crate::stats::median_point;

const WINDOW: usize = 16;
/// The side of a pixel at each resolution, in cells.
const RESOLUTIONS: [u8; 6] = [1, 2, 3, 5, 8, 13];
/// Besides none, this offset of the windows is tried in each of four directions.
const OFFSET_MM: f64 = 3.2;

const RULE: Rule = Rule { trees: 48, cut: Cut::Random, features: 200, candidates: 40, depth: 28, least: 6 };
/// The paper's R.
const RADIUS_MM: f64 = 1.8;

const MOST_POSITIONS: usize = 10_000;
/// Of this many surest positions, those within a share of the highest confidence give the median.
const KEPT: usize = 120;
const SURE: f32 = 0.8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vandaele(Vec<Finder>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Finder {
    place: Gaussian,
    offset: Point,
    forest: Classifier,
}

impl Vandaele {
    pub fn train(set: &TrainingSet) -> Self {
        Self(set.each(|landmark, random| {
            let examples = set.examples(landmark);
            let offset = best_offset(&examples, random);
            Finder { place: set.place(landmark), offset, forest: grow(RULE, &examples, offset, random) }
        }))
    }

    pub fn locate(&self, integral: &IntegralImage) -> Vec<Point> {
        self.0.par_iter().map(|finder| finder.locate(integral)).collect()
    }

    pub fn is_sound(&self, landmarks: usize) -> bool {
        let features = pixels(Point::default()).len();
        self.0.len() == landmarks && self.0.iter().all(|own| own.place.is_sound() && own.forest.is_classifier(features))
    }
}

impl Finder {
    fn locate(&self, integral: &IntegralImage) -> Point {
        let Gaussian { spread, .. } = self.place;
        let count = (16.0 * (spread.xx * spread.yy).sqrt() / CELL_MM.powi(2)) as usize;
        // A fixed seed gives a film one answer.
        let mut random = Rng::with_seed(0);
        let to_image = self.place.unstandardise();
        let drawn = (0..count.min(MOST_POSITIONS)).map(|_| to_image.apply(gaussian_point(&mut random)));
        let places: Vec<_> = drawn.collect();
        let surest = self.forest.surest(&pixels(self.offset), &Spot::upright(integral, &places), KEPT);
        let least = surest[0].1 * SURE;
        let sure = surest.iter().filter(|&&(_, chance)| chance >= least).map(|&(index, _)| places[index]);
        median_point(&sure.collect::<Vec<_>>()).unwrap_or(self.place.mean)
    }
}

impl Feature<Spot<'_>> for Tile {
    #[inline(always)]
    fn read(&self, spot: &Spot) -> f32 {
        spot.mean(self)
    }
}

fn pixels(offset: Point) -> Vec<Tile> {
    RESOLUTIONS.into_iter().flat_map(|side| Tile::window(offset, WINDOW, side)).collect()
}

fn grow(rule: Rule, examples: &Examples, offset: Point, random: &mut Rng) -> Classifier {
    rule.classifier(&pixels(offset), random, |random| examples.classes(random, RADIUS_MM, RADIUS_MM))
}

/// The offset with which a few trees, grown on half of the films, best classify the pixels of the other half.
fn best_offset(examples: &Examples, random: &mut Rng) -> Point {
    let (seen, unseen) = examples.0.split_at(examples.0.len().div_ceil(2));
    let trial = Examples(unseen.into()).classes(random, RADIUS_MM, RADIUS_MM);
    let (spots, classes): (Vec<_>, Vec<_>) = trial.into_iter().unzip();
    let error = |(x, y): (f64, f64)| {
        let offset = Point::new(x, y) * OFFSET_MM;
        let forest = grow(Rule { trees: 2, ..RULE }, &Examples(seen.into()), offset, random);
        let chances = forest.chances(&pixels(offset), &spots);
        (chances.iter().zip(&classes).map(|(chance, [class])| (chance - class).powi(2)).sum::<f32>(), offset)
    };
    let errors = [(0.0, 0.0), (1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)].map(error);
    errors.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1
}
