//! BMP. Plain rows go to grey in one pass over the file; the rare packed kinds are left to `image`.

use image::ImageFormat;

use super::colour::{Channel, mix};
use super::limits::check_size;
use super::{cut_off, raster};
use crate::error::Result;
use crate::imaging::Grey;

const FILE_HEADER: usize = 14;

pub fn decode(bytes: &[u8], channel: Channel) -> Result<Grey> {
    let Some(plain) = Plain::read(bytes)? else {
        return Ok(raster::decode(bytes, ImageFormat::Bmp, channel)?.0);
    };
    let [red, green, blue] = channel.weights();
    let weights = [blue, green, red];
    let mut palette = Vec::new();
    mix::<4>(plain.palette, weights, &mut palette);
    let palette: [u8; 256] = std::array::from_fn(|index| palette.get(index).copied().unwrap_or(0));

    let mut pixels = Vec::with_capacity(plain.width * plain.height);
    for y in 0..plain.height {
        let stored = if plain.top_down { y } else { plain.height - 1 - y };
        let row = &plain.rows[stored * plain.stride..][..plain.width * plain.pixel_bytes];
        match plain.pixel_bytes {
            1 => pixels.extend(row.iter().map(|&index| palette[usize::from(index)])),
            3 => mix::<3>(row, weights, &mut pixels),
            _ => mix::<4>(row, weights, &mut pixels),
        }
    }
    Ok(Grey::new(plain.width, plain.height, pixels))
}

pub fn check(bytes: &[u8]) -> Result<()> {
    Plain::read(bytes)?.map_or_else(|| raster::check(bytes, ImageFormat::Bmp), |_| Ok(()))
}

/// Text can start with "BM" too, so the size of the second header must be a known one.
pub fn is_bmp(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BM") && matches!(field(bytes, FILE_HEADER), Ok(12 | 40 | 52 | 56 | 64 | 108 | 124))
}

/// Uncompressed rows of 8, 24 or 32 bits a pixel.
struct Plain<'a> {
    width: usize,
    height: usize,
    top_down: bool,
    pixel_bytes: usize,
    stride: usize,
    palette: &'a [u8],
    rows: &'a [u8],
}

impl<'a> Plain<'a> {
    fn read(bytes: &'a [u8]) -> Result<Option<Self>> {
        let start = field(bytes, 10)? as usize;
        let header = field(bytes, FILE_HEADER)? as usize;
        let bits = field(bytes, 26)? >> 16;
        let compression = field(bytes, 30)?;
        if header < 40 || compression != 0 || !matches!(bits, 8 | 24 | 32) {
            return Ok(None);
        }
        let width = field(bytes, 18)? as usize;
        let signed_height = field(bytes, 22)?.cast_signed();
        let height = signed_height.unsigned_abs() as usize;
        let pixel_bytes = bits as usize / 8;
        check_size(width, height, 1)?;
        let stride = (width * pixel_bytes).next_multiple_of(4);
        // Some writers leave out the last row's padding.
        let rows = bytes.get(start..start + stride * (height - 1) + width * pixel_bytes).ok_or_else(cut_off)?;
        let palette_start = FILE_HEADER + header;
        let palette = bytes.get(palette_start..start.min(palette_start + 4 * 256)).ok_or_else(cut_off)?;
        Ok(Some(Self { width, height, top_down: signed_height < 0, pixel_bytes, stride, palette, rows }))
    }
}

fn field(bytes: &[u8], at: usize) -> Result<u32> {
    bytes.get(at..).and_then(<[u8]>::first_chunk).map(|field| u32::from_le_bytes(*field)).ok_or_else(cut_off)
}
