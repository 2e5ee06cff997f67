//! Grey JPEG-LS, lossless or nearly (T.87 annex A). As there, a, b, c and d are the samples to the left, above, above to
//! the left and above to the right.

mod coding;
mod context;

use self::coding::Coding;
use self::context::{Interruption, Regular};
use super::bad_code;
use super::bits::Bits;
use crate::error::Result;
use crate::imaging::decode::jpeg::Frame;

/// A whole piece of a run is two to the power of one of these long.
const RUN_ORDERS: [u32; 32] =
    [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// How many differences two samples can have.
const DIFFERENCES: usize = 1 << 17;

pub fn decode(stream: &[u8], frame: Frame) -> Result<Vec<u16>> {
    let (coding, mut data) = Coding::read(stream, frame.bits)?;
    let classes: Vec<i8> = (0..DIFFERENCES as i32).map(|index| coding.class(index - 0xFFFF)).collect();
    let class = |difference: i32| i32::from(classes[(difference + 0xFFFF) as usize]);
    let mut bits = Bits::take(&mut data, 1);
    let mut contexts = [Regular::new(&coding); 365];
    let mut runs = Runs { stage: 0, contexts: [false, true].map(|level| Interruption::new(&coding, level)) };

    // `above` has one more sample at each end.
    let width = frame.width;
    let mut above = vec![0u16; frame.width + 2];
    let mut samples = vec![0u16; width * frame.height];
    for row in samples.chunks_mut(width) {
        let mut x = 0;
        let mut a = i32::from(above[1]);
        while x < width {
            let [c, b, d] = [above[x], above[x + 1], above[x + 2]].map(i32::from);
            let context = 81 * class(d - b) + 9 * class(b - c) + class(c - a);
            if context == 0 {
                x += runs.read(&mut bits, &coding, a, &above[x + 1..], &mut row[x..]).ok_or_else(bad_code)?;
                a = row[x - 1].into();
                continue;
            }
            // Opposite contexts share their statistics.
            let sign = context >> 31 | 1;
            let context = &mut contexts[context.unsigned_abs() as usize];
            let median = (a + b - c).max(a.min(b)).min(a.max(b));
            let prediction = (median + sign * context.correction).max(0).min(coding.max);
            a = coding.sample(prediction, sign * context.read(&mut bits, &coding).ok_or_else(bad_code)?);
            row[x] = a as u16;
            x += 1;
        }
        bits.check()?;
        (above[0], above[width + 1]) = (above[1], row[width - 1]);
        above[1..=width].copy_from_slice(row);
    }
    bits.finish().map(|()| samples)
}

struct Runs {
    /// An index of [`RUN_ORDERS`], which rises while runs are long.
    stage: usize,
    contexts: [Interruption; 2],
}

impl Runs {
    /// Fills the start of `rest` with a run of `a` and any sample that interrupts it, and counts them (A.7).
    #[inline(always)]
    fn read(&mut self, bits: &mut Bits, coding: &Coding, a: i32, above: &[u16], rest: &mut [u16]) -> Option<usize> {
        let mut length = 0;
        while bits.read(1) == 1 {
            length += 1 << RUN_ORDERS[self.stage];
            self.stage = (self.stage + usize::from(length <= rest.len())).min(RUN_ORDERS.len() - 1);
            if length >= rest.len() {
                rest.fill(a as u16);
                return Some(rest.len());
            }
        }
        let order = RUN_ORDERS[self.stage];
        self.stage = self.stage.saturating_sub(1);
        length += bits.read(order) as usize;
        let (last, run) = rest.get_mut(..=length)?.split_last_mut()?;
        run.fill(a as u16);

        let b = i32::from(above[length]);
        let level = (a - b).abs() <= coding.near;
        let miss = self.contexts[usize::from(level)].read(bits, coding, coding.limit - order - 1)?;
        *last = if level { coding.sample(a, miss) } else { coding.sample(b, miss * (b - a).signum()) } as u16;
        Some(length + 1)
    }
}
