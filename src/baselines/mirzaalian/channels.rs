//! The 125 features: a local binary pattern, two Frangi responses, x and y, at each of 5 x 5 neighbours.

use crate::baselines::integral::{CELL_MM, IntegralImage, Spot, whole};
use crate::baselines::tree::Feature;
use crate::imaging::{Grey, Plane};

/// The side of a channel's pixel, in cells.
const PIXEL: u8 = 2;
/// Between the 5 x 5 neighbours.
const STRIDE_MM: f32 = 3.0;

/// In a channel's pixels: the pattern's radius, the blur before it, and the scales of the ridges.
const RADIUS: usize = 3;
const SMOOTH: f32 = 1.0;
const FINE: f32 = 1.2;
const COARSE: f32 = 3.0;
/// Frangi's β and c.
const BLOBNESS: f32 = 0.5;
const STRUCTURE: f32 = 15.0;

pub struct Channels([Grey; 3]);

/// One of the three channels, x or y, at one neighbour.
pub struct Reading {
    offset: [f32; 2],
    kind: usize,
}

impl Channels {
    pub fn new(integral: &IntegralImage) -> Self {
        let centre = |pixel: usize| (pixel as f32 + 0.5) * f32::from(PIXEL);
        let [width, height] = [integral.width, integral.height].map(|cells| cells / usize::from(PIXEL));
        let plane = Plane::from_fn(width, height, |x, y| integral.mean([centre(x), centre(y)], [PIXEL; 2]));
        Self([patterns(&plane.blurred(SMOOTH)), frangi(&plane, FINE), frangi(&plane, COARSE)])
    }
}

impl Reading {
    pub fn pool() -> Vec<Self> {
        let along = |index: usize| ((index % 5) as f32 - 2.0) * STRIDE_MM;
        (0..125).map(|index| Self { offset: [along(index), along(index / 5)], kind: index / 25 }).collect()
    }
}

impl Feature<Spot<'_, Channels>> for Reading {
    #[inline(always)]
    fn read(&self, spot: &Spot<Channels>) -> f32 {
        let cell = spot.cell(self.offset);
        let channel = &spot.image.0[self.kind.min(2)];
        let pixel = |cell: f32, size: usize| whole(cell / f32::from(PIXEL) - 0.5).min(size as i32 - 1).max(0) as usize;
        let value =
            channel.pixels()[pixel(cell[1], channel.height()) * channel.width() + pixel(cell[0], channel.width())];
        // Reading all three costs less than a branch that can't be foreseen.
        [value.into(), cell[0] * CELL_MM as f32, cell[1] * CELL_MM as f32][self.kind.saturating_sub(2)]
    }
}

/// A bit for each of eight neighbours that is brighter than the pixel.
fn patterns(plane: &Plane) -> Grey {
    let moved = |at: usize, step: usize, size: usize| (at + step * RADIUS).saturating_sub(RADIUS).min(size - 1);
    Grey::from_fn(plane.width, plane.height, |x, y| {
        let ring = [(0, 1), (1, 0), (2, 1), (1, 2), (0, 0), (2, 0), (2, 2), (0, 2)].into_iter();
        let values = ring.map(|(across, down)| plane.at(moved(x, across, plane.width), moved(y, down, plane.height)));
        values.fold(0, |bits, value| bits << 1 | u8::from(value > plane.at(x, y)))
    })
}

/// How much each pixel looks like a bright ridge of this width, from the Hessian's eigenvalues.
fn frangi(plane: &Plane, sigma: f32) -> Grey {
    let soft = plane.blurred(sigma);
    let [bend, slope, same] = [[1.0, -2.0, 1.0], [-0.5, 0.0, 0.5], [0.0, 1.0, 0.0]];
    let [xx, xy, yy] = [(bend, same), (slope, slope), (same, bend)].map(|(across, down)| soft.filtered(&across, &down));
    Grey::from_fn(plane.width, plane.height, |x, y| {
        let [xx, xy, yy] = [&xx, &xy, &yy].map(|second| second.at(x, y) * sigma * sigma);
        let mean = (xx + yy) / 2.0;
        let gap = (((xx - yy) / 2.0).powi(2) + xy * xy).sqrt();
        if mean >= 0.0 {
            return 0;
        }
        let along = mean + gap;
        let across = mean - gap;
        let fall = |square: f32, scale: f32| (-square / (2.0 * scale * scale)).exp();
        let ridge = fall((along / across).powi(2), BLOBNESS) * (1.0 - fall(along * along + across * across, STRUCTURE));
        // The root spends the eight bits on faint ridges too.
        (255.0 * ridge.sqrt()) as u8
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frangi_answers_to_bright_ridges_and_patterns_to_slopes() {
        let drawn = |value: fn(f32, f32) -> f32| Plane::from_fn(41, 41, |x, y| value(x as f32 - 20.0, y as f32 - 20.0));
        let ridge = |value| frangi(&drawn(value), 2.0).at(20, 20);
        assert!(ridge(|x, y| 300.0 * (-(x + y).powi(2) / 16.0).exp()) > 240);
        assert!(ridge(|x, y| 300.0 * (-(x * x + y * y) / 8.0).exp()) < 100);
        assert_eq!((ridge(|x, _| -300.0 * (-x * x / 8.0).exp()), ridge(|x, _| 10.0 * x)), (0, 0));
        assert_eq!(patterns(&drawn(|x, _| x)).at(20, 20), 0b0010_0110);
    }
}
