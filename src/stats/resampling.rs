//! Seeded bootstrap intervals and a paired test. Both take whole images as their units, since the errors on one image
//! are not independent.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::simd::Simd;

/// The same resamples of the images, applied to several series: the metrics of one team, or one metric of many teams.
#[derive(Clone, Debug)]
pub struct Bootstrap {
    /// For each resample, the mean of each series; NaN where it drew no points.
    means: Vec<Vec<f64>>,
}

impl Bootstrap {
    pub const RESAMPLES: usize = 1000;

    /// # Panics
    /// If the series differ in length.
    pub fn new(series: &[impl AsRef<[Share]>], resamples: usize, seed: u64) -> Self {
        let series: Vec<&[Share]> = series.iter().map(AsRef::as_ref).collect();
        let images = series.first().map_or(0, |first| first.len());
        assert!(series.iter().all(|one| one.len() == images), "each series needs a share for every image");
        // Each resample has its own generator, so the number of threads doesn't change the result.
        let mut root = fastrand::Rng::with_seed(seed);
        let mut generators: Vec<_> = (0..resamples).map(|_| root.fork()).collect();
        let resample = |generators: &mut [fastrand::Rng]| -> Vec<Vec<f64>> {
            let draws = draw(images, generators);
            let means: Vec<_> = series.iter().map(|shares| weighted_means(shares, &draws)).collect();
            (0..generators.len()).map(|lane| means.iter().map(|means| means[lane]).collect()).collect()
        };
        Self { means: generators.par_chunks_mut(LANES).flat_map_iter(resample).collect() }
    }

    /// Changes each resampled mean, as a board that ranks by rounded figures must.
    pub fn map_means(mut self, change: impl Fn(f64) -> f64) -> Self {
        self.means.iter_mut().flatten().filter(|mean| !mean.is_nan()).for_each(|mean| *mean = change(*mean));
        self
    }

    /// The 95% percentile interval of a series' mean, unless no resample has one.
    pub fn interval(&self, series: usize) -> Option<Interval> {
        let means = self.means.iter().map(|means| means[series]).filter(|mean| !mean.is_nan());
        middle(means.collect(), f64::total_cmp).map(|[low, high]| Interval { low, high })
    }

    /// For each series, the best and worst rank, from 1, that it takes in 95% of the resamples. Ties share a rank.
    pub fn rank_intervals(&self, lower_is_better: bool) -> Vec<[usize; 2]> {
        let cost = |&mean: &f64| match mean {
            _ if mean.is_nan() => f64::INFINITY,
            _ if lower_is_better => mean,
            _ => -mean,
        };
        let rank = |means: &Vec<f64>| {
            let mut order: Vec<_> = means.iter().map(cost).zip(0..).collect();
            order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let mut ranks = vec![0; means.len()];
            let mut next = 1;
            for tied in order.chunk_by(|a, b| a.0 == b.0) {
                tied.iter().for_each(|&(_, series)| ranks[series] = next);
                next += tied.len();
            }
            ranks
        };
        let ranks: Vec<Vec<usize>> = self.means.par_iter().map(rank).collect();
        let interval = |series| middle(ranks.iter().map(|ranks| ranks[series]).collect(), usize::cmp);
        (0..ranks.first().map_or(0, Vec::len)).filter_map(interval).collect()
    }
}

/// One image's part of a mean: a series' mean is the sum of its sums over the sum of its counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Share {
    pub sum: f64,
    pub count: f64,
}

impl Share {
    pub fn total(shares: &[Self]) -> Self {
        shares.iter().fold(Self::default(), |total, &share| total + share)
    }

    /// NaN if nothing was counted.
    pub fn mean(self) -> f64 {
        self.sum / self.count
    }
}

impl std::ops::Add for Share {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { sum: self.sum + other.sum, count: self.count + other.count }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = ConfidenceInterval)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// The two-sided p value of a permutation test that two methods do equally well on the same points.
///
/// If they do, each image's difference is as likely to have either sign. So the p value is the share of random
/// signings whose total is as far from zero as the real one. It is never below one in `resamples + 1`.
/// An image on which the two count different points, as when one refused it, is left out.
///
/// # Panics
/// If the series differ in length.
pub fn paired_p_value(first: &[Share], second: &[Share], resamples: usize, seed: u64) -> f64 {
    assert_eq!(first.len(), second.len(), "a paired test needs the same images");
    let paired = first.iter().zip(second).filter(|(a, b)| a.count == b.count);
    let differences: Vec<_> = paired.map(|(a, b)| a.sum - b.sum).collect();
    let mut generator = fastrand::Rng::with_seed(seed);
    let mut totals = vec![0.0; resamples];
    let mut signs = vec![0_u8; resamples];
    // One random byte signs eight images, through a table of their 256 totals.
    for eight in differences.chunks(8) {
        let mut table = [eight.iter().sum::<f64>(); 256];
        for byte in 1..256_usize {
            let flipped = eight.get(byte.trailing_zeros() as usize).unwrap_or(&0.0);
            table[byte] = table[byte & (byte - 1)] - 2.0 * flipped;
        }
        generator.fill(&mut signs);
        totals.iter_mut().zip(&signs).for_each(|(total, &byte)| *total += table[usize::from(byte)]);
    }
    // Rounding must not break a tie with the real total.
    let slack = 1e-9 * differences.iter().map(|difference| difference.abs()).sum::<f64>();
    let real = differences.iter().sum::<f64>().abs() - slack;
    (1 + totals.iter().filter(|total| total.abs() >= real).count()) as f64 / (1 + resamples) as f64
}

