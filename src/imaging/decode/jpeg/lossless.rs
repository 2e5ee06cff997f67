//! Lossless JPEG with Huffman codes (T.81 annex H).

use super::bits::Bits;
use super::huffman::{Table, Tables};
use super::markers::{HUFFMAN_TABLES, RESTART_INTERVAL, after_restart};
use super::{Frame, bad_code, bad_header, headers};
use crate::error::Result;
use crate::imaging::decode::unsupported;

/// Colour comes interleaved.
pub fn decode(stream: &[u8], frame: Frame) -> Result<Vec<u16>> {
    let mut tables = Tables::default();
    let mut interval = 0;
    let (scan, mut data) = headers(stream, |marker, segment| {
        match (marker, segment) {
            (HUFFMAN_TABLES, _) => tables.define(segment)?,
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
    let table = |component: &[u8]| tables.get(component[1] >> 4);
    let tables: Vec<_> = components.chunks(2).map(table).collect::<Option<_>>().ok_or_else(bad_header)?;
    if shift >= frame.bits || frame.bits > 16 || !interval.is_multiple_of(frame.width) {
        return Err(bad_header());
    }

    let mut samples = vec![0; frame.width * frame.height * tables.len()];
    let stride = frame.width * tables.len();
    let part_length = if interval == 0 { samples.len() } else { interval * tables.len() };
    let middle = vec![1 << (frame.bits - shift - 1); stride];
    for (index, part) in samples.chunks_mut(part_length).enumerate() {
        data = after_restart(data, index)?;
        // Each part starts afresh: its first row is predicted from the left.
        let mut bits = Bits::take(&mut data, 8);
        let mut above = &middle[..];
        let mut current = 1;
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
    let mut next = bits.peek();
    for (miss, table) in row.iter_mut().zip(tables.iter().cycle()) {
        let code = table.code(next).filter(|code| code.symbol <= 16).ok_or_else(bad_code)?;
        // The one miss of 16 bits needs none of them.
        *miss = if code.symbol == 16 { 1 << 15 } else { code.number(next) as u16 };
        next = bits.pass(code.length.get());
    }
    bits.check()
}

/// Table H.1, where a, b and c are the samples to the left, above, and above to the left.
fn add_predictions(row: &mut [u16], above: &[u16], step: usize, predictor: u8) {
    fn add(row: &mut [u16], above: &[u16], step: usize, predict: impl Fn(i32, i32, i32) -> i32) {
        for first in 0..step {
            // The first column is predicted from above.
            row[first] = row[first].wrapping_add(above[first]);
            let mut a = row[first];
            let mut c = above[first];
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
