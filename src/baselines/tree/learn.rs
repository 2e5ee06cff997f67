//! Splits minimise the targets' squared error. For targets of 0 and 1 that is Gini's impurity, so one learner serves
//! both classification and regression.

use fastrand::Rng;
use rayon::prelude::*;

use super::{Classifier, Feature, Forest, Node};

/// A node chooses its split on about this many of its samples, at most.
const MOST_SAMPLED: usize = 256;
const BINS: usize = 16;

/// A sample's features and its target.
type Row<'a, const D: usize> = (&'a [f32], [f32; D]);

#[derive(Clone, Copy)]
pub struct Rule {
    pub trees: usize,
    pub cut: Cut,
    /// How many of the pool's features a tree may use, and how many of those a node tries.
    pub features: usize,
    pub candidates: usize,
    pub depth: usize,
    /// A node with fewer samples is a leaf.
    pub least: usize,
}

/// How a feature gets its threshold, between its least and greatest value at the node.
#[derive(Clone, Copy)]
pub enum Cut {
    /// The best of 15 evenly spaced ones, as in a random forest.
    Best,
    /// Drawn blindly, as in extremely randomized trees.
    Random,
}

impl Rule {
    /// `draw` gives each tree its own samples and their targets, and `leaf` sums up the targets that end together.
    pub fn grow<S, const D: usize, L: Send>(
        &self,
        pool: &[impl Feature<S>],
        random: &mut Rng,
        draw: impl Fn(&mut Rng) -> Vec<(S, [f32; D])> + Sync,
        leaf: impl Fn(&[[f32; D]]) -> L + Sync,
    ) -> Forest<L> {
        let tree = |mut random: Rng| {
            let mut features = Vec::from_iter(0..pool.len());
            random.shuffle(&mut features);
            features.truncate(self.features);
            // Reading all of a sample's features at once, while its pixels are in the cache, is several times faster
            // than reading the few that each node asks for.
            let samples = draw(&mut random);
            let chosen = Vec::from_iter(features.iter().map(|&index| &pool[index]));
            let mut values = Vec::with_capacity(samples.len() * features.len());
            samples.iter().for_each(|(sample, _)| values.extend(chosen.iter().map(|feature| feature.read(sample))));
            let mut rows: Vec<_> = values.chunks(features.len()).zip(samples.iter().map(|sample| sample.1)).collect();
            self.tree(&mut rows, &features, &leaf, &mut random)
        };
        let seeds: Vec<_> = (0..self.trees).map(|_| random.fork()).collect();
        Forest { trees: seeds.into_par_iter().map(tree).collect() }
    }

    pub fn classifier<S>(
        &self,
        pool: &[impl Feature<S>],
        random: &mut Rng,
        draw: impl Fn(&mut Rng) -> Vec<(S, [f32; 1])> + Sync,
    ) -> Classifier {
        self.grow(pool, random, draw, |targets| total(targets)[0] / targets.len() as f32)
    }

    /// `features` has each column's place in the pool.
    fn tree<const D: usize, L>(
        &self,
        rows: &mut [Row<D>],
        features: &[usize],
        leaf: impl Fn(&[[f32; D]]) -> L,
        random: &mut Rng,
    ) -> Vec<Node<L>> {
        let mut nodes = Vec::new();
        // The nodes still to be made, each with its rows, its depth, and the split whose right child it is.
        let mut waiting = vec![(rows, 0, None)];
        while let Some((rows, depth, parent)) = waiting.pop() {
            let index = nodes.len();
            if let Some(Node::Split { right, .. }) = parent.map(|parent: usize| &mut nodes[parent]) {
                *right = index as u32;
            }
            match (depth < self.depth && rows.len() >= self.least).then(|| self.split(rows, random)).flatten() {
                Some((column, threshold, lower)) => {
                    nodes.push(Node::Split { feature: features[column] as u16, threshold, right: 0 });
                    let (left, right) = rows.split_at_mut(lower);
                    waiting.extend([(right, depth + 1, Some(index)), (left, depth + 1, None)]);
                }
                None => nodes.push(Node::Leaf(leaf(&Vec::from_iter(rows.iter().map(|row| row.1))))),
            }
        }
        nodes
    }

