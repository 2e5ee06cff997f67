//! Images to files.

mod deflate;

use png::ColorType;
use rayon::prelude::*;

use self::deflate::Part;
use crate::error::{Error, Result};
use crate::imaging::Grey;

/// Lossless, and tuned for speed over size.
pub fn encode_png(grey: &Grey) -> Result<Vec<u8>> {
    png([grey.width(), grey.height()], ColorType::Grayscale, &|y, row| row.copy_from_slice(grey.row(y)))
}

/// The same in colour, without ever holding the whole picture: `paint` fills the row of a given number.
pub fn encode_colour_png(size: [usize; 2], paint: impl Fn(usize, &mut [[u8; 3]]) + Sync) -> Result<Vec<u8>> {
    png(size, ColorType::Rgb, &|y, row| paint(y, row.as_chunks_mut().0))
}

/// `quality` runs from 1 to 100.
pub fn encode_jpeg(grey: &Grey, quality: u8) -> Result<Vec<u8>> {
    jpeg(grey.pixels(), [grey.width(), grey.height()], jpeg_encoder::ColorType::Luma, quality)
}

/// The same in colour, with `paint` as for [`encode_colour_png`].
pub fn encode_colour_jpeg(
    size: [usize; 2],
    paint: impl Fn(usize, &mut [[u8; 3]]) + Sync,
    quality: u8,
) -> Result<Vec<u8>> {
    let mut pixels = vec![[0; 3]; size[0] * size[1]];
    pixels.par_chunks_mut(size[0]).enumerate().for_each(|(y, row)| paint(y, row));
    jpeg(pixels.as_flattened(), size, jpeg_encoder::ColorType::Rgb, quality)
}

fn jpeg(samples: &[u8], size: [usize; 2], colour: jpeg_encoder::ColorType, quality: u8) -> Result<Vec<u8>> {
    let [width, height] = size.map(|side| u16::try_from(side).map_err(Error::internal));
    let mut file = Vec::new();
    jpeg_encoder::Encoder::new(&mut file, quality).encode(samples, width?, height?, colour).map_err(Error::internal)?;
    Ok(file)
}

/// Bands of rows are painted and compressed side by side, which `png` itself can't do.
fn png(size: [usize; 2], colour: ColorType, paint: &(dyn Fn(usize, &mut [u8]) + Sync)) -> Result<Vec<u8>> {
    const BAND: usize = 128;
    /// Marks a row that is stored as its difference from the one above.
    const UP: u8 = 2;
    let [width, height] = size;
    let compress = |top: usize| {
        let [mut above, mut row] = [(); 2].map(|()| vec![0u8; width * colour.samples()]);
        if top > 0 {
            paint(top - 1, &mut above);
        }
        let mut part = Part::new(BAND * row.len());
        for y in top..height.min(top + BAND) {
            paint(y, &mut row);
            subtract_from(&row, &mut above);
            part.write(&[UP]);
            part.write(&above);
            std::mem::swap(&mut above, &mut row);
        }
        part
    };
    let pieces = deflate::stream((0..height).into_par_iter().step_by(BAND).map(compress).collect());

    let mut file = Vec::with_capacity(pieces.iter().map(|piece| piece.len() + 12).sum::<usize>() + 64);
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(colour);
    let mut writer = encoder.write_header().map_err(Error::internal)?;
    pieces.into_iter().try_for_each(|piece| writer.write_chunk(png::chunk::IDAT, &piece)).map_err(Error::internal)?;
    writer.finish().map_err(Error::internal)?;
    Ok(file)
}

/// Leaves the differences in `above`.
fn subtract_from(row: &[u8], above: &mut [u8]) {
    for (above, value) in above.iter_mut().zip(row) {
        *above = value.wrapping_sub(*above);
    }
}
