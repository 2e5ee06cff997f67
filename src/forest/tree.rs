use serde::{Deserialize, Serialize};

use super::{CELLS, kernel};
use crate::imaging::{Channels, Symmetry};
use crate::simd::Simd;

const SIDE: usize = Channels::WINDOW;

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

/// A window in one channel, as the 24 bits of its start. Each scored cell reads its own cell of that window.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Probe([u8; 3]);

impl Forest {
    /// The logit of each cell of the window, row by row.
    pub fn score(&self, simd: Simd, channels: &Channels) -> [f32; CELLS] {
        let mut logits = [0.0; CELLS];
        [false, true].into_iter().for_each(|odd| self.score_rows(simd, channels, odd, &mut logits));
        logits
    }

    /// In half the time: scores the even or the odd rows, and gives each other row the mean of its neighbours.
    pub fn score_half(&self, simd: Simd, channels: &Channels, odd: bool) -> [f32; CELLS] {
        let mut logits = [0.0; CELLS];
        self.score_rows(simd, channels, odd, &mut logits);
        let rows = logits.as_chunks_mut::<SIDE>().0;
        for y in (usize::from(!odd)..SIDE).step_by(2) {
            let (above, below) = (rows[y.abs_diff(1)], rows[if y + 1 < SIDE { y + 1 } else { y - 1 }]);
            rows[y] = std::array::from_fn(|x| (above[x] + below[x]) / 2.0);
        }
        logits
    }

    /// The forest that scores a patch as this one scores that patch after `symmetry` has been undone.
    pub fn under(&self, symmetry: Symmetry) -> Self {
        let mut trees = self.trees.clone();
        for probe in trees.iter_mut().flat_map(|tree| &mut tree.questions).flat_map(|question| &mut question.probes) {
            let [channel, x, y] = Channels::window_at(probe.start());
            let [x, y] = symmetry.window([x, y]);
            *probe = Probe::new(symmetry.channel(channel), x, y).expect("a symmetry keeps a window inside");
        }
        Self { trees }
    }

    /// Fills in the even or the odd rows.
    pub fn score_rows(&self, simd: Simd, channels: &Channels, odd: bool, logits: &mut [f32; CELLS]) {
        let mut sums = [[-128 * self.trees.len() as i32; 64]; 2];
        for trees in self.trees.chunks(kernel::MOST_TREES) {
            let part = kernel::sum_leaves(simd, trees, channels, odd);
            sums.as_flattened_mut().iter_mut().zip(part.as_flattened()).for_each(|(sum, &part)| *sum += part as i32);
        }
        for half_y in 0..SIDE / 2 {
            let row = &mut logits.as_chunks_mut::<SIDE>().0[2 * half_y + usize::from(odd)];
            for (x, logit) in row.iter_mut().enumerate() {
                let (run, byte) = Channels::lane(2 * half_y * SIDE + x);
                *logit = sums[run / 2][byte] as f32 / LEAF_SCALE;
            }
        }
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
        let start = || Channels::window_start(channel, x, y).to_le_bytes();
        inside.then(|| Self(std::array::from_fn(|byte| start()[byte])))
    }

    #[inline(always)]
    pub fn start(self) -> usize {
        let [low, middle, high] = self.0;
        usize::from(u16::from_le_bytes([low, middle])) | usize::from(high) << 16
    }
}

const QUESTION_BYTES: usize = 7;
const TREE_BYTES: usize = LEAVES + DEPTH * QUESTION_BYTES;

impl From<Forest> for Vec<u8> {
    fn from(forest: Forest) -> Self {
        let mut bytes = Vec::with_capacity(forest.trees.len() * TREE_BYTES);
        for tree in forest.trees {
            bytes.extend(tree.leaves);
            for Question { probes, threshold } in tree.questions {
                bytes.extend(probes.iter().flat_map(|probe| Channels::window_at(probe.start())).map(|part| part as u8));
                bytes.push(threshold as u8);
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
        let levels = Simd::announced("the forests");
        for trees in [0, 1, 7, 256, 257, 700] {
            let forest = random_forest(&mut random, trees);
            let channels = of_noise(Simd::best(), trees as u64);
            let expected: [f32; CELLS] = std::array::from_fn(|cell| walk_each_tree(&forest, &channels, cell));
            for &simd in &levels {
                assert_eq!(forest.score(simd, &channels), expected, "{simd:?}, {trees} trees");
                let (even, odd) = (forest.score_half(simd, &channels, false), forest.score_half(simd, &channels, true));
                assert_eq!(
                    (even[35], even[51], even[243]),
                    (expected[35], (expected[35] + expected[67]) / 2.0, expected[227])
                );
                assert_eq!(
                    (odd[3], odd[35], odd[51]),
                    (expected[19], (expected[19] + expected[51]) / 2.0, expected[51])
                );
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
