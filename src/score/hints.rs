//! Likely causes of large errors: the points are good, but in another frame, unit or order.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Truth;
use crate::analysis::{HeadSize, Subject};
use crate::geometry::{Point, Spacing};
use crate::landmarks::LandmarkSet;
use crate::stats::median;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = ScoreHint)]
pub struct Hint {
    /// `swapped_axes`, `wrong_units`, `wrong_scale`, `flipped_axis`, `shifted`, `wrong_order` or `wrong_spacing`.
    pub code: String,
    pub detail: String,
}

/// Errors up to this are a method's own.
const ORDINARY_MM: f64 = 4.0;
/// A cause must account for all but this share of the error.
const REMAINDER: f64 = 1.0 / 3.0;
const SAMPLE_IMAGES: usize = 64;

pub(super) fn find(truth: &Truth, found: &LandmarkSet) -> Vec<Hint> {
    let submitted = |&row: &usize| found.images[row].points.iter().any(Option::is_some);
    let rows: Vec<_> = (0..found.images.len()).filter(submitted).collect();
    let rows: Vec<_> = rows.iter().copied().step_by(rows.len() / SAMPLE_IMAGES + 1).collect();
    let pairs = |found_column: usize, true_column: usize| {
        let pair = |&row: &usize| {
            let found = found.images[row].points[found_column]?;
            let spacing = truth.spacings()[row];
            Some(Pair { found, truth: truth.set().images[row].points[true_column]?, spacing })
        };
        rows.iter().filter_map(pair).collect::<Vec<_>>()
    };
    let all: Vec<_> = (0..found.labels.len()).flat_map(|column| pairs(column, column)).collect();
    frame(&all).or_else(|| order(found, pairs)).into_iter().chain(head_size(truth)).collect()
}

struct Pair {
    found: Point,
    truth: Point,
    spacing: Spacing,
}

/// The simplest change of coordinates that brings the found points near the true ones.
fn frame(pairs: &[Pair]) -> Option<Hint> {
    let error = error_after(pairs, |pair| pair.found)?;
    let fraction = |point: Point| point.x.abs().max(point.y.abs()) <= 1.5;
    if pairs.iter().all(|pair| fraction(pair.found))
        && pairs.iter().any(|pair| pair.found != pairs[0].found)
        && error > ORDINARY_MM
    {
        return Some(hint("wrong_units", "The points seem to be fractions of the image's size: give pixels.".into()));
    }
    let mut causes = Vec::new();
    let mut consider = |code, cause: &str, mend: &dyn Fn(&Pair) -> Point| {
        causes.extend(error_after(pairs, mend).map(|mended| (mended, code, cause.to_owned())));
    };
    let per_axis = |point: Point, x: f64, y: f64| Point::new(point.x * x, point.y * y);
    consider("swapped_axes", "x and y seem to be swapped", &|pair| Point::new(pair.found.y, pair.found.x));
    consider("wrong_units", "The submission seems to be in millimetres, not pixels", &|pair| {
        per_axis(pair.found, pair.spacing.x().recip(), pair.spacing.y().recip())
    });
    consider("wrong_units", "The truth seems to be in millimetres, not pixels", &|pair| {
        per_axis(pair.found, pair.spacing.x(), pair.spacing.y())
    });
    consider("flipped_axis", "x and y seem to be negated, as RAS is against LPS", &|pair| -pair.found);
    // A fit would explain any handful of points.
    if pairs.len() >= 6 {
        let (x, y): (Axis, Axis) = (|point| point.x, |point| point.y);
        let offset = Point::mean(pairs.iter().map(|pair| pair.truth - pair.found));
        let cause =
            format!("The points seem to be from a cropped image: add {:.0} to x and {:.0} to y", offset.x, offset.y);
        consider("shifted", &cause, &|pair| pair.found + offset);
        for (swapped, with_offset) in [(false, false), (false, true), (true, false), (true, true)] {
            let [from_x, from_y] = if swapped { [y, x] } else { [x, y] };
            let [(a, b), (c, d)] = [(from_x, x), (from_y, y)].map(|(from, to)| fit(pairs, from, to, with_offset));
            let (code, cause) = match () {
                _ if swapped => ("swapped_axes", "x and y seem to be swapped, and in another frame".into()),
                _ if c < 0.0 => ("flipped_axis", "y seems to run upwards, but it must run down from the top".into()),
                _ if a < 0.0 => ("flipped_axis", "The points seem to be from a mirrored image".into()),
                _ if with_offset => {
                    ("wrong_scale", "The points seem to be from a resized and padded or cropped image".into())
                }
                _ => (
                    "wrong_scale",
                    format!("The points seem to be from a resized image: multiply x by {a:.3} and y by {c:.3}"),
                ),
            };
            consider(code, &cause, &|pair| Point::new(a * from_x(pair.found) + b, c * from_y(pair.found) + d));
        }
    }
    let best = causes.iter().map(|cause| cause.0).reduce(f64::min)?;
    let (mended, code, cause) = causes.into_iter().find(|cause| cause.0 <= 1.25 * best + 0.05)?;
    // Any points at all can be brought as near as the truth's centre is.
    let centre = Point::mean(pairs.iter().map(|pair| pair.truth));
    let near = mended < REMAINDER * error.min(error_after(pairs, |_| centre)?.max(ORDINARY_MM / REMAINDER));
    let detail = format!("{cause}. Mending that takes the median error from about {error:.1} mm to {mended:.1} mm.");
    (near && error > ORDINARY_MM).then(|| hint(code, detail))
}

