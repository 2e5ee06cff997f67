//! The first, rough alignment: patches matched over the whole image vote for a similarity.

use std::f64::consts::{PI, TAU};

use crate::correspond::pixels::{Plane, Template, weighted_sums};
use crate::geometry::{Affine, Point};

/// How hard to look.
#[derive(Clone, Copy)]
pub struct Effort {
    /// Turns are tried this many steps each way.
    pub turns: i32,
    /// Patches of the reference image.
    pub patches: usize,
    /// Places in the moving image to compare them with.
    pub places: usize,
}

/// A turn of half this moves the rim of a patch by about a pixel, which its blur absorbs.
const TURN_STEP: f64 = 12.0 * PI / 180.0;
const REACH: usize = 5;
const STEP: usize = 2;
/// How far a similarity may miss a patch that votes for it; a curved retina is not quite a similarity.
const TOLERANCE: f64 = 4.0;

struct Vote {
    from: Point,
    to: Point,
    turn: f64,
    correlation: f32,
}

/// The best few distinct similarities between two detail planes of about one scale, best first.
pub fn similarities(reference: &Plane, moving: &Plane, effort: Effort) -> Vec<Affine> {
    let mut votes = votes(&reference.blurred(0.9), &moving.blurred(0.9), effort);
    votes.sort_by(|a, b| b.correlation.total_cmp(&a.correlation));
    let mut found = Vec::new();
    while let Some(similarity) = consensus(&votes).filter(|_| found.len() < 3) {
        votes.retain(|vote| similarity.apply(vote.from).distance(vote.to) > 2.0 * TOLERANCE);
        found.push(similarity);
    }
    found
}

/// Each corner of the reference, with the corner of the moving image that it most resembles at any of the turns.
fn votes(reference: &Plane, moving: &Plane, effort: Effort) -> Vec<Vote> {
    const BLOCK: usize = 64;
    const TAPS: usize = (2 * REACH + 1).pow(2);
    let cut = |image, at, turn: f64| {
        Template::cut(image, &Affine::similarity(1.0, -turn).taking(Point::default(), at), REACH, STEP)
    };
    let places = moving.cornerness(1.5).maxima(1, effort.places);
    let places: Vec<_> = places.into_iter().filter_map(|at| Some((at, cut(moving, at, 0.0)?))).collect();
    let corners = reference.cornerness(1.5).maxima(4, effort.patches);
    let turns = (-effort.turns..=effort.turns).map(|step| f64::from(step) * TURN_STEP);
    let patches: Vec<Vec<_>> = corners
        .iter()
        .map(|&at| turns.clone().filter_map(|turn| Some((turn, cut(reference, at, turn)?))).collect())
        .collect();

    let mut votes: Vec<_> = corners.iter().map(|&from| Vote { from, to: from, turn: 0.0, correlation: 0.0 }).collect();
    let offsets: [u32; TAPS] = std::array::from_fn(|tap| (tap * BLOCK) as u32);
    for places in places.chunks(BLOCK) {
        // One place to a lane, in a block that stays in the first cache while every patch goes by.
        let mut block = vec![0.0; TAPS * BLOCK];
        let mut correlations = [0.0; BLOCK];
        for (lane, (_, place)) in places.iter().enumerate() {
            place.values().iter().enumerate().for_each(|(tap, &value)| block[tap * BLOCK + lane] = value);
        }
        for (vote, turned) in votes.iter_mut().zip(&patches) {
            for (turn, patch) in turned {
                weighted_sums(&block, 0, &offsets, patch.values(), &mut correlations, BLOCK);
                for (&correlation, (to, _)) in correlations.iter().zip(places) {
                    if correlation > vote.correlation {
                        *vote = Vote { from: vote.from, to: *to, turn: *turn, correlation };
                    }
                }
            }
        }
    }
    votes.retain(|vote| vote.correlation > 0.0);
    votes
}

/// RANSAC with no random draws: a vote carries its own turn, so few pairs are consistent, and those can all be tried.
fn consensus(votes: &[Vote]) -> Option<Affine> {
    let turned_as = |vote: &Vote, turn: f64| {
        let gap = (vote.turn - turn).abs();
        gap.min(TAU - gap) < 1.3 * TURN_STEP
    };
    let supporters = |similarity: Affine| {
        let turn = similarity.radians();
        let agrees = move |vote: &&Vote| {
            let miss = similarity.apply(vote.from) - vote.to;
            miss.dot(miss) < TOLERANCE * TOLERANCE && turned_as(vote, turn)
        };
        votes.iter().filter(agrees).map(|vote| (vote.from, vote.to, 1.0))
    };
    let mut best = None;
    let mut most = 3;
    for (index, a) in votes.iter().enumerate() {
        // With this many supporters, some pair of the votes so far must have been two of them.
        if index * most > 12 * votes.len() {
            break;
        }
        for b in &votes[..index] {
            let from = b.from - a.from;
            let to = b.to - a.to;
            if from.length() < 4.0 * TOLERANCE || !(0.78..1.28).contains(&(to.length() / from.length())) {
                continue;
            }
            let turn = from.cross(to).atan2(from.dot(to));
            if turned_as(a, turn) && turned_as(b, turn) {
                let similarity = Affine::similarity(to.length() / from.length(), turn).taking(a.from, a.to);
                let count = supporters(similarity).count();
                if count > most {
                    (best, most) = (Some(similarity), count);
                }
            }
        }
    }
    Affine::fit_similarity(supporters(Affine::fit_similarity(supporters(best?))?))
}
