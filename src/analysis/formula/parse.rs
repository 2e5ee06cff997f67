//! A formula's text to its terms, with its unit worked out on the way.

use std::ops::{Add, Div, Mul, Sub};

use super::{Formula, LINE_TERMS, Line, Needs, Place, Term, Unit};
use crate::geometry::Point;
use crate::landmarks::SCHEMATIC_HEAD;

impl Formula {
    /// `earlier` finds the measurements that the text may name, and `landmark` the index of a symbol among the known
    /// landmarks. The error is the cause, in words.
    pub fn parse<'a>(
        text: &'a str,
        earlier: &'a dyn Fn(&str) -> Option<&'a Formula>,
        landmark: &'a mut dyn FnMut(&str) -> Parsed<usize>,
    ) -> Parsed<Self> {
        let mut parser = Parser { rest: text.trim(), earlier, landmark, needs: Needs::default() };
        let (term, unit) = parser.sum()?;
        if !parser.rest.is_empty() {
            return Err(parser.expected("+, -, *, / or the end"));
        }
        let unit = unit.ok_or("the formula measures nothing")?;
        // Any places in no special relation serve for a clinic's own landmarks: no three on a parabola are in line.
        let anywhere = |index: usize| Point::new(index as f64 + 0.37, (index as f64 / 3.1).powi(2));
        if !term.value(&parser.sketch(anywhere)).is_finite() {
            return Err("the formula has no value: it divides by zero, or a line joins a point to itself".into());
        }
        let mut needs = parser.needs;
        needs.landmarks.sort_unstable();
        needs.landmarks.dedup();
        needs.spacing |= unit == Unit::Mm;
        Ok(Self { term, unit, needs })
    }
}

type Parsed<T> = Result<T, String>;

/// A bare number has no unit, and takes that of what it is added to.
type Quantity = (Term, Option<Unit>);

/// It also bounds the nesting.
const MAX_TERMS: usize = 200;

struct Parser<'a> {
    rest: &'a str,
    earlier: &'a dyn Fn(&str) -> Option<&'a Formula>,
    landmark: &'a mut dyn FnMut(&str) -> Parsed<usize>,
    needs: Needs,
}

impl<'a> Parser<'a> {
    fn sum(&mut self) -> Parsed<Quantity> {
        let (mut term, mut unit) = self.product()?;
        while let Some(operator) = self.operator([("+", f64::add), ("-", f64::sub)]) {
            let (next, next_unit) = self.product()?;
            if unit.zip(next_unit).is_some_and(|(left, right)| left != right) {
                return Err("only values of one unit can be added or subtracted".into());
            }
            // A number added to a length is in millimetres, even if the sum goes into a ratio.
            self.needs.spacing |= unit != next_unit && unit.or(next_unit) == Some(Unit::Mm);
            (term, unit) = (arithmetic(operator, term, next), unit.or(next_unit));
        }
        Ok((term, unit))
    }

    fn product(&mut self) -> Parsed<Quantity> {
        let (mut term, mut unit) = self.factor()?;
        loop {
            let divides = self.rest.starts_with('/');
            let Some(operator) = self.operator([("*", f64::mul), ("/", f64::div)]) else { return Ok((term, unit)) };
            let (next, next_unit) = self.factor()?;
            unit = match (unit, next_unit) {
                (_, None) => unit,
                (None, _) if !divides => next_unit,
                _ if divides && unit == next_unit => Some(Unit::Ratio),
                _ => return Err("multiply only by a number, and divide by a number or a value of the same unit".into()),
            };
            term = arithmetic(operator, term, next);
        }
    }

