//! Trains the network, on the same kind of patches as the forests.

use fastrand::Rng;
use rayon::prelude::*;

use super::plan::NetworkPlan;
use super::sample::{Sampler, Traced};
use super::{Example, Progress, Settings};
use crate::detect::{Detector, Finder, NetworkStage};
use crate::network::Learner;

/// Patches of each landmark in a step.
const BATCH: usize = 2;

/// The rate rises over the first share of the steps, and falls to nothing over the last.
const WARMING: f32 = 0.03;
const COOLING: f32 = 0.7;

/// Gives the detector a network that saw every film, and returns a copy for each fold with one that never saw that fold.
///
/// Unlike the forests, the folds' networks are not kept: their average is several times the work, and hardly better.
pub fn add_network(detector: &mut Detector, examples: &[Example], settings: &Settings) -> Vec<Detector> {
    let Settings { folds, progress, .. } = *settings;
    let Some(plan) = &settings.plan.network else { return vec![detector.clone(); folds] };
    progress.begin("training the network", plan.steps * (folds + 1));
    let mut seeds = Rng::with_seed(settings.seed);
    let without = |(fold, random): (usize, Rng)| {
        let seen = || examples.iter().filter(|example| example.fold != fold);
        let traced = |landmark: usize| seen().filter_map(|e| Some((e, e.points[landmark]?))).collect();
        let by_landmark: Vec<_> = (0..detector.shape.mean().len()).map(traced).collect();
        Detector { network: Some(teach(&by_landmark, plan, progress, random)), ..detector.clone() }
    };
    // No film is in the fold after the last.
    let work: Vec<_> = (0..=folds).map(|fold| (fold, seeds.fork())).collect();
    let mut copies: Vec<_> = work.into_par_iter().with_max_len(1).map(without).collect();
    *detector = copies.remove(folds);
    copies
}

fn teach(by_landmark: &[Vec<Traced>], plan: &NetworkPlan, progress: &dyn Progress, mut random: Rng) -> NetworkStage {
    let (mut learner, mut sampler) = (Learner::new(by_landmark.len(), &mut random), Sampler::default());
    for step in 0..plan.steps {
        for (landmark, traced) in by_landmark.iter().enumerate().filter(|(_, traced)| !traced.is_empty()) {
            for _ in 0..BATCH {
                let film = traced[random.usize(..traced.len())];
                let target = sampler.cut(&plan.views, Finder::MIDDLE, film, traced, &mut random);
                learner.add(&sampler.channels, landmark, &target);
            }
        }
        let done = (step as f32 + 0.5) / plan.steps as f32;
        learner.step(plan.rate * (done / WARMING).min((1.0 - done) / COOLING).min(1.0), plan.decay);
        progress.advance(1);
    }
    NetworkStage { cell_mm: plan.views.cell_mm, weight: plan.weight, network: learner.network() }
}
