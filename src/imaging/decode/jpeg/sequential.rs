//! The usual lossy JPEG, with one scan (T.81 annex F), decoded at its full size or straight to a halving of it.

use super::bits::Bits;
use super::block::{Codes, Patterns};
use super::huffman::Tables;
use super::markers::{HUFFMAN_TABLES, QUANTISATION_TABLES, RESTART_INTERVAL, after_restart};
use super::{Frame, headers};
use crate::imaging::Grey;
use crate::simd::Simd;

/// The first component of a stream, not yet decoded.
#[derive(Clone)]
pub struct Scan {
    pub size: [usize; 2],
    /// The first component's blocks across and down in a unit. Each other component has one.
    blocks: [usize; 2],
    /// For each component.
    codes: Vec<Codes>,
    /// In the order in which the coefficients come.
    quantisers: [f32; 64],
    /// The units between restart markers.
    interval: usize,
    data: Vec<u8>,
}

impl Scan {
    /// A block of 8 x 8 pixels can be halved so many times.
    pub const LAST_LEVEL: usize = 3;

    /// `None` for any other kind of stream.
    pub fn read(stream: &[u8], frame: Frame) -> Option<Self> {
        let mut tables = Tables::default();
        let mut quantisers = [None; 4];
        let mut interval = usize::MAX;
        let mut components = Vec::new();
        let visit = |marker, segment: &[u8]| {
            match (marker, segment) {
                (HUFFMAN_TABLES, _) => tables.define(segment)?,
                (QUANTISATION_TABLES, _) => {
                    define_quantisers(segment, &mut quantisers).ok_or_else(super::bad_header)?
                }
                (RESTART_INTERVAL, [0, 0]) => interval = usize::MAX,
                (RESTART_INTERVAL, &[high, low]) => interval = u16::from_be_bytes([high, low]).into(),
                (0xC0 | 0xC1, [_, _, _, _, _, _, parts @ ..]) => components = parts.as_chunks().0.to_vec(),
                _ => {}
            }
            Ok(())
        };
        let ([_, scanned @ .., 0, 63, 0], data) = headers(stream, visit).ok()? else { return None };
        let scanned = scanned.as_chunks::<2>().0;
        let (blocks, quantiser) = match components[..] {
            [[_, _, quantiser]] => ([1, 1], quantiser),
            [[_, factors, quantiser], _, _] if frame.has_usual_sampling => ([factors >> 4, factors & 15], quantiser),
            _ => return None,
        };
        if !scanned.iter().map(|part| part[0]).eq(components.iter().map(|part| part[0])) {
            return None;
        }
        let codes = |&[_, names]: &[u8; 2]| Some(Codes::new(tables.get(names >> 4)?, tables.get(0x10 | names & 15)?));
        Some(Self {
            size: [frame.width, frame.height],
            blocks: blocks.map(usize::from),
            codes: scanned.iter().map(codes).collect::<Option<_>>()?,
            quantisers: (*quantisers.get(usize::from(quantiser))?)?,
            interval,
            data: data.to_vec(),
        })
    }

    /// The picture, halved `level` times. `None` if the data are damaged, which doesn't depend on the level.
    pub fn decode(&self, level: usize) -> Option<Grey> {
        self.decode_with(Simd::best(), level)
    }

    pub(super) fn decode_with(&self, simd: Simd, level: usize) -> Option<Grey> {
        match level {
            0 => self.reduced::<8, 64>(simd),
            1 => self.reduced::<4, 16>(simd),
            2 => self.reduced::<2, 4>(simd),
            _ => self.reduced::<1, 1>(simd),
        }
    }

