//! The whole region, coarsely, at every turn and shift that misplaced landmarks could call for.

use super::strips::Strips;
use crate::correspond::pixels::weighted_sums;
use crate::geometry::{Affine, Point};

/// To pixels of 0.8 mm, of which the region is shifted by up to `RADIUS` each way.
const REDUCTION: u8 = 4;
const RADIUS: usize = 11;
const SIDE: usize = 2 * RADIUS + 1;
/// Half a step moves the region's ends by under a pixel.
const TURNS: i32 = 6;
const TURN_STEP_DEG: f64 = 2.0;
const STARTS: usize = 3;

/// The best few distinct rigid transforms from the first frame to the second.
pub fn starts(strips: &Strips, negative: bool) -> Vec<Affine> {
    let [before, after] = strips.views(REDUCTION, negative);
    let (width, height) = (before.detail.width + 2 * RADIUS, before.detail.height + 2 * RADIUS);
    let mut offsets = Vec::new();
    let mut weights = Vec::new();
    for (index, &value) in before.detail.values.iter().enumerate() {
        let at = before.detail.position(index);
        if strips.holds(before.to_full.apply(at)) {
            offsets.push((at.y as usize * width + at.x as usize) as u32);
            weights.push(value);
        }
    }

    let corner = Point::new(RADIUS as f64, RADIUS as f64);
    let to_after = after.to_full.inverse();
    let mut tried = Vec::new();
    for step in -TURNS..=TURNS {
        let turn = Affine::similarity(1.0, (f64::from(step) * TURN_STEP_DEG).to_radians());
        let source = Affine::translation(-corner).then(&before.to_full).then(&turn).then(&to_after);
        let mut laid = after.detail.warped(width, height, 0.0, |at| source.apply(at)).values;
        // Slack, so that the kernel can read whole vectors.
        laid.extend([0.0; 16]);
        // The detail has one contrast throughout, so these products rank as correlations would.
        let mut products = [0.0; SIDE * SIDE];
        weighted_sums(&laid, width, &offsets, &weights, &mut products, SIDE);
        for (index, product) in products.into_iter().enumerate().filter(|(_, product)| *product > 0.0) {
            let shift = Point::new((index % SIDE) as f64, (index / SIDE) as f64) - corner;
            tried.push((product, Affine::translation(before.to_full.apply_to_vector(shift)).then(&turn)));
        }
    }

    let mut starts = Vec::new();
    while let Some(&(_, best)) = tried.iter().max_by(|a, b| a.0.total_cmp(&b.0)).filter(|_| starts.len() < STARTS) {
        let apart = |other: &Affine, x: f64| other.apply(Point::new(x, 0.0)).distance(best.apply(Point::new(x, 0.0)));
        // Patches are slid about this far, so a nearer start would settle in the same place.
        tried.retain(|(_, other)| apart(other, -20.0).max(apart(other, 20.0)) > 2.0);
        starts.push(best);
    }
    starts
}
