//! The parameters of a JPEG-LS scan (T.87 annex C).

use crate::error::Result;
use crate::imaging::decode::jpeg::markers::RESTART_INTERVAL;
use crate::imaging::decode::jpeg::{bad_header, headers};
use crate::imaging::decode::unsupported;

const PRESETS: u8 = 0xF8;

#[derive(Clone, Copy)]
pub struct Coding {
    /// The highest sample.
    pub max: i32,
    /// How far a sample may be from the original: 0 if lossless.
    pub near: i32,
    /// How many different misses there are.
    pub range: i32,
    /// The bits of a miss that is spelled out, and of the longest code.
    pub miss_bits: u32,
    pub limit: u32,
    /// The count at which a context's sums are halved.
    pub reset: i32,
    thresholds: [i32; 3],
}

impl Coding {
    /// Also gives the coded data.
    pub fn read(stream: &[u8], bits: u8) -> Result<(Self, &[u8])> {
        // Zero stands for the default.
        let mut presets = [0; 5];
        let (scan, data) = headers(stream, |marker, segment| match (marker, segment) {
            (PRESETS, [1, values @ ..]) => {
                let values = values.as_chunks().0.first_chunk().ok_or_else(bad_header)?;
                presets = values.map(|pair| u16::from_be_bytes(pair).into());
                Ok(())
            }
            (PRESETS, _) => Err(unsupported("JPEG-LS with a mapping table")),
            (RESTART_INTERVAL, interval) if interval.iter().any(|&byte| byte != 0) => {
                Err(unsupported("JPEG-LS with restart markers"))
            }
            _ => Ok(()),
        })?;
        let (&[1, _, 0, near, _, shift], 2..=16) = (scan, bits) else { return Err(bad_header()) };
        if shift != 0 {
            return Err(unsupported("JPEG-LS with a point transform"));
        }
        let preset = |index: usize, default| if presets[index] == 0 { default } else { presets[index] };
        let max = preset(0, (1 << bits) - 1);
        let near = i32::from(near);
        let reset = preset(4, 64);
        let defaults = default_thresholds(max, near);
        let thresholds = [0, 1, 2].map(|index| preset(index + 1, defaults[index]));
        if max >> bits != 0 || near > max / 2 || near >= thresholds[0] || !thresholds.is_sorted() || reset < 3 {
            return Err(bad_header());
        }
        let range = (max + 2 * near) / (2 * near + 1) + 1;
        let miss_bits = (range - 1).ilog2() + 1;
        let sample_bits = (max.ilog2() + 1).max(2);
        let limit = 2 * (sample_bits + sample_bits.max(8));
        Ok((Self { max, near, range, miss_bits, limit, reset, thresholds }, data))
    }

    /// The class, from -4 to 4, of a difference between neighbours (A.3.3).
    pub fn class(&self, difference: i32) -> i8 {
        let passed = self.thresholds.iter().filter(|&&threshold| difference.abs() >= threshold).count();
        (passed as i8 + i8::from(difference.abs() > self.near)) * difference.signum() as i8
    }

    /// Misses wrap around the range of the samples (F.1).
    #[inline(always)]
    pub fn sample(&self, prediction: i32, miss: i32) -> i32 {
        let step = 2 * self.near + 1;
        let near = self.near;
        let value = prediction + miss * step;
        if (0..=self.max).contains(&value) {
            return value;
        }
        std::hint::cold_path();
        let turns = i32::from(value < -near) - i32::from(value > self.max + near);
        (value + turns * self.range * step).clamp(0, self.max)
    }
}

/// C.2.4.1.1.1.
fn default_thresholds(max: i32, near: i32) -> [i32; 3] {
    let mut floor = near + 1;
    [(3, 2, 3), (7, 3, 5), (21, 4, 7)].map(|(basic, least, per_near)| {
        let threshold = match max {
            128.. => (max.min(4095) + 128) / 256 * (basic - least) + least + per_near * near,
            _ => (basic / (256 / (max + 1)) + per_near * near).max(least),
        };
        floor = if (floor..=max).contains(&threshold) { threshold } else { floor };
        floor
    })
}
