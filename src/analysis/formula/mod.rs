//! Formulas, built from a few geometric terms.

mod parse;

use super::terms::{angle, turn};
use super::{Unit, isbi};
use crate::geometry::{Affine, Point};

#[derive(Clone, Debug)]
pub struct Formula {
    term: Term,
    pub unit: Unit,
    pub needs: Needs,
}

/// What a formula is built on.
#[derive(Clone, Debug, Default)]
pub struct Needs {
    /// Indices among the known landmarks, rising.
    pub landmarks: Vec<usize>,
    /// The lines that a tracing of it shows.
    pub lines: Vec<Line>,
    pub spacing: bool,
    pub facing: bool,
    /// The count of terms, with those of the measurements that it names.
    size: usize,
}

impl Formula {
    pub fn of_isbi(measure: &isbi::Measure) -> Self {
        let mut landmarks: Vec<usize> = measure.lines.as_flattened().iter().map(|number| number - 1).collect();
        landmarks.sort_unstable();
        landmarks.dedup();
        let line = |&[from, to]: &[usize; 2]| Line::Through(Place::Landmark(from - 1), Place::Landmark(to - 1));
        let lines = measure.lines.iter().map(line).collect();
        let needs = Needs { landmarks, lines, spacing: measure.unit == Unit::Mm, facing: measure.signed, size: 1 };
        Self { term: Term::Fixed(measure.formula), unit: measure.unit, needs }
    }

    pub fn value(&self, head: &[Point]) -> f64 {
        self.term.value(head)
    }
}

#[derive(Clone, Debug)]
enum Term {
    Number(f64),
    Fixed(fn(&[Point]) -> f64),
    Length(Line),
    Ahead {
        place: Place,
        line: Line,
        /// The line has a clinic's own landmark, so only a tracing shows whether it was written from the top down.
        may_rise: bool,
    },
    OfLines(fn(Point, Point) -> f64, Line, Line),
    Arithmetic(fn(f64, f64) -> f64, Box<Term>, Box<Term>),
}

impl Term {
    fn value(&self, head: &[Point]) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Fixed(formula) => formula(head),
            Self::Length(line) => line.vector(head).length(),
            Self::Ahead { place, line, may_rise } => {
                let [from, to] = line.ends(head);
                let down = if *may_rise && to.y < from.y { from - to } else { to - from };
                -across(place.at(head) - from, down)
            }
            Self::OfLines(term, first, second) => term(first.vector(head), second.vector(head)),
            Self::Arithmetic(operator, left, right) => operator(left.value(head), right.value(head)),
        }
    }
}

/// The terms that take two lines: name, function, unit, and whether mirroring changes the sign.
type LineTerm = (&'static str, fn(Point, Point) -> f64, Unit, bool);
const LINE_TERMS: [LineTerm; 4] = [
    ("angle", angle, Unit::Deg, false),
    ("turn", turn, Unit::Deg, true),
    ("along", along, Unit::Mm, false),
    ("across", across, Unit::Mm, true),
];

fn along(vector: Point, direction: Point) -> f64 {
    direction.dot(vector) / direction.length()
}

fn across(vector: Point, direction: Point) -> f64 {
    direction.cross(vector) / direction.length()
}

#[derive(Clone, Debug, PartialEq)]
pub enum Line {
    Through(Place, Place),
    /// From the place, a quarter turn clockwise of the line. It is half as long again, to reach the chin when drawn.
    Perpendicular(Place, Box<Line>),
    /// The line turned clockwise about its end, by so many degrees.
    Turned(Box<Line>, f64),
}

impl Line {
    pub fn ends(&self, head: &[Point]) -> [Point; 2] {
        match self {
            Self::Through(from, to) => [from.at(head), to.at(head)],
            Self::Perpendicular(from, line) => {
                let from = from.at(head);
                let base = line.vector(head);
                [from, from + Point::new(-base.y, base.x) * 1.5]
            }
            Self::Turned(line, degrees) => {
                let [from, to] = line.ends(head);
                [to - Affine::similarity(1.0, degrees.to_radians()).apply_to_vector(to - from), to]
            }
        }
    }

    /// Whether the two look the same on a tracing.
    pub fn is_drawn_as(&self, other: &Self) -> bool {
        self == other || matches!((self, other), (Self::Through(a, b), Self::Through(c, d)) if (a, b) == (d, c))
    }

    fn vector(&self, head: &[Point]) -> Point {
        let [from, to] = self.ends(head);
        to - from
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Landmark(usize),
    Middle(Box<[Place; 2]>),
}

impl Place {
    fn at(&self, head: &[Point]) -> Point {
        match self {
            Self::Landmark(index) => head[*index],
            Self::Middle(ends) => (ends[0].at(head) + ends[1].at(head)) / 2.0,
        }
    }
}
