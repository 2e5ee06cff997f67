//! One block of a lossy JPEG, from its codes to its pixels.
//!
//! A block's pixels are the sum of one pattern for each coefficient. A film's blocks have few coefficients, so each
//! pattern is added while the next code is looked up, and no separate transform is needed. A pattern that is averaged
//! over squares of pixels gives a reduced picture.

use std::array::from_fn;
use std::f64::consts::PI;
use std::sync::LazyLock;

use super::bits::Bits;
use super::huffman::Table;

/// One component's Huffman tables.
#[derive(Clone)]
pub struct Codes {
    of_means: Table,
    of_others: Table,
    /// By the bits that start with it.
    pairs: Box<[Pair; 1 << PAIR_BITS]>,
}

const PAIR_BITS: u8 = 11;
const LAST_PLACE: usize = 63;
/// The advance that stands for the code that ends a block.
const END: u8 = 64;

/// Two coefficients that are read at once, since each look-up must wait for the one before. A second that advances
/// by nothing is none.
#[derive(Clone, Copy)]
#[repr(align(8))]
struct Pair {
    /// The bits that they take.
    length: u8,
    /// How many places each lies after the one before.
    advances: [u8; 2],
    values: [i8; 2],
}

impl Pair {
    /// For bits that start with a code too long for a pair.
    const NONE: Self = Self { length: 0, advances: [END, 0], values: [0; 2] };
}

impl Codes {
    pub fn new(of_means: &Table, of_others: &Table) -> Self {
        let within = |next: u64, room: u8| {
            let (length, advance, value) = coefficient(of_others, next).filter(|(length, ..)| *length <= room)?;
            Some((length, advance, i8::try_from(value).ok()?))
        };
        let pair = |start: usize| {
            let next = (start as u64) << (64 - PAIR_BITS);
            let Some((length, advance, value)) = within(next, PAIR_BITS) else { return Pair::NONE };
            if advance == END {
                return Pair { length, advances: [0, END], values: [0; 2] };
            }
            let (more, further, second) = within(next << length, PAIR_BITS - length).unwrap_or_default();
            Pair { length: length + more, advances: [advance, further], values: [value, second] }
        };
        Self { of_means: of_means.clone(), of_others: of_others.clone(), pairs: Box::new(from_fn(pair)) }
    }

    /// The sum of a block's patterns. `next` holds the coming bits, and `mean` the last block's first coefficient.
    #[inline(always)]
    pub fn read_block<const AREA: usize>(
        &self,
        bits: &mut Bits,
        next: &mut u64,
        mean: &mut f32,
        Patterns(patterns): &Patterns<AREA>,
    ) -> Option<[f32; AREA]> {
        let code = self.of_means.code(*next).filter(|code| code.symbol < 16)?;
        *mean += code.number(*next) as f32;
        *next = bits.pass(code.length.get());
        let mut sums = [0.0; AREA];
        add(&mut sums, &patterns[0], *mean);
        let mut place = 0;
        loop {
            let pair = &self.pairs[(*next >> (64 - PAIR_BITS)) as usize];
            let first = place + usize::from(pair.advances[0]);
            let second = first + usize::from(pair.advances[1]);
            let value = |index: usize| FLOATS[usize::from(pair.values[index] as u8)];
            if second < LAST_PLACE {
                *next = bits.pass(pair.length % 16);
                add(&mut sums, &patterns[first], value(0));
                add(&mut sums, &patterns[second], value(1));
                place = second;
            } else if first < LAST_PLACE && pair.advances[1] == END {
                *next = bits.pass(pair.length % 16);
                add(&mut sums, &patterns[first], value(0));
                return Some(sums);
            } else {
                // A block that reaches its last place has no code to end it, so there one is read at a time.
                std::hint::cold_path();
                let (length, advance, value) = coefficient(&self.of_others, *next)?;
                *next = bits.pass(length);
                place += usize::from(advance);
                if advance != END {
                    add(&mut sums, patterns.get(place)?, value as f32);
                }
                if place >= LAST_PLACE {
                    return Some(sums);
                }
            }
        }
    }
}

/// Each `i8` by its bits, which is quicker to look up than to convert.
static FLOATS: [f32; 256] = {
    let mut floats = [0.0; 256];
    let mut bits = 0;
    while bits < 256 {
        floats[bits] = bits as i8 as f32;
        bits += 1;
    }
    floats
};

/// The length, advance and value of the coefficient that `next` starts with.
#[inline(always)]
fn coefficient(table: &Table, next: u64) -> Option<(u8, u8, i32)> {
    let code = table.code(next)?;
    // The symbol's high half counts the zeros before the coefficient (F.1.2.2.1).
    let advance = match (code.symbol >> 4, code.symbol & 15) {
        (0, 0) => END,
        (1..15, 0) => return None,
        (zeros, _) => zeros + 1,
    };
    Some((code.length.get(), advance, code.number(next)))
}

#[inline(always)]
fn add<const AREA: usize>(sums: &mut [f32; AREA], pattern: &[f32; AREA], times: f32) {
    for i in 0..AREA {
        sums[i] += times * pattern[i];
    }
}

/// What one step of each coefficient adds to a block's pixels, in the order in which the coefficients come.
#[repr(align(64))]
pub struct Patterns<const AREA: usize>([[f32; AREA]; 64]);

impl Patterns<0> {
    /// For a component that is only skipped.
    pub const NONE: Self = Self([[]; 64]);
}

impl<const AREA: usize> Patterns<AREA> {
    pub fn new(side: usize, quantisers: &[f32; 64]) -> Self {
        let merged = 8 / side;
        let wave = |frequency: usize, pixel: usize| {
            let cosine = |at: usize| ((2 * at + 1) as f64 * frequency as f64 * PI / 16.0).cos();
            let scale = if frequency == 0 { 0.125f64.sqrt() } else { 0.5 };
            (scale * (pixel * merged..(pixel + 1) * merged).map(cosine).sum::<f64>() / merged as f64) as f32
        };
        let waves: [Vec<f32>; 8] = from_fn(|frequency| (0..side).map(|pixel| wave(frequency, pixel)).collect());
        Self(from_fn(|place| {
            let [across, down] = ZIGZAG[place].map(|frequency| &waves[frequency]);
            from_fn(|pixel| quantisers[place] * across[pixel % side] * down[pixel / side])
        }))
    }
}

/// Each coefficient's frequencies across and down (figure A.6).
static ZIGZAG: LazyLock<[[usize; 2]; 64]> = LazyLock::new(|| {
    let mut frequencies = from_fn(|index| [index % 8, index / 8]);
    frequencies.sort_by_key(|&[x, y]| (x + y, if (x + y) % 2 == 0 { x } else { y }));
    frequencies
});
