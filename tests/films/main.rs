//! Reading image files, and where their millimetres come from.

mod allocation;
mod dicom;
mod dicom_file;
mod formats;
mod reference;
mod refusals;
mod rulers;
mod scale;
#[path = "../support/mod.rs"]
mod support;

use std::io::Cursor;

use image::{DynamicImage, GrayImage, ImageFormat};
use sella::error::Code;
use sella::imaging::{Grey, check, decode};

/// Smooth, unlike its mirror images, and spanning 0 to 255.
fn picture() -> Grey {
    Grey::from_fn(61, 46, |x, y| (2 * x + 3 * y) as u8)
}

fn dynamic(grey: &Grey) -> DynamicImage {
    GrayImage::from_raw(grey.width() as u32, grey.height() as u32, grey.pixels().to_vec()).unwrap().into()
}

fn saved(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

#[track_caller]
fn opened(file: &[u8]) -> Grey {
    check(file).unwrap();
    decode(file).unwrap().into_grey()
}

#[track_caller]
fn assert_close(found: &Grey, expected: &Grey, tolerance: u8) {
    assert_eq!((found.width(), found.height()), (expected.width(), expected.height()));
    let worst = found.pixels().iter().zip(expected.pixels()).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
    assert!(worst <= tolerance, "a pixel is off by {worst}");
}

/// Both the quick check and the decoder must refuse it.
#[track_caller]
fn assert_refused(file: &[u8], code: Code, cause: &str) {
    for error in [check(file).unwrap_err(), decode(file).unwrap_err()] {
        assert!(error.code == code && error.detail.contains(cause), "{error:?}");
    }
}
