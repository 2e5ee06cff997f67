//! Control points: where on an image a match is worth seeking.

mod bifurcations;
mod edges;

use super::pixels::{Plane, enlarging, field_of_view};
use super::{Extractor, paper_reduction};
use crate::geometry::Point;
use crate::imaging::Grey;

impl Extractor {
    /// Bifurcations for what looks like a fundus photograph: a bright disc with four black corners.
    pub fn suiting(image: &Grey) -> Self {
        const SIDE: usize = 48;
        let small = Plane::sized(image, SIDE, SIDE);
        let field = field_of_view(&small);
        let mut outer = Vec::new();
        let mut inner = Vec::new();
        for (index, (&value, &inside)) in small.values.iter().zip(&field.values).enumerate() {
            match small.position(index).distance(Point::new(0.5, 0.5) * (SIDE - 1) as f64) / SIDE as f64 {
                0.62.. => outer.push(inside == 0.0 && value < 128.0),
                ..0.3 => inner.push(inside == 1.0),
                _ => {}
            }
        }
        let mostly = |votes: Vec<bool>| votes.iter().filter(|&&vote| vote).count() * 10 >= votes.len() * 9;
        if mostly(outer) && mostly(inner) { Self::Bifurcations } else { Self::Edges }
    }

    /// At most `count` points, the most distinct first.
    pub fn points(self, image: &Grey, count: usize) -> Vec<Point> {
        // The filters are sized for the paper's images, so larger ones are reduced to about their size.
        let factor = paper_reduction(image);
        let small = Plane::of(image, factor);
        // The margin leaves room for a template.
        let inside = field_of_view(&small).filtered(&[1.0; 25], &[1.0; 25]).map(|count| f32::from(count > 624.5));
        let points = match self {
            Self::Bifurcations => bifurcations::find(&small, &inside, count),
            Self::Edges => edges::find(&small, &inside, count),
        };
        points.into_iter().map(|point| enlarging(factor).apply(point)).collect()
    }
}
