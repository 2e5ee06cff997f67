//! Stored values to shades of grey: the modality transform, the VOI transform, then polarity (PS3.3 C.11).

use dicom_core::Tag;
use dicom_dictionary_std::tags;

use super::dataset::Dataset;
use super::pixels::{Colour, Layout, Samples};
use crate::error::Result;
use crate::imaging::decode::damaged;
use crate::imaging::decode::tone::{Level, Range, levels, look_up, to_byte};

/// The share of the pixels whose detail a VOI transform may merge into black, or into white.
const MAX_CLIPPED: f64 = 0.02;
/// The least share of the grey scale that a VOI transform must spread the picture over.
const MIN_CONTRAST: f64 = 0.25;

pub fn shades(dataset: &Dataset, layout: &Layout, samples: Samples) -> Result<Vec<u8>> {
    match samples {
        Samples::Bytes(bytes) if layout.colour != Colour::Grey => Ok(bytes),
        Samples::Bytes(bytes) => shade(dataset, layout, &bytes),
        Samples::Words(words) => shade(dataset, layout, &words),
    }
}

fn shade<T: Copy + Into<u16>>(dataset: &Dataset, layout: &Layout, samples: &[T]) -> Result<Vec<u8>> {
    let modality = Modality::read(dataset, layout)?;
    let value = |sample| modality.apply(stored_value(layout, sample));
    let levels = levels(samples, value);
    let range = match modality {
        // Eight bits are shown as they are, as in any other format.
        Modality::Rescale { .. } if layout.bits_stored == 8 => {
            let [a, b] = if layout.signed { [0x80, 0x7F] } else { [0, 0xFF] }.map(|code| value(code << layout.shift));
            Range { black: a.min(b), white: a.max(b) }
        }
        _ => Range::used_by(&levels),
    };
    let voi =
        Voi::read(dataset, levels[0].value < 0.0 || layout.signed && matches!(modality, Modality::Rescale { .. }));
    let voi = voi.filter(|voi| voi.keeps_detail(&levels)).unwrap_or(Voi::Linear(range));
    // INVERSE restates what MONOCHROME1 means; it does not undo it.
    let inverted = dataset.code(tags::PHOTOMETRIC_INTERPRETATION) == Some("MONOCHROME1")
        || dataset.code(tags::PRESENTATION_LUT_SHAPE) == Some("INVERSE");
    Ok(look_up(samples, |sample| to_byte(voi.fraction(value(sample))) ^ if inverted { 0xFF } else { 0 }))
}

/// Drops the unused bits, which may hold an overlay, and extends the sign.
fn stored_value(layout: &Layout, sample: u16) -> f64 {
    let unused = 16 - layout.bits_stored;
    let top_aligned = sample >> layout.shift << unused;
    if layout.signed { (top_aligned.cast_signed() >> unused).into() } else { (top_aligned >> unused).into() }
}

enum Modality {
    Rescale { slope: f64, intercept: f64 },
    Table(Table),
}

impl Modality {
    fn read(dataset: &Dataset, layout: &Layout) -> Result<Self> {
        if dataset.first_item(tags::MODALITY_LUT_SEQUENCE).is_some() {
            let table = Table::read(dataset, tags::MODALITY_LUT_SEQUENCE, layout.signed);
            return table.map(Self::Table).ok_or_else(|| damaged("its DICOM modality table is incomplete"));
        }
        let sane = |tag| dataset.number(tag).filter(|value| value.abs() < 1e30);
        let slope = sane(tags::RESCALE_SLOPE).filter(|&slope| slope != 0.0).unwrap_or(1.0);
        Ok(Self::Rescale { slope, intercept: sane(tags::RESCALE_INTERCEPT).unwrap_or(0.0) })
    }

    fn apply(&self, stored: f64) -> f64 {
        match self {
            Self::Rescale { slope, intercept } => stored * slope + intercept,
            Self::Table(table) => table.at(stored),
        }
    }
}

enum Voi {
    Linear(Range),
    Sigmoid { centre: f64, width: f64 },
    Table(Table, Range),
}

impl Voi {
    fn read(dataset: &Dataset, signed: bool) -> Option<Self> {
        if let Some(table) = Table::read(dataset, tags::VOILUT_SEQUENCE, signed) {
            // The entries tell their range more reliably than the descriptor does.
            let range =
                Range { black: (*table.entries.iter().min()?).into(), white: (*table.entries.iter().max()?).into() };
            return Some(Self::Table(table, range));
        }
        let centre = dataset.number(tags::WINDOW_CENTER)?;
        let width = dataset.number(tags::WINDOW_WIDTH).filter(|&width| width > 0.0)?;
        let black = centre - width / 2.0;
        Some(match dataset.code(tags::VOILUT_FUNCTION) {
            Some("SIGMOID") => Self::Sigmoid { centre, width },
            Some("LINEAR_EXACT") => Self::Linear(Range { black, white: black + width }),
            _ => Self::Linear(Range { black, white: black + width - 1.0 }),
        })
    }

    fn fraction(&self, value: f64) -> f64 {
        match self {
            Self::Linear(range) => range.fraction(value),
            Self::Sigmoid { centre, width } => 1.0 / (1.0 + (-4.0 * (value - centre) / width).exp()),
            Self::Table(table, range) => range.fraction(table.at(value)),
        }
    }

    /// A window set for bone turns the lips and nose as black as the air, and landmarks lie on their outline.
    fn keeps_detail(&self, levels: &[Level]) -> bool {
        let total: usize = levels.iter().map(|level| level.count).sum();
        let clipped = |shade| {
            let merged = levels.iter().filter(|level| to_byte(self.fraction(level.value)) == shade);
            let (sum, most) = merged.fold((0, 0), |(sum, most), level| (sum + level.count, level.count.max(most)));
            // One level alone, such as a flat background, loses nothing.
            (sum - most) as f64 / total as f64
        };
        let used = Range::used_by(levels);
        let contrast = (self.fraction(used.white) - self.fraction(used.black)).abs();
        clipped(0) <= MAX_CLIPPED && clipped(255) <= MAX_CLIPPED && contrast >= MIN_CONTRAST
    }
}

struct Table {
    first_input: f64,
    entries: Vec<u16>,
}

impl Table {
    fn read(dataset: &Dataset, sequence: Tag, signed: bool) -> Option<Self> {
        let item = dataset.first_item(sequence)?;
        let mut descriptor = item.words(tags::LUT_DESCRIPTOR);
        let length = descriptor.next()?;
        let first = descriptor.next()?;
        let bits = descriptor.next()?;
        let length = if length == 0 { 1 << 16 } else { usize::from(length) };
        let words = item.words(tags::LUT_DATA);
        let entries: Vec<u16> = if bits <= 8 && words.len() < length {
            words.flat_map(u16::to_le_bytes).map(u16::from).take(length).collect()
        } else {
            words.take(length).collect()
        };
        let first_input = if signed { first.cast_signed().into() } else { first.into() };
        (entries.len() == length).then_some(Self { first_input, entries })
    }

    /// Inputs past either end take the nearest entry.
    fn at(&self, input: f64) -> f64 {
        self.entries[((input - self.first_input) as usize).min(self.entries.len() - 1)].into()
    }
}
