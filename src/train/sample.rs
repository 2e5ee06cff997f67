//! Fresh patches around one point of the training films, and the scores that each should get.

use fastrand::Rng;

use super::{Example, Views, augment};
use crate::detect::{Finder, ScoreMap};
use crate::forest::{CELLS, softmax};
use crate::geometry::Point;
use crate::imaging::{Channels, Patch};
use crate::simd::Simd;

/// The true point lies up to this many cells from the middle of the window.
const JITTER: f64 = 5.5;

/// A film, and the point to find on it.
pub type Traced<'a> = (&'a Example, Point);

#[derive(Default)]
pub struct Sampler {
    /// The latest one.
    pub patch: Patch,
    other: Patch,
}

impl Sampler {
    /// Cuts a patch, perhaps mixed with one of `peers`, and returns where the point lies in the window, unless
    /// it is absent.
    pub fn cut(
        &mut self,
        views: &Views,
        window: [usize; 2],
        (example, truth): Traced,
        peers: &[Traced],
        random: &mut Rng,
    ) -> Option<Point> {
        let Self { patch, other } = self;
        let simd = Simd::best();
        let mut coordinate = || (Channels::WINDOW - 1) as f64 / 2.0 + (2.0 * random.f64() - 1.0) * JITTER;
        let cell = Point::new(coordinate(), coordinate());
        let at = Finder::to_patch(window).apply(cell);
        let mut placement = augment::place(example, views, truth, at, random);
        let absent = random.f64() < views.absent;
        if absent {
            placement = augment::misplace(placement, at, random);
        }
        patch.cut(simd, &example.film, &placement);
        if !absent && random.f64() < views.overlaid {
            let (partner, truth) = peers[random.usize(..peers.len())];
            other.cut(simd, &partner.film, &augment::place(partner, views, truth, at, random));
            augment::overlay(patch, other, random);
        }
        augment::restyle(patch, example, &placement, random);
        (!absent).then_some(cell)
    }
}

/// A Gaussian over the window that sums to 1.
pub fn bell(centre: Point, sigma: f64) -> [f32; CELLS] {
    let logits = std::array::from_fn(|cell| {
        let offset = (ScoreMap::cell(cell) - centre) * (1.0 / sigma);
        -0.5 * offset.dot(offset) as f32
    });
    softmax(&logits, None)
}
