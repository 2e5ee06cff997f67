//! A film as an element of an SVG picture.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};

use crate::error::Result;
use crate::geometry::Point;
use crate::imaging::{Grey, Pyramid, encode_colour_jpeg, encode_jpeg};

/// The whole film, with its pixels' centres at whole coordinates.
pub fn whole(film: &Grey) -> Result<Markup> {
    Ok(element(&encode_jpeg(film, QUALITY)?, [0, 0], film.size()))
}

/// The part between two corners, at its place in the film, halved until it has at most `max_side` pixels a side.
pub fn part(film: &Pyramid, corners: [Point; 2], max_side: usize) -> Result<Markup> {
    let spans = |corners: [Point; 2], [width, height]: [usize; 2]| {
        let span = |a: f64, b: f64, size: usize| (a.min(b) as usize).min(size)..((a.max(b) + 2.0) as usize).min(size);
        [span(corners[0].x, corners[1].x, width), span(corners[0].y, corners[1].y, height)]
    };
    let [xs, ys] = spans(corners, film.size());
    let (level, to_level) = film.level_for(xs.len().max(ys.len()).div_ceil(max_side).next_power_of_two() as f64);
    let [xs, ys] = spans(corners.map(|corner| to_level.apply(corner)), level.size());
    if xs.is_empty() || ys.is_empty() {
        return Ok(html! {});
    }
    let pixels = Vec::from_iter(ys.clone().map(|y| &level.row(y)[xs.clone()])).concat();
    let jpeg = encode_jpeg(&Grey::new(xs.len(), ys.len(), pixels), QUALITY)?;
    let step = to_level.scale().recip().round() as usize;
    Ok(element(&jpeg, [xs.start * step, ys.start * step], [xs.len() * step, ys.len() * step]))
}

/// As [`whole`], for a colour picture. `paint` fills the row of a given number.
pub fn colour(size: [usize; 2], paint: impl Fn(usize, &mut [[u8; 3]]) + Sync) -> Result<Markup> {
    Ok(element(&encode_colour_jpeg(size, paint, QUALITY)?, [0, 0], size))
}

const QUALITY: u8 = 85;

fn element(jpeg: &[u8], [left, top]: [usize; 2], [width, height]: [usize; 2]) -> Markup {
    html! {
        image x=(left as f64 - 0.5) y=(top as f64 - 0.5) width=(width) height=(height) preserveAspectRatio="none"
            href={ "data:image/jpeg;base64," (maud::PreEscaped(BASE64_STANDARD.encode(jpeg))) } {}
    }
}
