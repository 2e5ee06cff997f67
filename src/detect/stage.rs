use std::cell::RefCell;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::ScoreMap;
use crate::forest::{CELLS, Forest};
use crate::geometry::{Affine, Point};
use crate::imaging::{Channels, Patch, Placement, Pyramid};
use crate::network::PatchNetwork;
use crate::simd::Simd;

/// Forests that look for some points at one scale.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    /// The side of a cell, in the head frame.
    pub cell_mm: f64,
    /// This stage's share in the blend of score maps.
    pub weight: f32,
    pub finders: Vec<Finder>,
}

/// A network that looks for every landmark at one scale, with a patch for each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NetworkStage {
    pub cell_mm: f64,
    pub weight: f32,
    pub network: PatchNetwork,
}

/// Looks for one point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finder {
    /// The top-left cell of the scored window in the patch.
    pub window: [usize; 2],
    /// Their scores are averaged. Forest `i` never saw the films of fold `i`.
    pub forests: Vec<Forest>,
}

impl Finder {
    /// The window in the middle of the patch.
    pub const MIDDLE: [usize; 2] = [Channels::LAST_START / 2; 2];

    /// From a window's columns and rows to patch coordinates.
    pub fn to_patch(window: [usize; 2]) -> Affine {
        let [x, y] = window.map(|start| start as f64 + 0.5 - Patch::CELLS as f64 / 2.0);
        Affine::translation(Point::new(x, y))
    }
}

/// A film, and how to run forests on it.
#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    pub film: &'a Pyramid<'a>,
    pub simd: Simd,
    /// Use only the forests that never saw this fold.
    pub fold: Option<usize>,
}

thread_local! {
    static SCRATCH: RefCell<(Patch, Channels)> = RefCell::default();
}

impl Scanner<'_> {
    /// Cuts one patch and gives each finder's scores on it.
    pub fn scan(&self, placement: &Placement, finders: &[Finder]) -> Vec<ScoreMap> {
        self.on_patch(placement, |channels| {
            let map = |finder| self.average(placement, finder, |_, forest| forest.score(self.simd, channels));
            finders.iter().map(map).collect()
        })
    }

    /// Like [`Self::scan`], but with one forest for the even rows and one for the odd. That will do for a rough place.
    pub fn glance(&self, placement: &Placement, finders: &[Finder]) -> Vec<ScoreMap> {
        self.on_patch(placement, |channels| {
            let map = |finder: &Finder| {
                let mut logits = [0.0; CELLS];
                for (odd, fold) in [false, true].into_iter().zip(self.folds(finder).cycle()) {
                    finder.forests[fold].score_rows(self.simd, channels, odd, &mut logits);
                }
                ScoreMap { logits, to_film: Finder::to_patch(finder.window).then(&placement.to_film) }
            };
            finders.iter().map(map).collect()
        })
    }

    /// The forests take turns at the rows. Where cells are finer than the error, that costs no accuracy.
    pub fn skim(&self, placement: &Placement, finder: &Finder) -> ScoreMap {
        self.on_patch(placement, |channels| {
            self.average(placement, finder, |fold, forest| forest.score_half(self.simd, channels, fold % 2 == 1))
        })
    }

    pub fn ask(&self, placement: &Placement, network: &PatchNetwork, landmark: usize) -> ScoreMap {
        let logits = SCRATCH.with_borrow_mut(|(patch, _)| {
            patch.cut(self.simd, self.film, placement);
            network.score(self.simd, patch, landmark)
        });
        ScoreMap { logits, to_film: Finder::to_patch(Finder::MIDDLE).then(&placement.to_film) }
    }

    pub(super) fn on_patch<T>(&self, placement: &Placement, work: impl FnOnce(&Channels) -> T) -> T {
        SCRATCH.with_borrow_mut(|(patch, channels)| {
            patch.cut(self.simd, self.film, placement);
            channels.compute(self.simd, patch);
            work(channels)
        })
    }

    fn average(
        &self,
        placement: &Placement,
        finder: &Finder,
        score: impl Fn(usize, &Forest) -> [f32; CELLS],
    ) -> ScoreMap {
        let folds = self.folds(finder);
        let mut logits = [0.0; CELLS];
        let share = 1.0 / folds.len() as f32;
        for scores in folds.map(|fold| score(fold, &finder.forests[fold])) {
            logits.iter_mut().zip(scores).for_each(|(logit, score)| *logit += score * share);
        }
        ScoreMap { logits, to_film: Finder::to_patch(finder.window).then(&placement.to_film) }
    }

    /// Those whose forests may be used.
    pub(super) fn folds(&self, finder: &Finder) -> Range<usize> {
        self.fold.map_or(0..finder.forests.len(), |fold| fold..fold + 1)
    }

    pub fn depth(&self, point: Point) -> f64 {
        self.film.depth(point)
    }
}
