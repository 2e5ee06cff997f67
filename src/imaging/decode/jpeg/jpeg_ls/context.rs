//! What JPEG-LS has learned of the misses in one kind of surroundings, by which it codes the next.

use super::{Bits, Coding};

/// A.5 and A.6.
#[derive(Clone, Copy)]
pub struct Regular {
    /// To add to the prediction.
    pub correction: i32,
    /// The sums of the misses, with their signs and without.
    bias: i32,
    size: u32,
    count: i32,
    /// Worked out ahead, since the next sample may be waiting for it.
    low_bits: u32,
}

impl Regular {
    pub fn new(coding: &Coding) -> Self {
        let size = first_size(coding);
        Self { correction: 0, bias: 0, size, count: 1, low_bits: low_bits(size, 1) }
    }

    #[inline(always)]
    pub fn read(&mut self, bits: &mut Bits, coding: &Coding) -> Option<i32> {
        let code = golomb(bits, coding, self.low_bits, coding.limit)?;
        // Codes stand for 0, -1, 1, -2 and so on, or for -1, 0, -2, 1 where misses lean that way.
        let leans = (self.low_bits == 0) & (coding.near == 0) & (2 * self.bias <= -self.count);
        let miss = (code >> 1) ^ -((code & 1) ^ i32::from(leans));

        let halve = u32::from(self.count == coding.reset);
        let bias = (self.bias + miss * (2 * coding.near + 1)) >> halve;
        let count = (self.count >> halve) + 1;
        let nudge = i32::from(bias > 0) - i32::from(bias <= -count);
        self.correction = (self.correction + nudge).clamp(-128, 127);
        self.bias = (bias - nudge * count).max(1 - count).min(0);
        self.size = (self.size + miss.unsigned_abs()) >> halve;
        (self.count, self.low_bits) = (count, low_bits(self.size, count));
        Some(miss)
    }
}

/// For the sample that ends a run (A.7.2).
pub struct Interruption {
    /// 1 if the sample above is level with the run, so that the miss can't be 0.
    level: i32,
    size: u32,
    count: i32,
    negatives: i32,
}

impl Interruption {
    pub fn new(coding: &Coding, level: bool) -> Self {
        Self { level: level.into(), size: first_size(coding), count: 1, negatives: 0 }
    }

    #[inline(always)]
    pub fn read(&mut self, bits: &mut Bits, coding: &Coding, limit: u32) -> Option<i32> {
        let low_bits = low_bits(self.size + (self.count / 2 * self.level) as u32, self.count);
        let code = golomb(bits, coding, low_bits, limit)?;
        let size = (code + self.level + 1) / 2;
        let odd = (code + self.level) % 2 == 1;
        let miss = if odd == (low_bits > 0 || 2 * self.negatives >= self.count) { -size } else { size };

        let halve = u32::from(self.count == coding.reset);
        self.negatives = (self.negatives + i32::from(miss < 0)) >> halve;
        self.size = (self.size + (code + 1 - self.level) as u32 / 2) >> halve;
        self.count = (self.count >> halve) + 1;
        Some(miss)
    }
}

fn first_size(coding: &Coding) -> u32 {
    ((coding.range as u32 + 32) / 64).max(2)
}

/// The least `k` for which `count << k` reaches `size`: the difference of their exponents, rounded up by the mantissas.
/// Counting leading zeros instead doubles the time of decoding on AMD's processors.
#[inline(always)]
fn low_bits(size: u32, count: i32) -> u32 {
    let difference = f64::from(size).to_bits().saturating_sub(f64::from(count).to_bits());
    ((difference + (1 << 52) - 1) >> 52) as u32
}

/// The high bits as a count of zeros, then the low bits; a code that would pass `limit` is spelled out (A.5.3).
/// None beyond the range is let through, which keeps every sum within its type.
#[inline(always)]
fn golomb(bits: &mut Bits, coding: &Coding, low_bits: u32, limit: u32) -> Option<i32> {
    let zeros = bits.peek().leading_zeros();
    let most = limit - coding.miss_bits - 1;
    bits.skip(zeros + 1);
    let code = if zeros < most {
        (zeros << low_bits) as i32 | bits.read(low_bits)
    } else {
        std::hint::cold_path();
        (zeros == most).then(|| bits.read(coding.miss_bits) + 1)?
    };
    (code <= coding.range).then_some(code)
}
