//! A zlib stream (RFC 1950 and 1951) of differences between neighbouring pixels, made in parts that can be compressed
//! side by side.
//!
//! Such differences are small noise, in which a search for repeats finds little. So there is one fixed Huffman code,
//! and the only repeats are long runs of zeros. The libraries that do the same branch on each short run, which a film's
//! noise makes twice as slow, and can't share one stream among threads.

use simd_adler32::Adler32;

use crate::simd::Simd;

/// One block of the stream.
pub struct Part {
    bits: Bits,
    checksum: Adler32,
    input_length: usize,
}

impl Part {
    /// For about so many bytes, which a film's noise leaves at under half of that.
    pub fn new(expected: usize) -> Self {
        const HEADER_ROOM: usize = 256;
        let mut bits = Bits { bytes: Vec::with_capacity(HEADER_ROOM + expected * 5 / 8), ..Bits::default() };
        bits.bytes.resize(HEADER_ROOM, 0);
        // Not the last block; codes of its own; how many there are for literals and runs, for distances, and for lengths.
        for (value, count) in [(0, 1), (2, 2), (SYMBOLS as u64 - 257, 5), (1, 5), (15, 4)] {
            bits.put(value, count);
        }
        // The codes' lengths are written in four bits each, without the three symbols that repeat one.
        (0..19).for_each(|index| bits.put(if index < 3 { 0 } else { 4 }, 3));
        for length in (0..SYMBOLS).map(code_length).chain([1, 1]) {
            bits.put(reversed(length, 4).into(), 4);
        }
        Self { bits, checksum: Adler32::new(), input_length: 0 }
    }

    pub fn write(&mut self, input: &[u8]) {
        self.checksum.write(input);
        self.input_length += input.len();
        // As a local, the state stays in registers.
        let mut bits = std::mem::take(&mut self.bits);
        bits.bytes.resize(bits.bytes.len().max(bits.length + input.len() * LONGEST_CODE / 8 + 16), 0);
        self.bits = Simd::best().run(
            #[inline(always)]
            move || {
                let (mut groups, rest) = input.as_chunks::<GROUP>();
                while let Some(group) = groups.first() {
                    let mut zeros = 0;
                    while zeros < groups.len().min(MOST_GROUPS) && groups[zeros] == [0; GROUP] {
                        zeros += 1;
                    }
                    if zeros > 0 {
                        bits.put_zeros(zeros * GROUP);
                    } else {
                        for four in group.as_chunks().0 {
                            bits.put_literals(four);
                        }
                    }
                    groups = &groups[zeros.max(1)..];
                }
                for &byte in rest {
                    bits.put_symbol(byte.into());
                }
                bits
            },
        );
    }

    fn finish(mut self, is_last: bool) -> Vec<u8> {
        self.bits.put_symbol(END_OF_BLOCK);
        // An empty stored block brings the part to a whole byte.
        self.bits.put(is_last.into(), 3);
        let Bits { mut bytes, length, count, .. } = self.bits;
        bytes.truncate(length + count.div_ceil(8) as usize);
        bytes.extend([0, 0, 0xff, 0xff]);
        bytes
    }
}

/// The stream of at least one part, in pieces that follow each other.
pub fn stream(parts: Vec<Part>) -> Vec<Vec<u8>> {
    const HEADER: [u8; 2] = [0x78, 0x01];
    const MODULUS: u64 = 65521;
    // Adler-32's two sums. Each byte of a part adds the first sum of the earlier parts, less its initial 1, to the second.
    let mut sums = [1, 0];
    let mut pieces = vec![HEADER.into()];
    let count = parts.len();
    for (index, part) in parts.into_iter().enumerate() {
        let own = u64::from(part.checksum.finish());
        let carried = sums[0] + MODULUS - 1;
        sums = [carried + (own & 0xffff), sums[1] + (own >> 16) + carried * part.input_length as u64]
            .map(|sum| sum % MODULUS);
        pieces.push(part.finish(index + 1 == count));
    }
    pieces.push(((sums[1] << 16 | sums[0]) as u32).to_be_bytes().into());
    pieces
}

/// A run of zeros is written as one only where it fills whole groups of this many bytes.
const GROUP: usize = 32;
/// A repeat has at most 258 bytes.
const MOST_GROUPS: usize = 8;

