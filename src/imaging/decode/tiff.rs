//! TIFF: chooses the page that holds the film, and reads the kinds of pixel that `image` does not.

use std::borrow::Cow;
use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, ImageFormat};
use tiff::decoder::{Decoder, DecodingResult};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::colour::Channel;
use super::jpeg::{self, Frame};
use super::limits::{check_size, too_much_memory};
use super::{cut_off, damaged, raster, unsupported};
use crate::error::{Error, Result};
use crate::imaging::Grey;

const MAX_PAGES: usize = 64;
/// A value of the tag Compression.
const JPEG: u16 = 7;

pub fn decode(bytes: &[u8], channel: Channel) -> Result<(Grey, Orientation)> {
    let mut page = Page::largest(bytes)?;
    let kind = page.kind()?;
    if matches!(kind, Kind::Common | Kind::Palette) {
        let (mut grey, orientation) = raster::decode(&page.file_for_image(kind)?, ImageFormat::Tiff, channel)?;
        if kind == Kind::Palette {
            let shades = page.palette(channel)?;
            grey.pixels_mut().iter_mut().for_each(|pixel| *pixel = shades[usize::from(*pixel)]);
        }
        return Ok((grey, orientation));
    }
    let orientation = u8::try_from(page.number(Tag::Orientation)).ok().and_then(Orientation::from_exif);
    let image = page.uncommon_image(kind)?;
    Ok((raster::flatten(image, channel), orientation.unwrap_or(Orientation::NoTransforms)))
}

pub fn check(bytes: &[u8]) -> Result<()> {
    let mut page = Page::largest(bytes)?;
    match page.kind()? {
        kind @ (Kind::Common | Kind::Palette) => raster::check(&page.file_for_image(kind)?, ImageFormat::Tiff),
        _ => Ok(()),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Common,
    Palette,
    GreyAlpha,
    Signed,
    /// Grey of this many bits, with no padding between samples.
    Packed(u8),
    /// JPEG's brightness and two colour differences.
    Ycc,
}

struct Page<'a> {
    bytes: &'a [u8],
    decoder: Decoder<Cursor<&'a [u8]>>,
    is_first: bool,
}

impl<'a> Page<'a> {
    /// The first of the largest pages, since scanners add previews.
    fn largest(bytes: &'a [u8]) -> Result<Self> {
        let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(refusal)?;
        let mut largest = 0;
        let mut size = (0, 0);
        for page in 0..MAX_PAGES {
            let (width, height) = decoder.dimensions().map_err(refusal)?;
            if width as usize * height as usize > size.0 * size.1 {
                (largest, size) = (page, (width as usize, height as usize));
            }
            if !decoder.more_images() {
                break;
            }
            decoder.next_image().map_err(refusal)?;
        }
        check_size(size.0, size.1, 1)?;
        decoder.seek_to_image(largest).map_err(refusal)?;
        let mut page = Self { bytes, decoder, is_first: largest == 0 };
        page.check_pieces(size)?;
        Ok(page)
    }

    /// The decoder sets memory aside by a tile's stated size, and by the size that a piece of JPEG states for itself.
    fn check_pieces(&mut self, image: (usize, usize)) -> Result<()> {
        let mut pieces = self.pieces(Tag::StripOffsets, Tag::StripByteCounts)?;
        let tiles = self.pieces(Tag::TileOffsets, Tag::TileByteCounts)?;
        let (width, height) = self.decoder.chunk_dimensions();
        let (width, height) = if tiles.is_empty() { image } else { (width as usize, height as usize) };
        let bits = usize::from(self.number(Tag::SamplesPerPixel).max(1)) * usize::from(self.number(Tag::BitsPerSample));
        check_size(width, height, bits / 8)?;
        if self.number(Tag::Compression) != JPEG {
            return Ok(());
        }
        let tables = self.decoder.get_tag_u8_vec(Tag::JPEGTables).unwrap_or_default();
        pieces.extend(tiles.into_iter().chain([&tables[..]]));
        // A writer may round a piece up to whole blocks.
        let is_larger = |frame: Frame| frame.width > width + 32 || frame.height > height + 32;
        let mut any_larger = false;
        for piece in pieces {
            let visit = |marker, segment: &[u8]| {
                any_larger |= Frame::parse(marker, segment).is_some_and(is_larger);
                Ok(())
            };
            // Any other damage is the decoder's to find.
            jpeg::headers(piece, visit).ok();
        }
        if any_larger { Err(damaged("its compressed pixels have another size than its header states")) } else { Ok(()) }
    }

