//! The headers that lossy JPEG, lossless JPEG and JPEG-LS share.

use super::bad_code;
use crate::error::Result;
use crate::imaging::decode::limits::check_size;
use crate::imaging::decode::{cut_off, damaged, unsupported};

pub const HUFFMAN_TABLES: u8 = 0xC4;
pub const QUANTISATION_TABLES: u8 = 0xDB;
pub const RESTART_INTERVAL: u8 = 0xDD;
const START_OF_SCAN: u8 = 0xDA;
const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];

/// Shows `visit` each marker and its segment up to the first scan. Gives that scan's header, and all that follows it.
pub fn headers(mut rest: &[u8], mut visit: impl FnMut(u8, &[u8]) -> Result<()>) -> Result<(&[u8], &[u8])> {
    loop {
        rest = match *rest {
            [0xFF, marker @ (0xC0..=0xCF | 0xDA..=0xFE), high, low, ref after @ ..] => {
                let length = usize::from(u16::from_be_bytes([high, low])).saturating_sub(2);
                let (segment, after) = after.split_at_checked(length).ok_or_else(cut_off)?;
                if marker == START_OF_SCAN {
                    return Ok((segment, after));
                }
                visit(marker, segment).map(|()| after)?
            }
            [_, ref after @ ..] => after,
            [] => return Err(cut_off()),
        };
    }
}

/// The data after the restart marker that comes before part `index` of a scan. The first part has none.
pub fn after_restart(data: &[u8], index: usize) -> Result<&[u8]> {
    let Some(number) = index.checked_sub(1) else { return Ok(data) };
    let after_fill = &data[data.iter().take_while(|&&byte| byte == 0xFF).count()..];
    after_fill.strip_prefix(&[0xD0 + (number % 8) as u8]).ok_or_else(bad_code)
}

/// The frame header.
#[derive(Clone, Copy)]
pub struct Frame {
    marker: u8,
    pub bits: u8,
    pub width: usize,
    pub height: usize,
    pub components: usize,
    /// 4:4:4, 4:2:2 or 4:2:0. With any other, zune-jpeg miscounts the rows if it is asked for luma alone.
    pub has_usual_sampling: bool,
    is_sampled_in_thirds: bool,
}

impl Frame {
    /// Also makes sure that the size is within the limits and that the stream reaches its end marker.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let mut frame = None;
        let (_, rest) = headers(bytes, |marker, segment| {
            let Some(found) = Self::parse(marker, segment) else { return Ok(()) };
            check_size(found.width, found.height, found.components)?;
            frame.replace(found).map_or(Ok(()), |_| Err(damaged("it has two frame headers")))
        })?;
        // Coded data never hold this pair. Searching backwards finds it at once, even behind a trailer.
        if !rest.windows(2).rev().any(|pair| pair == END_OF_IMAGE) {
            return Err(cut_off());
        }
        frame.ok_or_else(|| damaged("it has no frame header"))
    }

    pub fn is_lossless(self) -> bool {
        self.marker == 0xC3
    }

    pub fn is_jpeg_ls(self) -> bool {
        self.marker == 0xF7
    }

    /// Refuses the kinds that [`decode`](super::decode) can't read.
    pub fn lossy(self) -> Result<Self> {
        match (self.marker, self.bits) {
            (0xC0..=0xC2, 8) if self.is_sampled_in_thirds => {
                Err(unsupported("JPEG that is subsampled by three across"))
            }
            (0xC0..=0xC2, 8) => Ok(self),
            (0xC0..=0xC2, bits) => Err(unsupported(format!("{bits}-bit lossy JPEG"))),
            (0xC3 | 0xF7, _) => Err(unsupported("lossless JPEG or JPEG-LS outside DICOM")),
            _ => Err(unsupported("arithmetic-coded or hierarchical JPEG")),
        }
    }

    pub fn parse(marker: u8, segment: &[u8]) -> Option<Self> {
        let &[bits, h0, h1, w0, w1, components] = segment.first_chunk()?;
        let (width, height) = (u16::from_be_bytes([w0, w1]).into(), u16::from_be_bytes([h0, h1]).into());
        let is_frame = matches!(marker, 0xC0..=0xC3 | 0xC5..=0xC7 | 0xC9..=0xCB | 0xCD..=0xCF | 0xF7);
        let has_usual_sampling = matches!(segment[6..], [_, 0x11 | 0x21 | 0x22, _, _, 0x11, _, _, 0x11, _]);
        let is_sampled_in_thirds = segment[6..].iter().skip(1).step_by(3).any(|factors| factors >> 4 == 3);
        is_frame.then_some(Self {
            marker,
            bits,
            width,
            height,
            components: components.into(),
            has_usual_sampling,
            is_sampled_in_thirds,
        })
    }
}
