//! The measurements' bare values, with no errors or readings: quick enough for every tracing of a large set.

use super::formula::Formula;
use super::{Analyses, Frame, Unit};
use crate::geometry::{Point, Spacing};

/// The measurements that one list of landmarks allows.
pub struct Calculator<'a> {
    /// For each known landmark, its index in the list.
    columns: Vec<Option<usize>>,
    pub measurements: Vec<Quantity<'a>>,
}

#[derive(Clone, Copy)]
pub struct Quantity<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub unit: Unit,
    formula: &'a Formula,
}

impl<'a> Calculator<'a> {
    pub fn new(analyses: &'a Analyses, labels: &[String]) -> Self {
        let mut columns = vec![None; analyses.landmarks.all().len()];
        for (column, label) in labels.iter().enumerate() {
            if let Some(known) = analyses.landmarks.find(label) {
                columns[known.number - 1].get_or_insert(column);
            }
        }
        let all = analyses.measurements.iter();
        let measurements = all
            .map(|(id, (name, formula))| Quantity { id, name, unit: formula.unit, formula })
            .filter(|quantity| quantity.formula.needs.landmarks.iter().all(|&index| columns[index].is_some()))
            .collect();
        Self { columns, measurements }
    }

    /// One for each of the measurements. `points` are in the list's order.
    pub fn values(&self, points: &[Option<Point>], spacing: Spacing) -> impl Iterator<Item = Option<f64>> {
        let places: Vec<_> = self.columns.iter().map(|&column| points[column?]).collect();
        let frame = Frame::of(&places, Some(spacing));
        let head: Vec<_> = places.iter().map(|&place| frame.place(place)).collect();
        let is_whole = points.iter().all(Option::is_some);
        self.measurements.iter().map(move |Quantity { formula, .. }| {
            let has_points = is_whole || formula.needs.landmarks.iter().all(|&index| places[index].is_some());
            let possible = has_points && (frame.facing_known || !formula.needs.facing);
            possible.then(|| formula.value(&head)).filter(|value| value.is_finite())
        })
    }
}
