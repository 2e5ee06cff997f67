//! Grows the detector's forests.
//!
//! Each round cuts fresh patches, so no patch is seen twice and none is stored. A patch serves every fold's forest but
//! that of its own film's fold.

use fastrand::Rng;
use rayon::prelude::*;

use super::sample::{Sampler, bell};
use super::{Example, Plan, Settings, StagePlan};
use crate::detect::{Detector, Finder, Stage};
use crate::forest::{CELLS, Forest, Round, softmax};
use crate::imaging::Channels;
use crate::shape::Shape;
use crate::simd::Simd;

const CENTRED: usize = Finder::MIDDLE[0];

pub struct Grower<'a> {
    pub examples: &'a [&'a Example],
    pub plan: &'a Plan,
    /// With one, a single forest sees every film.
    pub folds: usize,
    pub settings: &'a Settings<'a>,
}

/// One finder to grow.
struct Target {
    stage: StagePlan,
    /// `None` is the centre of the head.
    landmark: Option<usize>,
    window: [usize; 2],
}

impl Grower<'_> {
    pub fn detector(&self, phase: &str, shape: Shape) -> Detector {
        let plan = self.plan;
        let mean = shape.mean();
        // Every landmark's window must fit on the layout's one patch.
        let radius = mean.iter().map(|point| point.x.abs().max(point.y.abs())).fold(0.0, f64::max);
        let mut layout = plan.layout;
        layout.views.cell_mm = layout.views.cell_mm.max(radius / (CENTRED - 2) as f64);
        let start = |mm: f64| (CENTRED as f64 + mm / layout.views.cell_mm).round() as usize;
        let centred = |stage: StagePlan, landmark| Target { stage, landmark, window: Finder::MIDDLE };
        let landmarks = || 0..mean.len();
        let targets: Vec<_> = std::iter::once(centred(plan.head, None))
            .chain(
                landmarks().map(|i| Target { window: [mean[i].x, mean[i].y].map(start), ..centred(layout, Some(i)) }),
            )
            .chain(plan.stages.iter().flat_map(|&stage| landmarks().map(move |i| centred(stage, Some(i)))))
            .collect();

        self.settings.progress.begin(phase, targets.iter().map(|target| target.stage.trees * self.folds).sum());
        // Seeding each finder by its index makes the result the same on any number of threads.
        let mut seeds = Rng::with_seed(self.settings.seed);
        let work: Vec<_> = targets.iter().map(|target| (target, seeds.fork())).collect();
        let finders: Vec<_> = work.into_par_iter().with_max_len(1).map(|(t, random)| self.finder(t, random)).collect();
        let mut finders = finders.into_iter();
        let mut stage = |plan: &StagePlan, count: usize| Stage {
            cell_mm: plan.views.cell_mm,
            weight: plan.weight,
            finders: finders.by_ref().take(count).collect(),
        };
        let head = stage(&plan.head, 1);
        let layout = stage(&layout, mean.len());
        let stages = plan.stages.iter().map(|plan| stage(plan, mean.len())).collect();
        Detector { head, layout, unet: None, stages, network: None, shape }
    }

    fn finder(&self, target: &Target, mut random: Rng) -> Finder {
        let Target { stage, landmark, window } = *target;
        let truth = |example: &Example| landmark.map_or(Some(example.frame.shift), |i| example.points[i]);
        let traced: Vec<_> = self.examples.iter().filter_map(|&example| Some((example, truth(example)?))).collect();
        let mut finder = Finder { window, forests: vec![Forest::default(); self.folds] };
        if traced.is_empty() {
            return finder;
        }
        let of_fold = |fold| traced.iter().filter(|(example, _)| example.fold == fold).copied().collect();
        let by_fold: Vec<Vec<_>> = (0..self.folds).map(of_fold).collect();
        let mut sampler = Sampler::default();
        let mut channels = Channels::default();
        let simd = Simd::best();
        for grown in (0..stage.trees).step_by(self.plan.trees_per_round) {
            let round = |_| Round::new(self.plan.boosting, window, stage.reach, stage.patches, &mut random);
            let mut rounds: Vec<_> = (0..self.folds).map(round).collect();
            for _ in 0..stage.patches {
                let film @ (example, _) = traced[random.usize(..traced.len())];
                // A partner from another fold would leak into that fold's forest.
                let cell = sampler.cut(&stage.views, window, film, &by_fold[example.fold], &mut random);
                let wanted = cell.map_or([0.0; CELLS], |cell| bell(cell, stage.views.sigma_mm / stage.views.cell_mm));
                channels.compute(simd, &sampler.patch);
                for fold in (0..self.folds).filter(|&fold| fold != example.fold || self.folds == 1) {
                    let shares = softmax(
                        &finder.forests[fold].score(simd, &channels),
                        (stage.views.absent > 0.0).then_some(0.0),
                    );
                    rounds[fold].add(&channels, &wanted, &shares, &mut random);
                }
            }
            let trees = self.plan.trees_per_round.min(stage.trees - grown);
            for (round, forest) in rounds.into_iter().zip(&mut finder.forests) {
                round.grow(forest, trees, stage.shrinkage, &mut random);
            }
            self.settings.progress.advance(trees * self.folds);
        }
        finder
    }
}