    /// The strips or the tiles, unless one runs past the end of the file.
    fn pieces(&mut self, starts: Tag, lengths: Tag) -> Result<Vec<&'a [u8]>> {
        let mut list = |tag| self.decoder.find_tag_unsigned_vec::<usize>(tag).map(Option::unwrap_or_default);
        let pieces = list(starts).map_err(refusal)?.into_iter().zip(list(lengths).map_err(refusal)?);
        pieces.map(|(at, length)| self.bytes.get(at..at.saturating_add(length)).ok_or_else(cut_off)).collect()
    }

    fn kind(&mut self) -> Result<Kind> {
        if self.number(Tag::PhotometricInterpretation) == 3 && self.number(Tag::BitsPerSample) == 8 {
            return Ok(Kind::Palette);
        }
        let interleaved = self.number(Tag::PlanarConfiguration) < 2;
        Ok(match (self.decoder.colortype().map_err(refusal)?, self.number(Tag::SampleFormat)) {
            (ColorType::Gray(16), 2) => Kind::Signed,
            (ColorType::Gray(_), 3) => return Err(unsupported("TIFF with floating-point grey")),
            (ColorType::Gray(bits @ 9..=15), 0 | 1) if self.is_plain_strips() => Kind::Packed(bits),
            (ColorType::Multiband { bit_depth: 8 | 16, num_samples: 2 }, 0 | 1) if interleaved => Kind::GreyAlpha,
            (ColorType::YCbCr(8), _) if interleaved && self.number(Tag::Compression) == JPEG => Kind::Ycc,
            _ => Kind::Common,
        })
    }

    /// `image` reads the first page and no palette, so the header is pointed here and indices are called grey.
    fn file_for_image(&mut self, kind: Kind) -> Result<Cow<'a, [u8]>> {
        let directory = self.decoder.ifd_pointer().ok_or_else(cut_off)?.0 as usize;
        // The widths of a pointer, of the count of entries and of an entry, in BigTIFF and in TIFF.
        let (pointer, count, entry) = if self.bytes[2..4].contains(&43) { (8, 8, 20) } else { (4, 2, 12) };
        let ordered = |value: usize, width: usize| match self.is_big_endian() {
            true => (value as u64).to_be_bytes()[8 - width..].to_vec(),
            false => (value as u64).to_le_bytes()[..width].to_vec(),
        };
        let mut file = Cow::Borrowed(self.bytes);
        if !self.is_first {
            file.to_mut()[pointer..2 * pointer].copy_from_slice(&ordered(directory, pointer));
        }
        if kind == Kind::Palette {
            let tag = ordered(Tag::PhotometricInterpretation.to_u16().into(), 2);
            let mut entries = file.to_mut()[directory + count..].chunks_exact_mut(entry);
            let photometric = entries.find(|entry| entry.starts_with(&tag)).ok_or_else(cut_off)?;
            photometric[entry - pointer..][..2].copy_from_slice(&ordered(1, 2));
        }
        Ok(file)
    }

    fn palette(&mut self, channel: Channel) -> Result<[u8; 256]> {
        let map = self.decoder.get_tag_u16_vec(Tag::ColorMap).map_err(refusal)?;
        let ([red, green, blue], []) = map.as_chunks::<256>() else { return Err(damaged("its palette is incomplete")) };
        Ok(std::array::from_fn(|index| (channel.mix_deep([red[index], green[index], blue[index]]) >> 8) as u8))
    }

    fn uncommon_image(&mut self, kind: Kind) -> Result<DynamicImage> {
        use DynamicImage::{ImageLuma8, ImageLuma16, ImageLumaA8, ImageLumaA16};
        let (width, height) = self.decoder.dimensions().map_err(refusal)?;
        let deep = |samples| ImageBuffer::from_raw(width, height, samples).map(ImageLuma16);
        if let Kind::Packed(bits) = kind {
            let rows = self.pieces(Tag::StripOffsets, Tag::StripByteCounts)?;
            let packed: Vec<_> =
                rows.into_iter().flatten().copied().take(2 * width as usize * height as usize).collect();
            let mut samples = unpack(&packed, width as usize, bits.into());
            samples.truncate(width as usize * height as usize);
            return deep(samples).ok_or_else(cut_off);
        }
        let image = match (kind, self.decoder.read_image().map_err(refusal)?) {
            (Kind::Ycc, DecodingResult::U8(all)) => {
                ImageBuffer::from_raw(width, height, all.into_iter().step_by(3).collect()).map(ImageLuma8)
            }
            (_, DecodingResult::I16(all)) => deep(all.into_iter().map(|value| value.abs_diff(i16::MIN)).collect()),
            (_, DecodingResult::U8(all)) => ImageBuffer::from_raw(width, height, all).map(ImageLumaA8),
            (_, DecodingResult::U16(all)) => ImageBuffer::from_raw(width, height, all).map(ImageLumaA16),
            _ => None,
        };
        image.ok_or_else(|| damaged("its samples don't match their description"))
    }

    /// A tag's first value, or 0.
    fn number(&mut self, tag: Tag) -> u16 {
        self.decoder.find_tag_unsigned_vec(tag).ok().flatten().and_then(|all| all.first().copied()).unwrap_or(0)
    }

    /// Uncompressed, untiled, and with 0 as black.
    fn is_plain_strips(&mut self) -> bool {
        self.number(Tag::Compression) < 2
            && self.number(Tag::TileWidth) == 0
            && self.number(Tag::PhotometricInterpretation) == 1
    }

    fn is_big_endian(&self) -> bool {
        self.bytes[0] == b'M'
    }
}

/// The highest bit comes first, and each row starts on a byte.
fn unpack(bytes: &[u8], width: usize, bits: usize) -> Vec<u16> {
    let sample = |row: &[u8], bit: usize| {
        let word = u32::from_be_bytes(std::array::from_fn(|next| row.get(bit / 8 + next).copied().unwrap_or(0)));
        (word << (bit % 8) >> (32 - bits)) as u16
    };
    bytes.chunks_exact((width * bits).div_ceil(8)).flat_map(|row| (0..width).map(|x| sample(row, x * bits))).collect()
}

fn refusal(cause: TiffError) -> Error {
    match cause {
        TiffError::IoError(_) => cut_off(),
        TiffError::UnsupportedError(cause) => unsupported(format!("this kind of TIFF ({cause})")),
        TiffError::LimitsExceeded => too_much_memory(),
        cause => damaged(cause),
    }
}
