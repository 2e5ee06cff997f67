//! Real films with a rough head frame, and changed copies of them. The ruler benchmark uses these too.

use std::collections::HashMap;

use image::codecs::jpeg::JpegEncoder;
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
    cases("data/hamedan/mean.csv", "data/hamedan/images", |_| Some(HAMEDAN_MM))
}

pub fn isbi() -> impl Iterator<Item = Case> {
    cases("data/isbi2015/test1-mean.csv", "data/isbi2015/test1", |_| Some(ISBI_MM))
}

/// One machine's films. Where the set only estimates a spacing from the head, the truth is not a number.
pub fn aariz(machine: &str) -> impl Iterator<Item = Case> + use<> {
    let films = csv::Reader::from_path(reference("data/aariz/films.csv")).unwrap().into_records().map(Result::unwrap);
    let truth = |film: &csv::StringRecord| if &film[4] == "head" { f64::NAN } else { film[3].parse().unwrap() };
    let spacings: HashMap<_, _> =
        films.filter(|film| &film[2] == machine).map(|film| (film[0].to_owned(), truth(&film))).collect();
    cases("data/aariz/mean.csv", "data/aariz/images", move |name| spacings.get(name).copied())
}

/// Veraview's films without the scale at their edge. Their forehead rest has no ruler.
pub fn bare() -> impl Iterator<Item = Case> {
    const VERAVIEW_MM: f64 = 0.2105;
    aariz("veraview").map(|case| {
        let grey = case.film.grey();
        let film = Grey::from_fn(grey.width() - 90, grey.height(), |x, y| grey.at(x, y)).into();
        Case { film, mm: VERAVIEW_MM, ..case }
    })
}

/// The frame is that of an average head laid on Sella and Nasion, so it is as rough as heads are varied.
fn cases<F: Fn(&str) -> Option<f64>>(labels: &str, folder: &'static str, mm: F) -> impl Iterator<Item = Case> + use<F> {
    csv::Reader::from_path(reference(labels)).unwrap().into_records().filter_map(move |row| {
        let row = row.unwrap();
        let mm = mm(&row[0])?;
        let point = |number: usize| Point::new(row[2 * number - 1].parse().unwrap(), row[2 * number].parse().unwrap());
        let pairs = [(Point::new(-66.0, 10.0), point(1), 1.0), (Point::default(), point(2), 1.0)];
        let film = decode(&std::fs::read(reference(folder).join(&row[0])).unwrap()).unwrap();
        Some(Case { film, head: Affine::fit_similarity(pairs).unwrap(), mm })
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
        let (back, grey) = (change.inverse(), self.film.grey());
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

    /// A noisy JPEG at 0.2 to 0.26 mm a pixel, with a bright strip drawn before the forehead. The strip has 16 notches
    /// 2 mm apart, of which one in `every` is longer. Its place, tilt, sizes, contrast and blur are random.
    pub fn with_notches(&self, every: i32, random: &mut fastrand::Rng) -> Self {
        let mut between = |low: f64, high: f64| low + (high - low) * random.f64();
        let copy = self.changed(Affine::similarity(self.mm / between(0.2, 0.26), 0.0), |value| 0.8 * value);
        let centre = copy.head.apply(Point::new(between(16.0, 30.0), between(-16.0, -8.0)));
        let to_strip = Affine::similarity(copy.mm, between(-0.14, 0.14)).taking(centre, Point::default());
        let side = between(-1.0, 1.0).signum();
        let short = between(1.0, 2.5);
        let long = short * between(1.45, 2.2);
        let width = long + between(0.8, 3.0);
        let gap = between(0.4, 1.1);
        let half_length = 15.0 + between(0.0, 4.0);
        let contrast = between(50.0, 150.0);
        let blur = between(0.25, 0.6);
        let noise = between(0.0, 7.0);
        let quality = between(60.0, 95.0) as u8;

        let inside = |depth: f64| (0.5 + depth / blur).clamp(0.0, 1.0);
        let strip = |Point { x, y }: Point| {
            let (depth, mark) = (side * x + width / 2.0, ((y + 15.0) / 2.0).round().clamp(0.0, 15.0));
            let length = if mark as i32 % every == 0 { long } else { short };
            let notch = inside(gap / 2.0 - (y + 15.0 - 2.0 * mark).abs()) * inside(length - depth);
            inside(width / 2.0 - x.abs()) * inside(half_length - y.abs()) * (1.0 - notch)
        };
        let grey = copy.film.grey();
        let drawn = Grey::from_fn(grey.width(), grey.height(), |x, y| {
            let added = contrast * strip(to_strip.apply(Point::new(x as f64, y as f64)));
            (f64::from(grey.at(x, y)) + added + between(-noise, noise)) as u8
        });
        let mut jpeg = Vec::new();
        JpegEncoder::new_with_quality(&mut jpeg, quality)
            .encode(drawn.pixels(), drawn.width() as u32, drawn.height() as u32, image::ExtendedColorType::L8)
            .unwrap();
        Self { film: decode(&jpeg).unwrap(), ..copy }
    }
}
