//! The two-colour overlay: the earlier head upright and facing right, with the later one laid on it.

use maud::{Markup, html};

use super::Comparison;
use super::colours::{LaidFilm, Show, TwoColours};
use crate::error::Result;
use crate::geometry::{Affine, Point};
use crate::imaging::Pyramid;
use crate::render::overlay::{Mark, MarkKind, Overlay, Stroke};
use crate::render::svg::{self, Raster, short};
use crate::render::{film, text};
use crate::report::overlay::strokes;
use crate::superimpose::{LandmarkMovement, Superimposition, Visit};

/// `films` are the first and the last.
pub fn overlay_png(comparison: &Comparison, films: [&Pyramid; 2], show: Show) -> Result<Vec<u8>> {
    let picture = Picture::new(comparison);
    let marks = || Raster::of(&picture.document(picture.marks()), 1.0);
    let (marks, colours) = rayon::join(marks, || picture.colours(films, show));
    marks?.png_over(|y, row| colours.paint(y, row))
}

pub fn overlay_svg(comparison: &Comparison, films: [&Pyramid; 2], show: Show) -> Result<String> {
    let picture = Picture::new(comparison);
    Ok(picture.document(picture.markup(films, show)?))
}

pub(super) struct Picture<'a> {
    result: &'a Superimposition,
    visits: [&'a Visit; 2],
    pub size: Point,
    per_mm: f64,
    /// From each film's pixels.
    to_picture: [Affine; 2],
}

const LONG_SIDE: f64 = 1200.0;
const PEN: f64 = 1.7;
const KINDS: [MarkKind; 2] = [MarkKind::Earlier, MarkKind::Later];

impl<'a> Picture<'a> {
    pub fn new(comparison: &'a Comparison) -> Self {
        let Comparison { result, visits, .. } = comparison;
        let visits = [&visits[0], &visits[visits.len() - 1]];
        let upright = visits[0].detection.frame().upright;
        let places = result.landmarks.iter().flat_map(|point| [point.before, point.after]);
        let to_before = [Affine::IDENTITY, Affine::from_rows(result.transform.matrix)];
        let outlines = visits.into_iter().zip(to_before).flat_map(|(visit, to_before)| {
            let points = visit.detection.outlines.iter().flat_map(|outline| &outline.points);
            points.map(move |&[x, y]| to_before.apply(Point::new(x, y)))
        });
        let [low, high] = Point::bounds(places.chain(outlines).map(|at| upright.apply(at))).unwrap_or_default();
        // With room for the labels and the key.
        let low = low - Point::new(14.0, 10.0);
        let high = high + Point::new(14.0, 8.0);
        let per_mm = LONG_SIDE / (high.x - low.x).max(high.y - low.y);
        let from_before = upright.then(&Affine::scaling(per_mm, per_mm).taking(low, Point::default()));
        let to_picture = to_before.map(|to_before| to_before.then(&from_before));
        let size = ((high - low) * per_mm).rounded(0);
        Self { result, visits, size: Point::new(size.x.max(1.0), size.y.max(1.0)), per_mm, to_picture }
    }

    pub fn markup(&self, films: [&Pyramid; 2], show: Show) -> Result<Markup> {
        let colours = self.colours(films, show);
        Ok(html! { (film::colour(colours.size(), |y, row| colours.paint(y, row))?) (self.marks()) })
    }

    fn colours(&self, films: [&Pyramid; 2], show: Show) -> TwoColours {
        let size = [self.size.x as usize, self.size.y as usize];
        let lay = |film: usize| LaidFilm::new(films[film], &self.to_picture[film].inverse(), size);
        let negative = self.visits[0].detection.pose.map(|pose| pose.negative);
        TwoColours::new(rayon::join(|| lay(0), || lay(1)).into(), negative, show)
    }

    fn marks(&self) -> Markup {
        html! { (tracings(self.result, self.visits, &self.to_picture)) (key(self.result, self.visits, self.per_mm)) }
    }

