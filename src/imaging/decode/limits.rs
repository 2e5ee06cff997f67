//! Sizes past which a file is refused before any memory is set aside for it.

use super::damaged;
use crate::error::{Code, Error, Result};

pub const MAX_IMAGE_BYTES: usize = 256 << 20;
pub const MAX_IMAGE_PIXELS: usize = 80_000_000;
pub const MAX_SIDE: usize = 20_000;
/// What the samples may take before they become grey: it binds only for 16-bit colour.
const MAX_SAMPLE_BYTES: usize = 4 * MAX_IMAGE_PIXELS;

pub fn check_size(width: usize, height: usize, bytes_per_pixel: usize) -> Result<()> {
    if width == 0 || height == 0 {
        return Err(damaged("it states a width or height of 0"));
    }
    let most = MAX_IMAGE_PIXELS.min(MAX_SAMPLE_BYTES / bytes_per_pixel.max(1));
    if width.max(height) > MAX_SIDE || width * height > most {
        let limit = format!("{} megapixels and {MAX_SIDE} pixels a side", most / 1_000_000);
        return Err(too_large(format!("the image has {width} x {height} pixels, and the limit is {limit}")));
    }
    Ok(())
}

pub fn too_much_memory() -> Error {
    too_large("the image needs more memory than any film does")
}

pub fn too_large(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::TooLarge, format!("{cause}: export the film again at a smaller size"))
}
