//! A submission's errors, drawn on a film.

use crate::error::Result;
use crate::imaging;
use crate::render::rings::{Pair, Rings};
use crate::render::svg;
use crate::score::{Comparison, Score};

/// A PNG of the found points against the true ones on the film of one row of `score.per_image`.
pub fn errors_png(comparison: &Comparison, score: &Score, row: usize, film: &[u8]) -> Result<Vec<u8>> {
    let truth = comparison.truth().set();
    let image = score.per_image.get(row);
    let pair = |(column, label): (usize, &String)| {
        let error = image.errors_mm[column].map_or(String::new(), |mm| format!(": {mm:.1}"));
        let truth = truth.images[row].points[column]?;
        let found = comparison.found().images[row].points[column];
        Some(Pair { label: format!("{label}{error}"), truth, found })
    };
    let mean = image.figures.mre_mm.map_or("none".into(), |mm| format!("{mm:.2}"));
    let rings = Rings {
        title: format!("Errors in mm, mean {mean}: {}", image.image),
        pairs: truth.labels.iter().enumerate().filter_map(pair).collect(),
        limits_mm: comparison.options().limits_mm.mm(),
        spacing: comparison.truth().spacings()[row],
    };
    svg::to_png(&rings.svg(&imaging::decode(film)?.pyramid)?, 1.0)
}
