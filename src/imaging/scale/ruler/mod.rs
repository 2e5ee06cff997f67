//! Reads the ruler on the forehead rest, or else a scale that the machine drew at the film's edge.
//!
//! [`search`] lists the places that ripple at about the expected pitch. At each, [`marks`] follows one straight, evenly
//! spaced run, which ends where a ruler has snapped, and [`graduation`] looks for the longer marks that make it a ruler
//! in millimetres. The head only says where to look and at what rough pitch; it never enters the figure.

mod graduation;
mod marks;
mod search;
mod view;

use std::ops::RangeInclusive;

use self::marks::Run;
use self::view::View;
use crate::geometry::{Affine, Spacing};
use crate::imaging::Pyramid;

/// The pitches that can be stated for a ruler that doesn't show its own.
pub const RULER_PITCHES_MM: RangeInclusive<f64> = 0.5..=20.0;

/// Pieces of one ruler that differ by more than this are bent out of the film's plane, or misread.
const MAX_SPREAD: f64 = 0.02;
/// A run this long needs no second opinion.
const AMPLE_MARKS: usize = 18;

/// `aspect` is a pixel's height over its width.
pub fn read(film: &Pyramid, head: &Affine, aspect: f64, stated_pitch_mm: Option<f64>) -> Option<Spacing> {
    let view = View::of_head(film, head, aspect)?;
    let stated = || stated_pitch_mm.filter(|pitch| RULER_PITCHES_MM.contains(pitch));
    let true_mm = true_mm_per_rough_mm(&view, 1.0, graduation::shows_millimetres)
        .or_else(|| true_mm_per_rough_mm(&view, 2.0, graduation::shows_two_millimetres))
        .or_else(|| true_mm_per_rough_mm(&view, stated()?, |_| true))?;
    let x = true_mm / view.pixel_widths_per_mm;
    Spacing::new(x, x * aspect).ok()
}

fn true_mm_per_rough_mm(view: &View, pitch_mm: f64, accept: impl Fn(&Run) -> bool) -> Option<f64> {
    let longest = |runs: &[Run]| runs.iter().map(|run| run.even_marks).max().unwrap_or(0);
    let mut runs = Vec::new();
    // Two rulers in one film may differ by a few percent, so only one lane's runs count.
    for lane in search::rippling_lanes(view, pitch_mm) {
        let mut in_lane = Vec::new();
        for place in lane {
            if longest(&runs).max(longest(&in_lane)) < AMPLE_MARKS {
                in_lane.extend(Run::follow(view.moved_to(place), pitch_mm).filter(&accept));
            }
        }
        if longest(&in_lane) > longest(&runs) {
            runs = in_lane;
        }
    }
    // The variance of a fitted pitch falls with the cube of the number of marks.
    let weight = |run: &Run| (run.even_marks as f64).powi(3);
    let pitch = runs.iter().map(|run| run.pitch * weight(run)).sum::<f64>() / runs.iter().map(weight).sum::<f64>();
    let agree = runs.iter().all(|run| (run.pitch / pitch - 1.0).abs() <= MAX_SPREAD);
    (agree && !runs.is_empty()).then_some(pitch_mm / pitch)
}
