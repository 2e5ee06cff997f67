use super::level::{Level, View};
use crate::correspond::pixels::Plane;
use crate::imaging::Grey;

/// The side of a square with as many pixels as the coarsest level, and the finest.
const COARSEST: f64 = 230.0;
const FINEST: f64 = 1000.0;

/// Both images at the finest resolution used, and the reductions that lead up to it.
pub struct Resolutions {
    images: [(Plane, f64); 2],
    /// Coarsest first, ending at one.
    reductions: Vec<f64>,
}

impl Resolutions {
    /// Images of two sizes are either one view at two resolutions, or two crops at one resolution.
    pub fn candidates(reference: &Grey, moving: &Grey) -> Vec<Self> {
        let ratio = side(moving) / side(reference);
        let zooms = if (0.93..1.08).contains(&ratio) { vec![1.0] } else { vec![ratio, 1.0] };
        // Past this, the smaller of two crops would be a speck at any resolution that the larger can be searched at.
        let searchable = |zoom: &f64| (0.1..10.0).contains(&(ratio / zoom));
        zooms.into_iter().filter(searchable).map(|zoom| Self::new(reference, moving, zoom)).collect()
    }

    /// `zoom` is the size in the moving image of a pixel of the reference.
    fn new(reference: &Grey, moving: &Grey, zoom: f64) -> Self {
        let sides = [side(reference), side(moving) / zoom];
        let small = sides[0].min(sides[1]);
        let large = sides[0].max(sides[1]);
        let finest = (large / FINEST).min(small / COARSEST).max(large / (2.0 * FINEST)).max(1.0).max(1.0 / zoom);
        let range = ((small * large).sqrt() / COARSEST).min(small / 100.0).max(finest) / finest;
        let steps = (range.log2() / 1.25).ceil();
        let reductions = (0..=steps as i32).rev().map(|step| range.powf(f64::from(step) / steps.max(1.0))).collect();
        let images = rayon::join(|| Plane::of(reference, finest), || Plane::of(moving, finest * zoom));
        Self { images: [(images.0, finest), (images.1, finest * zoom)], reductions }
    }

    pub fn levels(&self) -> usize {
        self.reductions.len()
    }

    pub fn level(&self, index: usize) -> Level {
        let reduction = self.reductions[index];
        let view = |(image, factor): &(Plane, f64)| View::new(&image.reduced(reduction), factor * reduction);
        let (reference, moving) = rayon::join(|| view(&self.images[0]), || view(&self.images[1]));
        // The coarsest level decides whether there is a match, so even a small overlap needs many patches there.
        let count = reference.detail.values.len().isqrt() * if index == 0 { 2 } else { 1 };
        Level::new(reference, moving, count, |_| true)
    }
}

fn side(image: &Grey) -> f64 {
    (image.pixels().len() as f64).sqrt()
}
