//! DICOM files.

mod charset;
mod codec;
mod dataset;
mod display;
mod file;
mod header;
mod jpeg2000;
mod patient;
mod pixels;
mod rle;

use dicom_dictionary_std::tags;

use self::dataset::Dataset;
use self::file::File;
pub use self::file::{has_preamble, starts_without_preamble};
pub use self::header::DicomHeader;
pub use self::patient::{DicomIds, DicomPatient, MAX_AGE};
use self::pixels::Pixels;
use super::colour::Channel;
use super::limits::too_large;
use super::{Film, Tags};
use crate::error::Result;
use crate::geometry::Spacing;
use crate::imaging::{Grey, Pyramid, SpacingTag, SpacingTags};

const MAX_INFLATED_BYTES: usize = 128 << 20;
/// Inflating more than this is decoding, and too slow for a check.
const MAX_CHECKED_BYTES: usize = 256 << 10;

pub fn decode(bytes: &[u8], channel: Channel) -> Result<Film> {
    let file = File::open(bytes, MAX_INFLATED_BYTES)?
        .ok_or_else(|| too_large(format!("the DICOM file inflates to {} MiB or more", MAX_INFLATED_BYTES >> 20)))?;
    let dataset = file.dataset()?;
    let pixels = Pixels::find(&dataset, file.syntax)?;
    let shades = display::shades(&dataset, &pixels.layout, pixels.samples(channel)?)?;
    let film =
        Film::new(Pyramid::owning(Grey::new(pixels.layout.width, pixels.layout.height, shades)), tags_of(&dataset));
    let nominal = film.spacing_tags.imager.or(film.spacing_tags.any());
    Ok(Film { nominal_pixel_mm: nominal.map(|spacing| [spacing.x(), spacing.y()]), ..film })
}

pub fn read_tags(bytes: &[u8]) -> Result<Tags> {
    Ok(tags_of(&File::open_start(bytes, MAX_CHECKED_BYTES)?.readable_part()?))
}

pub fn check(bytes: &[u8]) -> Result<()> {
    let Some(file) = File::open(bytes, MAX_CHECKED_BYTES)? else { return Ok(()) };
    Pixels::find(&file.dataset()?, file.syntax).map(drop)
}

fn tags_of(dataset: &Dataset) -> Tags {
    let spacing_tags = spacing_tags(dataset);
    Tags {
        pixel_aspect: pixel_aspect(dataset, &spacing_tags),
        spacing_tags,
        patient: DicomPatient::read(dataset),
        ids: DicomIds::read(dataset),
    }
}

fn spacing_tags(dataset: &Dataset) -> SpacingTags {
    // The distance between rows comes first.
    let spacing = |tag| match dataset.numbers(tag)[..] {
        [y, x] => Spacing::new(x, y).ok(),
        [both] => Spacing::square(both).ok(),
        _ => None,
    };
    let names = [
        (tags::PIXEL_SPACING, SpacingTag::Pixel),
        (tags::IMAGER_PIXEL_SPACING, SpacingTag::Imager),
        (tags::NOMINAL_SCANNED_PIXEL_SPACING, SpacingTag::Scanned),
    ];
    let is_filled = |tag| dataset.bytes(tag).is_some_and(|value| value.iter().any(|byte| !b" \0\\".contains(byte)));
    let distances =
        [tags::DISTANCE_SOURCE_TO_DETECTOR, tags::DISTANCE_SOURCE_TO_PATIENT].map(|tag| dataset.number(tag));
    SpacingTags {
        pixel: spacing(tags::PIXEL_SPACING),
        has_calibration_type: matches!(
            dataset.code(tags::PIXEL_SPACING_CALIBRATION_TYPE),
            Some("GEOMETRY" | "FIDUCIAL")
        ),
        imager: spacing(tags::IMAGER_PIXEL_SPACING),
        scanned: spacing(tags::NOMINAL_SCANNED_PIXEL_SPACING),
        magnification: dataset.number(tags::ESTIMATED_RADIOGRAPHIC_MAGNIFICATION_FACTOR),
        distance_ratio: distances[0].zip(distances[1]).map(|(to_detector, to_patient)| to_detector / to_patient),
        unreadable: names.into_iter().find(|&(tag, _)| is_filled(tag) && spacing(tag).is_none()).map(|(_, name)| name),
    }
}

fn pixel_aspect(dataset: &Dataset, stated: &SpacingTags) -> Option<f64> {
    let aspect = match (stated.any(), &dataset.numbers(tags::PIXEL_ASPECT_RATIO)[..]) {
        (Some(spacing), _) => spacing.y() / spacing.x(),
        (None, [height, width]) => height / width,
        _ => return None,
    };
    Spacing::ASPECTS.contains(&aspect).then_some(aspect)
}
