//! A score as text.

use std::iter::once;

use indexmap::IndexMap;

use crate::analysis::Unit;
use crate::error::Result;
use crate::score::{Figures, MeasurementScore, Missing, Score, ScoreReport};
use crate::spreadsheet::{self, Cell, texts};
use crate::stats::{Agreement, Interval};

const WORST_IMAGES: usize = 5;

pub fn summary(report: &ScoreReport, missing: Missing) -> String {
    let score = &report.score;
    let landmarks = score.per_landmark.iter().map(|landmark| match &landmark.name {
        Some(name) => (format!("{:>2} {:<4} {name}", landmark.number, landmark.symbol), &landmark.figures),
        None => (landmark.symbol.clone(), &landmark.figures),
    });
    let worst =
        Vec::from_iter(score.per_image.worst().into_iter().take(WORST_IMAGES).map(|row| score.per_image.get(row)));
    let raters = report.between_raters.iter();
    let classes = score.isbi_classes.iter().map(|class| {
        let row = |counts: &Vec<usize>| counts.iter().map(usize::to_string).collect::<Vec<_>>().join(" ");
        let confusion = class.confusion.iter().map(row).collect::<Vec<_>>().join(" / ");
        vec![class.id.clone(), number(Some(class.accuracy)), number(Some(class.balanced_accuracy)), confusion]
    });
    let sections = [
        counts(report, missing),
        overall(score),
        figures("Landmark", &score.sdr, landmarks),
        figures("Worst images", &score.sdr, worst.iter().map(|image| (image.image.clone(), &image.figures))),
        figures(
            "Between raters",
            &score.sdr,
            raters.map(|two| (format!("{} and {}", two.first, two.second), &two.figures)),
        ),
        aligned(
            ["ISBI class", "Accuracy %", "Balanced %", "Found classes, by true class"].map(String::from).into(),
            classes,
        ),
        agreement(&report.per_measurement),
    ];
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
}

/// CSV with a row for each image and a column for each landmark.
pub fn errors(score: &Score) -> Result<Vec<u8>> {
    let landmarks = score.per_landmark.iter().map(|landmark| format!("{}_mm", landmark.symbol));
    let header = texts(["image", "mre_mm"].map(String::from).into_iter().chain(landmarks));
    let rows = score.per_image.iter().map(|image| {
        let errors = once(image.figures.mre_mm).chain(image.errors_mm);
        once(image.image.into()).chain(errors.map(Cell::decimal)).collect()
    });
    spreadsheet::csv(once(header).chain(rows))
}

fn counts(report: &ScoreReport, missing: Missing) -> String {
    let Score { images, points, unlabelled_points, missing_images, missing_points, .. } = report.score;
    let mean = if report.truth.len() > 1 { "the mean of " } else { "" };
    let mut text = format!("Truth: {mean}{}\nImages: {images}, points: {points}\n", report.truth.join(" and "));
    if unlabelled_points > 0 {
        text += &format!("Unlabelled in the truth, and left out: {unlabelled_points}\n");
    }
    if missing_points > 0 {
        let fate = if missing == Missing::Miss { "misses in SDR but left out of MRE" } else { "left out" };
        text += &format!("Missing points, {fate}: {missing_points} (whole images: {missing_images})\n");
    }
    text
}

fn overall(score: &Score) -> String {
    let row = |name: String, value: Option<f64>, decimals: usize, interval: Option<Interval>| {
        let interval = interval.map(|Interval { low, high }| format!("{low:.decimals$} to {high:.decimals$}"));
        vec![name, value.map_or("-".into(), |value| format!("{value:.decimals$}")), interval.unwrap_or_default()]
    };
    let intervals = score.ci95.as_ref();
    let lengths = [
        row("MRE, mm".into(), Some(score.mre_mm), 4, intervals.map(|all| all.mre_mm)),
        row("SD, mm".into(), score.sd_mm, 4, None),
        row("Organisers' SD, mm".into(), Some(score.organisers_sd_mm), 4, None),
    ];
    let rate = |(limit, &rate): (&String, &f64)| {
        row(format!("SDR within {limit} mm, %"), Some(rate), 2, intervals.map(|all| all.sdr[limit]))
    };
    let header = ["Overall", "", if intervals.is_some() { "95% interval" } else { "" }].map(String::from);
    aligned(header.into(), lengths.into_iter().chain(score.sdr.iter().map(rate)))
}

fn figures<'a>(
    title: &str,
    limits: &IndexMap<String, f64>,
    rows: impl Iterator<Item = (String, &'a Figures)>,
) -> String {
    let header = [title, "MRE", "SD"].map(String::from).into_iter().chain(limits.keys().map(|mm| format!("SDR {mm}")));
    let row = |(name, figures): (String, &Figures)| {
        let rates = limits.keys().map(|limit| figures.sdr.get(limit).copied());
        once(name).chain([figures.mre_mm, figures.sd_mm].into_iter().chain(rates).map(number)).collect()
    };
    aligned(header.collect(), rows.map(row))
}

fn agreement(scores: &[MeasurementScore]) -> String {
    let row = |score: &MeasurementScore| {
        let Agreement { n, icc, icc_ci95, bias, limits, dahlberg, .. } = score.agreement;
        let decimals = if score.unit == Unit::Ratio { 3 } else { 2 };
        let range = |ends: Option<[f64; 2]>, decimals: usize| {
            ends.map_or("-".into(), |[low, high]| format!("{low:.decimals$} to {high:.decimals$}"))
        };
        vec![
            format!("{} ({})", score.id, score.unit.name()),
            n.to_string(),
            icc.map_or("-".into(), |icc| format!("{icc:.3}")),
            range(icc_ci95, 3),
            format!("{bias:.decimals$}"),
            range(limits, decimals),
            format!("{dahlberg:.decimals$}"),
        ]
    };
    let header = ["Measurement", "n", "ICC", "95% interval", "Bias", "Limits of agreement", "Dahlberg"];
    aligned(header.map(String::from).into(), scores.iter().map(row))
}

fn number(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| format!("{value:.2}"))
}

/// The first column to the left and the others to the right; nothing if there are no rows.
fn aligned(header: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows: Vec<_> = once(header).chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let rest: String = row.iter().zip(&widths).skip(1).map(|(cell, &width)| format!("  {cell:>width$}")).collect();
        format!("{:<1$}{rest}", row[0], widths[0]).trim_end().replace(char::is_control, " ") + "\n"
    };
    rows.iter().filter(|_| rows.len() > 1).map(line).collect()
}
