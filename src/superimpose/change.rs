//! The change in each measurement, and how much of it error alone can give.

use super::{MeasurementChange, Visit};
use crate::analysis::{Analyses, Measurement};
use crate::geometry::{Affine, Covariance, Point, round};
use crate::tracing::{Detection, Ellipse, FoundLandmark, analyse};

/// The landmarks of the cranial base, which has all but stopped growing by the age of seven.
pub const CRANIAL: [&str; 5] = ["S", "N", "Or", "Po", "Ba"];

/// Of a carried landmark. That turns S-N by 0.4°, by which fits of the cranial base and of the maxilla differ on
/// repeat exposures.
const CARRIED_SD_MM: f64 = 0.33;

/// A normal error stays within this many SDs 95 times in 100.
const SDS_95: f64 = 1.96;

/// `to_before` lays the later cranial base on the earlier one, in their upright frames.
pub fn changes(
    visits: [&Visit; 2],
    to_before: Option<&Affine>,
    placed_sd_mm: f64,
    analyses: &Analyses,
) -> Vec<MeasurementChange> {
    let mut tracings = [0, 1].map(|film| visits[film].with_errors(visits[1 - film], placed_sd_mm));
    if let Some(to_before) = to_before {
        carry(&mut tracings, to_before);
    }
    // Both are measured now, so that each value has one definition even if a film was approved under another.
    let [before, after] = tracings;
    let before = analyse(before, analyses, &visits[0].patient);
    let after = analyse(after, analyses, &visits[1].patient);
    let change = |first: &Measurement| {
        let second = after.measurement(&first.id)?;
        let before = first.value?;
        let after = second.value?;
        let change = round(after - before, 4);
        let uncertainty = round(SDS_95 * first.sd.unwrap_or_default().hypot(second.sd.unwrap_or_default()), 4);
        Some(MeasurementChange {
            id: first.id.clone(),
            name: first.name.clone(),
            unit: first.unit,
            before: round(before, 4),
            after: round(after, 4),
            change,
            uncertainty,
            within_uncertainty: change.abs() <= uncertainty,
            review: first.review || second.review,
            texts: None,
        })
    };
    before.measurements.iter().filter_map(change).collect()
}

/// Puts the earlier film's cranial landmarks on the later film. Both films then share any error of theirs, which
/// leaves a change alone. Nasion grows forward, so it keeps its own place along the carried line from Sella, as in
/// Björk's method.
fn carry([before, after]: &mut [Detection; 2], to_before: &Affine) {
    let frames = [before.frame().upright, after.frame().upright.then(to_before)];
    let place = |symbol: &str| before.landmark(symbol).map(|landmark| frames[0].apply(landmark.at()));
    let Some((sella, nasion)) = place("S").zip(place("N")) else { return };
    let forward = (nasion - sella) / nasion.distance(sella);
    let to_pixels = frames.map(|frame| frame.inverse());
    for symbol in CRANIAL {
        let [Some(first), Some(second)] =
            [&mut *before, &mut *after].map(|film| film.landmarks.iter_mut().find(|point| point.symbol == symbol))
        else {
            continue;
        };
        let own_way = if symbol == "N" { forward } else { Point::default() };
        let own_error = |landmark: &FoundLandmark, film: usize| {
            let spread = landmark.ellipse95.map(Ellipse::spread).unwrap_or_default().through(&frames[film]);
            Covariance::along(own_way) * spread.variance_along(own_way)
        };
        let carried = frames[0].apply(first.at());
        let at = to_pixels[1].apply(carried + own_way * (frames[1].apply(second.at()) - carried).dot(own_way));
        let errors = [own_error(first, 0), own_error(second, 1) + Covariance::round(CARRIED_SD_MM)];
        first.ellipse95 = Some(Ellipse::of(errors[0].through(&to_pixels[0])));
        second.ellipse95 = Some(Ellipse::of(errors[1].through(&to_pixels[1])));
        second.x = at.x;
        second.y = at.y;
        second.review &= symbol == "N";
    }
}
