//! Image files to grey films, and back.

mod bmp;
mod colour;
mod dicom;
mod format;
mod jpeg;
mod limits;
mod raster;
mod resolution;
mod tiff;
mod tone;
mod webp;

use std::fmt::Display;
use std::panic::{UnwindSafe, catch_unwind};

use image::metadata::Orientation;
use image::{DynamicImage, GrayImage, ImageFormat};

use self::colour::Channel;
pub use self::dicom::{DicomHeader, DicomIds, DicomPatient, MAX_AGE};
use self::format::Format;
pub(super) use self::jpeg::Scan;
pub use self::limits::{MAX_IMAGE_BYTES, MAX_IMAGE_PIXELS};
use super::{Grey, Pyramid, SpacingTags};
use crate::error::{Code, Error, Result};

/// An image as a viewer shows it. Only a DICOM file has spacing tags, an aspect and a patient.
#[derive(Clone, Debug)]
pub struct Film {
    pub pyramid: Pyramid<'static>,
    pub spacing_tags: SpacingTags,
    /// A pixel's height over its width, where the file says.
    pub pixel_aspect: Option<f64>,
    /// The width and height that other programs give a pixel, by the file's dots per inch or tags. Never a true scale.
    pub nominal_pixel_mm: Option<[f64; 2]>,
    pub patient: DicomPatient,
    pub ids: DicomIds,
}

/// What a DICOM file's tags say of its [`Film`].
#[derive(Clone, Debug, Default)]
pub struct Tags {
    pub spacing_tags: SpacingTags,
    pub pixel_aspect: Option<f64>,
    pub patient: DicomPatient,
    pub ids: DicomIds,
}

impl Film {
    fn new(pyramid: Pyramid<'static>, Tags { spacing_tags, pixel_aspect, patient, ids }: Tags) -> Self {
        Self { pyramid, spacing_tags, pixel_aspect, nominal_pixel_mm: None, patient, ids }
    }

    /// Every pixel. A large JPEG is decoded again for this, so ask the pyramid where less will do.
    pub fn grey(&self) -> &Grey {
        self.pyramid.image()
    }

    pub fn into_grey(self) -> Grey {
        self.pyramid.into_image()
    }

    pub fn tags(&self) -> Tags {
        let Self { spacing_tags, pixel_aspect, .. } = *self;
        Tags { spacing_tags, pixel_aspect, patient: self.patient.clone(), ids: self.ids.clone() }
    }
}

impl From<Grey> for Film {
    fn from(grey: Grey) -> Self {
        Self::new(Pyramid::owning(grey), Tags::default())
    }
}

/// Refuses what [`decode`] is sure to refuse, without decoding the pixels.
pub fn check(bytes: &[u8]) -> Result<()> {
    guarded(|| match Format::of(bytes)? {
        Format::Jpeg => jpeg::check(bytes),
        Format::Dicom => dicom::check(bytes),
        Format::Bmp => bmp::check(bytes),
        Format::Tiff => tiff::check(bytes),
        Format::Png => raster::check(bytes, ImageFormat::Png),
        Format::WebP => raster::check(bytes, ImageFormat::WebP),
    })
}

/// As much as can be read of a file's tags, even if the file is damaged or its pixels can't be decoded.
pub fn read_tags(bytes: &[u8]) -> Tags {
    let read = || if let Format::Dicom = Format::of(bytes)? { dicom::read_tags(bytes) } else { Ok(Tags::default()) };
    guarded(read).unwrap_or_default()
}

/// Reads any supported file; colour becomes its brightness.
pub fn decode(bytes: &[u8]) -> Result<Film> {
    decode_channel(bytes, Channel::Luma)
}

/// Like [`decode`], but keeps a colour photograph's green channel, where vessels stand out best.
pub fn decode_green(bytes: &[u8]) -> Result<Film> {
    decode_channel(bytes, Channel::Green)
}

fn decode_channel(bytes: &[u8], channel: Channel) -> Result<Film> {
    guarded(|| {
        let format = Format::of(bytes)?;
        let upright = |(grey, orientation)| Pyramid::owning(oriented(grey, orientation));
        let pyramid = match format {
            Format::Dicom => return dicom::decode(bytes, channel),
            Format::Jpeg => jpeg::decode_file(bytes, channel)?,
            Format::Bmp => Pyramid::owning(bmp::decode(bytes, channel)?),
            Format::Tiff => upright(tiff::decode(bytes, channel)?),
            Format::Png => upright(raster::decode(bytes, ImageFormat::Png, channel)?),
            Format::WebP => upright(raster::decode(bytes, ImageFormat::WebP, channel)?),
        };
        Ok(Film { nominal_pixel_mm: resolution::pixel_mm(&format, bytes), ..Film::new(pyramid, Tags::default()) })
    })
}

fn oriented(grey: Grey, orientation: Orientation) -> Grey {
    let buffer = GrayImage::from_raw(grey.width() as u32, grey.height() as u32, grey.into_pixels());
    let mut image = DynamicImage::from(buffer.expect("a grey image fills its rectangle"));
    image.apply_orientation(orientation);
    Grey::new(image.width() as usize, image.height() as usize, image.into_bytes())
}

/// Some decoders panic on damaged input, which is the file's fault and not the server's.
fn guarded<T>(read: impl FnOnce() -> Result<T> + UnwindSafe) -> Result<T> {
    catch_unwind(read).unwrap_or_else(|_| Err(damaged("its data make no sense")))
}

fn damaged(cause: impl Display) -> Error {
    let cause = cause.to_string();
    let detail = format!("the image is cut off or damaged ({}): export or copy it again", cause.trim());
    Error::new(Code::CorruptImage, detail)
}

fn cut_off() -> Error {
    Error::new(Code::CorruptImage, "the file is cut off before the end of the image: export or copy it again")
}

fn unsupported(what: impl Display) -> Error {
    let detail = format!("{what} can't be read: export the film as one PNG, JPEG or uncompressed DICOM image");
    Error::new(Code::UnsupportedImage, detail)
}
