use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};

use crate::error::{Error, Result};
use crate::imaging::Grey;

/// Lossless, and tuned for speed over size.
pub fn encode_png(grey: &Grey) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write(grey, PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Up))?;
    Ok(bytes)
}

/// `quality` runs from 1 to 100.
pub fn encode_jpeg(grey: &Grey, quality: u8) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write(grey, JpegEncoder::new_with_quality(&mut bytes, quality))?;
    Ok(bytes)
}

fn write(grey: &Grey, encoder: impl ImageEncoder) -> Result<()> {
    let (width, height) = (grey.width() as u32, grey.height() as u32);
    encoder.write_image(grey.pixels(), width, height, ExtendedColorType::L8).map_err(Error::internal)
}
