//! Coded data, read from the highest bit down.

use super::bad_code;
use crate::error::Result;
use crate::imaging::decode::cut_off;

/// Past the end it gives zeros, so that reading needs no check: call [`Bits::check`] now and then.
pub struct Bits {
    /// With eight zeros added.
    bytes: Vec<u8>,
    position: usize,
}

impl Bits {
    /// Takes the data up to the next marker off `stream`. So that data never look like a marker, the byte after each
    /// 0xFF starts with `stuffed` zero bits, which are dropped here.
    pub fn take(stream: &mut &[u8], stuffed: u32) -> Self {
        let mut bytes = Vec::new();
        let mut pending = 0u32;
        let mut count = 0;
        let mut width = 8;
        let mut rest = *stream;
        while let [byte, after @ ..] = rest
            && (*byte != 0xFF || after.first().is_some_and(|next| next.leading_zeros() >= stuffed))
        {
            if count == 0 && width == 8 && *byte != 0xFF {
                let (plain, later) = rest.split_at(memchr::memchr(0xFF, rest).unwrap_or(rest.len()));
                bytes.extend(plain);
                rest = later;
                continue;
            }
            (pending, count) = (pending << width | u32::from(*byte), count + width);
            if count >= 8 {
                count -= 8;
                bytes.push((pending >> count) as u8);
            }
            (rest, width) = (after, if *byte == 0xFF { 8 - stuffed } else { 8 });
        }
        *stream = rest;
        bytes.extend((count > 0).then_some((pending << (8 - count)) as u8));
        bytes.extend([0; 8]);
        Self { bytes, position: 0 }
    }

    /// At least the next 57 bits.
    #[inline(always)]
    pub fn peek(&self) -> u64 {
        let at = self.position / 8;
        let word = self.bytes.get(at..at + 8).and_then(<[u8]>::first_chunk);
        word.map_or(0, |word| u64::from_be_bytes(*word) << (self.position % 8))
    }

    #[inline(always)]
    pub fn skip(&mut self, count: u32) {
        self.position += count as usize;
    }

    /// Skips at most 31 bits, and gives at least the next 31.
    #[inline(always)]
    pub fn pass(&mut self, count: u8) -> u64 {
        // Bits that are fetched from before the skip needn't wait for `count`, which halves the time of a code.
        let next = self.peek() << count;
        self.skip(count.into());
        if count <= 26 { next } else { self.peek() }
    }

    /// Reads from 0 to 31 bits.
    #[inline(always)]
    pub fn read(&mut self, count: u32) -> i32 {
        let value = self.peek() >> 32 << count >> 32;
        self.skip(count);
        value as i32
    }

    pub fn check(&self) -> Result<()> {
        if self.position.div_ceil(8) + 8 > self.bytes.len() { Err(cut_off()) } else { Ok(()) }
    }

    /// Only padding may be left. More means that damage threw the decoder out of step.
    pub fn finish(self) -> Result<()> {
        self.check()?;
        if self.bytes[self.position.div_ceil(8) + 2..].iter().all(|&byte| byte == 0) { Ok(()) } else { Err(bad_code()) }
    }
}