/// So many resamples share one pass over a series, each in a lane of the vector registers.
const LANES: usize = 8;

/// How often each lane's generator draws each image. A byte will do: the chance of 256 times is below 1e-500.
fn draw(images: usize, generators: &mut [fastrand::Rng]) -> Vec<[u8; LANES]> {
    let mut draws = vec![[0; LANES]; images];
    for (lane, generator) in generators.iter_mut().enumerate() {
        (0..images).for_each(|_| draws[generator.usize(..images)][lane] += 1);
    }
    draws
}

/// The mean in each lane, with each share counted as often as that lane drew it.
fn weighted_means(shares: &[Share], draws: &[[u8; LANES]]) -> [f64; LANES] {
    let [sums, counts] = Simd::best().run(
        #[inline(always)]
        move || {
            let mut sums = [0.0; LANES];
            let mut counts = [0.0; LANES];
            for (share, draws) in shares.iter().zip(draws) {
                for lane in 0..LANES {
                    sums[lane] += f64::from(draws[lane]) * share.sum;
                    counts[lane] += f64::from(draws[lane]) * share.count;
                }
            }
            [sums, counts]
        },
    );
    std::array::from_fn(|lane| sums[lane] / counts[lane])
}

/// The ends of the middle 95% of some values.
fn middle<T: Copy>(mut values: Vec<T>, order: fn(&T, &T) -> std::cmp::Ordering) -> Option<[T; 2]> {
    let last = values.len().checked_sub(1)?;
    let tail = values.len() / 40;
    Some([tail, last - tail].map(|index| *values.select_nth_unstable_by(index, order).1))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Uniform on `low..low + 1`, whose variance is a twelfth.
    fn series(images: usize, low: f64, seed: u64) -> Vec<Share> {
        let mut generator = fastrand::Rng::with_seed(seed);
        (0..images).map(|_| Share { sum: low + generator.f64(), count: 1.0 }).collect()
    }

    #[test]
    fn intervals_cover_the_true_mean_95_times_in_100() {
        let all: Vec<_> = (0..400).map(|seed| series(100, 0.0, seed)).collect();
        let bootstrap = Bootstrap::new(&all, 400, 1);
        let intervals: Vec<_> = (0..400).map(|index| bootstrap.interval(index).unwrap()).collect();
        let covered = intervals.iter().filter(|interval| interval.low < 0.5 && 0.5 < interval.high).count();
        assert!((364..=392).contains(&covered), "{covered}");
        assert_eq!(Bootstrap::new(&all[..1], 400, 1).interval(0), Some(intervals[0]));
        assert_ne!(Bootstrap::new(&all[..1], 400, 2).interval(0), Some(intervals[0]));
    }

    #[test]
    fn close_teams_share_ranks() {
        let mut reversed = series(50, 1.0, 1);
        reversed.reverse();
        let teams = [series(50, 5.0, 0), series(50, 1.0, 1), reversed, series(50, 5.0, 0), vec![Share::default(); 50]];
        let bootstrap = Bootstrap::new(&teams, 200, 0);
        assert_eq!(bootstrap.rank_intervals(true), [[3, 3], [1, 2], [1, 2], [3, 3], [5, 5]]);
        assert_eq!(bootstrap.rank_intervals(false), [[1, 1], [3, 4], [3, 4], [1, 1], [5, 5]]);
        assert_eq!(bootstrap.interval(4), None);
    }

    #[test]
    fn the_paired_test_agrees_with_counting_every_signing() {
        for seed in 0..10 {
            let (first, second) = (series(11, 0.1, seed), series(11, 0.0, seed + 100));
            let total = |signs: usize| {
                let sign = |image: usize| if signs >> image & 1 == 0 { 1.0 } else { -1.0 };
                (0..11).map(|image| sign(image) * (first[image].sum - second[image].sum)).sum::<f64>().abs()
            };
            let exact = (0..2048).filter(|&signs| total(signs) >= total(0)).count() as f64 / 2048.0;
            assert!((paired_p_value(&first, &second, 20_000, seed) - exact).abs() < 0.015);
            assert_eq!(paired_p_value(&first, &first, 100, seed), 1.0);
            assert_eq!(paired_p_value(&first, &[Share::default(); 11], 100, seed), 1.0);
        }
    }
}
