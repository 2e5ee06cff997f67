//! The eight measurements of the ISBI 2015 challenge, and their classes, which are not clinical norms.

use super::Frame;
use super::terms::{angle, settled, turn};
use crate::geometry::{Point, Spacing};

/// The values in the order of [`MEASURES`], from pixels in the catalogue's order. The head may lie any way.
/// A value is `None` if it lacks a point, or the spacing, or if the two ends of one of its lines coincide.
pub fn values(points: &[Option<Point>], spacing: Option<Spacing>) -> [Option<f64>; 8] {
    let frame = Frame::of(points, spacing);
    let at = |index: usize| points.get(index).copied().flatten();
    let upright: [Point; 19] =
        std::array::from_fn(|index| at(index).map_or(Point::new(f64::NAN, f64::NAN), |p| frame.upright.apply(p)));
    MEASURES.each_ref().map(|measure| {
        let value = (measure.formula)(&upright);
        let blocked = (measure.length && spacing.is_none()) || (measure.signed && !frame.facing_known);
        (value.is_finite() && !blocked).then(|| settled(value))
    })
}

/// The classes, from 1, of [`values`].
pub fn classes(points: &[Option<Point>], spacing: Option<Spacing>) -> [Option<u8>; 8] {
    let values = values(points, spacing);
    std::array::from_fn(|index| values[index].map(|value| MEASURES[index].class(value)))
}

#[derive(Debug)]
pub struct Measure {
    pub id: &'static str,
    /// The limits of class 1, inclusive.
    normal: [f64; 2],
    class_below: u8,
    class_above: u8,
    /// In millimetres.
    pub(super) length: bool,
    /// Needs to know which way the face looks.
    pub(super) signed: bool,
    pub(super) formula: fn(&[Point]) -> f64,
}

impl Measure {
    pub fn class(&self, value: f64) -> u8 {
        match value {
            0.0 if self.length => 2,
            _ if value < self.normal[0] => self.class_below,
            _ if value > self.normal[1] => self.class_above,
            _ => 1,
        }
    }

    /// Three, or four for MW.
    pub fn class_count(&self) -> usize {
        self.class_below.max(self.class_above).into()
    }
}

/// In the order of the challenge's label files.
pub static MEASURES: [Measure; 8] = [
    measure("ANB", [3.2, 5.7], [3, 2], |p| sna(p) - snb(p)),
    measure("SNB", [74.6, 78.7], [2, 3], snb),
    measure("SNA", [79.4, 83.2], [3, 2], sna),
    Measure { signed: true, ..measure("ODI", [68.4, 80.5], [3, 2], odi) },
    Measure { signed: true, ..measure("APDI", [77.6, 85.2], [2, 3], apdi) },
    measure("FHI", [0.65, 0.75], [3, 2], |p| line(p, 1, 10).length() / line(p, 2, 8).length()),
    measure("FHA", [26.8, 31.4], [3, 2], |p| angle(line(p, 1, 2), line(p, 10, 9))),
    Measure { length: true, signed: true, ..measure("MW", [2.0, 4.5], [3, 4], mw) },
];

const fn measure(id: &'static str, normal: [f64; 2], classes: [u8; 2], formula: fn(&[Point]) -> f64) -> Measure {
    Measure { id, normal, class_below: classes[0], class_above: classes[1], length: false, signed: false, formula }
}

/// The vector between two landmarks, by their numbers.
fn line(points: &[Point], from: usize, to: usize) -> Point {
    points[to - 1] - points[from - 1]
}

fn sna(p: &[Point]) -> f64 {
    angle(line(p, 2, 1), line(p, 2, 5))
}

fn snb(p: &[Point]) -> f64 {
    angle(line(p, 2, 1), line(p, 2, 6))
}

fn palatal_plane(p: &[Point]) -> f64 {
    turn(line(p, 4, 3), line(p, 17, 18))
}

fn odi(p: &[Point]) -> f64 {
    angle(line(p, 8, 10), line(p, 6, 5)) + palatal_plane(p)
}

fn apdi(p: &[Point]) -> f64 {
    angle(line(p, 3, 4), line(p, 2, 7)) - turn(line(p, 2, 7), line(p, 5, 6)) + palatal_plane(p)
}

fn mw(p: &[Point]) -> f64 {
    let gap = line(p, 11, 12);
    if gap.x < 0.0 { -gap.length() } else { gap.length() }
}
