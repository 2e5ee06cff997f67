//! Deep samples to 8 bits.

/// A value that occurs in an image, and how often.
#[derive(Clone, Copy)]
pub struct Level {
    pub value: f64,
    pub count: usize,
}

/// The values shown as black and as white.
#[derive(Clone, Copy)]
pub struct Range {
    pub black: f64,
    pub white: f64,
}

/// Spreads the values that the picture uses over 0 to 255.
pub fn stretch(samples: &[u16]) -> Vec<u8> {
    let range = Range::used_by(&levels(samples, f64::from));
    look_up(samples, |sample| to_byte(range.fraction(sample.into())))
}

/// The histogram of an even selection of the samples, in rising order of `value`.
pub fn levels<T: Copy + Into<u16>>(samples: &[T], value: impl Fn(u16) -> f64) -> Vec<Level> {
    let mut counts = vec![0u32; 1 << 16];
    samples.iter().step_by((samples.len() >> 19) | 1).for_each(|&sample| counts[usize::from(sample.into())] += 1);
    let used = (0..=u16::MAX).zip(counts).filter(|&(_, count)| count > 0);
    let mut levels: Vec<_> = used.map(|(code, count)| Level { value: value(code), count: count as usize }).collect();
    levels.sort_by(|a, b| a.value.total_cmp(&b.value));
    levels.dedup_by(|next, kept| {
        let same = next.value == kept.value;
        kept.count += if same { next.count } else { 0 };
        same
    });
    levels
}

/// Applies `shade` through a table, so that it runs once for each possible value.
pub fn look_up<T: Copy + Into<u16>>(samples: &[T], shade: impl Fn(u16) -> u8) -> Vec<u8> {
    let mut table = [0; 1 << 16];
    table.iter_mut().zip(0..=u16::MAX).take(1 << (8 * size_of::<T>())).for_each(|(out, code)| *out = shade(code));
    samples.iter().map(|&sample| table[usize::from(sample.into())]).collect()
}

pub fn to_byte(fraction: f64) -> u8 {
    (fraction * 255.0 + 0.5) as u8
}

impl Range {
    /// From the lowest level to the highest, leaving out those far from the bulk: labels, hot pixels and padding.
    pub fn used_by(levels: &[Level]) -> Self {
        let whole = Self::spanning(levels);
        // The two extremes may cover any share of the image, so they have no say in where the bulk lies.
        let [_, inner @ .., _] = levels else { return whole };
        let tail = inner.iter().map(|level| level.count).sum::<usize>() / 50;
        let (Some(low), Some(high)) = (value_past(tail, inner.iter()), value_past(tail, inner.iter().rev())) else {
            return whole;
        };
        let reach = (high - low) / 2.0;
        let near = levels.partition_point(|level| level.value < low - reach)
            ..levels.partition_point(|level| level.value <= high + reach);
        if near.len() > 1 { Self::spanning(&levels[near]) } else { whole }
    }

    /// From 0 at black to 1 at white.
    pub fn fraction(self, value: f64) -> f64 {
        ((value - self.black) / (self.white - self.black).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
    }

    fn spanning(levels: &[Level]) -> Self {
        Self { black: levels[0].value, white: levels[levels.len() - 1].value }
    }
}

fn value_past<'a>(count: usize, mut levels: impl Iterator<Item = &'a Level>) -> Option<f64> {
    let mut seen = 0;
    let past = levels.find(|level| {
        seen += level.count;
        seen > count
    });
    past.map(|level| level.value)
}
