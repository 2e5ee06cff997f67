//! Found points against true ones on a film, with a ring for each limit of the success detection rate.

use maud::{Markup, html};

use super::overlay::{Mark, MarkKind, Overlay};
use super::svg::{self, short};
use super::{film, text};
use crate::error::Result;
use crate::geometry::{Point, Spacing};
use crate::imaging::Pyramid;

pub struct Rings<'a> {
    pub title: String,
    pub pairs: Vec<Pair>,
    pub limits_mm: &'a [f64],
    pub spacing: Spacing,
}

pub struct Pair {
    pub label: String,
    pub truth: Point,
    pub found: Option<Point>,
}

/// From the innermost ring, as in the challenge paper's figure 3.
const RING_COLOURS: [&str; 4] = ["#ff4d4d", "#4d9dff", "#3ddc6a", "#ffe14d"];
/// The side of the square that shows the film.
const SIDE: f64 = 1100.0;
const BAND: f64 = 64.0;
const FONT: f64 = 15.0;
const PEN: f64 = 1.4;
const MARGIN_MM: f64 = 16.0;

impl Rings<'_> {
    /// Shows the part of the film about the points, with square millimetres.
    pub fn svg(&self, film: &Pyramid) -> Result<String> {
        let mm_x = self.spacing.x();
        let mm_y = self.spacing.y();
        // A found point far off the film must not shrink the film to a dot.
        let [width, height] = film.size().map(|side| side as f64);
        let on_film = |p: Point| Point::new(p.x.clamp(0.0, width), p.y.clamp(0.0, height));
        let points = self.pairs.iter().flat_map(|pair| [Some(pair.truth), pair.found.map(on_film)]).flatten();
        let [low, high] = Point::bounds(points).unwrap_or_default();
        let side_mm = ((high.x - low.x) * mm_x).max((high.y - low.y) * mm_y) + 2.0 * MARGIN_MM;
        let centre = (low + high) / 2.0;
        let half = Point::new(side_mm / mm_x, side_mm / mm_y) / 2.0;
        let origin = centre - half;
        let per_mm = SIDE / side_mm;
        let place = |p: Point| Point::new((p.x - origin.x) * mm_x, (p.y - origin.y) * mm_y) * per_mm;
        let shift = place(Point::default());
        let matrix = format!("matrix({} 0 0 {} {} {})", mm_x * per_mm, mm_y * per_mm, shift.x, shift.y);
        let pairs: Vec<_> = self.pairs.iter().map(|pair| (place(pair.truth), pair.found.map(place))).collect();
        let mark = |pair: &Pair| {
            let label = text::fit(&pair.label, FONT, true, SIDE / 5.0);
            Some(Mark { at: place(pair.found?), label, ellipse: None, kind: MarkKind::Found })
        };
        let true_mark =
            |&(at, _): &(Point, _)| Mark { at, label: String::new(), ellipse: None, kind: MarkKind::Placed };
        let marks = pairs.iter().map(true_mark).chain(self.pairs.iter().filter_map(mark)).collect();
        let body = html! {
            rect width=(SIDE) height=(SIDE) {}
            g transform=(matrix) { (film::part(film, [origin, centre + half], 2 * SIDE as usize)?) }
            @for (truth, _) in &pairs {
                @for (limit, colour) in self.rings() { (ring(*truth, limit * per_mm, colour)) }
            }
            @for &(truth, found) in &pairs {
                @if let Some(found) = found {
                    path d=(format!("M{:.2} {:.2}L{:.2} {:.2}", truth.x, truth.y, found.x, found.y))
                        stroke="#fff" stroke-width="1.2" {}
                }
            }
            (Overlay { marks, ..Overlay::default() }.markup(PEN))
            (self.legend())
        };
        Ok(svg::document(SIDE, SIDE + BAND, body))
    }

    fn rings(&self) -> impl Iterator<Item = (f64, &'static str)> {
        self.limits_mm.iter().copied().zip(RING_COLOURS.into_iter().cycle())
    }

    fn legend(&self) -> Markup {
        let at = |index: usize| Point::new(22.0 + 104.0 * index as f64, SIDE + 46.0);
        let words = |index, words: &str| html! { text x=(at(index).x + 14.0) y=(at(index).y + 5.0) { (words) } };
        html! {
            rect y=(SIDE) width=(SIDE) height=(BAND) fill="#111" {}
            g font-size=(FONT) fill="#fff" {
                text x="14" y=(SIDE + 24.0) font-weight="bold" { (text::fit(&self.title, FONT, true, SIDE - 28.0)) }
                (MarkKind::Placed.dot(at(0), PEN)) (words(0, "true"))
                (MarkKind::Found.dot(at(1), PEN)) (words(1, "found"))
                @for ((limit, colour), index) in self.rings().zip(2..) {
                    (ring(at(index), 8.0, colour)) (words(index, &format!("{limit} mm")))
                }
            }
        }
    }
}

fn ring(at: Point, radius: f64, colour: &str) -> Markup {
    html! { circle cx=(short(at.x)) cy=(short(at.y)) r=(short(radius)) fill="none" stroke=(colour) stroke-width="1.2" {} }
}
