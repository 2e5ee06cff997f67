use serde::{Deserialize, Serialize};

use super::{CELLS, kernel};
use crate::imaging::Channels;
use crate::simd::Simd;

pub(super) const DEPTH: usize = 6;
pub(super) const LEAVES: usize = 1 << DEPTH;

/// A leaf is a byte: 128 plus this many times its logit.
pub(super) const LEAF_SCALE: f32 = 128.0;

/// Trees whose every probe is known to lie inside [`Channels`], which the kernels rely on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "&[u8]", into = "Vec<u8>")]
pub struct Forest {
    trees: Vec<Tree>,
}

/// Oblivious: all nodes of a level ask the same question, so the answers are the bits of the leaf's index.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tree {
    pub leaves: [u8; LEAVES],
    pub questions: [Question; DEPTH],
}

/// Is one probe's value above the other's by more than the threshold? The difference saturates.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Question {
    pub probes: [Probe; 2],
    pub threshold: i8,
}

/// A window in one channel. Each scored cell reads its own cell of that window.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Probe {
    channel: u8,
    x: u8,
    y: u8,
}

impl Forest {
    /// The logit of each cell of the window, row by row.
    pub fn score(&self, simd: Simd, channels: &Channels) -> [f32; CELLS] {
        let mut sums = [[0u32; 64]; 4];
        for trees in self.trees.chunks(kernel::MOST_TREES) {
            let part = kernel::sum_leaves(simd, trees, channels);
            sums.as_flattened_mut().iter_mut().zip(part.as_flattened()).for_each(|(sum, &part)| *sum += part as u32);
        }
        let bias = 128 * self.trees.len() as i32;
        std::array::from_fn(|cell| {
            let (run, byte) = Channels::lane(cell);
            (sums[run][byte] as i32 - bias) as f32 / LEAF_SCALE
        })
    }

    pub(super) fn push(&mut self, tree: Tree) {
        self.trees.push(tree);
    }
}

impl Question {
    #[inline(always)]
    pub fn answer(&self, first: u8, second: u8) -> bool {
        (first as i8).saturating_sub(second as i8) > self.threshold
    }
}

impl Probe {
    /// `None` unless the window lies inside the patch.
    pub fn new(channel: usize, x: usize, y: usize) -> Option<Self> {
        let inside = channel < Channels::COUNT && x.max(y) <= Channels::LAST_START;
        inside.then_some(Self { channel: channel as u8, x: x as u8, y: y as u8 })
    }

    #[inline(always)]
    pub fn start(self) -> usize {
        Channels::window_start(self.channel.into(), self.x.into(), self.y.into())
    }
}

const QUESTION_BYTES: usize = 7;
const TREE_BYTES: usize = LEAVES + DEPTH * QUESTION_BYTES;

impl From<Forest> for Vec<u8> {
    fn from(forest: Forest) -> Self {
        let mut bytes = Vec::with_capacity(forest.trees.len() * TREE_BYTES);
        for tree in forest.trees {
            bytes.extend(tree.leaves);
            for Question { probes: [a, b], threshold } in tree.questions {
                bytes.extend([a.channel, a.x, a.y, b.channel, b.x, b.y, threshold as u8]);
            }
        }
        bytes
    }
}

impl TryFrom<&[u8]> for Forest {
    type Error = &'static str;

    fn try_from(bytes: &[u8]) -> Result<Self, Self::Error> {
        let (stored, []) = bytes.as_chunks::<TREE_BYTES>() else { return Err("a tree is cut off") };
        let probe =
            |b: &[u8]| Probe::new(b[0].into(), b[1].into(), b[2].into()).ok_or("a tree reads outside its patch");
        let mut trees = Vec::with_capacity(stored.len());
        for bytes in stored {
            let mut tree = Tree { leaves: std::array::from_fn(|leaf| bytes[leaf]), questions: Default::default() };
            for (question, bytes) in tree.questions.iter_mut().zip(bytes[LEAVES..].chunks_exact(QUESTION_BYTES)) {
                *question = Question { probes: [probe(bytes)?, probe(&bytes[3..])?], threshold: bytes[6] as i8 };
            }
            trees.push(tree);
        }
        Ok(Self { trees })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::imaging::channels::tests::of_noise;

    fn random_forest(random: &mut fastrand::Rng, trees: usize) -> Forest {
        let tree = |_| {
            let leaves = std::array::from_fn(|_| random.u8(..));
            let questions = std::array::from_fn(|_| {
                let mut probe = || Probe::new(random.usize(..Channels::COUNT), random.usize(..49), random.usize(..49));
                Question { probes: [probe().unwrap(), probe().unwrap()], threshold: random.i8(..) }
            });
            Tree { leaves, questions }
        };
        Forest { trees: (0..trees).map(tree).collect() }
    }

    fn walk_each_tree(forest: &Forest, channels: &Channels, cell: usize) -> f32 {
        let (run, byte) = Channels::lane(cell);
        let read = |probe: Probe| i32::from(channels.bytes()[probe.start() + run * Channels::RUN_STRIDE + byte] as i8);
        let yes = |q: &Question| (read(q.probes[0]) - read(q.probes[1])).min(127) > i32::from(q.threshold);
        let leaf =
            |tree: &Tree| (0..DEPTH).map(|level| usize::from(yes(&tree.questions[level])) << level).sum::<usize>();
        forest.trees.iter().map(|tree| (f32::from(tree.leaves[leaf(tree)]) - 128.0) / LEAF_SCALE).sum()
    }

    #[test]
    fn every_kernel_agrees_with_walking_each_tree() {
        let mut random = fastrand::Rng::with_seed(1);
        for trees in [0, 1, 7, 256, 257, 700] {
            let (forest, channels) = (random_forest(&mut random, trees), of_noise(Simd::best(), trees as u64));
            let expected: [f32; CELLS] = std::array::from_fn(|cell| walk_each_tree(&forest, &channels, cell));
            for simd in Simd::available() {
                assert_eq!(forest.score(simd, &channels), expected, "{simd:?}, {trees} trees");
            }
        }
    }

    #[test]
    fn the_stored_form_round_trips_and_is_checked() {
        let forest = random_forest(&mut fastrand::Rng::with_seed(2), 3);
        let mut bytes = Vec::from(forest.clone());
        assert_eq!(Forest::try_from(&bytes[..]), Ok(forest));
        assert!(Forest::try_from(&bytes[1..]).is_err());
        bytes[LEAVES + 1] = Channels::LAST_START as u8 + 1;
        assert!(Forest::try_from(&bytes[..]).is_err());
    }
}
