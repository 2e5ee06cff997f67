//! JPEG in its lossy and lossless kinds, and JPEG-LS.
//!
//! The usual lossy kind has a decoder of our own, since no quick crate decodes at a reduced size; zune-jpeg reads the
//! rest. For the lossless kinds, the crates that build without cmake take over twice as long as ours. The tests hold
//! each of our decoders to another program's.

mod bits;
mod block;
mod huffman;
pub mod jpeg_ls;
pub mod lossless;
mod markers;
mod sequential;
#[cfg(test)]
mod tests;

use image::metadata::Orientation;
use zune_core::bytestream::ZCursor;
use zune_core::colorspace::ColorSpace;
use zune_core::options::DecoderOptions;
use zune_jpeg::JpegDecoder;

pub use self::markers::{Frame, headers};
pub use self::sequential::Scan;
use super::colour::{Channel, mix};
use super::limits::MAX_SIDE;
use super::{damaged, oriented};
use crate::error::{Error, Result};
use crate::imaging::{Grey, Pyramid};

/// A large film is first decoded at the smallest size that has this many pixels, which is all that tracing reads of
/// a head of the usual size.
const LEAST_PIXELS: usize = 1_000_000;

/// A JPEG file as a viewer shows it.
pub fn decode_file(bytes: &[u8], channel: Channel) -> Result<Pyramid<'static>> {
    let jpeg = Lossy::open(bytes, channel)?;
    let orientation = jpeg.decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
    let orientation = orientation.unwrap_or(Orientation::NoTransforms);
    let Frame { width, height, .. } = jpeg.frame;
    let level = (1..=Scan::LAST_LEVEL).rfind(|level| (width >> level) * (height >> level) >= LEAST_PIXELS);
    let reduced = |level| {
        let scan = jpeg.scan().filter(|_| orientation == Orientation::NoTransforms)?;
        let image = scan.decode(level)?;
        Some(Pyramid::of_jpeg(scan, level, image))
    };
    match level.and_then(reduced) {
        Some(pyramid) => Ok(pyramid),
        None => Ok(Pyramid::owning(oriented(jpeg.decode()?, orientation))),
    }
}

/// A lossy stream inside another file, which has its own way to state an orientation.
pub fn decode(bytes: &[u8], channel: Channel) -> Result<Grey> {
    Lossy::open(bytes, channel)?.decode()
}

pub fn check(bytes: &[u8]) -> Result<()> {
    Frame::read(bytes)?.lossy().map(drop)
}

/// A lossy stream whose headers have been read.
struct Lossy<'a> {
    bytes: &'a [u8],
    channel: Channel,
    frame: Frame,
    decoder: JpegDecoder<ZCursor<&'a [u8]>>,
}

impl<'a> Lossy<'a> {
    fn open(bytes: &'a [u8], channel: Channel) -> Result<Self> {
        let frame = Frame::read(bytes)?.lossy()?;
        // Stray bytes among the headers are harmless.
        let options = DecoderOptions::default().set_max_width(MAX_SIDE).set_max_height(MAX_SIDE).set_strict_mode(false);
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
        decoder.decode_headers().map_err(damaged)?;
        Ok(Self { bytes, channel, frame, decoder })
    }

    /// Whether the first component is the wanted grey, so that the colour planes cost almost nothing.
    fn is_first_component_enough(&self) -> bool {
        match self.decoder.input_colorspace() {
            Some(ColorSpace::Luma) => true,
            Some(ColorSpace::YCbCr) => self.channel == Channel::Luma && self.frame.has_usual_sampling,
            _ => false,
        }
    }

    fn scan(&self) -> Option<Scan> {
        self.is_first_component_enough().then(|| Scan::read(self.bytes, self.frame))?
    }

    fn decode(mut self) -> Result<Grey> {
        if let Some(grey) = self.scan().and_then(|scan| scan.decode(0)) {
            return Ok(grey);
        }
        let Frame { width, height, .. } = self.frame;
        let is_direct = self.is_first_component_enough();
        let (space, samples_per_pixel) = if is_direct { (ColorSpace::Luma, 1) } else { (ColorSpace::RGB, 3) };
        // A lenient decoder would paint a gap in a scan grey.
        self.decoder.set_options(self.decoder.options().set_strict_mode(true).jpeg_set_out_colorspace(space));
        if self.decoder.output_buffer_size() != Some(width * height * samples_per_pixel) {
            return Err(damaged("its headers disagree"));
        }
        let mut pixels = vec![0; width * height * samples_per_pixel];
        self.decoder.decode_into(&mut pixels).map_err(damaged)?;
        if !is_direct {
            let rgb = std::mem::take(&mut pixels);
            mix::<3>(&rgb, self.channel.weights(), &mut pixels);
        }
        Ok(Grey::new(width, height, pixels))
    }
}

fn bad_header() -> Error {
    damaged("a header of its compressed pixels makes no sense")
}

fn bad_code() -> Error {
    damaged("its compressed pixels make no sense")
}
