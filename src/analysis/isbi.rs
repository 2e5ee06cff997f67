//! The eight measurements of the ISBI 2015 challenge, and their classes, which are not clinical norms.

use super::terms::{angle, turn, without_float_noise};
use super::{Frame, Unit};
use crate::geometry::{Point, Spacing};
use crate::landmarks::catalog::STANDARD;

/// The values in the order of [`MEASURES`], from pixels in the catalogue's order. The head may lie any way.
/// A value is `None` if it lacks a point, or the spacing, or if the two ends of one of its lines coincide.
pub fn values(points: &[Option<Point>], spacing: Option<Spacing>) -> [Option<f64>; 8] {
    let frame = Frame::of(points, spacing);
    let upright: [_; STANDARD.len()] = std::array::from_fn(|index| frame.place(points.get(index).copied().flatten()));
    MEASURES.each_ref().map(|measure| {
        let value = (measure.formula)(&upright);
        let blocked = (measure.unit == Unit::Mm && spacing.is_none()) || (measure.signed && !frame.facing_known);
        (value.is_finite() && !blocked).then(|| without_float_noise(value))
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
    pub(super) name: &'static str,
    pub(super) unit: Unit,
    /// The landmark numbers that the formula joins.
    pub(super) lines: &'static [[usize; 2]],
    /// Needs to know which way the face looks.
    pub(super) signed: bool,
    pub(super) formula: fn(&[Point]) -> f64,
}

impl Measure {
    pub fn class(&self, value: f64) -> u8 {
        match value {
            0.0 if self.unit == Unit::Mm => 2,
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
#[rustfmt::skip]
pub static MEASURES: [Measure; 8] = [
    Measure { id: "ANB", name: "ANB", unit: Unit::Deg, normal: [3.2, 5.7], class_below: 3, class_above: 2,
        signed: false, lines: &[[2, 1], [2, 5], [2, 6]], formula: |p| sna(p) - snb(p) },
    Measure { id: "SNB", name: "SNB", unit: Unit::Deg, normal: [74.6, 78.7], class_below: 2, class_above: 3,
        signed: false, lines: &[[2, 1], [2, 6]], formula: snb },
    Measure { id: "SNA", name: "SNA", unit: Unit::Deg, normal: [79.4, 83.2], class_below: 3, class_above: 2,
        signed: false, lines: &[[2, 1], [2, 5]], formula: sna },
    Measure { id: "ODI", name: "Overbite depth indicator", unit: Unit::Deg, normal: [68.4, 80.5], class_below: 3,
        class_above: 2, signed: true, lines: &[[8, 10], [6, 5], [4, 3], [17, 18]], formula: odi },
    Measure { id: "APDI", name: "Anteroposterior dysplasia indicator", unit: Unit::Deg, normal: [77.6, 85.2],
        class_below: 2, class_above: 3, signed: true, lines: &[[4, 3], [2, 7], [5, 6], [17, 18]], formula: apdi },
    Measure { id: "FHI", name: "Facial height index", unit: Unit::Ratio, normal: [0.65, 0.75], class_below: 3,
        class_above: 2, signed: false, lines: &[[1, 10], [2, 8]], formula: fhi },
    Measure { id: "FHA", name: "Facial height angle", unit: Unit::Deg, normal: [26.8, 31.4], class_below: 3,
        class_above: 2, signed: false, lines: &[[1, 2], [10, 9]], formula: fha },
    Measure { id: "MW", name: "Incisor tip gap (MW)", unit: Unit::Mm, normal: [2.0, 4.5], class_below: 3,
        class_above: 4, signed: true, lines: &[[11, 12]], formula: mw },
];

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

fn fhi(p: &[Point]) -> f64 {
    line(p, 1, 10).length() / line(p, 2, 8).length()
}

fn fha(p: &[Point]) -> f64 {
    angle(line(p, 1, 2), line(p, 10, 9))
}

fn mw(p: &[Point]) -> f64 {
    let gap = line(p, 11, 12);
    if gap.x < 0.0 { -gap.length() } else { gap.length() }
}
