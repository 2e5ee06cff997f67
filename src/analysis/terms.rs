//! The geometric terms that every formula is built from. Vectors are in the upright [`Frame`](super::Frame).

use crate::geometry::Point;

/// Degrees from `from` to `to`, positive clockwise. Not a number if either has no length.
pub fn turn(from: Point, to: Point) -> f64 {
    let from = from / from.length();
    let to = to / to.length();
    from.cross(to).atan2(from.dot(to)).to_degrees()
}

/// The unsigned angle, 0 to 180 degrees.
pub fn angle(from: Point, to: Point) -> f64 {
    turn(from, to).abs()
}

/// Drops the last bits of rounding error, so that a value exactly on a limit stays on it.
pub fn without_float_noise(value: f64) -> f64 {
    (value * 1e9).round() / 1e9 + 0.0
}
