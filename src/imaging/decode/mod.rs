//! Image files to grey films, and back.

use image::ImageEncoder;

use super::Grey;
use crate::error::{Code, Error, Result};

/// An image as a viewer shows it.
#[derive(Clone, Debug)]
pub struct Film {
    pub grey: Grey,
}

/// Refuses what [`decode`] is sure to refuse, without decoding the pixels.
pub fn check(bytes: &[u8]) -> Result<()> {
    image::guess_format(bytes).map(drop).map_err(|cause| Error::new(Code::NotAnImage, cause.to_string()))
}

pub fn decode(bytes: &[u8]) -> Result<Film> {
    check(bytes)?;
    let image = image::load_from_memory(bytes).map_err(|cause| Error::new(Code::CorruptImage, cause.to_string()))?;
    Ok(Film { grey: Grey::new(image.width() as usize, image.height() as usize, image.into_luma8().into_raw()) })
}

pub fn encode_png(grey: &Grey) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    image::codecs::png::PngEncoder::new(&mut bytes)
        .write_image(grey.pixels(), grey.width() as u32, grey.height() as u32, image::ExtendedColorType::L8)
        .map_err(Error::internal)?;
    Ok(bytes)
}
