//! Images to files.

use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;
use png::ColorType;

use crate::error::{Error, Result};
use crate::imaging::Grey;

/// Lossless, and tuned for speed over size.
pub fn encode_png(grey: &Grey) -> Result<Vec<u8>> {
    png([grey.width(), grey.height()], ColorType::Grayscale, |y, row| row.copy_from_slice(grey.row(y)))
}

/// The same in colour, without ever holding the whole picture: `paint` fills the row of a given number.
pub fn encode_colour_png(size: [usize; 2], paint: impl Fn(usize, &mut [[u8; 3]]) + Sync) -> Result<Vec<u8>> {
    png(size, ColorType::Rgb, |y, row| paint(y, row.as_chunks_mut().0))
}

/// `quality` runs from 1 to 100.
pub fn encode_jpeg(grey: &Grey, quality: u8) -> Result<Vec<u8>> {
    let (mut bytes, width, height) = (Vec::new(), grey.width() as u32, grey.height() as u32);
    let mut encoder = JpegEncoder::new_with_quality(&mut bytes, quality);
    encoder.encode(grey.pixels(), width, height, ExtendedColorType::L8).map_err(Error::internal)?;
    Ok(bytes)
}

/// Compressing takes longest, so the next band of rows is painted and filtered meanwhile, which `png` itself can't do.
fn png([width, height]: [usize; 2], colour: ColorType, paint: impl Fn(usize, &mut [u8]) + Sync) -> Result<Vec<u8>> {
    const BAND: usize = 64;
    /// Marks a row that is stored as its difference from the one above.
    const UP: u8 = 2;
    let [mut above, mut row] = [(); 2].map(|()| vec![0u8; width * colour.samples()]);
    let mut prepare = |top: usize, band: &mut Vec<u8>| {
        band.clear();
        for y in top..height.min(top + BAND) {
            paint(y, &mut row);
            band.push(UP);
            band.extend(row.iter().zip(&above).map(|(value, above)| value.wrapping_sub(*above)));
            std::mem::swap(&mut above, &mut row);
        }
    };
    let mut file = Vec::new();
    let mut encode = || {
        let (mut compressor, mut ready, mut next) = (fdeflate::Compressor::new(Vec::new())?, Vec::new(), Vec::new());
        for top in (0..height + BAND).step_by(BAND) {
            rayon::join(|| compressor.write_data(&ready), || prepare(top, &mut next)).0?;
            std::mem::swap(&mut ready, &mut next);
        }
        let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
        encoder.set_color(colour);
        let mut writer = encoder.write_header()?;
        writer.write_chunk(png::chunk::IDAT, &compressor.finish()?)?;
        writer.finish()
    };
    encode().map_err(Error::internal)?;
    Ok(file)
}
