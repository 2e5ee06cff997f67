use maud::html;

use super::{Correspondence, decode_pair, overview};
use crate::correspond::Registration;
use crate::error::{Code, Error, Result};
use crate::geometry::Point;
use crate::imaging::{Grey, encode_png};
use crate::render::svg::{self, short};

/// Each is a PNG of the reference image's size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Picture {
    /// The moving image, laid over the reference.
    Registered,
    /// Their absolute difference, with exposures matched.
    Difference,
    /// Their signed difference about mid-grey.
    Subtraction,
    /// The reference's edges on the registered image.
    Edges,
}

/// Drawing takes about 20 bytes a pixel.
const MAX_MEGAPIXELS: usize = 50;

/// Draws a picture of an earlier result from the same two files.
pub fn picture(reference: &[u8], moving: &[u8], result: &Correspondence, picture: Picture) -> Result<Vec<u8>> {
    let (reference, moving) = decode_pair(reference, moving)?;
    picture.draw(&reference, &moving, result)
}

impl Picture {
    pub(super) fn draw(self, reference: &Grey, moving: &Grey, result: &Correspondence) -> Result<Vec<u8>> {
        let transform = result.transform.as_ref().ok_or_else(|| {
            Error::new(Code::NoMatch, "a picture needs a transform: match at least 3 points that are not on one line")
        })?;
        if reference.pixels().len().max(moving.pixels().len()) > MAX_MEGAPIXELS * 1_000_000 {
            let detail = format!("pictures are drawn of up to {MAX_MEGAPIXELS} megapixels: reduce the images");
            return Err(Error::new(Code::TooLarge, detail));
        }
        let registration = Registration::new(reference, moving, |point| transform.apply(point), 1.0);
        match self {
            Self::Registered => encode_png(&registration.image()),
            Self::Difference => encode_png(&registration.difference()),
            Self::Subtraction => encode_png(&registration.subtraction()),
            Self::Edges => {
                let (edges, pixel) = overview(reference, moving, transform).reference_edges();
                let dot =
                    |at: &Point| format!("M{} {}h{}", short(at.x + 0.5 - pixel / 2.0), short(at.y + 0.5), short(pixel));
                let marks = html! { path d=(edges.iter().map(dot).collect::<String>()) stroke="#ffd21f" stroke-width=(pixel) {} };
                draw_over(&registration.image(), marks)
            }
        }
    }
}

/// True matches as dots and found ones as rings, joined by a line, on the moving image.
pub(super) fn true_against_found(moving: &Grey, truth: &[Point], result: &Correspondence) -> Result<Vec<u8>> {
    let place = |value: f64| short(value + 0.5);
    let marks = html! {
        @for (truth, point) in truth.iter().zip(&result.points) {
            circle cx=(place(truth.x)) cy=(place(truth.y)) r="1.8" fill="#00c8ff" {}
            @if let Some([x, y]) = point.moving {
                g fill="none" stroke="#ff9f1c" {
                    circle cx=(place(x)) cy=(place(y)) r="4" {}
                    line x1=(place(truth.x)) y1=(place(truth.y)) x2=(place(x)) y2=(place(y)) {}
                }
            }
        }
    };
    draw_over(moving, marks)
}

fn draw_over(image: &Grey, marks: maud::Markup) -> Result<Vec<u8>> {
    svg::to_png_over(&svg::document(image.width() as f64, image.height() as f64, marks), image)
}
