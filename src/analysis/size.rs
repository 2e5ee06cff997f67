//! Whether points and a spacing make a head that a real person has. `docs/researcher/methods.md` explains each limit.

use std::ops::RangeInclusive;

use super::{Enlargement, Subject};
use crate::geometry::{Point, Spacing};
use crate::landmarks::{SCHEMATIC_HEAD, catalog};
use crate::stats::median;

#[derive(Clone, Debug, PartialEq)]
pub struct HeadSize {
    /// The median of many distances, each as a multiple of the schematic adult's, so that no one point decides it.
    pub times_adult: f64,
    verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Usual,
    Unusual,
    UnusualAtAge(u8),
    Impossible,
}

/// Shorter distances vary too much from head to head.
const LEAST_DISTANCE_MM: f64 = 40.0;

/// From a small child of four to a large adult, at life size.
const POSSIBLE: RangeInclusive<f64> = 0.62..=1.24;
/// Nearly all heads from the age of six.
const USUAL: RangeInclusive<f64> = 0.71..=1.14;
/// By this much the upper limits rise where lengths are magnified. Heads near a limit are too rare to need more.
const IF_MAGNIFIED: f64 = 1.065;
/// A typed spacing may be magnified too, but near the limit it is far more often a slip.
const IF_TYPED: f64 = 1.04;

/// The head's depth, from these landmarks to those, is nearly grown before the jaws are, so its limit can be closer.
const BACK: [&str; 4] = ["S", "Po", "Ar", "Co"];
const FRONT: [&str; 4] = ["N", "Or", "A", "ANS"];
const LEAST_DEPTH: f64 = 0.67;

/// The median size at each age in years, at life size.
const GROWTH: [(f64, f64); 6] = [(4.0, 0.77), (6.0, 0.81), (9.0, 0.855), (12.0, 0.9), (14.0, 0.94), (18.0, 0.975)];
/// As multiples of that median.
const USUAL_AT_AGE: RangeInclusive<f64> = 0.8..=1.2;
/// An infant's head is smaller than the growth studies go, but not by more than this.
const INFANT_SHRINKAGE: f64 = 0.65;

/// With fewer distances than this, an odd proportion could pass for an odd size, and every limit is wider by the slack.
const AMPLE_DISTANCES: usize = 6;
const SLACK: f64 = 1.15;

impl HeadSize {
    /// `points` are in the catalogue's order. `None` if no two are far enough apart to judge by.
    pub fn of(points: &[Option<Point>], spacing: Spacing, subject: &Subject) -> Option<Self> {
        let ratio = |(from, to): (usize, usize)| {
            let adult = SCHEMATIC_HEAD[from].distance(SCHEMATIC_HEAD[to]);
            let length = spacing.length((*points.get(from)?)? - (*points.get(to)?)?).0;
            (adult >= LEAST_DISTANCE_MM).then_some(length / adult)
        };
        let pairs = (0..SCHEMATIC_HEAD.len()).flat_map(|from| (0..from).map(move |to| (from, to)));
        let ratios: Vec<_> = pairs.filter_map(ratio).collect();
        let size = median(ratios.iter().copied())?;
        let indices =
            |symbols: [&'static str; 4]| symbols.into_iter().filter_map(catalog::by_symbol).map(|l| l.number - 1);
        let depths: Vec<_> =
            indices(BACK).flat_map(|back| indices(FRONT).map(move |front| (back, front))).filter_map(ratio).collect();
        let depth = median(depths.iter().copied()).filter(|_| depths.len() >= AMPLE_DISTANCES);

        let slack = if ratios.len() < AMPLE_DISTANCES { SLACK } else { 1.0 };
        let is_infant = subject.age.is_some_and(|age| f64::from(age) < GROWTH[0].0);
        let low = if is_infant { INFANT_SHRINKAGE } else { 1.0 } / slack;
        let high = match subject.enlargement {
            Enlargement::LifeSize => slack,
            Enlargement::Unknown => IF_TYPED * slack,
            Enlargement::Magnified => IF_MAGNIFIED * slack,
        };
        let within = |range: RangeInclusive<f64>, size: f64| (range.start() * low..=range.end() * high).contains(&size);
        let verdict = match subject.age {
            _ if !within(POSSIBLE, size) || depth.is_some_and(|depth| depth < LEAST_DEPTH * low) => Verdict::Impossible,
            // A birth date can be mistyped, and a syndrome can stunt a head, so the age never withholds a length.
            Some(age) if !within(USUAL_AT_AGE, size / median_at(age)) => Verdict::UnusualAtAge(age),
            None if !within(USUAL, size) => Verdict::Unusual,
            _ => Verdict::Usual,
        };
        Some(Self { times_adult: size, verdict })
    }

    /// If it isn't, the spacing is wrong, and no length may be shown.
    pub fn is_possible(&self) -> bool {
        self.verdict != Verdict::Impossible
    }

    /// What to tell the user, unless the size is usual.
    pub fn warning(&self) -> Option<String> {
        let judgement = match self.verdict {
            Verdict::Usual => return None,
            Verdict::Unusual if self.times_adult < 1.0 => "which only a small child's is: check the spacing".into(),
            Verdict::Unusual => "which very few heads are: check the spacing".into(),
            Verdict::UnusualAtAge(age) => format!("which is rare at the age of {age}: check the spacing and the dates"),
            Verdict::Impossible => "which no head is, so lengths are withheld: give the true spacing".into(),
        };
        Some(format!("at this spacing the head is {:.2} times an adult's size, {judgement}", self.times_adult))
    }
}

fn median_at(age: u8) -> f64 {
    // An age in whole years is half a year short, on average.
    let age = (f64::from(age) + 0.5).clamp(GROWTH[0].0, GROWTH[GROWTH.len() - 1].0);
    let later = GROWTH.partition_point(|&(years, _)| years < age).max(1);
    let [(from, smaller), (to, larger)] = [GROWTH[later - 1], GROWTH[later]];
    smaller + (larger - smaller) * (age - from) / (to - from)
}