const END_OF_BLOCK: usize = 256;
const SYMBOLS: usize = 285;
const LONGEST_CODE: usize = 12;

/// In bits. Together they use up every code, as decoders demand.
const fn code_length(symbol: usize) -> u32 {
    match symbol {
        0..END_OF_BLOCK => match (symbol as i8).unsigned_abs() {
            0 => 2,
            1 => 3,
            2 => 4,
            3..=4 => 5,
            5..=6 => 6,
            7..=10 => 7,
            11..=14 => 8,
            15..=18 => 9,
            19..=24 => 10,
            _ => 12,
        },
        END_OF_BLOCK => 12,
        // The repeats that runs of one to eight groups need.
        272 | 276 | 278 | 280..=284 => 9,
        _ => 0,
    }
}

/// Each symbol's code and its length. Codes are numbered by length, and then by symbol.
static CODES: [(u16, u8); SYMBOLS] = {
    let mut codes = [(0, 0); SYMBOLS];
    let mut next = 0;
    let mut length = 1;
    while length <= LONGEST_CODE as u32 {
        next *= 2;
        let mut symbol = 0;
        while symbol < SYMBOLS {
            if code_length(symbol) == length {
                codes[symbol] = (reversed(next, length) as u16, length as u8);
                next += 1;
            }
            symbol += 1;
        }
        length += 1;
    }
    assert!(next == 1 << LONGEST_CODE);
    codes
};

/// A code is written from its highest bit, and everything else from the lowest.
const fn reversed(code: u32, length: u32) -> u32 {
    code.reverse_bits() >> (32 - length)
}

#[derive(Default)]
struct Bits {
    /// With room beyond `length` for all that is to come, and eight bytes more.
    bytes: Vec<u8>,
    length: usize,
    /// The `count` bits that don't yet fill a byte.
    pending: u64,
    count: u32,
}

impl Bits {
    /// Up to 56 bits. Eight bytes are always stored, which is quicker than asking how many are due.
    #[inline(always)]
    fn put(&mut self, value: u64, count: u32) {
        let pending = self.pending | value << (self.count % 64);
        let count = self.count.wrapping_add(count);
        *self.bytes[self.length..].first_chunk_mut().expect("there is room") = pending.to_le_bytes();
        self.length = self.length.wrapping_add(count as usize / 8);
        self.pending = pending >> (count & 56);
        self.count = count % 8;
    }

    #[inline(always)]
    fn put_symbol(&mut self, symbol: usize) {
        let (code, length) = CODES[symbol];
        self.put(code.into(), length.into());
    }

    #[inline(always)]
    fn put_literals(&mut self, bytes: &[u8; 4]) {
        let mut value = 0;
        let mut count = 0u32;
        for &byte in bytes {
            let (code, length) = CODES[usize::from(byte)];
            value |= u64::from(code).wrapping_shl(count);
            count = count.wrapping_add(length.into());
        }
        self.put(value, count);
    }

    /// One zero, and the rest as a repeat at a distance of one byte, whose code is a single bit of 0.
    #[inline(always)]
    fn put_zeros(&mut self, count: usize) {
        let over_shortest = count - 1 - 3;
        let extra_bits = over_shortest.ilog2() - 2;
        self.put_symbol(0);
        self.put_symbol(257 + 4 * extra_bits as usize + (over_shortest >> extra_bits));
        self.put(over_shortest as u64 % (1 << extra_bits), extra_bits + 1);
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn another_decoder_reads_any_bytes_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut parts = Vec::from_iter((0..random.usize(1..5)).map(|_| Part::new(0)));
            let mut input = Vec::new();
            for part in &mut parts {
                for _ in 0..random.usize(0..4) {
                    let start = input.len();
                    for _ in 0..random.usize(0..6) {
                        let values = [0..=0, 0..=3, 100..=150, 0..=255][random.usize(..4)].clone();
                        input.extend((0..random.usize(0..700)).map(|_| random.u8(values.clone())));
                    }
                    part.write(&input[start..]);
                }
            }
            let mut output = Vec::new();
            flate2::read::ZlibDecoder::new(&stream(parts).concat()[..]).read_to_end(&mut output).unwrap();
            assert_eq!(output, input);
        }
    }
}
