use crate::correspond::pixels::Plane;
use crate::geometry::Point;

/// The points of edges and ridges that differ most from their surroundings in every direction, kept apart.
///
/// A point on a straight edge could slide along it, so bends, ends and junctions rank first.
pub fn find(image: &Plane, inside: &Plane, count: usize) -> Vec<Point> {
    // Below this, the gradient is no more than the rounding of grey levels.
    const FLAT: f32 = 0.01;
    let strength = image.blurred(1.2).cornerness(2.0).with(inside, |strength, inside| (strength - FLAT) * inside);
    let apart = (image.values.len() / count).isqrt() / 3;
    strength.maxima(apart.clamp(1, 16), count)
}
