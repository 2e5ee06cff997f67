//! Finds the pixel data, checks them against their description, and gives one sample a pixel.

use dicom_core::VR;
use dicom_dictionary_std::tags;
use dicom_encoding::TransferSyntax;

use super::codec::Compressed;
use super::dataset::Dataset;
use crate::error::{Code, Error, Result};
use crate::imaging::decode::colour::{Channel, mix};
use crate::imaging::decode::limits::check_size;
use crate::imaging::decode::{cut_off, damaged, unsupported};

pub struct Pixels<'a> {
    pub layout: Layout,
    dataset: &'a Dataset<'a>,
    compressed: Option<Compressed<'a>>,
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub width: usize,
    pub height: usize,
    pub colour: Colour,
    pub bytes_per_sample: usize,
    pub bits_stored: u16,
    /// Unused bits below the stored ones.
    pub shift: u16,
    pub signed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Colour {
    Grey,
    Rgb,
    /// Brightness, then two colour differences.
    Ybr,
}

pub enum Samples {
    Bytes(Vec<u8>),
    Words(Vec<u16>),
}

impl<'a> Pixels<'a> {
    pub fn find(dataset: &'a Dataset<'a>, syntax: &'static TransferSyntax) -> Result<Self> {
        let native = dataset.bytes(tags::PIXEL_DATA);
        if native.is_none() && dataset.fragments.is_empty() {
            return Err(no_pixels(dataset));
        }
        if let Some(frames) = dataset.number(tags::NUMBER_OF_FRAMES).filter(|&frames| frames > 1.0) {
            return Err(unsupported(format!("a DICOM file with several frames ({frames})")));
        }
        let mut layout = Layout::read(dataset)?;
        let compressed = match native {
            Some(_) if dataset.code(tags::PHOTOMETRIC_INTERPRETATION) == Some("YBR_FULL_422") => {
                return Err(unsupported("uncompressed DICOM with subsampled colour"));
            }
            Some(bytes) if bytes.len() < layout.samples() * layout.bytes_per_sample => return Err(cut_off()),
            Some(_) => None,
            None => {
                // Codecs give the stored bits alone.
                layout.shift = 0;
                Some(Compressed::new(&dataset.fragments[1..], syntax, layout)?)
            }
        };
        Ok(Self { layout, dataset, compressed })
    }

    pub fn samples(&self, channel: Channel) -> Result<Samples> {
        let (samples, planar) = match &self.compressed {
            Some(compressed) => (compressed.decode(channel)?, false),
            None => (self.native(), self.dataset.word(tags::PLANAR_CONFIGURATION) == Some(1)),
        };
        let count = self.layout.width * self.layout.height;
        let channel_weights = if self.layout.colour == Colour::Ybr { [256, 0, 0] } else { channel.weights() };
        Ok(match samples {
            Samples::Bytes(mut colour) if colour.len() == 3 * count => {
                if planar {
                    colour = (0..count).flat_map(|at| [0, 1, 2].map(|plane| colour[plane * count + at])).collect();
                }
                let mut grey = Vec::new();
                mix::<3>(&colour, channel_weights, &mut grey);
                Samples::Bytes(grey)
            }
            grey => grey,
        })
    }

    fn native(&self) -> Samples {
        let dataset = self.dataset;
        let count = self.layout.samples();
        if self.layout.bytes_per_sample == 2 {
            Samples::Words(dataset.words(tags::PIXEL_DATA).take(count).collect())
        } else if dataset.big_endian && dataset.vr(tags::PIXEL_DATA) == Some(VR::OW) {
            // Bytes packed in words were swapped along with the words.
            Samples::Bytes(dataset.words(tags::PIXEL_DATA).flat_map(u16::to_le_bytes).take(count).collect())
        } else {
            Samples::Bytes(dataset.bytes(tags::PIXEL_DATA).unwrap_or_default()[..count].to_vec())
        }
    }
}

impl Layout {
    pub fn components(&self) -> usize {
        if self.colour == Colour::Grey { 1 } else { 3 }
    }

    fn samples(&self) -> usize {
        self.width * self.height * self.components()
    }

    fn read(dataset: &Dataset) -> Result<Self> {
        let required = |tag, name| dataset.word(tag).ok_or_else(|| damaged(format!("it has no DICOM {name}")));
        let (width, height) = (required(tags::COLUMNS, "Columns")?.into(), required(tags::ROWS, "Rows")?.into());
        let allocated = required(tags::BITS_ALLOCATED, "BitsAllocated")?;
        let components = dataset.word(tags::SAMPLES_PER_PIXEL).unwrap_or(1);
        let colour = match (dataset.code(tags::PHOTOMETRIC_INTERPRETATION), components, allocated) {
            (Some("MONOCHROME1" | "MONOCHROME2") | None, 1, 8 | 16) => Colour::Grey,
            // JPEG 2000 undoes its own colour transforms.
            (Some("RGB" | "YBR_RCT" | "YBR_ICT"), 3, 8) => Colour::Rgb,
            (Some("YBR_FULL" | "YBR_FULL_422"), 3, 8) => Colour::Ybr,
            (Some("PALETTE COLOR"), ..) => return Err(unsupported("DICOM with a colour palette")),
            _ => return Err(unsupported(format!("this kind of DICOM pixel ({components} x {allocated} bits)"))),
        };
        let bits_stored = dataset.word(tags::BITS_STORED).unwrap_or(allocated);
        if !(1..=allocated).contains(&bits_stored) {
            return Err(damaged(format!("it stores {bits_stored} bits in {allocated}")));
        }
        let high_bit = dataset.word(tags::HIGH_BIT).filter(|&bit| bit < allocated).unwrap_or(0);
        let bytes_per_sample = usize::from(allocated / 8);
        check_size(width, height, bytes_per_sample * usize::from(components))?;
        let shift = (high_bit + 1).saturating_sub(bits_stored);
        let signed = dataset.word(tags::PIXEL_REPRESENTATION);
        Ok(Self { width, height, colour, bytes_per_sample, bits_stored, shift, signed: signed == Some(1) })
    }
}

fn no_pixels(dataset: &Dataset) -> Error {
    if dataset.bytes(tags::FLOAT_PIXEL_DATA).or(dataset.bytes(tags::DOUBLE_FLOAT_PIXEL_DATA)).is_some() {
        unsupported("DICOM with floating-point pixels")
    } else if dataset.word(tags::ROWS).is_some() {
        cut_off()
    } else {
        let detail =
            "the DICOM file holds no image (it may be a DICOMDIR, a plan or a report): send the film's own file";
        Error::new(Code::NotAnImage, detail)
    }
}