    fn document(&self, body: Markup) -> String {
        // SVG puts the first pixel's corner at 0,0, where we put its centre.
        svg::document(self.size.x, self.size.y, html! { g transform="translate(0.5 0.5)" { (body) } })
    }
}

fn tracings(result: &Superimposition, visits: [&Visit; 2], to_picture: &[Affine; 2]) -> Markup {
    let place = |point: &LandmarkMovement, film: usize| to_picture[0].apply([point.before, point.after][film]);
    let find = |symbol: &str| result.landmarks.iter().find(|point| point.symbol == symbol);
    let outlines = |film: usize| {
        let own = strokes(&visits[film].detection.outlines);
        own.iter().map(|stroke| stroke.transformed(&to_picture[film])).collect::<Vec<_>>()
    };
    let line = result.on.ends().map(|end| find(end).map(|point| place(point, 0)).unwrap_or_default());
    let mark = |point: &LandmarkMovement, film: usize| {
        let label = if film == 0 { String::new() } else { point.symbol.clone() + if point.review { "?" } else { "" } };
        Mark { at: place(point, film), label, ellipse: None, kind: KINDS[film] }
    };
    let marks = [0, 1].into_iter().flat_map(|film| result.landmarks.iter().map(move |point| mark(point, film)));
    let region = Some(path(result.on.outline(line))).filter(|path| !path.is_empty());
    let moves: String = result.landmarks.iter().map(|point| path([place(point, 0), place(point, 1)])).collect();
    html! {
        g fill="none" stroke-linejoin="round" {
            @if let Some(region) = region { (stroke(&(region + "z"), "#fff", Some("3 6"))) }
            @for film in [0, 1] { (Stroke::markup(&outlines(film), KINDS[film].colour(), PEN)) }
            (stroke(&moves, "#fff", None))
        }
        (Overlay { marks: marks.collect(), ..Overlay::default() }.markup(PEN))
    }
}

/// The dark edge keeps it visible on bone.
fn stroke(path: &str, colour: &str, dashes: Option<&str>) -> Markup {
    html! {
        @for (colour, width) in [("#0008", 2.2), (colour, 1.1)] {
            path d=(path) stroke=(colour) stroke-width=(short(PEN * width)) stroke-dasharray=[dashes] {}
        }
    }
}

fn path(points: impl IntoIterator<Item = Point>) -> String {
    let step = |(index, at): (usize, Point)| format!("{}{:.2} {:.2}", if index == 0 { 'M' } else { 'L' }, at.x, at.y);
    points.into_iter().enumerate().map(step).collect()
}

/// A picture may be saved and shown alone, so it says what it is.
fn key(result: &Superimposition, visits: [&Visit; 2], per_mm: f64) -> Markup {
    const SIZE: f64 = 19.0;
    let title = format!("On {}", result.on.words());
    let width = text::width(&title, SIZE, true).max(215.0).max(10.0 * per_mm + 75.0) + 28.0;
    html! {
        rect x="12" y="12" width=(short(width)) height="122" rx="6" fill="#000" fill-opacity="0.8" {}
        g font-size=(SIZE) fill="#fff" {
            text x="26" y="40" font-weight="bold" { (title) }
            @for (film, name, y) in [(0, "Earlier", 67.0), (1, "Later", 93.0)] {
                (KINDS[film].dot(Point::new(32.0, y - 6.5), 2.8))
                text x="48" y=(y) fill=(KINDS[film].colour()) {
                    (name) @if let Some(date) = visits[film].patient.taken_at { ", " (date) }
                }
            }
            path d={ "M26 110v8h" (short(10.0 * per_mm)) "v-8" } fill="none" stroke="#fff" stroke-width=(PEN) {}
            text x=(short(36.0 + 10.0 * per_mm)) y="120" { "10 mm" }
        }
    }
}
