//! Compressed pixel data. A stream states a size of its own, which the codecs trust, so it is checked here first.

use std::borrow::Cow;

use dicom_dictionary_std::uids;
use dicom_encoding::TransferSyntax;
use dicom_encoding::adapters::{PixelDataObject, RawPixelData};

use super::file::syntax;
use super::pixels::{Layout, Samples};
use crate::error::Result;
use crate::imaging::decode::colour::Channel;
use crate::imaging::decode::jpeg::{self, Frame};
use crate::imaging::decode::{cut_off, damaged, unsupported};

/// The codec sets memory aside for every JPEG 2000 tile before it reads any.
const MAX_TILES: usize = 4096;

pub struct Compressed<'a> {
    stream: Cow<'a, [u8]>,
    codec: Codec,
    layout: Layout,
}

enum Codec {
    LossyJpeg,
    JpegLs,
    /// One of dicom-rs's, by the UID of its transfer syntax.
    Adapter(&'static str),
}

impl<'a> Compressed<'a> {
    pub fn new(fragments: &[&'a [u8]], syntax: &'static TransferSyntax, mut layout: Layout) -> Result<Self> {
        let stream = if let [only] = fragments { Cow::Borrowed(*only) } else { fragments.concat().into() };
        let (codec, size) = match syntax.uid() {
            uids::RLE_LOSSLESS => (Codec::Adapter(uids::RLE_LOSSLESS), None),
            uids::JPEG2000 | uids::JPEG2000_LOSSLESS => {
                (Codec::Adapter(uids::JPEG2000), Some(jpeg_2000_size(&stream)?))
            }
            _ if stream.starts_with(&[0xFF, 0xD8]) => {
                let frame = Frame::read(&stream)?;
                let codec = if frame.is_jpeg_ls() {
                    Codec::JpegLs
                } else if frame.is_lossless() {
                    // This codec's output follows the stream's precision, whatever the data set says.
                    layout.bytes_per_sample = if frame.bits == 8 { 1 } else { 2 };
                    Codec::Adapter(uids::JPEG_LOSSLESS)
                } else {
                    frame.lossy().map(|_| Codec::LossyJpeg)?
                };
                if frame.components > 1 && (frame.is_jpeg_ls() || frame.bits != 8) {
                    return Err(unsupported("colour in JPEG-LS or in deep lossless JPEG"));
                }
                (codec, Some([frame.width, frame.height, frame.components]))
            }
            _ => return Err(unsupported(format!("this DICOM compression ({})", syntax.name()))),
        };
        if size.is_some_and(|size| size != [layout.width, layout.height, layout.components()]) {
            return Err(damaged("its compressed pixels have another size than its DICOM header states"));
        }
        Ok(Self { stream, codec, layout })
    }

    /// Colour comes interleaved, except from lossy JPEG, which gives `channel` alone.
    pub fn decode(&self, channel: Channel) -> Result<Samples> {
        match self.codec {
            Codec::LossyJpeg => Ok(Samples::Bytes(jpeg::decode(&self.stream, channel)?.0.into_pixels())),
            Codec::JpegLs => match jpegls::decode(&self.stream, self.layout.width as u32, self.layout.height as u32) {
                Ok((words, ..)) => Ok(Samples::Words(words)),
                Err(jpegls::CodecError::Unsupported(what)) => {
                    Err(unsupported(format!("this kind of JPEG-LS ({what})")))
                }
                Err(cause) => Err(damaged(cause)),
            },
            Codec::Adapter(uid) => {
                let adapter = syntax(uid)?.pixel_data_reader().expect("Cargo.toml turns this codec on");
                let mut bytes = Vec::new();
                adapter.decode_frame(self, 0, &mut bytes).map_err(damaged)?;
                Ok(match self.layout.bytes_per_sample {
                    1 => Samples::Bytes(bytes),
                    _ => Samples::Words(bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect()),
                })
            }
        }
    }
}

/// Width, height and components from the SIZ segment (T.800 A.5.1), which a JP2 wrapper may precede.
fn jpeg_2000_size(stream: &[u8]) -> Result<[usize; 3]> {
    let start = stream.windows(4).position(|markers| markers == [0xFF, 0x4F, 0xFF, 0x51]).ok_or_else(cut_off)?;
    let segment = stream.get(start + 8..start + 42).ok_or_else(cut_off)?;
    let fields = segment.as_chunks().0;
    let [right, bottom, left, top, tile_width, tile_height] =
        std::array::from_fn(|index| u32::from_be_bytes(fields[index]) as usize);
    let components = usize::from(u16::from_be_bytes([segment[32], segment[33]]));
    let sampling = stream.get(start + 42..start + 42 + 3 * components).ok_or_else(cut_off)?;
    if sampling.chunks(3).any(|component| component[1..] != [1, 1]) {
        return Err(unsupported("subsampled JPEG 2000"));
    }
    if right.div_ceil(tile_width.max(1)).saturating_mul(bottom.div_ceil(tile_height.max(1))) > MAX_TILES {
        return Err(unsupported(format!("JPEG 2000 with over {MAX_TILES} tiles")));
    }
    if !stream.windows(2).rev().any(|pair| pair == [0xFF, 0xD9]) {
        return Err(cut_off());
    }
    Ok([right.saturating_sub(left), bottom.saturating_sub(top), components])
}

/// How dicom-rs's codecs see the stream: one frame in one fragment.
impl PixelDataObject for Compressed<'_> {
    fn transfer_syntax_uid(&self) -> &str {
        if let Codec::Adapter(uid) = self.codec { uid } else { "" }
    }

    fn rows(&self) -> Option<u16> {
        self.layout.height.try_into().ok()
    }

    fn cols(&self) -> Option<u16> {
        self.layout.width.try_into().ok()
    }

    fn samples_per_pixel(&self) -> Option<u16> {
        self.layout.components().try_into().ok()
    }

    fn bits_allocated(&self) -> Option<u16> {
        (8 * self.layout.bytes_per_sample).try_into().ok()
    }

    fn bits_stored(&self) -> Option<u16> {
        Some(self.layout.bits_stored)
    }

    fn photometric_interpretation(&self) -> Option<&str> {
        None
    }

    fn number_of_frames(&self) -> Option<u32> {
        Some(1)
    }

    fn number_of_fragments(&self) -> Option<u32> {
        Some(1)
    }

    fn fragment(&self, index: usize) -> Option<Cow<'_, [u8]>> {
        (index == 0).then_some(Cow::Borrowed(&self.stream))
    }

    fn offset_table(&self) -> Option<Cow<'_, [u32]>> {
        None
    }

    fn raw_pixel_data(&self) -> Option<RawPixelData> {
        Some(RawPixelData { fragments: vec![self.stream.to_vec()].into(), offset_table: Default::default() })
    }
}
