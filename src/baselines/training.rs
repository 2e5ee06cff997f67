//! What the methods learn from, and drawing samples of it.

use fastrand::Rng;
use rayon::prelude::*;

use super::gaussian::Gaussian;
use super::integral::{IntegralImage, Spot};
use crate::geometry::random::gaussian_point;
use crate::geometry::{Affine, Point};

/// Standard deviations of a sample's turn in radians, of the log of its size, and of its stretch.
const TURN: f64 = 0.08;
const SIZE: f64 = 0.07;
const STRETCH: f64 = 0.04;

/// A tree learns from this many samples, or fewer where that would take more than so many from a film.
pub const SAMPLES: usize = 18_000;
const MOST_PER_FILM: usize = 120;

/// A model keeps no more tracings than this.
const MOST_SHAPES: usize = 1000;

/// Negative samples lie up to this far from the landmark. The power crowds them near it, where they are hard.
const NEGATIVE_MM: f64 = 40.0;
const NEARNESS: f64 = 1.6;
const POSITIVE_SHARE: f64 = 0.33;

/// A training film. Its points are in the integral image's coordinates.
pub struct Traced {
    pub integral: IntegralImage,
    pub points: Vec<Option<Point>>,
    /// The same points, with each gap filled from the mean shape.
    pub shape: Vec<Point>,
}

pub struct TrainingSet<'a> {
    pub films: &'a [&'a Traced],
    pub seed: u64,
    /// Called as each landmark is learned.
    pub advance: &'a (dyn Fn() + Sync),
}

/// The images in which one landmark is traced, and where.
pub struct Examples<'a, I = IntegralImage>(pub Vec<(&'a I, Point)>);

impl<'a> TrainingSet<'a> {
    pub fn landmarks(&self) -> usize {
        self.films[0].points.len()
    }

    /// Learns each landmark from random numbers of its own, so that the number of threads changes nothing.
    pub fn each<T: Send>(&self, learn: impl Fn(usize, &mut Rng) -> T + Sync) -> Vec<T> {
        let mut random = Rng::with_seed(!self.seed);
        let seeds: Vec<_> = (0..self.landmarks()).map(|_| random.fork()).collect();
        let learned = seeds.into_par_iter().enumerate().map(|(landmark, mut random)| learn(landmark, &mut random));
        learned.inspect(|_| (self.advance)()).collect()
    }

    pub fn examples(&self, landmark: usize) -> Examples<'a> {
        self.examples_in(self.films.iter().map(|film| &film.integral), landmark)
    }

    /// `images` has one for each film.
    pub fn examples_in<'b, I>(&self, images: impl Iterator<Item = &'b I>, landmark: usize) -> Examples<'b, I> {
        Examples(images.zip(self.films).filter_map(|(image, film)| Some((image, film.points[landmark]?))).collect())
    }

    pub fn place(&self, landmark: usize) -> Gaussian {
        Gaussian::fit(self.films.iter().map(|film| film.shape[landmark]))
    }

    /// Of the vector from one landmark to another.
    pub fn link(&self, from: usize, to: usize) -> Gaussian {
        Gaussian::fit(self.films.iter().map(|film| film.shape[to] - film.shape[from]))
    }

    pub fn shapes(&self) -> Vec<Vec<Point>> {
        let step = self.films.len().div_ceil(MOST_SHAPES);
        self.films.iter().step_by(step).map(|film| film.shape.clone()).collect()
    }
}

pub fn shapes_are_sound(shapes: &[Vec<Point>], landmarks: usize) -> bool {
    let sound = |shape: &Vec<Point>| shape.len() == landmarks && shape.iter().all(|point| point.length() < 1e4);
    (1..=MOST_SHAPES).contains(&shapes.len()) && shapes.iter().all(sound)
}

impl<'a, I> Examples<'a, I> {
    /// Spots at a `distance` from the landmark, each with the vector from it to the landmark, film after film.
    pub fn draw(
        &self,
        count: usize,
        random: &mut Rng,
        distance: impl Fn(&mut Rng) -> f64,
    ) -> Vec<(Spot<'a, I>, Point)> {
        let count = count.min(MOST_PER_FILM * self.0.len());
        let mut warp = Affine::IDENTITY;
        let sample = |index: usize| {
            let (image, landmark) = self.0[index * self.0.len() / count];
            // Drawing a warp costs more than the rest of a sample.
            if index.is_multiple_of(4) {
                let whole = gaussian_point(random);
                let stretch = gaussian_point(random) * STRETCH;
                warp = Affine::scaling(1.0 + stretch.x, 1.0 + stretch.y)
                    .then(&Affine::similarity((whole.x * SIZE).exp(), whole.y * TURN));
            }
            let vector = Affine::similarity(distance(random), random.f64() * std::f64::consts::TAU).x;
            (Spot::new(image, &warp.taking(vector, landmark)), vector)
        };
        (0..count).map(sample).collect()
    }

    /// Spots that are labelled 1 within a radius of the landmark, and 0 from `clear_mm` on.
    pub fn classes(&self, random: &mut Rng, radius_mm: f64, clear_mm: f64) -> Vec<(Spot<'a, I>, [f32; 1])> {
        let distance = |random: &mut Rng| match random.f64() < POSITIVE_SHARE {
            true => radius_mm * random.f64().sqrt(),
            false => clear_mm + (NEGATIVE_MM - clear_mm) * random.f64().powf(NEARNESS),
        };
        let label = |(spot, vector): (_, Point)| (spot, [f32::from(vector.length() < radius_mm)]);
        self.draw(SAMPLES, random, distance).into_iter().map(label).collect()
    }
}
