//! The first page of a superimposition's report: the outlines of all the films, and their measurements by date.

use super::tracings::figure;
use crate::geometry::Point;
use crate::render::pages::{Cell, Column, MUTED, Report, Style, Table, WIDTH};
use crate::superimpose::{Layer, MAX_FILMS, MeasurementChange, Visit};

pub(super) fn add(report: &mut Report, visits: &[Visit], layers: &[Layer]) {
    let last = layers.last().map_or(&[][..], |layer| &layer.measurements);
    let table_height = 14.7 * (last.len() + 2) as f64 + 60.0;
    report.gap(4.0);
    report.reserve(LEAST_HEIGHT);
    let (height, drawing) = figure(visits, layers, Point::new(WIDTH, (report.room() - table_height).max(LEAST_HEIGHT)));
    report.block(height, drawing);

    let width = ((WIDTH - NAME_WIDTH - LIMIT_WIDTH) / layers.len() as f64).min(110.0);
    let name = Column::left("", WIDTH - LIMIT_WIDTH - width * layers.len() as f64);
    let films = FILMS[..layers.len()].iter().map(|title| Column::right(title, width));
    let columns: Vec<_> = [name].into_iter().chain(films).chain([Column::right("Limit", LIMIT_WIDTH)]).collect();
    let date = |visit: &Visit| visit.patient.taken_at.map_or("No date".into(), |date| date.to_string());
    let dates = ["Date".into()].into_iter().chain(visits.iter().map(date)).map(|text| Cell::new(text, SIZED));
    let rows = [dates.collect()].into_iter().chain(last.iter().map(|change| row(change, layers))).collect();
    let note = "In brackets is the change since film 1. It is bold if error alone would give as much less than one time in \
                20, and the limit is that amount for the last film. A question mark shows that a landmark is doubtful.";
    report.table(Table { title: "Measurements by date", columns: &columns, rows, notes: vec![note.into()] });
}

const LEAST_HEIGHT: f64 = 290.0;
const NAME_WIDTH: f64 = 103.0;
const LIMIT_WIDTH: f64 = 30.0;
const FILMS: [&str; MAX_FILMS] = ["Film 1", "Film 2", "Film 3", "Film 4", "Film 5", "Film 6"];
const SIZED: Style = Style { size: 7.5, ..Style::BODY };

fn row(last: &MeasurementChange, layers: &[Layer]) -> Vec<Cell> {
    let number = |value: f64| last.unit.number(value);
    let later = |layer: &Layer| {
        let Some(change) = layer.measurements.iter().find(|change| change.id == last.id) else {
            return Cell::new("", SIZED);
        };
        let amount = number(change.change);
        let sign = if change.change > 0.0 && amount != number(0.0) { "+" } else { "" };
        let doubt = if change.review { "?" } else { "" };
        let text = format!("{} ({sign}{amount}){doubt}", number(change.after));
        Cell::new(text, Style { bold: !change.within_uncertainty, ..SIZED })
    };
    let name = format!("{}, {}", last.name, last.unit.symbol());
    let first = [Cell::new(name.trim_end_matches([',', ' ']), SIZED), Cell::new(number(last.before), SIZED)];
    let limit = Cell::new(format!("±{}", number(last.uncertainty)), Style { colour: MUTED, ..SIZED });
    first.into_iter().chain(layers[1..].iter().map(later)).chain([limit]).collect()
}
