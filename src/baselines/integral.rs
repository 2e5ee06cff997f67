//! A film as the methods see it. Its coordinates are millimetres from the top left corner of a film of the usual size.

use serde::{Deserialize, Serialize};

use crate::geometry::{Affine, Point};
use crate::imaging::Pyramid;

pub const CELL_MM: f64 = 0.4;

/// A film's cells, with their histogram equalised, as an integral image.
pub struct IntegralImage {
    pub width: usize,
    pub height: usize,
    /// For each corner of a cell, the sum of the cells above it and to its left.
    sums: Vec<u32>,
}

/// A box of cells, with its centre at so many millimetres from a [`Spot`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tile {
    pub offset: [f32; 2],
    pub sides: [u8; 2],
}

/// A place in an image, about which features are read. Training turns and scales the surroundings a little.
pub struct Spot<'a, I = IntegralImage> {
    pub image: &'a I,
    /// In cells, as are the vectors to which the offsets' two units go.
    at: [f32; 2],
    axes: [[f32; 2]; 2],
}

impl IntegralImage {
    /// A `negative` film is turned positive.
    pub fn new(film: &Pyramid, to_film: &Affine, size_mm: Point, negative: bool) -> Self {
        let [width, height] = [size_mm.x, size_mm.y].map(|mm| (mm / CELL_MM).round() as usize);
        let to_mm = Affine::scaling(CELL_MM, CELL_MM).taking(Point::new(-0.5, -0.5), Point::default());
        let cells = film.warp(&to_mm.then(to_film), width, height);
        let mut counts = [0; 256];
        cells.pixels().iter().for_each(|&grey| counts[usize::from(grey)] += 1);
        let mut darker = 0;
        let ranks = counts.map(|count: usize| {
            darker += count;
            let rank = ((darker - count / 2) * 1023 / (width * height)) as u32;
            if negative { 1023 - rank } else { rank }
        });
        let mut sums = vec![0; (width + 1) * (height + 1)];
        for y in 0..height {
            let mut along = 0;
            for (x, &grey) in cells.row(y).iter().enumerate() {
                along += ranks[usize::from(grey)];
                sums[(y + 1) * (width + 1) + x + 1] = sums[y * (width + 1) + x + 1] + along;
            }
        }
        Self { width, height, sums }
    }

    /// The mean of a box about a position in cells, from 0 to 1023. A box past the edge is moved inside.
    #[inline(always)]
    pub fn mean(&self, centre: [f32; 2], [across, down]: [u8; 2]) -> f32 {
        let start = |centre: f32, side: u8, size: usize| {
            let nearest = whole(centre - f32::from(side) / 2.0);
            nearest.min(size as i32 - i32::from(side)).max(0) as usize
        };
        let stride = self.width + 1;
        let top = start(centre[1], down, self.height) * stride + start(centre[0], across, self.width);
        let bottom = top + usize::from(down) * stride;
        let right = usize::from(across);
        let Some(&all) = self.sums.get(bottom + right) else { return 0.0 };
        let sum = all.wrapping_sub(self.sums[bottom]).wrapping_sub(self.sums[top + right]).wrapping_add(self.sums[top]);
        sum as i32 as f32 / (f32::from(across) * f32::from(down))
    }
}

/// The nearest whole number. Adding 1.5 x 2²³ leaves it in the low bits, which is much faster than a saturating cast.
#[inline(always)]
pub fn whole(value: f32) -> i32 {
    const SHIFT: f32 = 12_582_912.0;
    (value + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()) as i32
}

impl<'a, I> Spot<'a, I> {
    /// `frame` takes offsets to the integral image's coordinates.
    pub fn new(image: &'a I, frame: &Affine) -> Self {
        let cells = |point: Point| [point.x, point.y].map(|mm| (mm / CELL_MM) as f32);
        Self { image, at: cells(frame.shift), axes: [frame.x, frame.y].map(cells) }
    }

    pub fn upright(image: &'a I, places: &[Point]) -> Vec<Self> {
        places.iter().map(|&place| Self::new(image, &Affine::translation(place))).collect()
    }

    /// Where an offset leads, in cells.
    #[inline(always)]
    pub fn cell(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| self.at[axis] + self.axes[0][axis] * x + self.axes[1][axis] * y)
    }
}

impl Spot<'_> {
    #[inline(always)]
    pub fn mean(&self, tile: &Tile) -> f32 {
        self.image.mean(self.cell(tile.offset), tile.sides)
    }
}

impl Tile {
    /// Row by row, `count` x `count` squares of `side` cells that touch, about a centre.
    pub fn window(centre: Point, count: usize, side: u8) -> impl Iterator<Item = Self> {
        let along = move |index: usize| (index as f64 - (count - 1) as f64 / 2.0) * f64::from(side) * CELL_MM;
        let offset =
            move |index| [centre.x + along(index % count), centre.y + along(index / count)].map(|mm| mm as f32);
        (0..count * count).map(move |index| Self { offset: offset(index), sides: [side; 2] })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::imaging::Grey;

    #[test]
    fn a_tiles_mean_is_that_of_its_cells_and_no_tile_panics() {
        let mut random = fastrand::Rng::with_seed(1);
        let film = Grey::from_fn(50, 40, |_, _| random.u8(..));
        let to_film = Affine::scaling(2.5, 2.5).taking(Point::default(), Point::new(-0.5, -0.5));
        let integral = IntegralImage::new(&Pyramid::new(&film), &to_film, Point::new(20.0, 16.0), false);
        let cell = |x: u8, y: u8| integral.mean([f32::from(x) + 0.5, f32::from(y) + 0.5], [1, 1]);
        for _ in 0..200 {
            let [x, y, across, down] = [0..30, 0..20, 1..20, 1..20].map(|range| random.u8(range));
            let sum: f32 = (y..y + down).flat_map(|y| (x..x + across).map(move |x| cell(x, y))).sum();
            let centre = [f32::from(2 * x + across) / 2.0, f32::from(2 * y + down) / 2.0];
            assert_eq!(integral.mean(centre, [across, down]), sum / (f32::from(across) * f32::from(down)));
            assert_eq!(cell(x, y).total_cmp(&cell(0, 0)), film.at(x.into(), y.into()).cmp(&film.at(0, 0)));
            integral.mean([(); 2].map(|()| f32::from_bits(random.u32(..))), [random.u8(..), random.u8(..)]);
        }
    }
}
