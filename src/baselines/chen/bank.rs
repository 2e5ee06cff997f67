//! Training patches, and finding those that look most like a new one.

use serde::{Deserialize, Serialize};

use crate::baselines::integral::{Spot, Tile};
use crate::geometry::Point;
use crate::simd::Simd;

/// A patch is this many tiles wide.
const TILES: usize = 6;
const NEIGHBOURS: usize = 5;
const MOST_PATCHES: usize = 20_000;

/// The 60 steps in brightness between touching tiles, against their mean size. Serde stops at arrays of 32.
type Descriptor = [[u8; 32]; 2];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bank {
    /// Of a tile, in cells.
    side: u8,
    descriptors: Vec<Descriptor>,
    /// From each patch to the landmark.
    vectors: Vec<[f32; 2]>,
}

impl Bank {
    pub fn new(side: u8, patches: Vec<(Spot, Point)>) -> Self {
        let entry = |(spot, vector): &(Spot, Point)| (describe(spot, side), [vector.x as f32, vector.y as f32]);
        let (descriptors, vectors) = patches.iter().map(entry).unzip();
        Self { side, descriptors, vectors }
    }

    /// The vectors of the patches that look most like this one.
    pub fn neighbours(&self, spot: &Spot) -> [Point; NEIGHBOURS] {
        let vector = |index: usize| Point::new(self.vectors[index][0].into(), self.vectors[index][1].into());
        nearest(&self.descriptors, &describe(spot, self.side)).map(vector)
    }

    pub fn is_sound(&self) -> bool {
        (NEIGHBOURS..=MOST_PATCHES).contains(&self.descriptors.len())
            && self.descriptors.len() == self.vectors.len()
            && self.vectors.as_flattened().iter().all(|mm| mm.abs() < 100.0)
    }
}

fn describe(spot: &Spot, side: u8) -> Descriptor {
    let means: Vec<_> = Tile::window(Point::default(), TILES, side).map(|tile| spot.mean(&tile)).collect();
    let across = means.chunks(TILES).flat_map(|row| row.windows(2).map(|pair| pair[1] - pair[0]));
    let down = means.iter().zip(&means[TILES..]).map(|(above, below)| below - above);
    // The root keeps one strong edge from drowning the faint ones.
    let steps: Vec<_> = across.chain(down).map(|step| step.abs().sqrt().copysign(step)).collect();
    let usual = steps.iter().map(|step| step.abs()).sum::<f32>() / steps.len() as f32 + 0.1;
    let mut descriptor = Descriptor::default();
    descriptor
        .as_flattened_mut()
        .iter_mut()
        .zip(steps)
        .for_each(|(byte, step)| *byte = (128.0 + 40.0 * step / usual) as u8);
    descriptor
}

/// By the sum of absolute differences, the nearest first.
fn nearest(all: &[Descriptor], wanted: &Descriptor) -> [usize; NEIGHBOURS] {
    let mut best = [(i32::MAX, 0); NEIGHBOURS];
    Simd::best().run(
        #[inline(always)]
        || {
            for (index, descriptor) in all.iter().enumerate() {
                let mut distance = 0;
                for (&a, &b) in descriptor.as_flattened().iter().zip(wanted.as_flattened()) {
                    distance += (i32::from(a) - i32::from(b)).abs();
                }
                if distance < best[NEIGHBOURS - 1].0 {
                    best[NEIGHBOURS - 1] = (distance, index);
                    best.sort_unstable();
                }
            }
        },
    );
    best.map(|(_, index)| index)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_are_the_first_of_a_full_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        let all: Vec<Descriptor> = (0..300).map(|_| [(); 2].map(|()| [(); 32].map(|()| random.u8(..)))).collect();
        for wanted in &all[..20] {
            let pairs = |index: usize| all[index].as_flattened().iter().zip(wanted.as_flattened());
            let mut order = Vec::from_iter(0..all.len());
            order.sort_by_key(|&index| pairs(index).map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>());
            assert_eq!(nearest(&all, wanted), order[..NEIGHBOURS]);
        }
    }
}
