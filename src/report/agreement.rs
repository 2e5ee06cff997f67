//! A score's agreement in each measurement, as a table and as Bland-Altman plots.

use std::iter::once;

use crate::analysis::Unit;
use crate::error::Result;
use crate::geometry::round;
use crate::render::chart::Chart;
use crate::render::svg;
use crate::score::MeasurementScore;
use crate::spreadsheet::{Cell, Kind, texts};
use crate::stats::Agreement;

const HEADER: &str = "id,name,unit,n,icc,icc_low,icc_high,bias,sd,limit_low,limit_high,dahlberg";

/// A row for each measurement.
pub fn agreement_table(scores: &[MeasurementScore], kind: Kind) -> Result<Vec<u8>> {
    let rows = scores.iter().map(|score| {
        let Agreement { n, icc, icc_ci95, bias, sd, limits, dahlberg } = score.agreement;
        let [[icc_low, icc_high], [low, high]] =
            [icc_ci95, limits].map(|ends| ends.map_or([None; 2], |ends| ends.map(Some)));
        let figures = [icc, icc_low, icc_high, Some(bias), sd, low, high, Some(dahlberg)];
        let mut cells = texts([&*score.id, &score.name, score.unit.name()]);
        cells.push(n.into());
        cells.extend(figures.map(|figure| Cell::from(figure.map(|figure| round(figure, 4) + 0.0))));
        cells
    });
    kind.write("Agreement", once(texts(HEADER.split(','))).chain(rows))
}

/// A PNG of each image's difference against its mean. `values` are the found and the true one of each.
pub fn bland_altman_png(score: &MeasurementScore, values: &[(f64, f64)]) -> Result<Vec<u8>> {
    let Agreement { n, icc, bias, limits, .. } = score.agreement;
    let unit = if score.unit == Unit::Ratio { String::new() } else { format!(" ({})", score.unit.symbol()) };
    let icc = icc.map(|icc| format!(", ICC {}", Unit::Ratio.number(icc))).unwrap_or_default();
    let chart = Chart {
        title: &format!("{} (n = {n}{icc})", score.name),
        x_label: &format!("Mean of submission and truth{unit}"),
        y_label: &format!("Submission less truth{unit}"),
        y_range: None,
    };
    let limits = limits.into_iter().flat_map(|[low, high]| [("−1.96 SD", low), ("+1.96 SD", high)]);
    let level = |(name, value)| (format!("{name}: {}", score.unit.number(value)), value);
    let levels: Vec<_> = once(("Bias", bias)).chain(limits).map(level).collect();
    let points: Vec<_> = values.iter().map(|&(found, truth)| [found.midpoint(truth), found - truth]).collect();
    svg::to_png(&chart.scatter(&points, &levels), 2.0)
}
