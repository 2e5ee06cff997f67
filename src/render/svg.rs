//! SVG documents, and turning them into pixels.

use std::sync::{Arc, LazyLock};

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder, Rgb, RgbImage};
use maud::{Markup, html};
use resvg::tiny_skia::{IntSize, Pixmap, Transform};
use resvg::usvg::{self, fontdb};

use super::text;
use crate::error::{Error, Result};
use crate::imaging::Grey;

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
    let tree = parse(svg)?;
    let size = tree.size().to_int_size().scale_by(scale).ok_or_else(no_area)?;
    draw(&tree, vec![255; size.width() as usize * size.height() as usize * 4], size)
}

/// Draws on a film, stretching the picture to cover it.
pub fn to_png_over(svg: &str, film: &Grey) -> Result<Vec<u8>> {
    let size = IntSize::from_wh(film.width() as u32, film.height() as u32).ok_or_else(no_area)?;
    let backdrop: Vec<[u8; 4]> = film.pixels().iter().map(|&grey| [grey, grey, grey, 255]).collect();
    draw(&parse(svg)?, backdrop.into_flattened(), size)
}

/// As [`to_png_over`], on a colour picture.
pub fn to_png_over_colour(svg: &str, picture: &RgbImage) -> Result<Vec<u8>> {
    let size = IntSize::from_wh(picture.width(), picture.height()).ok_or_else(no_area)?;
    let backdrop: Vec<[u8; 4]> = picture.pixels().map(|&Rgb([red, green, blue])| [red, green, blue, 255]).collect();
    draw(&parse(svg)?, backdrop.into_flattened(), size)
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
            fonts.load_font_source(fontdb::Source::Binary(Arc::new(text::font(bold))));
        }
        fonts.set_sans_serif_family("DejaVu Sans");
        fonts.set_serif_family("DejaVu Sans");
        Arc::new(fonts)
    });
    let mut options = usvg::Options { fontdb: FONTS.clone(), ..Default::default() };
    options.image_href_resolver.resolve_string = Box::new(|_, _| None);
    usvg::Tree::from_str(svg, &options).map_err(Error::internal)
}

fn draw(tree: &usvg::Tree, backdrop: Vec<u8>, size: IntSize) -> Result<Vec<u8>> {
    let mut pixmap = Pixmap::from_vec(backdrop, size).ok_or_else(no_area)?;
    let (x, y) = (size.width() as f32 / tree.size().width(), size.height() as f32 / tree.size().height());
    resvg::render(tree, Transform::from_scale(x, y), &mut pixmap.as_mut());

    // The backdrop is opaque, so the alpha goes, in place.
    let mut pixels = pixmap.take();
    let count = pixels.len() / 4;
    for index in 0..count {
        pixels.copy_within(index * 4..index * 4 + 4, index * 3);
    }
    let mut png = Vec::new();
    PngEncoder::new_with_quality(&mut png, CompressionType::Fast, FilterType::Up)
        .write_image(&pixels[..count * 3], size.width(), size.height(), ExtendedColorType::Rgb8)
        .map_err(Error::internal)?;
    Ok(png)
}

fn no_area() -> Error {
    Error::internal("the picture has no area")
}
