//! Laying one image over another. In these planes a negative value means that the image doesn't reach there.

use super::Plane;
use crate::geometry::{Affine, Point};
use crate::imaging::Grey;

impl Plane {
    /// The plane whose pixel `p` shows the image at `to_image.apply(p)`. It reads only that part of the image.
    pub fn cut(image: &Grey, to_image: &Affine, width: usize, height: usize) -> Self {
        let corners = [(0, 0), (width, 0), (0, height), (width, height)];
        let corners = corners.map(|(x, y)| to_image.apply(Point::new(x as f64, y as f64)));
        let [low, high] = Point::bounds(corners).unwrap_or_default();
        let span = |low: f64, high: f64, size: usize| (low as usize).min(size)..((high + 2.0) as usize).min(size);
        let (xs, ys) = (span(low.x, high.x, image.width()), span(low.y, high.y, image.height()));
        if xs.is_empty() || ys.is_empty() {
            return Self::zeros(width, height).map(|_| -1.0);
        }
        let part = ys.clone().map(|y| &image.row(y)[xs.clone()]).collect::<Vec<_>>().concat();
        // A finer image is reduced first, or sampling it would alias.
        let (x, y) = (to_image.x, to_image.y);
        let reduced = |count: usize, step: f64| ((count as f64 / step.max(1.0)) as usize).max(1);
        let (columns, rows) = (reduced(xs.len(), x.x.hypot(y.x)), reduced(ys.len(), x.y.hypot(y.y)));
        let corner = Point::new(-0.5, -0.5);
        let to_part = Affine::scaling(columns as f64 / xs.len() as f64, rows as f64 / ys.len() as f64)
            .taking(corner + Point::new(xs.start as f64, ys.start as f64), corner);
        let source = to_image.then(&to_part);
        Self::sized(&Grey::new(xs.len(), ys.len(), part), columns, rows)
            .warped(width, height, -1.0, |p| source.apply(p))
    }

    /// The two grey levels of each pixel that both planes show.
    pub fn overlap(&self, other: &Self) -> impl Iterator<Item = (usize, usize)> {
        let pairs = self.values.iter().zip(&other.values).filter(|(a, b)| **a >= 0.0 && **b >= 0.0);
        pairs.map(|(&a, &b)| (level(a), level(b)))
    }
}

/// For each grey level of our histogram, their level of the same rank.
pub fn matching_levels(ours: [usize; 256], theirs: [usize; 256]) -> [u8; 256] {
    let mut matched = 0;
    let mut passed = theirs[0];
    let mut rank = 0;
    ours.map(|count| {
        while matched < 255 && passed <= rank + count / 2 {
            matched += 1;
            passed += theirs[matched];
        }
        rank += count;
        matched as u8
    })
}

fn level(value: f32) -> usize {
    usize::from((value + 0.5) as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_shows_the_right_place_at_any_scale_and_turn() {
        let ramp = Grey::from_fn(150, 100, |x, y| (x + y) as u8);
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let turn = Affine::similarity(0.4 + 3.0 * random.f64(), 7.0 * random.f64());
            let to_image = turn.then(&Affine::scaling(-1.0, 0.7)).taking(Point::new(8.0, 9.0), Point::new(70.3, 50.0));
            let cut = Plane::cut(&ramp, &to_image, 20, 20);
            let place = to_image.apply(Point::new(11.0, 7.0));
            assert!((f64::from(cut.at(11, 7)) - place.x - place.y).abs() < 0.2);
        }
        assert_eq!(Plane::cut(&ramp, &Affine::translation(Point::new(-9.0, 500.0)), 2, 1).values, [-1.0; 2]);
    }
}
