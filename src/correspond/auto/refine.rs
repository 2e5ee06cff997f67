//! A robust fit of the warp to one round of evidence.

use super::level::Evidence;
use crate::correspond::warp::{Fitter, Freedom, Tie, Warp};

/// What a round may change.
#[derive(Clone, Copy)]
pub struct Round {
    /// How far patches are slid, in pixels of the level.
    pub radius: usize,
    /// Knots along each side; none leaves the polynomial alone.
    pub grid: usize,
    pub freedom: Freedom,
    /// For each pass, the miss in pixels of the level at which a tie's weight starts to fall.
    pub tolerances: &'static [f64],
}

/// Iteratively reweighted least squares, starting from `warp`.
pub fn refit(evidence: &Evidence, warp: &Warp, round: Round) -> Option<Warp> {
    let ties = &evidence.ties;
    if ties.len() < 8 {
        return None;
    }
    let fitter = Fitter::new(ties.iter().map(|tie| tie.from), round.grid);
    let mut images: Vec<_> = ties.iter().map(|tie| warp.apply(tie.from)).collect();
    let mut fitted = None;
    for tolerance in round.tolerances {
        let mut weights = Vec::with_capacity(ties.len());
        let mut squares = 0.0;
        let mut count = 0.0;
        for (tie, &image) in ties.iter().zip(&images) {
            let weight = tie.weight(image, tolerance * evidence.pixel);
            (squares, count) = (squares + weight * tie.square_miss(image, evidence.pixel), count + weight);
            weights.push(weight);
        }
        // The misses give the precisions their scale, so noisy images get a stiffer warp. Patches overlap and share
        // their errors, so each counts for less than an independent one would.
        let variance = 2.0 * squares / count;
        weights.iter_mut().for_each(|weight| *weight /= variance);
        images = fitter.images(fitted.insert(fitter.fit(ties, &weights, round.freedom)?));
    }
    fitted
}

/// The ties that `warp` meets within a pixel of the level.
pub fn agreeing<'a>(evidence: &'a Evidence, warp: &'a Warp) -> impl Iterator<Item = &'a Tie> {
    evidence.ties.iter().filter(|tie| warp.apply(tie.from).distance(tie.to) < evidence.pixel)
}
