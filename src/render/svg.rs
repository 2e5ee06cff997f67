//! SVG documents, and turning them into pixels.

use std::sync::{Arc, LazyLock};

use maud::{Markup, html};
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg;

use super::fonts::embedded_data;
use crate::error::{Error, Result};
use crate::imaging::{Grey, encode_colour_png};
use crate::simd::Simd;

/// A whole SVG file, which can also stand inside a web page.
pub fn document(width: f64, height: f64, body: Markup) -> String {
    let (width, height) = (short(width), short(height));
    let markup = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
            font-family="'DejaVu Sans Condensed', sans-serif" { (body) }
    };
    markup.into_string()
}

/// Draws on white, at `scale` pixels to the unit.
pub fn to_png(svg: &str, scale: f32) -> Result<Vec<u8>> {
    Raster::of(svg, scale)?.png_over(|_, row| row.fill([255; 3]))
}

/// Draws on a film of the picture's size.
pub fn to_png_over(svg: &str, film: &Grey) -> Result<Vec<u8>> {
    Raster::of(svg, 1.0)?.png_over(|y, row| paint_grey(film.row(y), row))
}

/// A picture as pixels on a clear ground.
pub struct Raster {
    size: [usize; 2],
    /// The box about all that is drawn, which on a film is a small part of the picture.
    drawn: Pixmap,
    corner: [usize; 2],
}

impl Raster {
    pub fn of(svg: &str, scale: f32) -> Result<Self> {
        let no_area = || Error::internal("the picture has no area");
        let tree = parse(svg)?;
        let size = tree.size().to_int_size().scale_by(scale).ok_or_else(no_area)?;
        let bounds = tree.root().abs_layer_bounding_box();
        let span = |from: f32, to: f32, side: u32| {
            let start = ((from * scale - 2.0) as u32).min(side - 1);
            start..((to * scale + 3.0) as u32).clamp(start + 1, side)
        };
        let xs = span(bounds.left(), bounds.right(), size.width());
        let ys = span(bounds.top(), bounds.bottom(), size.height());
        let mut drawn = Pixmap::new(xs.end - xs.start, ys.end - ys.start).ok_or_else(no_area)?;
        let to_drawn = Transform::from_scale(scale, scale).post_translate(-(xs.start as f32), -(ys.start as f32));
        resvg::render(&tree, to_drawn, &mut drawn.as_mut());
        let size = [size.width() as usize, size.height() as usize];
        Ok(Self { size, drawn, corner: [xs.start as usize, ys.start as usize] })
    }

    /// `backdrop` fills the row of a given number.
    pub fn png_over(&self, backdrop: impl Fn(usize, &mut [[u8; 3]]) + Sync) -> Result<Vec<u8>> {
        encode_colour_png(self.size, |y, row| {
            backdrop(y, row);
            self.lay_on(y, row);
        })
    }

    fn lay_on(&self, y: usize, row: &mut [[u8; 3]]) {
        const CLEAR: [[u8; 4]; 16] = [[0; 4]; 16];
        let [left, top] = self.corner;
        let mut rows = self.drawn.data().as_chunks::<4>().0.chunks_exact(self.drawn.width() as usize);
        let Some(marks) = y.checked_sub(top).and_then(|index| rows.nth(index)) else { return };
        let runs = row[left..].chunks_mut(CLEAR.len()).zip(marks.chunks(CLEAR.len()));
        for (pixels, marks) in runs.filter(|(_, marks)| *marks != CLEAR) {
            for (pixel, mark) in pixels.iter_mut().zip(marks) {
                // The marks' colours are already multiplied by their alpha.
                for part in 0..3 {
                    let through = (u16::from(pixel[part]) * u16::from(255 - mark[3]) + 127) / 255;
                    pixel[part] = mark[part].saturating_add(through as u8);
                }
            }
        }
    }
}

pub fn paint_grey(greys: &[u8], row: &mut [[u8; 3]]) {
    Simd::best().run(
        #[inline(always)]
        move || {
            for (pixel, &grey) in row.iter_mut().zip(greys) {
                *pixel = [grey, grey, grey];
            }
        },
    );
}

/// A coordinate to two decimals, which keeps files small.
pub fn short(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

/// Uses the embedded font alone, and never opens a file that the picture names.
pub(super) fn parse(svg: &str) -> Result<usvg::Tree> {
    static FONTS: LazyLock<Arc<fontdb::Database>> = LazyLock::new(|| {
        let mut fonts = fontdb::Database::new();
        for bold in [false, true] {
            fonts.load_font_source(fontdb::Source::Binary(Arc::new(embedded_data(bold))));
        }
        fonts.set_sans_serif_family("DejaVu Sans");
        fonts.set_serif_family("DejaVu Sans");
        Arc::new(fonts)
    });
    let mut options = usvg::Options { fontdb: FONTS.clone(), ..Default::default() };
    options.image_href_resolver.resolve_string = Box::new(|_, _| None);
    usvg::Tree::from_str(svg, &options).map_err(Error::internal)
}
