//! Huffman tables (T.81 annex C). Each code is followed by the bits of a number, and its symbol says how many.

use std::num::NonZero;

use super::bad_header;
use crate::error::Result;

/// By the byte that names each in a header: the class is its high half, and the number its low half.
#[derive(Default)]
pub struct Tables(Vec<(u8, Table)>);

impl Tables {
    /// Adds the tables of one segment (B.2.4.2).
    pub fn define(&mut self, mut segment: &[u8]) -> Result<()> {
        while let Some(&name) = segment.split_off_first() {
            let table = Table::take(&mut segment).ok_or_else(bad_header)?;
            self.0.retain(|(other, _)| *other != name);
            self.0.push((name, table));
        }
        Ok(())
    }

    pub fn get(&self, name: u8) -> Option<&Table> {
        self.0.iter().find(|(other, _)| *other == name).map(|(_, table)| table)
    }
}

#[derive(Clone)]
pub struct Table {
    /// In rising order, each after the first 16 bits that no longer start with it.
    codes: Vec<(u32, Code)>,
    /// By the byte that starts with it.
    short: [Option<Code>; 256],
}

impl Table {
    /// How many codes there are of each length, and then the symbol of each.
    fn take(segment: &mut &[u8]) -> Option<Self> {
        let mut table = Self { codes: Vec::new(), short: [None; 256] };
        let mut end = 0;
        for (length, &count) in (1..).zip(segment.split_off(..16)?) {
            for &symbol in segment.split_off(..count.into())? {
                let code = Code { symbol, length: NonZero::new(length + symbol % 16)? };
                let start = end;
                end += 1 << (16 - length);
                table.short.get_mut(start as usize >> 8..end as usize >> 8)?.fill((length <= 8).then_some(code));
                table.codes.push((end, code));
            }
        }
        Some(table)
    }

    /// The code that `next` starts with.
    #[inline(always)]
    pub fn code(&self, next: u64) -> Option<Code> {
        self.short[(next >> 56) as usize].or_else(|| {
            let after = self.codes.partition_point(|&(end, _)| u64::from(end) <= next >> 48);
            self.codes.get(after).map(|&(_, code)| code)
        })
    }
}

#[derive(Clone, Copy)]
pub struct Code {
    /// Its low half counts the bits of the number.
    pub symbol: u8,
    /// Those bits and the code's own: at most 31.
    pub length: NonZero<u8>,
}

impl Code {
    /// The number that follows this code at the start of `next` (figure F.12).
    #[inline(always)]
    pub fn number(self, next: u64) -> i32 {
        let ones = (1 << (self.symbol % 16)) - 1;
        let bits = next.rotate_left(self.length.get().into()) as i32 & ones;
        bits - ones * i32::from(bits <= ones / 2)
    }
}
