//! An A4 report. Blocks flow down the pages, under a header that names the patient on each. Lengths are in points.

mod pdf;
mod shaping;
mod table;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};

pub use self::table::{Cell, Column, Deviation, Table};
use super::svg::{self, short};
use super::text;
use crate::error::Result;

/// The room between the margins.
pub const WIDTH: f64 = PAGE[0] - 2.0 * MARGIN;

pub const INK: &str = "#1b2733";
pub const MUTED: &str = "#5c6b7a";
pub const AMBER: &str = "#a85d00";
pub const RED: &str = "#b3261e";

/// What stands on every page.
#[derive(Default)]
pub struct Letterhead {
    pub practice: Option<String>,
    /// A PNG.
    pub logo: Option<Vec<u8>>,
    pub title: String,
    pub patient: String,
    /// Id, dates and the like, under the name.
    pub details: String,
    /// Who approved it, and when. Without it each page says DRAFT.
    pub approval: Option<String>,
    pub footer: String,
}

pub struct Report {
    letterhead: Letterhead,
    header: Markup,
    top: f64,
    pages: Vec<Vec<Markup>>,
    y: f64,
    width: f64,
    bottom: f64,
}

impl Report {
    pub fn new(letterhead: Letterhead) -> Self {
        let (header, top) = header(&letterhead);
        Self { letterhead, header, top, pages: vec![Vec::new()], y: top, width: WIDTH, bottom: BOTTOM }
    }

    /// The height and the drawing of what `fill` adds to a column of this width, which has no end.
    pub fn column(width: f64, fill: impl FnOnce(&mut Self)) -> (f64, Markup) {
        let letterhead = Letterhead::default();
        let pages = vec![Vec::new()];
        let mut column = Self { letterhead, header: html! {}, top: 0.0, pages, y: 0.0, width, bottom: f64::INFINITY };
        fill(&mut column);
        (column.y, html! { @for block in column.pages.concat() { (block) } })
    }

    /// The height that is left on this page.
    pub fn room(&self) -> f64 {
        self.bottom - self.y
    }

    /// Starts a new page unless this much still fits.
    pub fn reserve(&mut self, height: f64) {
        if height > self.room() && self.y > self.top {
            self.new_page();
        }
    }

    pub fn new_page(&mut self) {
        self.pages.push(Vec::new());
        self.y = self.top;
    }

    /// Adds a drawing whose origin is its top-left corner.
    pub fn block(&mut self, height: f64, drawing: Markup) {
        self.reserve(height);
        let placed = html! { g transform={ "translate(0 " (short(self.y)) ")" } { (drawing) } };
        self.pages.last_mut().expect("a report starts with a page").push(placed);
        self.y += height;
    }

    pub fn gap(&mut self, height: f64) {
        self.y += height;
    }

    pub fn heading(&mut self, title: &str) {
        self.reserve(HEADING_HEIGHT + 24.0);
        let title = text::fit(title, HEADING.size, true, self.width);
        self.block(HEADING_HEIGHT, HEADING.lines(&[title], 0.0, 9.0));
    }

    pub fn paragraph(&mut self, words: &str, style: Style) {
        for line in style.wrap(words, self.width) {
            self.block(style.leading(), style.lines(&[line], 0.0, 0.0));
        }
        self.gap(2.5);
    }

    /// A label, and beside it a text that may wrap.
    pub fn fact(&mut self, label: &str, value: &str, colour: &'static str) {
        let style = Style { colour, ..Style::BODY };
        let indent = 62.0;
        let lines = style.wrap(value, self.width - indent);
        let label = Style { colour: MUTED, ..style }.lines(&[label.to_owned()], 0.0, 0.0);
        self.block(style.leading() * lines.len() as f64 + 2.5, html! { (label) (style.lines(&lines, indent, 0.0)) });
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        let footer = text::fit(&self.letterhead.footer, Style::SMALL.size, false, WIDTH - 60.0);
        let page = |(blocks, number): (&Vec<Markup>, usize)| {
            let body = html! {
                g transform={ "translate(" (MARGIN) " 0)" } {
                    (self.header)
                    @for block in blocks { (block) }
                    (rule(BOTTOM + 8.0))
                    (Style::SMALL.lines(std::slice::from_ref(&footer), 0.0, BOTTOM + 12.0))
                    g text-anchor="end" {
                        (Style::SMALL.lines(&[format!("Page {number} of {}", self.pages.len())], WIDTH, BOTTOM + 12.0))
                    }
                }
            };
            svg::document(PAGE[0], PAGE[1], body)
        };
        pdf::from_svg(&self.letterhead.title, self.pages.iter().zip(1..).map(page))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub size: f64,
    pub bold: bool,
    pub colour: &'static str,
}

impl Style {
    pub const BODY: Self = Self { size: 8.5, bold: false, colour: INK };
    pub const SMALL: Self = Self { size: 7.0, bold: false, colour: MUTED };

