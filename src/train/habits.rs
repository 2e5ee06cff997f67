//! Raters place some landmarks consistently elsewhere. Mixing their tracings would teach a model to split the difference.

use rayon::prelude::*;

use super::grow::Grower;
use super::{Example, Plan, Settings, StagePlan};
use crate::detect::{Detector, Scanner};
use crate::geometry::Point;
use crate::shape::Shape;
use crate::simd::Simd;
use crate::stats::median_point;

/// A landmark's habit is measured only where the first raters traced it on this many films.
const LEAST_FILMS: usize = 10;

/// Moves the other raters' points to where the first set's raters would put them, by a constant for each landmark.
///
/// `conventions` gives each set's raters. Returns each set's offsets from the first, in the head frame.
pub fn remove(examples: &mut [Example], mean: &[Point], conventions: &[usize], settings: &Settings) -> Vec<Vec<Point>> {
    let mut offsets = vec![vec![Point::default(); mean.len()]; conventions.len()];
    if conventions.iter().all(|&raters| raters == 0) {
        return offsets;
    }
    let chosen: Vec<_> = examples.iter().filter(|example| conventions[example.set] == 0).collect();
    let tracings: Vec<_> = chosen.iter().map(|example| example.in_head_frame()).collect();
    let grower = Grower { examples: &chosen, plan: &quick(&settings.plan), folds: 1, settings };
    let judge = grower.detector("learning the first raters' habits", Shape::learn(mean.into(), &tracings));

    let others: Vec<_> = examples.iter().filter(|example| conventions[example.set] != 0).collect();
    let differences: Vec<_> = others.par_iter().filter_map(|&e| Some((e.set, differences(&judge, e)?))).collect();
    for (set, offsets) in offsets.iter_mut().enumerate() {
        for (landmark, offset) in offsets.iter_mut().enumerate() {
            let theirs = differences.iter().filter(|(other, _)| conventions[*other] == conventions[set]);
            let theirs: Vec<_> = theirs.filter_map(|(_, differences)| differences[landmark]).collect();
            if tracings.iter().filter_map(|tracing| tracing[landmark]).count() >= LEAST_FILMS {
                *offset = median_point(&theirs).unwrap_or_default();
            }
        }
    }
    for example in examples {
        for (point, &offset) in example.points.iter_mut().zip(&offsets[example.set]) {
            *point = point.map(|point| point - example.frame.apply_to_vector(offset));
        }
    }
    offsets
}

/// An offset averaged over many films needs no great precision on each, and each film's head is already known.
fn quick(plan: &Plan) -> Plan {
    let halved = |stage: &StagePlan| StagePlan {
        trees: stage.trees.div_ceil(2),
        shrinkage: (stage.shrinkage * 1.5).min(0.5),
        ..*stage
    };
    Plan { head: StagePlan { trees: 0, ..plan.head }, stages: plan.stages.iter().map(halved).collect(), ..plan.clone() }
}

fn differences(judge: &Detector, example: &Example) -> Option<Vec<Option<Point>>> {
    let scanner = Scanner { film: &example.film, simd: Simd::best(), fold: None };
    let layout = judge.lay_out(scanner, example.head(), example.aspect())?;
    let (sightings, to_head) = (judge.refine(scanner, &layout, example.aspect())?.1, example.frame.inverse());
    let pairs = example.points.iter().zip(sightings);
    Some(pairs.map(|(&traced, found)| Some(to_head.apply_to_vector(traced? - found.seen.point))).collect())
}
