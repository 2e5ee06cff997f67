use serde::{Deserialize, Serialize};

use super::Head;
use crate::geometry::{Affine, Point};
use crate::imaging::Pyramid;

const SIDE: usize = 32;
const CELL_MM: f64 = 4.0;

/// Copies of one film differ in fewer of the 1,024 bits than this, and different heads in more.
const SAME_FILM: u32 = 215;

/// A perceptual hash of a head: for each cell of a coarse grid on it, whether it is brighter than its neighbours.
///
/// The grid follows the head, so the hash survives cropping, turning, resizing and changes of tone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint([u32; SIDE]);

impl Fingerprint {
    pub fn of(film: &Pyramid, head: &Head) -> Self {
        // Summing 4 x 4 samples makes a cell's value independent of the pyramid's levels.
        let side = 4 * (SIDE + 2);
        let centre = Point::new(1.0, 1.0) * (side - 1) as f64 / 2.0;
        let to_head = Affine::scaling(CELL_MM / 4.0, CELL_MM / 4.0).taking(centre, Point::default());
        let grid = film.warp(&to_head.then(&head.frame), side, side);
        let sum = |x: usize, y: usize| (0..16).map(|i| i32::from(grid.at(4 * x + i % 4, 4 * y + i / 4))).sum::<i32>();
        let cells: [[i32; SIDE + 2]; SIDE + 2] = std::array::from_fn(|y| std::array::from_fn(|x| sum(x, y)));
        let bright = |x: usize, y: usize| {
            let excess = 4 * cells[y][x] - cells[y][x - 1] - cells[y][x + 1] - cells[y - 1][x] - cells[y + 1][x];
            if head.negative { excess < 0 } else { excess > 0 }
        };
        Self(std::array::from_fn(|y| (0..SIDE).map(|x| u32::from(bright(x + 1, y + 1)) << x).sum()))
    }

    pub fn distance(&self, other: &Self) -> u32 {
        self.0.iter().zip(other.0).map(|(a, b)| (a ^ b).count_ones()).sum()
    }

    pub fn matches(&self, other: &Self) -> bool {
        self.distance(other) < SAME_FILM
    }
}