    /// Clean lines, below `top`.
    pub fn lines(self, lines: &[String], x: f64, top: f64) -> Markup {
        html! {
            @for (index, line) in lines.iter().enumerate() {
                text class=(pdf::LINE_CLASS) x=(short(x)) y=(short(top + self.size + self.leading() * index as f64)) font-size=(self.size)
                    fill=(self.colour) font-weight=[self.bold.then_some("bold")] { (line) }
            }
        }
    }

    fn wrap(self, words: &str, room: f64) -> Vec<String> {
        text::wrap(words, self.size, self.bold, room)
    }

    fn leading(self) -> f64 {
        self.size * 1.3
    }
}

const PAGE: [f64; 2] = [595.28, 841.89];
const MARGIN: f64 = 42.0;
const BOTTOM: f64 = 792.0;
const ACCENT: &str = "#14537d";
pub const HEADING: Style = Style { size: 10.5, bold: true, colour: ACCENT };
const HEADING_HEIGHT: f64 = 25.0;

/// The header, and where it ends. A long name wraps, since a cut one could be another patient's.
fn header(letterhead: &Letterhead) -> (Markup, f64) {
    let (status, colour, by) = match &letterhead.approval {
        Some(by) => ("APPROVED", "#1b6e3c", by.as_str()),
        None => ("DRAFT", RED, "Not approved by a clinician"),
    };
    let stamp_width = 140.0;
    let (masthead, top) = masthead(letterhead);
    let room = WIDTH - stamp_width - 12.0;
    let size = if text::width(&letterhead.patient, 15.0, true) <= room { 15.0 } else { 10.5 };
    let name_style = Style { size, bold: true, colour: INK };
    let name = name_style.wrap(&letterhead.patient, room);
    let details = Style::BODY.wrap(&letterhead.details, room);
    let by = Style::SMALL.wrap(by, stamp_width - 12.0);
    let details_top = top + 16.0 + name_style.leading() * name.len() as f64;
    let stamp_height = 27.0 + Style::SMALL.leading() * by.len() as f64;
    let end = (details_top + Style::BODY.leading() * details.len() as f64).max(top + stamp_height) + 7.0;
    let markup = html! {
        (masthead)
        (Style { size: 9.0, ..HEADING }.lines(&[text::clean(&letterhead.title).to_uppercase()], 0.0, top))
        (name_style.lines(&name, 0.0, top + 14.0))
        (Style::BODY.lines(&details, 0.0, details_top))
        rect x=(WIDTH - stamp_width) y=(top) width=(stamp_width) height=(stamp_height) rx="3" fill="none"
            stroke=(colour) {}
        g text-anchor="middle" {
            (Style { size: 12.0, bold: true, colour }.lines(&[status.into()], WIDTH - stamp_width / 2.0, top + 5.0))
            (Style::SMALL.lines(&by, WIDTH - stamp_width / 2.0, top + 21.0))
        }
        line x2=(WIDTH) y1=(end) y2=(end) stroke=(ACCENT) stroke-width="1.2" {}
    };
    (markup, end + 8.0)
}

/// The practice's name and logo, and where the rest of the header starts.
fn masthead(letterhead: &Letterhead) -> (Markup, f64) {
    const LOGO: [f64; 2] = [158.0, 36.0];
    let top = 24.0;
    if letterhead.practice.is_none() && letterhead.logo.is_none() {
        return (html! {}, top + 10.0);
    }
    let style = Style { size: 12.0, ..HEADING };
    let name = style.wrap(letterhead.practice.as_deref().unwrap_or_default(), WIDTH - LOGO[0] - 12.0);
    let name_height = style.leading() * name.len() as f64;
    let height = name_height.max(if letterhead.logo.is_some() { LOGO[1] } else { 0.0 });
    let markup = html! {
        (style.lines(&name, 0.0, top + (height - name_height) / 2.0))
        @if let Some(png) = &letterhead.logo {
            image x=(WIDTH - LOGO[0]) y=(top) width=(LOGO[0]) height=(LOGO[1]) preserveAspectRatio="xMaxYMid"
                href={ "data:image/png;base64," (BASE64_STANDARD.encode(png)) } {}
        }
    };
    (markup, top + height + 8.0)
}

fn rule(y: f64) -> Markup {
    html! { line x2=(WIDTH) y1=(short(y)) y2=(short(y)) stroke="#d5dce3" stroke-width="0.5" {} }
}
