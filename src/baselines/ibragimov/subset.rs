//! A regression forest that says where a few other landmarks put one.

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::baselines::gaussian::Gaussian;
use crate::baselines::tree::{Cut, Feature, Forest, Rule};
use crate::geometry::random::gaussian_point;
use crate::geometry::{Affine, Covariance, Point};

const MEMBERS: usize = 6;
const RULE: Rule = Rule { trees: 40, cut: Cut::Best, features: 12, candidates: 4, depth: 12, least: 12 };
const SAMPLES: usize = 400;
/// The members' places will be found ones, so they are learned with errors of this standard deviation.
const NOISE_MM: f64 = 1.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subset {
    members: Members,
    /// From the members' coordinates to the landmark's, once they are laid on their mean places.
    forest: Forest<Point>,
    /// Of the forest's targets. Its own errors on the few films that it has learned would be too small.
    spread: Covariance,
}

/// Some landmarks, and their mean places.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Members(Vec<(usize, Point)>);

struct Coordinate(usize);

impl Subset {
    /// The members are the landmarks with the least `costs`.
    pub fn train(shapes: &[Vec<Point>], landmark: usize, costs: &[f64], random: &mut Rng) -> Self {
        let mut others: Vec<_> = (0..costs.len()).filter(|&other| other != landmark).collect();
        others.sort_by(|&a, &b| costs[a].total_cmp(&costs[b]));
        // About the landmark's own mean place, the targets are small, which single precision needs.
        let member = |other: usize| (other, Point::mean(shapes.iter().map(|shape| shape[other] - shape[landmark])));
        let members = Members(others.into_iter().take(MEMBERS).map(member).collect());
        let sample = |random: &mut Rng| {
            let shape = &shapes[random.usize(..shapes.len())];
            let (coordinates, to_mean) = members.laid(|member| shape[member] + gaussian_point(random) * NOISE_MM);
            (coordinates, to_mean.apply(shape[landmark]))
        };
        let draw = |random: &mut Rng| {
            (0..SAMPLES).map(|_| sample(random)).map(|(known, at)| (known, [at.x as f32, at.y as f32])).collect()
        };
        let leaf = |targets: &[[f32; 2]]| Point::mean(targets.iter().map(|&[x, y]| Point::new(x.into(), y.into())));
        let targets: Vec<_> = (0..SAMPLES).map(|_| sample(random).1).collect();
        Self {
            spread: Gaussian::fit(targets.into_iter()).spread,
            forest: RULE.grow(&members.pool(), random, draw, leaf),
            members,
        }
    }

    /// Where the landmark should be, given all the landmarks' places.
    pub fn predict(&self, points: &[Point]) -> Option<Gaussian> {
        let (coordinates, to_mean) = self.members.laid(|member| points[member]);
        let to_image = to_mean.inverse();
        let mut answers = Vec::new();
        self.forest.walk(&self.members.pool(), &[coordinates], |_, &answer| answers.push(to_image.apply(answer)));
        Some(Gaussian { mean: Point::mean(answers), spread: self.spread.through(&to_image) }).filter(Gaussian::is_sound)
    }

    pub fn is_sound(&self, landmarks: usize) -> bool {
        self.members.0.len() <= MEMBERS
            && self.members.0.iter().all(|&(member, _)| member < landmarks)
            && self.forest.is_sound(self.members.pool().len(), |answer| answer.is_finite())
    }
}

impl Members {
    /// The members' coordinates after the similarity that best takes them to their mean places, and that similarity.
    fn laid(&self, mut place: impl FnMut(usize) -> Point) -> (Vec<f32>, Affine) {
        let pairs: Vec<_> = self.0.iter().map(|&(member, mean)| (place(member), mean, 1.0)).collect();
        let to_mean = Affine::fit_similarity(pairs.iter().copied()).unwrap_or(Affine::IDENTITY);
        (pairs.iter().map(|pair| to_mean.apply(pair.0)).flat_map(|at| [at.x as f32, at.y as f32]).collect(), to_mean)
    }

    fn pool(&self) -> Vec<Coordinate> {
        (0..2 * self.0.len()).map(Coordinate).collect()
    }
}

impl Feature<Vec<f32>> for Coordinate {
    fn read(&self, coordinates: &Vec<f32>) -> f32 {
        coordinates[self.0]
    }
}
