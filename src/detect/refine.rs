//! From a rough layout to each landmark's place, through ever finer stages.

use rayon::prelude::*;

use super::search::{Layout, trusted};
use super::{Detector, Head, Scanner, ScoreMap};
use crate::geometry::{Covariance, Point};
use crate::imaging::Placement;
use crate::shape::Estimate;

/// All that was seen of one landmark.
pub struct Sighting {
    /// The mean of `map`. The spread is in proportion to the error, but not yet calibrated.
    pub seen: Estimate,
    /// Where the other landmarks put it.
    pub expected: Estimate,
    /// The chance that anything near there looks like the landmark.
    pub presence: f64,
    /// The blend of the stages' scores.
    pub map: ScoreMap,
}

impl Detector {
    pub fn refine(&self, scanner: Scanner, layout: &Layout, aspect: f64) -> Option<(Head, Vec<Sighting>)> {
        let fit = |head: &Head, estimates: Vec<Estimate>| {
            let estimates: Vec<_> = estimates.into_iter().map(|estimate| trusted(scanner, head, estimate)).collect();
            self.shape.fit(&head.frame, &estimates)
        };
        let (first, later) = self.stages.split_first()?;
        let scan = |(&centre, finder)| scanner.scan(&layout.head.patch_at(centre, first.cell_mm), finder).remove(0);
        let maps: Vec<_> = layout.points.par_iter().zip(first.finders.par_chunks(1)).map(scan).collect();
        let fitted = fit(&layout.head, maps.iter().map(ScoreMap::estimate).collect())?;
        let points: Vec<_> = fitted.iter().map(|fitted| fitted.point).collect();
        let head = layout.head.refit(self.shape.mean(), &points, aspect)?;

        let follow = |(landmark, (mut map, mut centre)): (usize, (ScoreMap, Point))| {
            let mut maps = vec![(map.clone(), first.weight)];
            // Each patch is centred on the blend of those before it.
            let mut add = |cell_mm: f64, weight: f32, score: &dyn Fn(&Placement) -> ScoreMap| {
                maps.push((score(&head.patch_at(centre, cell_mm)), weight));
                map = ScoreMap::blend(&maps);
                centre = map.estimate().point;
            };
            if let Some(stage) = &self.network {
                add(stage.cell_mm, stage.weight, &|patch| scanner.ask(patch, &stage.network, landmark));
            }
            for stage in later {
                add(stage.cell_mm, stage.weight, &|patch| scanner.skim(patch, &stage.finders[landmark]));
            }
            let seen = Estimate { point: centre, spread: spread(&maps, centre) };
            let presence = maps[0].0.presence_near(seen.point, 4.0);
            Sighting { seen, expected: seen, presence, map }
        };
        let mut sightings: Vec<_> = maps.into_par_iter().zip(points).enumerate().map(follow).collect();
        let fitted = fit(&head, sightings.iter().map(|sighting| sighting.seen).collect())?;
        sightings.iter_mut().zip(fitted).for_each(|(sighting, fitted)| sighting.expected = fitted.expected);
        Some((head, sightings))
    }
}

/// The blend is surer than it should be, since the stages look at one film. Their own spreads, and their
/// disagreement, follow the error better; the first stage's spread is largely the width of its cells.
fn spread(maps: &[(ScoreMap, f32)], answer: Point) -> Covariance {
    let part = |(stage, (map, _)): (usize, &(ScoreMap, f32))| {
        let Estimate { point, spread } = map.estimate();
        Covariance::along(point - answer) * 0.5 + spread * if stage == 0 { 0.25 } else { 0.5 }
    };
    maps.iter().enumerate().map(part).fold(Covariance::default(), |sum, part| sum + part)
}