type Axis = fn(Point) -> f64;

/// The factor and offset that take a found axis nearest to a true one, by least squares.
fn fit(pairs: &[Pair], from: Axis, to: Axis, with_offset: bool) -> (f64, f64) {
    let centre =
        |point: fn(&Pair) -> Point| if with_offset { Point::mean(pairs.iter().map(point)) } else { Point::default() };
    let found = centre(|pair| pair.found);
    let truth = centre(|pair| pair.truth);
    let product: f64 = pairs.iter().map(|pair| from(pair.found - found) * to(pair.truth - truth)).sum();
    let factor = product / pairs.iter().map(|pair| from(pair.found - found).powi(2)).sum::<f64>();
    (factor, to(truth) - factor * from(found))
}

/// The order is wrong if found landmarks lie on one another's true places.
fn order(found: &LandmarkSet, pairs: impl Fn(usize, usize) -> Vec<Pair>) -> Option<Hint> {
    let error = |column, other| error_after(&pairs(column, other), |pair| pair.found);
    let misplaced = |column: usize| {
        let own = error(column, column).filter(|&own| own > ORDINARY_MM)?;
        let others = (0..found.labels.len()).filter_map(|other| Some((error(column, other)?, other)));
        let (nearest, other) = others.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (nearest < REMAINDER * own && nearest < ORDINARY_MM).then_some((column, other))
    };
    let moves: Vec<_> = (0..found.labels.len()).filter_map(misplaced).collect();
    // In a wrong order, a landmark's place is taken by another that has moved too.
    moves.iter().find(|(_, place)| moves.iter().any(|(column, _)| column == place))?;
    let describe =
        |&(column, other): &(usize, usize)| format!("{} lies on {}", found.describe(column), found.describe(other));
    let examples = moves.iter().take(4).map(describe).collect::<Vec<_>>().join(", ");
    Some(hint("wrong_order", format!("The landmarks seem to be in another order: {examples}.")))
}

/// The spacing is wrong if it gives most of the true heads an impossible size.
fn head_size(truth: &Truth) -> Option<Hint> {
    let set = truth.set();
    let size = |(image, &spacing)| HeadSize::of(&set.in_catalog_order(image), spacing, &Subject::default());
    let sizes: Vec<_> = set.images.iter().zip(truth.spacings()).take(SAMPLE_IMAGES).filter_map(size).collect();
    let detail = format!(
        "With this spacing, the true heads are {:.2} times an adult's size. \
         If these are the ISBI landmarks, check the spacing, and that the truth is in pixels.",
        median(sizes.iter().map(|size| size.times_adult))?
    );
    (2 * sizes.iter().filter(|size| !size.is_possible()).count() > sizes.len()).then(|| hint("wrong_spacing", detail))
}

fn error_after(pairs: &[Pair], mend: impl Fn(&Pair) -> Point) -> Option<f64> {
    median(pairs.iter().map(|pair| pair.spacing.length(mend(pair) - pair.truth).0)).filter(|error| error.is_finite())
}

fn hint(code: &str, detail: String) -> Hint {
    Hint { code: code.into(), detail }
}
