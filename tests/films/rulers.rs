//! Real films with a rough head frame, and changed copies of them. The ruler benchmark uses these too.

use sella::geometry::{Affine, Point};
use sella::imaging::{Film, Grey, choose_scale, decode};

use crate::support::reference;

pub const HAMEDAN_MM: f64 = 0.127;
/// At 2 mm a notch.
pub const ISBI_MM: f64 = 0.109;

pub struct Case {
    pub film: Film,
    pub head: Affine,
    /// The true height of a pixel.
    pub mm: f64,
}

pub fn hamedan() -> impl Iterator<Item = Case> {
    cases("data/hamedan/mean.csv", "data/hamedan/images", HAMEDAN_MM)
}

pub fn isbi() -> impl Iterator<Item = Case> {
    cases("data/isbi2015/test1-mean.csv", "data/isbi2015/test1", ISBI_MM)
}

/// The frame is that of an average head laid on Sella and Nasion, so it is as rough as heads are varied.
fn cases(labels: &str, folder: &'static str, mm: f64) -> impl Iterator<Item = Case> {
    csv::Reader::from_path(reference(labels)).unwrap().into_records().map(move |row| {
        let row = row.unwrap();
        let point = |number: usize| Point::new(row[2 * number - 1].parse().unwrap(), row[2 * number].parse().unwrap());
        let pairs = [(Point::new(-66.0, 10.0), point(1), 1.0), (Point::default(), point(2), 1.0)];
        let film = decode(&std::fs::read(reference(folder).join(&row[0])).unwrap()).unwrap();
        Case { film, head: Affine::fit_similarity(pairs).unwrap(), mm }
    })
}

impl Case {
    /// The reading's error as a share of the truth, if there is a reading.
    pub fn error(&self, pitch_mm: Option<f64>) -> Option<f64> {
        choose_scale(&self.film, None, pitch_mm, Some(&self.head)).ruler.map(|read| (read.y() / self.mm - 1.0).abs())
    }

    /// The part around the forehead after a `change` that keeps angles, with each value passed through `shade`.
    pub fn changed(&self, change: Affine, mut shade: impl FnMut(f64) -> f64) -> Self {
        let side = (150.0 * self.head.scale() * change.scale()) as usize;
        let change = change.taking(self.head.apply(Point::new(30.0, -35.0)), Point::new(0.5, 0.5) * side as f64);
        let (back, grey) = (change.inverse(), &self.film.grey);
        let pixel = |x: f64, y: f64| {
            let inside = x >= 0.0 && y >= 0.0 && x < grey.width() as f64 && y < grey.height() as f64;
            if inside { f64::from(grey.at(x as usize, y as usize)) } else { 0.0 }
        };
        let copy = Grey::from_fn(side, side, |x, y| {
            let Point { x, y } = back.apply(Point::new(x as f64, y as f64));
            let (right, down) = (x - f64::from(x as i32), y - f64::from(y as i32));
            let along = |y| pixel(x, y) * (1.0 - right) + pixel(x + 1.0, y) * right;
            (shade(along(y) * (1.0 - down) + along(y + 1.0) * down) + 0.5) as u8
        });
        Self { film: copy.into(), head: self.head.then(&change), mm: self.mm / change.scale() }
    }
}