    /// Each block gives a square of `SIDE` pixels a side, and of `AREA` in all.
    fn reduced<const SIDE: usize, const AREA: usize>(&self, simd: Simd) -> Option<Grey> {
        let [width, height] = self.size.map(|side| side * SIDE / 8);
        let [columns, rows] = [0, 1].map(|axis| self.size[axis].div_ceil(8 * self.blocks[axis]));
        let patterns = Patterns::<AREA>::new(SIDE, &self.quantisers);
        let [across, down] = self.blocks;
        // One row of units, block by block and row by row.
        let mut sums = vec![[0.0; AREA]; columns * across * down];
        let mut shades = vec![[0; AREA]; sums.len()];
        let mut line = vec![[0; SIDE]; columns * across];
        let mut pixels = Vec::with_capacity(width * height);
        let mut data = &self.data[..];
        let mut part = Part::take(&mut data);
        for row in 0..rows {
            let mut column = 0;
            while column < columns {
                let unit = row * columns + column;
                if unit > 0 && unit.is_multiple_of(self.interval) {
                    data = after_restart(data, unit / self.interval).ok()?;
                    std::mem::replace(&mut part, Part::take(&mut data)).bits.finish().ok()?;
                }
                let count = (columns - column).min(self.interval - unit % self.interval);
                let sums = &mut sums[column * across..];
                part = simd.run(
                    #[inline(always)]
                    || self.read_units(part, &patterns, count, sums, columns * across),
                )?;
                column += count;
            }
            part.bits.check().ok()?;
            to_shades(simd, sums.as_flattened(), shades.as_flattened_mut());
            for y in 0..(down * SIDE).min(height - pixels.len() / width) {
                let blocks = &shades[y / SIDE * line.len()..];
                line.iter_mut().zip(blocks).for_each(|(piece, block)| *piece = block.as_chunks().0[y % SIDE]);
                pixels.extend(&line.as_flattened()[..width]);
            }
        }
        part.bits.finish().ok()?;
        Some(Grey::new(width, height, pixels))
    }

    /// Reads `count` units into the start of `blocks`, whose rows are `stride` apart.
    #[inline(always)]
    fn read_units<const AREA: usize>(
        &self,
        Part { mut bits, mut mean }: Part,
        patterns: &Patterns<AREA>,
        count: usize,
        blocks: &mut [[f32; AREA]],
        stride: usize,
    ) -> Option<Part> {
        let [across, down] = self.blocks;
        let (grey, colours) = self.codes.split_first()?;
        let mut next = bits.peek();
        for unit in 0..count {
            for y in 0..down {
                for x in unit * across..(unit + 1) * across {
                    blocks[y * stride + x] = grey.read_block(&mut bits, &mut next, &mut mean, patterns)?;
                }
            }
            for codes in colours {
                codes.read_block(&mut bits, &mut next, &mut 0.0, &Patterns::NONE)?;
            }
        }
        Some(Part { bits, mean })
    }
}

/// The data between two restart markers, and the mean of the last block that was read from them.
struct Part {
    bits: Bits,
    mean: f32,
}

impl Part {
    fn take(data: &mut &[u8]) -> Self {
        Self { bits: Bits::take(data, 8), mean: 0.0 }
    }
}

fn to_shades(simd: Simd, sums: &[f32], shades: &mut [u8]) {
    // Adding 1.5 times 2^23 leaves the rounded value in the low bits. JPEG counts shades from the middle grey.
    const ROUNDER: f32 = 12_582_912.0;
    simd.run(
        #[inline(always)]
        move || {
            for (shade, sum) in shades.iter_mut().zip(sums) {
                let whole = (sum + (ROUNDER + 128.0)).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32;
                *shade = whole.clamp(0, 255) as u8;
            }
        },
    );
}

/// Reads the tables of one segment, whose values have one byte or two (B.2.4.1).
fn define_quantisers(mut segment: &[u8], tables: &mut [Option<[f32; 64]>; 4]) -> Option<()> {
    while let Some(&name) = segment.split_off_first() {
        let bytes = if name >> 4 == 0 { 1 } else { 2 };
        let values = segment.split_off(..64 * bytes)?;
        let value =
            |place: usize| values[place * bytes..][..bytes].iter().fold(0.0, |sum, &b| sum * 256.0 + f32::from(b));
        *tables.get_mut(usize::from(name & 15))? = Some(std::array::from_fn(value));
    }
    Some(())
}
