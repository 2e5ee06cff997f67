//! Lossless JPEG with Huffman codes (T.81 annex H).

use std::num::NonZero;

use super::bits::Bits;
use super::{RESTART_INTERVAL, bad_code, bad_header};
use crate::error::Result;
use crate::imaging::decode::jpeg::{Frame, headers};
use crate::imaging::decode::unsupported;

const HUFFMAN_TABLES: u8 = 0xC4;

/// Colour comes interleaved.
pub fn decode(stream: &[u8], frame: Frame) -> Result<Vec<u16>> {
    let (mut tables, mut interval): ([Option<Table>; 4], _) = Default::default();
    let (scan, mut data) = headers(stream, |marker, mut segment| {
        match (marker, segment) {
            (HUFFMAN_TABLES, _) => {
                while let Some(&slot) = segment.split_off_first() {
                    let table = Table::take(&mut segment).ok_or_else(bad_header)?;
                    // The other slots are for lossy JPEG.
                    tables.get_mut(usize::from(slot)).map(|slot| slot.replace(table));
                }
            }
            (RESTART_INTERVAL, &[high, low]) => interval = usize::from(u16::from_be_bytes([high, low])),
            (0xC3, [_, _, _, _, _, 3, parts @ ..]) if parts.chunks(3).any(|part| part.get(1) != Some(&0x11)) => {
                return Err(unsupported("lossless JPEG with subsampled colour"));
            }
            _ => {}
        }
        Ok(())
    })?;
    let &[_, ref components @ .., predictor @ 1..=7, _, shift] = scan else { return Err(bad_header()) };
    if components.len() != 2 * frame.components {
        return Err(unsupported("lossless JPEG with a scan for each colour"));
    }
    let table = |component: &[u8]| tables.get(usize::from(component[1] >> 4))?.as_ref();
    let tables: Vec<_> = components.chunks(2).map(table).collect::<Option<_>>().ok_or_else(bad_header)?;
    if shift >= frame.bits || frame.bits > 16 || !interval.is_multiple_of(frame.width) {
        return Err(bad_header());
    }

    let (mut samples, stride) = (vec![0; frame.width * frame.height * tables.len()], frame.width * tables.len());
    let part_length = if interval == 0 { samples.len() } else { interval * tables.len() };
    let middle = vec![1 << (frame.bits - shift - 1); stride];
    for (index, part) in samples.chunks_mut(part_length).enumerate() {
        if index > 0 {
            let after_fill = &data[data.iter().take_while(|&&byte| byte == 0xFF).count()..];
            data = after_fill.strip_prefix(&[0xD0 + ((index - 1) % 8) as u8]).ok_or_else(bad_code)?;
        }
        // Each part starts afresh: its first row is predicted from the left.
        let (mut bits, mut above, mut current) = (Bits::take(&mut data, 8), &middle[..], 1);
        for row in part.chunks_mut(stride) {
            read_misses(&mut bits, &tables, row)?;
            add_predictions(row, above, tables.len(), current);
            (above, current) = (row, predictor);
        }
        bits.finish()?;
    }
    samples.iter_mut().for_each(|sample| *sample <<= shift);
    Ok(samples)
}

/// Each is a code for its number of bits, and then those bits. All sums are modulo 2¹⁶.
fn read_misses(bits: &mut Bits, tables: &[&Table], row: &mut [u16]) -> Result<()> {
    let (mut next, mut used) = (bits.peek(), 0);
    for (miss, table) in row.iter_mut().zip(tables.iter().cycle()) {
        // One miss takes at most 31 of the 57 bits.
        if used > 26 {
            bits.skip(used);
            (next, used) = (bits.peek(), 0);
        }
        let Code { size, length } = table.code((next >> 48) as u16).ok_or_else(bad_code)?;
        let ones = ((1u32 << size) - 1) as u16;
        let value = next.rotate_left(length.get().into()) as u16 & ones;
        *miss = if size == 16 { 1 << 15 } else { value.wrapping_sub(ones * u16::from(value <= ones / 2)) };
        (next, used) = (next << length.get(), used + u32::from(length.get()));
    }
    bits.skip(used);
    bits.check()
}

/// Table H.1, where a, b and c are the samples to the left, above, and above to the left.
fn add_predictions(row: &mut [u16], above: &[u16], step: usize, predictor: u8) {
    fn add(row: &mut [u16], above: &[u16], step: usize, predict: impl Fn(i32, i32, i32) -> i32) {
        for first in 0..step {
            // The first column is predicted from above.
            row[first] = row[first].wrapping_add(above[first]);
            let (mut a, mut c) = (row[first], above[first]);
            for at in (first + step..row.len()).step_by(step) {
                row[at] = row[at].wrapping_add(predict(a.into(), above[at].into(), c.into()) as u16);
                (a, c) = (row[at], above[at]);
            }
        }
    }
    match predictor {
        1 => add(row, above, step, |a, _, _| a),
        2 => add(row, above, step, |_, b, _| b),
        3 => add(row, above, step, |_, _, c| c),
        4 => add(row, above, step, |a, b, c| a + b - c),
        5 => add(row, above, step, |a, b, c| a + ((b - c) >> 1)),
        6 => add(row, above, step, |a, b, c| b + ((a - c) >> 1)),
        _ => add(row, above, step, |a, b, _| (a + b) >> 1),
    }
}

#[derive(Clone, Copy)]
struct Code {
    /// The bits of the miss.
    size: u8,
    /// Those and the code's own.
    length: NonZero<u8>,
}

struct Table {
    /// In rising order, each after the first 16 bits that no longer start with it.
    codes: Vec<(u32, Code)>,
    /// By the byte that starts with it.
    short: [Option<Code>; 256],
}

impl Table {
    /// How many codes there are of each length, and then what each stands for (B.2.4.2).
    fn take(segment: &mut &[u8]) -> Option<Self> {
        let (mut table, mut end) = (Self { codes: Vec::new(), short: [None; 256] }, 0);
        for (length, &count) in (1..).zip(segment.split_off(..16)?) {
            for &size in segment.split_off(..count.into())? {
                // The one miss of size 16 needs no bits.
                let (code, start) = (Code { size, length: NonZero::new(length + size % 16)? }, end);
                end += 1 << (16 - length);
                let bytes = table.short.get_mut(start as usize >> 8..end as usize >> 8)?;
                bytes.fill((length <= 8 && size <= 16).then_some(code));
                table.codes.push((end, code));
            }
        }
        Some(table)
    }

    #[inline(always)]
    fn code(&self, next: u16) -> Option<Code> {
        self.short[usize::from(next >> 8)].or_else(|| {
            let (_, code) = self.codes.get(self.codes.partition_point(|(end, _)| *end <= next.into()))?;
            (code.size <= 16).then_some(*code)
        })
    }
}