    fn factor(&mut self) -> Parsed<Quantity> {
        self.grow(1)?;
        if self.eat("-") {
            return self.factor().map(|(term, unit)| (arithmetic(f64::sub, Term::Number(0.0), term), unit));
        }
        if self.eat("(") {
            return self.sum().and_then(|inner| self.expect(")").map(|()| inner));
        }
        let word = self.word("a number, a term or a measurement")?;
        if word.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            return Ok((Term::Number(word.parse().map_err(|_| format!("{word} is not a number"))?), None));
        }
        if self.eat("(") {
            return self.term(word).and_then(|(term, unit)| self.expect(")").map(|()| (term, Some(unit))));
        }
        let named = (self.earlier)(word).ok_or_else(|| format!("no measurement {word} is defined before this one"))?;
        self.grow(named.needs.size)?;
        self.needs.landmarks.extend(&named.needs.landmarks);
        self.needs.lines.extend_from_slice(&named.needs.lines);
        self.needs.facing |= named.needs.facing;
        self.needs.spacing |= named.needs.spacing;
        Ok((named.term.clone(), Some(named.unit)))
    }

    fn term(&mut self, name: &str) -> Parsed<(Term, Unit)> {
        match name {
            "percent" => match self.sum()? {
                (ratio, Some(Unit::Ratio)) => Ok((arithmetic(f64::mul, ratio, Term::Number(100.0)), Unit::Percent)),
                _ => Err("percent takes a ratio, such as distance(S, Go) / distance(N, Me)".into()),
            },
            "min" => match self.pair(Self::sum, Self::sum)? {
                ((first, Some(unit)), (second, other)) if other == Some(unit) => {
                    Ok((arithmetic(least, first, second), unit))
                }
                _ => Err("min takes two values of one unit".into()),
            },
            "distance" => {
                let (from, to) = self.pair(Self::place, Self::place)?;
                self.needs.lines.push(Line::Through(from.clone(), to.clone()));
                Ok((Term::Length(Line::Through(from, to)), Unit::Mm))
            }
            "ahead" => {
                let (place, line) = self.pair(Self::place, Self::line)?;
                let drop = line.vector(&self.sketch(|_| Point::new(f64::NAN, f64::NAN))).y;
                if drop < 0.0 {
                    return Err("the line of ahead must run downwards, as N>A does: swap its ends".into());
                }
                self.needs.facing = true;
                Ok((Term::Ahead { place, line, may_rise: drop.is_nan() }, Unit::Mm))
            }
            _ => {
                let terms = "angle, turn, distance, ahead, along, across, min or percent";
                let found = LINE_TERMS.into_iter().find(|term| term.0 == name);
                let (_, function, unit, signed) = found.ok_or_else(|| format!("{name} is not a term: use {terms}"))?;
                let (first, second) = self.pair(Self::line, Self::line)?;
                self.needs.facing |= signed;
                Ok((Term::OfLines(function, first, second), unit))
            }
        }
    }

    fn line(&mut self) -> Parsed<Line> {
        let line = if self.eat_word("perpendicular") {
            self.expect("(")?;
            let (from, base) = self.pair(Self::place, Self::line)?;
            self.expect(")")?;
            self.needs.facing = true;
            Line::Perpendicular(from, Box::new(base))
        } else if self.eat_word("turned") {
            self.grow(1)?;
            self.expect("(")?;
            let (base, degrees) = self.pair(Self::line, Self::degrees)?;
            self.expect(")")?;
            self.needs.facing = true;
            Line::Turned(Box::new(base), degrees)
        } else {
            let from = self.place()?;
            self.expect(">")?;
            Line::Through(from, self.place()?)
        };
        self.needs.lines.push(line.clone());
        Ok(line)
    }

    fn degrees(&mut self) -> Parsed<f64> {
        let sign = if self.eat("-") { -1.0 } else { 1.0 };
        let word = self.word("a number of degrees")?;
        word.parse().map(|size: f64| sign * size).map_err(|_| format!("{word} is not a number"))
    }

    fn place(&mut self) -> Parsed<Place> {
        self.grow(1)?;
        let word = self.word("a landmark")?;
        if word == "mid" {
            self.expect("(")?;
            let ends = self.pair(Self::place, Self::place)?;
            return self.expect(")").map(|()| Place::Middle(Box::new(ends.into())));
        }
        let index = (self.landmark)(word)?;
        self.needs.landmarks.push(index);
        Ok(Place::Landmark(index))
    }

    /// The schematic head, and after it the places that `own` gives to the further landmarks named so far.
    fn sketch(&self, own: fn(usize) -> Point) -> Vec<Point> {
        let count = self.needs.landmarks.iter().max().map_or(0, |last| last + 1);
        SCHEMATIC_HEAD.into_iter().chain((SCHEMATIC_HEAD.len()..count).map(own)).collect()
    }

    fn pair<A, B>(&mut self, first: fn(&mut Self) -> Parsed<A>, second: fn(&mut Self) -> Parsed<B>) -> Parsed<(A, B)> {
        let first = first(self)?;
        self.expect(",")?;
        Ok((first, second(self)?))
    }

    fn word(&mut self, wanted: &str) -> Parsed<&'a str> {
        let end = self.rest.find(|c| !is_in_word(c)).unwrap_or(self.rest.len());
        let word = &self.rest[..end];
        if end > 0 && self.eat(word) { Ok(word) } else { Err(self.expected(wanted)) }
    }

    fn operator(&mut self, choices: [(&str, Operator); 2]) -> Option<Operator> {
        choices.into_iter().find(|(sign, _)| self.eat(sign)).map(|(_, operator)| operator)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    /// Unless a longer word only starts so.
    fn eat_word(&mut self, word: &str) -> bool {
        self.rest.strip_prefix(word).is_some_and(|rest| !rest.starts_with(is_in_word)) && self.eat(word)
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("\"{token}\""))) }
    }

    fn expected(&self, wanted: &str) -> String {
        match self.rest {
            "" => format!("expected {wanted} at the end of the formula"),
            rest => format!("expected {wanted} at \"{rest:.20}\""),
        }
    }

    fn grow(&mut self, terms: usize) -> Parsed<()> {
        self.needs.size += terms;
        if self.needs.size > MAX_TERMS { Err(format!("the formula has more than {MAX_TERMS} terms")) } else { Ok(()) }
    }
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_'.".contains(c)
}

type Operator = fn(f64, f64) -> f64;

/// Unlike [`f64::min`], it has no value if either has none.
fn least(a: f64, b: f64) -> f64 {
    if a < b || a.is_nan() { a } else { b }
}

fn arithmetic(operator: Operator, left: Term, right: Term) -> Term {
    Term::Arithmetic(operator, Box::new(left), Box::new(right))
}