    /// Chooses a column and a threshold, and moves the rows that go left to the front. Gives their number too.
    fn split<const D: usize>(&self, rows: &mut [Row<D>], random: &mut Rng) -> Option<(usize, f32, usize)> {
        let odd = rows.iter().position(|row| row.1 != rows[0].1)?;
        let step = rows.len().div_ceil(MOST_SAMPLED);
        // Without a row that has another target, the sampled rows of a nearly pure node might all agree.
        let sampled = rows.iter().step_by(step).chain(rows.get(odd).filter(|_| odd % step > 0));
        let (sampled, targets): (Vec<_>, Vec<_>) = sampled.copied().unzip();
        let mut values = Vec::new();
        let attempt = |_| {
            let column = random.usize(..sampled[0].len());
            values.clear();
            values.extend(sampled.iter().map(|features| features[column]));
            self.cut.choose(&values, &targets, random).map(|(merit, threshold)| (merit, column, threshold))
        };
        let (_, column, threshold) = (0..self.candidates).filter_map(attempt).max_by(|a, b| a.0.total_cmp(&b.0))?;
        let over: Vec<_> = rows.iter().map(|row| row.0[column] > threshold).collect();
        let mut lower = 0;
        for (index, over) in over.into_iter().enumerate() {
            rows.swap(lower, index);
            lower += usize::from(!over);
        }
        (1..rows.len()).contains(&lower).then_some((column, threshold, lower))
    }
}

impl Cut {
    /// A threshold's merit, and the threshold. The merit is a constant less the squared error that the split leaves.
    fn choose<const D: usize>(self, values: &[f32], targets: &[[f32; D]], random: &mut Rng) -> Option<(f32, f32)> {
        let widen =
            |(low, high): (f32, f32), &v: &f32| (if v < low { v } else { low }, if v > high { v } else { high });
        let (low, high) = values.iter().fold((f32::MAX, f32::MIN), widen);
        let (width, bins) = match self {
            Self::Best => ((high - low) / BINS as f32, BINS),
            Self::Random => ((high - low) * random.f32(), 2),
        };
        let per_value = Some(1.0 / width).filter(|per_value| per_value.is_finite())?;
        let mut counts = [0.0; BINS];
        let mut sums = [[0.0; D]; BINS];
        for (value, target) in values.iter().zip(targets) {
            let bin = usize::from(((value - low) * per_value) as u8).min(bins - 1);
            counts[bin] += 1.0;
            sums[bin] = total(&[sums[bin], *target]);
        }
        let all = total(&sums[..bins]);
        let count = values.len() as f32;
        let mut left = [0.0; D];
        let mut lower = 0.0;
        let mut best = (f32::MIN, 0.0);
        for bin in 0..bins - 1 {
            (left, lower) = (total(&[left, sums[bin]]), lower + counts[bin]);
            let merit: f32 =
                (0..D).map(|d| left[d].powi(2) / lower + (all[d] - left[d]).powi(2) / (count - lower)).sum();
            if merit > best.0 {
                best = (merit, low + width * (bin + 1) as f32);
            }
        }
        Some(best)
    }
}

fn total<const D: usize>(targets: &[[f32; D]]) -> [f32; D] {
    targets.iter().fold([0.0; D], |sum, target| std::array::from_fn(|d| sum[d] + target[d]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_cut_leaves_the_least_squared_error() {
        let mut random = Rng::with_seed(1);
        for _ in 0..200 {
            // With 16 whole values, the 15 thresholds make every possible split.
            let values = Vec::from_iter((0..30).map(|_| f32::from(random.u8(..16))).chain([0.0, 15.0]));
            let targets: Vec<_> = values.iter().map(|_| [random.f32(), random.f32()]).collect();
            let error = |threshold: f32| {
                let side = |over: bool| {
                    let own = values.iter().zip(&targets).filter(|(value, _)| (**value > threshold) == over);
                    let own: Vec<_> = own.map(|(_, target)| *target).collect();
                    let mean = total(&own).map(|sum| sum / own.len() as f32);
                    own.iter().map(|[x, y]| (x - mean[0]).powi(2) + (y - mean[1]).powi(2)).sum::<f32>()
                };
                side(false) + side(true)
            };
            let least = (0..15u8).map(|value| error(value.into())).fold(f32::MAX, f32::min);
            assert!(error(Cut::Best.choose(&values, &targets, &mut random).unwrap().1) < least + 1e-4);
        }
        assert_eq!(Cut::Best.choose(&[2.0, 2.0], &[[0.0], [1.0]], &mut random), None);
    }
}
