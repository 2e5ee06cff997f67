//! Trains the stages' networks, on the same kind of patches as their forests.

use fastrand::Rng;
use rayon::prelude::*;

use super::plan::NetworkPlan;
use super::sample::{Sampler, Traced};
use super::{Example, Progress, Settings, StagePlan};
use crate::detect::{Detector, Finder, SecondOpinion};
use crate::network::{Learner, Network};

/// Patches of each landmark in a step.
const BATCH: usize = 2;

/// The rate rises over the first share of the steps, and falls to nothing over the last.
const WARMING: f32 = 0.03;
const COOLING: f32 = 0.7;

/// Gives the detector networks that saw every film, and returns a copy for each fold with networks that never saw it.
///
/// Unlike the forests, the folds' networks are not kept: their average is several times the work, and hardly better.
pub fn add_networks(detector: &mut Detector, examples: &[Example], settings: &Settings) -> Vec<Detector> {
    let Settings { plan, folds, progress, .. } = settings;
    let steps: usize = plan.stages.iter().filter_map(|stage| Some(stage.network?.steps)).sum();
    progress.begin("training networks", steps * (folds + 1));
    let mut seeds = Rng::with_seed(settings.seed);
    let mut copies: Vec<_> = (0..=*folds).map(|_| (detector.clone(), seeds.fork())).collect();
    copies.par_iter_mut().with_max_len(1).enumerate().for_each(|(fold, (copy, random))| {
        let seen: Vec<_> = examples.iter().filter(|example| example.fold != fold).collect();
        for (grown, stage) in copy.stages.iter_mut().zip(&plan.stages) {
            let taught = |plan: NetworkPlan| SecondOpinion {
                weight: plan.weight,
                network: network(&seen, grown.finders.len(), stage, &plan, *progress, random.fork()),
            };
            grown.second_opinion = stage.network.map(taught);
        }
    });
    // No film is in the fold after the last.
    *detector = copies.remove(*folds).0;
    copies.into_iter().map(|(copy, _)| copy).collect()
}

fn network(
    examples: &[&Example],
    landmarks: usize,
    stage: &StagePlan,
    plan: &NetworkPlan,
    progress: &dyn Progress,
    mut random: Rng,
) -> Network {
    let stage = StagePlan { sigma_mm: plan.sigma_mm, absent: 0.0, ..*stage };
    let traced = |landmark: usize| examples.iter().filter_map(|&e| Some((e, e.points[landmark]?))).collect();
    let by_landmark: Vec<Vec<Traced>> = (0..landmarks).map(traced).collect();
    let (mut learner, mut sampler) = (Learner::new(by_landmark.len(), &mut random), Sampler::default());
    for step in 0..plan.steps {
        for (landmark, traced) in by_landmark.iter().enumerate().filter(|(_, traced)| !traced.is_empty()) {
            for _ in 0..BATCH {
                let film = traced[random.usize(..traced.len())];
                let target = sampler.cut(&stage, Finder::MIDDLE, film, traced, &mut random);
                learner.add(&sampler.channels, landmark, &target);
            }
        }
        let done = (step as f32 + 0.5) / plan.steps as f32;
        learner.step(plan.rate * (done / WARMING).min((1.0 - done) / COOLING).min(1.0), plan.decay);
        progress.advance(1);
    }
    learner.network()
}
