//! A patch's features, laid out for the trees' kernels.

use super::features::{row, row_mut};
use super::{Features, Patch};
use crate::geometry::Affine;
use crate::simd::Simd;

const SIDE: usize = Patch::CELLS;

/// The channels of one patch, laid out so that any window of 16 x 16 cells is four runs of 64 bytes.
///
/// Entry `(channel, y, x)` holds the cells of column `x` in rows `y`, `y + 4`, `y + 8` and `y + 12`.
pub struct Channels {
    entries: Vec<[u8; 4]>,
    features: Box<Features>,
}

impl Channels {
    /// Those of [`Features::compute`], and [`Self::BLANK`].
    pub const COUNT: usize = 23;
    /// A constant channel: comparing with it asks about a single cell.
    pub const BLANK: usize = Self::COUNT - 1;
    pub const WINDOW: usize = 16;
    /// The last row or column at which a window can start.
    pub const LAST_START: usize = SIDE - Self::WINDOW;
    /// Bytes from one of a window's runs to the next.
    pub const RUN_STRIDE: usize = SIDE * 4;
    const ROWS: usize = SIDE - 12;
    pub const BYTES: usize = Self::COUNT * Self::ROWS * Self::RUN_STRIDE;

    /// Where the window with this top-left cell starts in [`Self::bytes`].
    pub const fn window_start(channel: usize, x: usize, y: usize) -> usize {
        (channel * Self::ROWS + y) * Self::RUN_STRIDE + x * 4
    }

    /// The channel, x and y that give this [`Self::window_start`].
    pub const fn window_at(start: usize) -> [usize; 3] {
        let row = start / Self::RUN_STRIDE;
        [row / Self::ROWS, start % Self::RUN_STRIDE / 4, row % Self::ROWS]
    }

    /// The run, and the byte in that run, of a window's cell, counted row by row.
    pub const fn lane(cell: usize) -> (usize, usize) {
        let (x, y) = (cell % Self::WINDOW, cell / Self::WINDOW);
        (y % 4, x * 4 + y / 4)
    }

    /// Each byte is an `i8`.
    #[inline(always)]
    pub fn bytes(&self) -> &[u8; Self::BYTES] {
        self.entries.as_flattened().try_into().expect("the length is fixed")
    }

    pub fn compute(&mut self, simd: Simd, patch: &Patch) {
        let mut keep =
            |channel: usize, cells: &_| interleave(simd, cells, &mut self.entries[channel * Self::ROWS * SIDE..]);
        self.features.compute(simd, patch, true, &mut keep);
    }
}

/// One of the eight ways to lay a square on itself: a mirroring or none, and then quarter turns clockwise. It only
/// moves a patch's channels about, so they are worked out once for all eight.
#[derive(Clone, Copy, Debug)]
pub struct Symmetry {
    pub mirrored: bool,
    pub quarter_turns: usize,
}

impl Symmetry {
    pub fn all() -> [Self; 8] {
        std::array::from_fn(|index| Self { mirrored: index % 2 == 1, quarter_turns: index / 2 })
    }

    pub fn to_affine(self) -> Affine {
        let turn = Affine::similarity(1.0, self.quarter_turns as f64 * std::f64::consts::FRAC_PI_2);
        Affine::scaling(if self.mirrored { -1.0 } else { 1.0 }, 1.0).then(&turn)
    }

    /// Where it takes the window with this top-left cell.
    pub fn window(self, [x, y]: [usize; 2]) -> [usize; 2] {
        let start = [if self.mirrored { Channels::LAST_START - x } else { x }, y];
        (0..self.quarter_turns).fold(start, |[x, y], _| [Channels::LAST_START - y, x])
    }

    /// Only the gradient's directions change.
    pub fn channel(self, channel: usize) -> usize {
        let direction = if self.mirrored { 12 - channel / 2 % 8 } else { channel / 2 };
        if channel < 16 { (direction + 2 * self.quarter_turns) % 8 * 2 + channel % 2 } else { channel }
    }
}

impl Default for Channels {
    fn default() -> Self {
        // The blank channel keeps this value, which is low enough to leave room above for most cells.
        Self { entries: vec![[-64i8 as u8; 4]; Self::BYTES / 4], features: Features::new() }
    }
}

fn interleave(simd: Simd, plane: &[u8; SIDE * SIDE], out: &mut [[u8; 4]]) {
    simd.run(
        #[inline(always)]
        || {
            for first in 0..4 {
                let mut recent = [0u32; SIDE];
                for y in (first..SIDE).step_by(4) {
                    let cells = *row(plane, y * SIDE);
                    for x in 0..SIDE {
                        recent[x] = recent[x] >> 8 | u32::from(cells[x]) << 24;
                    }
                    if y >= 12 {
                        let out = row_mut(out, (y - 12) * SIDE);
                        for x in 0..SIDE {
                            out[x] = (recent[x] ^ 0x8080_8080).to_le_bytes();
                        }
                    }
                }
            }
        },
    );
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::geometry::Point;
    use crate::imaging::{Grey, Placement, Pyramid};

    pub fn noisy_patch(simd: Simd, seed: u64) -> Patch {
        let mut random = fastrand::Rng::with_seed(seed);
        let contrast = random.u8(1..);
        let image = Grey::from_fn(90, 70, |_, _| random.u8(..=contrast));
        let to_film = Affine::similarity(0.5 + random.f64() * 3.0, random.f64() * 7.0);
        let placement = Placement::new(to_film.taking(Point::default(), Point::new(40.0, 30.0)), random.bool());
        let mut patch = Patch::default();
        patch.cut(simd, &Pyramid::new(&image), &placement);
        patch
    }

    pub fn of_noise(simd: Simd, seed: u64) -> Channels {
        let mut channels = Channels::default();
        channels.compute(simd, &noisy_patch(simd, seed));
        channels
    }

    #[test]
    fn every_vector_level_gives_the_same_channels() {
        let levels = Simd::announced("the channels");
        for seed in 0..20 {
            let plain = of_noise(Simd::PLAIN, seed);
            assert!(levels.iter().all(|&simd| of_noise(simd, seed).bytes() == plain.bytes()), "seed {seed}");
        }
    }

    #[test]
    fn a_window_reads_the_cells_under_it() {
        let mut patch = Patch::default();
        let mut channels = Channels::default();
        *patch.rows = std::array::from_fn(|y| std::array::from_fn(|x| ((x / 2 + y / 2 * 3) * 16) as u16));
        channels.compute(Simd::best(), &patch);
        let intensity = 17;
        for (left, top) in [(0, 0), (5, 17), (48, 48)] {
            for cell in 0..256 {
                let (run, byte) = Channels::lane(cell);
                let at = Channels::window_start(intensity, left, top) + run * Channels::RUN_STRIDE + byte;
                assert_eq!(usize::from(channels.bytes()[at] ^ 128), left + cell % 16 + (top + cell / 16) * 3);
            }
        }
    }
}
