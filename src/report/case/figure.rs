//! The report's tracing: the head upright, facing right.

use maud::{Markup, html};

use crate::analysis::Frame;
use crate::error::{Code, Error, Result};
use crate::geometry::{Affine, Point};
use crate::imaging::{Pyramid, SpacingSource};
use crate::render::film;
use crate::render::overlay::{MarkKind, Overlay};
use crate::render::pages::{INK, Report, Style, WIDTH};
use crate::report::overlay::{drawn_analyses, overlay};
use crate::tracing::Measured;

pub struct Figure<'a> {
    measured: &'a Measured,
    film: Option<&'a Pyramid<'a>>,
    frame: Frame,
    /// In the image's pixels.
    tracing: Overlay,
    /// Says whose lines are drawn.
    lines: String,
}

const POINTS_PER_MM: f64 = 72.0 / 25.4;

/// Over 150 dots an inch on the page, however the halvings fall.
const FILM_PIXELS_PER_POINT: f64 = 4.2;

impl<'a> Figure<'a> {
    pub fn new(measured: &'a Measured, film: Option<&'a Pyramid<'a>>, analysis: Option<&str>) -> Result<Self> {
        let mut tracing = overlay(measured, analysis)?;
        tracing.on_paper = film.is_none();
        // The table has every value's error, and so many ellipses would hide the tracing.
        tracing.marks.iter_mut().filter(|mark| mark.kind != MarkKind::Doubtful).for_each(|mark| mark.ellipse = None);
        let lines = match drawn_analyses(measured, analysis)? {
            [] => String::new(),
            [one] => format!("Lines: {}. ", one.name),
            _ => "Lines: all analyses. ".into(),
        };
        Ok(Self { measured, film, frame: measured.detection.frame(), tracing, lines })
    }

    /// As large as it can be in a box of this size.
    pub fn fitted(&self, size: Point) -> Result<Markup> {
        let [from, to] = self.extent(size);
        let scale = (size.x / (to.x - from.x).abs()).min(size.y / (to.y - from.y).abs());
        self.markup(size, scale, 0.55, 20.0)
    }

    /// On a page of its own.
    pub fn add_at_true_size(&self, report: &mut Report) -> Result<()> {
        if !self.has_scale() {
            let cause = "true size needs the film's scale, and it has none that fits a head: set the spacing first";
            return Err(Error::new(Code::InvalidField, cause));
        }
        let size = match self.measured.detection.image.spacing_source {
            Some(SpacingSource::Dicom | SpacingSource::Ruler) => "Life size.",
            Some(SpacingSource::DicomDetector) => "The size at the detector, which is about 10% larger than life.",
            _ => "The size that the given spacing makes it.",
        };
        let advice = format!("{size} Print at 100%, not to fit the page, and check that the bar measures 50 mm.");
        let (caption_height, caption) = Report::column(WIDTH, |column| self.add_caption(column, &advice));
        report.new_page();
        let size = Point::new(WIDTH, report.room() - caption_height - 1.0);
        report.block(size.y, self.markup(size, POINTS_PER_MM, 0.7, 50.0)?);
        report.block(caption_height, caption);
        Ok(())
    }

    pub fn add_caption(&self, column: &mut Report, ending: &str) {
        let keys = [
            (MarkKind::Found, "Found", 0.0),
            (MarkKind::Doubtful, "Doubtful", 40.0),
            (MarkKind::Placed, "By a person", 88.0),
        ];
        let legend = html! {
            @for (kind, words, x) in keys {
                (kind.dot(Point::new(x + 3.0, 7.6), 1.0))
                (Style::SMALL.lines(&[words.into()], x + 9.0, 3.0))
            }
            path d="M146 7.6h14" stroke=(INK) stroke-dasharray="3 2" {}
            (Style::SMALL.lines(&["Not seen on the film".into()], 164.0, 3.0))
        };
        column.block(13.0, legend);
        let upright = self.frame.upright;
        let moved = match (upright.determinant() < 0.0, upright.y.y > 0.0) {
            (false, true) => "",
            (true, true) => "Mirrored to face right. ",
            (false, false) => "Turned upright. ",
            (true, false) => "Mirrored and turned upright. ",
        };
        column.paragraph(&format!("{}{moved}{ending}", self.lines), Style::SMALL);
    }

    /// A spacing at which no head has this size gives no lengths.
    fn has_scale(&self) -> bool {
        let lacks_spacing = self.measured.measurements.iter().flat_map(|it| &it.missing).any(|name| name == "spacing");
        self.measured.detection.image.spacing_mm.is_some() && !lacks_spacing
    }

    /// Two opposite corners of what is to be shown, in the upright frame.
    fn extent(&self, fallback: Point) -> [Point; 2] {
        let film_corners = |film: &Pyramid| [[0, 0], film.size()].map(|[x, y]| Point::new(x as f64, y as f64));
        match (self.tracing.clone().transformed(&self.frame.upright).bounds(), self.film) {
            (Some([low, high]), _) if self.frame.facing_known || self.film.is_none() => {
                let margin = Point::new(1.0, 1.0) * (low.distance(high) * 0.05).max(1.0);
                [low - margin, high + margin]
            }
            _ => self.film.map_or([Point::default(), fallback], film_corners).map(|at| self.frame.upright.apply(at)),
        }
    }

    /// `scale` is the points on the page for each unit of the upright frame.
    fn markup(&self, size: Point, scale: f64, pen: f64, bar_mm: f64) -> Result<Markup> {
        let [from, to] = self.extent(size);
        let to_page = self.frame.upright.then(&Affine::scaling(scale, scale).taking((from + to) / 2.0, size / 2.0));
        let corners = [Point::default(), size].map(|corner| to_page.inverse().apply(corner));
        let Affine { x, y, shift } = to_page;
        let (ground, ink) = if self.film.is_some() { ("#000", "#fff") } else { ("#fff", INK) };
        Ok(html! {
            clipPath id="figure" { rect width=(size.x) height=(size.y) {} }
            g clip-path="url(#figure)" {
                rect width=(size.x) height=(size.y) fill=(ground) stroke="#d5dce3" {}
                @if let Some(film) = self.film {
                    g transform=(format!("matrix({} {} {} {} {} {})", x.x, x.y, y.x, y.y, shift.x, shift.y)) {
                        (film::part(film, corners, (size.x.max(size.y) * FILM_PIXELS_PER_POINT) as usize)?)
                    }
                }
                (self.tracing.clone().transformed(&to_page).markup(pen))
                @if self.has_scale() {
                    @let length = bar_mm * scale;
                    @let base = size.y - 12.0;
                    rect x="6" y=(base - 18.0) width=((length + 12.0).max(36.0)) height="24" rx="2" fill=(ground) {}
                    path d=(format!("M12 {}v4h{length}v-4", base - 4.0)) fill="none" stroke=(ink) stroke-width="0.7" {}
                    (Style { colour: ink, ..Style::SMALL }.lines(&[format!("{bar_mm} mm")], 12.0, base - 14.0))
                }
            }
        })
    }
}
