//! JPEG 2000. The codec sets memory aside for every tile and code block that a stream's headers (T.800 annex A)
//! describe before it reads any, so they are counted first.

use super::pixels::{Layout, Samples};
use crate::error::Result;
use crate::imaging::decode::limits::check_size;
use crate::imaging::decode::{cut_off, damaged, unsupported};

const MAX_TILES: usize = 4096;
const MAX_BLOCKS: usize = 400_000;
const MAX_LAYERS: usize = 128;

const CODING_STYLE: u8 = 0x52;
const COMPONENT_CODING_STYLE: u8 = 0x53;
const START_OF_TILE: u8 = 0x90;
const START_OF_DATA: u8 = 0x93;
const END_OF_STREAM: u8 = 0xD9;

/// For a stream whose [`checked_size`] is the layout's. dicom-rs's own adapter refuses a large film that is well
/// compressed, so its codec is called directly.
pub fn decode(stream: &[u8], layout: Layout) -> Result<Samples> {
    let image = jpeg2k::Image::from_bytes(codestream(stream)?).map_err(damaged)?;
    let planes: Vec<_> = image.components().iter().map(|component| component.data()).collect();
    let count = layout.width * layout.height;
    if planes.len() != layout.components() || planes.iter().any(|plane| plane.len() != count) {
        return Err(damaged("its JPEG 2000 data have another size than their header states"));
    }
    Ok(match (&planes[..], layout.bytes_per_sample) {
        ([grey], 2) => Samples::Words(grey.iter().map(|&sample| sample as u16).collect()),
        _ => Samples::Bytes((0..count).flat_map(|at| planes.iter().map(move |plane| plane[at] as u8)).collect()),
    })
}

/// Width, height and components.
pub fn checked_size(stream: &[u8]) -> Result<[usize; 3]> {
    let stream = &codestream(stream)?[2..];
    let field = |index: usize| number(stream, 6 + 4 * index, 4);
    let right = field(0)?;
    let bottom = field(1)?;
    let components = number(stream, 38, 2)?;
    let sampling = stream.get(40..40 + 3 * components).ok_or_else(cut_off)?;
    if sampling.chunks(3).any(|component| component[1..] != [1, 1]) {
        return Err(unsupported("subsampled JPEG 2000"));
    }
    let (width, height) = (right.saturating_sub(field(2)?), bottom.saturating_sub(field(3)?));
    let tiles = right.div_ceil(field(4)?.max(1)).saturating_mul(bottom.div_ceil(field(5)?.max(1)));
    // The codec holds 32 bits a sample.
    check_size(width, height, 4 * components)?;
    if tiles > MAX_TILES || !divisions_are_few(stream, width * height * components)? {
        return Err(unsupported("JPEG 2000 divided into so many tiles, blocks or layers"));
    }
    Ok([width, height, components])
}

/// Without any JP2 wrapper, which could lead the codec to another stream than the one that was checked.
fn codestream(bytes: &[u8]) -> Result<&[u8]> {
    let start = bytes.windows(4).position(|markers| markers == [0xFF, 0x4F, 0xFF, 0x51]).ok_or_else(cut_off)?;
    Ok(&bytes[start..])
}

/// Walks the main header and every tile's, since each may set a coding style.
fn divisions_are_few(stream: &[u8], samples: usize) -> Result<bool> {
    let mut at = 0;
    let mut tile_end = None;
    loop {
        match number(stream, at + 1, 1)? as u8 {
            END_OF_STREAM => return Ok(true),
            START_OF_DATA => {
                // A last tile need not state its length.
                let Some(end) = tile_end.take().filter(|&end| end > at) else {
                    return stream[at..]
                        .windows(2)
                        .rfind(|pair| pair == &[0xFF, END_OF_STREAM])
                        .map(|_| true)
                        .ok_or_else(cut_off);
                };
                at = end;
                continue;
            }
            START_OF_TILE => tile_end = Some(at + number(stream, at + 6, 4)?),
            CODING_STYLE if number(stream, at + 6, 2)? > MAX_LAYERS => return Ok(false),
            CODING_STYLE if blocks(stream, at + 4, at + 9, samples)? > MAX_BLOCKS => return Ok(false),
            COMPONENT_CODING_STYLE if blocks(stream, at + 5, at + 6, samples)? > MAX_BLOCKS => return Ok(false),
            _ => {}
        }
        at += 2 + number(stream, at + 2, 2)?;
    }
}

/// About how many code blocks a coding style makes. Sizes are powers of two, and a precinct bounds its blocks.
fn blocks(stream: &[u8], flags_at: usize, style_at: usize, samples: usize) -> Result<usize> {
    let style = |offset| number(stream, style_at + offset, 1);
    let levels = style(0)?;
    let across = style(1)? + 2;
    let down = style(2)? + 2;
    let has_precincts = number(stream, flags_at, 1)? & 1 == 1;
    let at_level = |level| {
        let precinct = if has_precincts { style(5 + level)? } else { 0xFF };
        let block = across.min((precinct & 15).saturating_sub(1)) + down.min((precinct >> 4).saturating_sub(1));
        Ok(samples.unbounded_shr((2 * (levels - level) + block) as u32))
    };
    (0..=levels).map(at_level).sum()
}

fn number(stream: &[u8], at: usize, width: usize) -> Result<usize> {
    let bytes = stream.get(at..at + width).ok_or_else(cut_off)?;
    Ok(bytes.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}
