//! Grows the detector's forests.
//!
//! Each round cuts fresh patches, so no patch is seen twice and none is stored. A patch serves every fold's forest but
//! that of its own film's fold.

use fastrand::Rng;
use rayon::prelude::*;

use super::{Example, Plan, Settings, StagePlan, augment};
use crate::detect::{Detector, Finder, ScoreMap, Stage};
use crate::forest::{CELLS, Forest, Round, softmax};
use crate::geometry::Point;
use crate::imaging::{Channels, Patch};
use crate::shape::Shape;
use crate::simd::Simd;

/// The true point lies up to this many cells from the middle of the window.
const JITTER: f64 = 5.5;

const CENTRED: usize = Channels::LAST_START / 2;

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
        let (plan, mean) = (self.plan, shape.mean());
        // Every landmark's window must fit on the layout's one patch.
        let radius = mean.iter().map(|point| point.x.abs().max(point.y.abs())).fold(0.0, f64::max);
        let layout = StagePlan { cell_mm: plan.layout.cell_mm.max(radius / (CENTRED - 2) as f64), ..plan.layout };
        let start = |mm: f64| (CENTRED as f64 + mm / layout.cell_mm).round() as usize;
        let centred = |stage: StagePlan, landmark| Target { stage, landmark, window: [CENTRED; 2] };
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
            cell_mm: plan.cell_mm,
            weight: plan.weight,
            finders: finders.by_ref().take(count).collect(),
        };
        let (head, layout) = (stage(&plan.head, 1), stage(&layout, mean.len()));
        let stages = plan.stages.iter().map(|plan| stage(plan, mean.len())).collect();
        Detector { head, layout, stages, shape }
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
        let (mut patch, mut other) = (Patch::default(), Patch::default());
        let (mut channels, simd) = (Channels::default(), Simd::best());
        for grown in (0..stage.trees).step_by(self.plan.trees_per_round) {
            let round = |_| Round::new(self.plan.boosting, window, stage.reach, stage.patches, &mut random);
            let mut rounds: Vec<_> = (0..self.folds).map(round).collect();
            for _ in 0..stage.patches {
                let (example, truth) = traced[random.usize(..traced.len())];
                let mut coordinate = || (Channels::WINDOW - 1) as f64 / 2.0 + (2.0 * random.f64() - 1.0) * JITTER;
                let cell = Point::new(coordinate(), coordinate());
                let at = finder.window_to_patch().apply(cell);
                let mut placement = augment::place(example, &stage, truth, at, &mut random);
                let mut wanted = bell(cell, stage.sigma_mm / stage.cell_mm);
                let absent = random.f64() < stage.absent;
                if absent {
                    (placement, wanted) = (augment::misplace(placement, at, &mut random), [0.0; CELLS]);
                }
                patch.cut(simd, &example.film, &placement);
                if !absent && random.f64() < stage.overlaid {
                    // A partner from another fold would leak into that fold's forest.
                    let peers = &by_fold[example.fold];
                    let (partner, truth) = peers[random.usize(..peers.len())];
                    other.cut(simd, &partner.film, &augment::place(partner, &stage, truth, at, &mut random));
                    augment::overlay(&mut patch, &other, &mut random);
                }
                augment::restyle(&mut patch, example, &placement, &mut random);
                channels.compute(simd, &patch);
                for fold in (0..self.folds).filter(|&fold| fold != example.fold || self.folds == 1) {
                    let shares =
                        softmax(&finder.forests[fold].score(simd, &channels), (stage.absent > 0.0).then_some(0.0));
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

/// A Gaussian over the window that sums to 1.
fn bell(centre: Point, sigma: f64) -> [f32; CELLS] {
    let logits = std::array::from_fn(|cell| {
        let offset = (ScoreMap::cell(cell) - centre) * (1.0 / sigma);
        -0.5 * offset.dot(offset) as f32
    });
    softmax(&logits, None)
}
