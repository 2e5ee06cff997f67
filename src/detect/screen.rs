//! A quick first look for a head in all 16 poses: facing either way, at each quarter turn, and as a negative or not.

use std::sync::OnceLock;

use super::{Detector, Finder, Head, Scanner, ScoreMap};
use crate::forest::Forest;
use crate::geometry::Point;
use crate::imaging::Symmetry;

/// One of the whole-head forests, for each way in which a head can lie in a patch.
pub struct Screen<'a> {
    detector: &'a Detector,
    scanner: Scanner<'a>,
    /// Each is made when it is first wanted.
    forests: [(Symmetry, OnceLock<Forest>); 8],
}

/// Where a head may be, and how much it looks like one.
#[derive(Clone, Copy)]
pub struct Place {
    pub head: Head,
    pub logit: f32,
}

impl Place {
    /// The best of a map's cells that are allowed.
    pub fn best(map: &ScoreMap, pose: Head, is_allowed: impl Fn(Point) -> bool) -> Option<Self> {
        let (centre, logit) = map.peak(is_allowed)?;
        Some(Self { head: Head { frame: pose.frame.taking(Point::default(), centre), ..pose }, logit })
    }

    /// The best `count`, in order.
    pub fn top(mut places: Vec<Self>, count: usize) -> Vec<Self> {
        places.sort_by(|a, b| b.logit.total_cmp(&a.logit));
        places.truncate(count);
        places
    }
}

impl<'a> Screen<'a> {
    pub fn new(detector: &'a Detector, scanner: Scanner<'a>) -> Self {
        Self { detector, scanner, forests: Symmetry::all().map(|symmetry| (symmetry, OnceLock::new())) }
    }

    /// The scores of each wanted pose of a head as large as `tile`'s, and of its polarity.
    pub fn maps(&self, tile: Head, is_wanted: impl Fn(&Head) -> bool) -> Vec<(Head, ScoreMap)> {
        let stage = &self.detector.head;
        let finder = &stage.finders[0];
        let upright = &finder.forests[self.scanner.folds(finder).start];
        let placement = tile.patch_at(tile.frame.shift, stage.cell_mm);
        let posed = |symmetry: Symmetry| Head { frame: symmetry.to_affine().then(&tile.frame), ..tile };
        let wanted = Vec::from_iter(self.forests.iter().filter(|(symmetry, _)| is_wanted(&posed(*symmetry))));
        if wanted.is_empty() {
            return Vec::new();
        }
        self.scanner.on_patch(&placement, |channels| {
            let map = |(symmetry, forest): &(Symmetry, OnceLock<Forest>)| {
                let forest = forest.get_or_init(|| upright.under(*symmetry));
                let to_patch = Finder::to_patch(symmetry.window(finder.window));
                let logits = forest.score_half(self.scanner.simd, channels, false);
                (posed(*symmetry), ScoreMap { logits, to_film: to_patch.then(&placement.to_film) })
            };
            wanted.into_iter().map(map).collect()
        })
    }
}
