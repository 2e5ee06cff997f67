//! One step of training for each kind of network: what it is shown, and the loss.

use fastrand::Rng;
use rayon::prelude::*;

use super::plan::{NetworkPlan, UNetPlan};
use super::sample::{Sampler, bell};
use super::{Example, picture};
use crate::detect::{Finder, NetworkStage, ScoreMap, UNetStage};
use crate::forest::{CELLS, softmax};
use crate::geometry::{Affine, Point};
use crate::imaging::Channels;
use crate::network::{Architecture, Pass, PatchLearner, UNetLearner, UNetPass};

/// A step's batch is split among so many passes, each of which can have a thread.
const PASSES: usize = 2;

/// Pictures in each of the U-Net's passes. The patch network's have one patch of every landmark.
const PICTURES: usize = 2;

/// The true point lies up to this many pixels from the middle of the U-Net's window.
const JITTER: f64 = 10.0;

/// The picture's longer side, past which its pixels grow.
const MOST_PIXELS: f64 = 400.0;

pub trait Trainer {
    type Stage: Send;

    /// `rate` is the share of the plan's rate.
    fn step(&mut self, examples: &[&Example], rate: f32, random: &mut Rng);

    /// Moves the running average of the weights this share of the way to the present ones.
    fn average(&mut self, share: f32);

    /// With the running average of the weights.
    fn stage(&self) -> Self::Stage;
}

pub struct UNetTrainer<'a> {
    plan: &'a UNetPlan,
    to_head: Affine,
    learner: UNetLearner,
    passes: Vec<UNetPass>,
}

impl<'a> UNetTrainer<'a> {
    pub fn new(plan: &'a UNetPlan, mean: &[Point], random: &mut Rng) -> Self {
        let [low, high] = Point::bounds(mean.iter().copied()).expect("a model has landmarks");
        let size = high - low + Point::new(2.0, 2.0) * plan.margin_mm;
        let pixel_mm = plan.pixel_mm.max(size.x.max(size.y) / MOST_PIXELS);
        let unit = 1 << plan.levels.len();
        let [width, height] =
            [size.x, size.y].map(|mm| ((mm / pixel_mm / unit as f64).round() as usize * unit).max(64));
        let middle = Point::new(width as f64 - 1.0, height as f64 - 1.0) / 2.0;
        let learner = UNetLearner::new(plan.architecture(width, height), mean.len(), random);
        Self {
            plan,
            to_head: Affine::scaling(pixel_mm, pixel_mm).taking(middle, (low + high) / 2.0),
            passes: (0..PASSES).map(|_| learner.pass()).collect(),
            learner,
        }
    }
}

impl Trainer for UNetTrainer<'_> {
    type Stage = UNetStage;

    fn step(&mut self, examples: &[&Example], rate: f32, random: &mut Rng) {
        let Self { plan, to_head, learner, passes } = self;
        let architecture @ &Architecture { width, height, .. } = &learner.architecture;
        let sigma = plan.sigma_mm / (2.0 * to_head.scale());
        let randoms: Vec<_> = passes.iter().map(|_| random.fork()).collect();
        passes.par_iter_mut().zip(randoms).for_each(|(pass, mut random)| {
            pass.clear();
            for _ in 0..PICTURES {
                let picture = picture::draw(examples, plan, to_head, [width, height], &mut random);
                let target = |point: &Option<Point>| {
                    let jitter = Point::new(2.0 * random.f64() - 1.0, 2.0 * random.f64() - 1.0) * JITTER;
                    let window = architecture.window_at((*point)? + jitter);
                    let cell = window.to_picture().inverse().apply((*point)?);
                    let inside = cell.x.min(cell.y) > 0.0 && cell.x.max(cell.y) < (Channels::WINDOW - 1) as f64;
                    inside.then_some((window, cell))
                };
                let targets: Vec<_> = picture.points.iter().map(target).collect();
                learner.add(pass, &picture.pixels, &targets, |&cell, logits| slopes(logits, cell, sigma, plan.pull));
            }
        });
        learner.step(passes, plan.rate * rate, plan.decay);
    }

    fn average(&mut self, share: f32) {
        self.learner.average(share);
    }

    fn stage(&self) -> UNetStage {
        UNetStage { to_head: self.to_head, weight: self.plan.weight, network: self.learner.network() }
    }
}

pub struct PatchTrainer<'a> {
    plan: &'a NetworkPlan,
    landmarks: usize,
    learner: PatchLearner,
    passes: Vec<(Pass, Sampler)>,
}

impl<'a> PatchTrainer<'a> {
    pub fn new(plan: &'a NetworkPlan, landmarks: usize, random: &mut Rng) -> Self {
        let learner = PatchLearner::new(landmarks, random);
        let passes = (0..PASSES).map(|_| (learner.stack.pass(), Sampler::default())).collect();
        Self { plan, landmarks, learner, passes }
    }
}

impl Trainer for PatchTrainer<'_> {
    type Stage = NetworkStage;

    fn step(&mut self, examples: &[&Example], rate: f32, random: &mut Rng) {
        let Self { plan, landmarks, learner, passes } = self;
        let sigma = plan.views.sigma_mm / plan.views.cell_mm;
        let randoms: Vec<_> = passes.iter().map(|_| random.fork()).collect();
        passes.par_iter_mut().zip(randoms).for_each(|((pass, sampler), mut random)| {
            pass.clear();
            for landmark in 0..*landmarks {
                let traced: Vec<_> = examples.iter().filter_map(|&film| Some((film, film.points[landmark]?))).collect();
                let Some(&film) = random.choice(&traced) else { continue };
                let cell = sampler.cut(&plan.views, Finder::MIDDLE, film, &traced, &mut random);
                let cell = cell.expect("the network's plan has no absent points");
                learner.add(pass, &sampler.patch, landmark, |logits| slopes(logits, cell, sigma, plan.pull));
            }
        });
        learner.stack.step(&Vec::from_iter(passes.iter().map(|(pass, _)| pass)), plan.rate * rate, plan.decay);
    }

    fn average(&mut self, share: f32) {
        self.learner.stack.average(share);
    }

    fn stage(&self) -> NetworkStage {
        NetworkStage { cell_mm: self.plan.views.cell_mm, weight: self.plan.weight, network: self.learner.network() }
    }
}

/// The loss's gradient by each logit. The loss is the cross-entropy with a Gaussian at the true cell, plus `pull` times
/// the distance from there to the softmax's mean: that is the error that counts, and a rater's slip sways it less.
fn slopes(logits: &[f32; CELLS], truth: Point, sigma: f64, pull: f32) -> [f32; CELLS] {
    let shares = softmax(logits, None);
    let target = bell(truth, sigma);
    let mean: Point = (0..CELLS).map(|cell| ScoreMap::cell(cell) * f64::from(shares[cell])).sum();
    // Rounding the distance off near zero keeps its slope from flipping.
    let away = (mean - truth) / (mean.distance(truth).powi(2) + 0.04).sqrt();
    std::array::from_fn(|cell| {
        shares[cell] - target[cell] + pull * shares[cell] * (ScoreMap::cell(cell) - mean).dot(away) as f32
    })
}
