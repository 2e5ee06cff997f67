//! Boosting on the softmax over a window.
//!
//! The loss is the cross-entropy between a target and the softmax of the scores. Its gradient at a cell is the target's
//! weight minus the softmax's, so a few cells drawn from each stand in for the window. For a leaf with target weight P
//! and softmax weight N, the step is 2 (P - N) / (P + N + damping): near the Newton step, yet bounded.

use fastrand::Rng;
use serde::Deserialize;

use super::tree::{DEPTH, LEAF_SCALE, LEAVES, Probe, Question, Tree};
use super::{CELLS, Forest};
use crate::geometry::random::gaussian;
use crate::imaging::Channels;
use crate::simd::Simd;

/// Cells drawn from each patch; the first `FROM_TARGET` come from the target, and the rest from the softmax.
const DRAWS: usize = 16;
const FROM_TARGET: usize = 4;

/// Questions tried in one pass over the samples, by a histogram of their joint answers.
const BATCH: usize = 4;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Boosting {
    /// Added to each leaf's weight, in patches.
    pub damping: f32,
    /// Random questions tried for each level of a tree.
    pub questions: usize,
    /// Probes drawn for each channel in each round.
    pub probes: usize,
    /// The share of questions that ask about one probe alone.
    pub single: f64,
}

/// The samples from which the next few trees of a forest grow.
pub struct Round {
    settings: Boosting,
    /// `settings.probes` for each channel in turn, then one blank.
    probes: Vec<Probe>,
    /// For each probe, its value at each sample.
    values: Vec<Vec<[u8; DRAWS]>>,
    /// The latest patches' values, patch by patch. Moving them to `values` in blocks spares the cache.
    pending: Vec<[u8; DRAWS]>,
    weights: Vec<[f32; DRAWS]>,
    /// For each patch, the softmax's weight on "not in this window".
    absent: Vec<f32>,
}

impl Round {
    /// `window` is the top-left cell of the scored window, and `reach` the usual distance of a probe from it.
    pub fn new(settings: Boosting, window: [usize; 2], reach: f64, patches: usize, random: &mut Rng) -> Self {
        let mut probes = Vec::new();
        for channel in 0..Channels::BLANK {
            let mut draw = || {
                // A mix of widths puts some probes close by and a few far away.
                let reach = reach * (0.4 + 1.2 * random.f64());
                let [x, y] = window.map(|start| (start as f64 + gaussian(random) * reach).round() as isize as usize);
                Probe::new(channel, x, y)
            };
            probes.extend(std::iter::repeat_with(&mut draw).flatten().take(settings.probes));
        }
        probes.extend(Probe::new(Channels::BLANK, 0, 0));
        let values = probes.iter().map(|_| Vec::with_capacity(patches)).collect();
        Self { settings, probes, values, pending: Vec::new(), weights: Vec::new(), absent: Vec::new() }
    }

    /// Draws from one patch. `target` sums to 1, or to 0 where the point is absent; `softmax` sums to at most 1.
    pub fn add(&mut self, channels: &Channels, target: &[f32; CELLS], softmax: &[f32; CELLS], random: &mut Rng) {
        let mut cells = [0; DRAWS];
        let mut weights = [0.0; DRAWS];
        let (from_target, from_softmax) = cells.split_at_mut(FROM_TARGET);
        weights[..FROM_TARGET].fill(draw(target, from_target, random) / FROM_TARGET as f32);
        let present = draw(softmax, from_softmax, random);
        weights[FROM_TARGET..].fill(present / (DRAWS - FROM_TARGET) as f32);
        self.weights.push(weights);
        self.absent.push((1.0 - present).max(0.0));

        const SPAN: usize = 4 * Channels::RUN_STRIDE;
        let offsets = cells.map(Channels::lane).map(|(run, byte)| run * Channels::RUN_STRIDE + byte);
        self.pending.extend(self.probes.iter().map(|probe| {
            let window: &[u8; SPAN] = channels.bytes()[probe.start()..].first_chunk().expect("probes lie inside");
            std::array::from_fn(|draw| window[offsets[draw] % SPAN])
        }));
        if self.weights.len().is_multiple_of(8) {
            self.flush();
        }
    }

    fn flush(&mut self) {
        for (probe, values) in self.values.iter_mut().enumerate() {
            values.extend(self.pending.chunks_exact(self.probes.len()).map(|patch| patch[probe]));
        }
        self.pending.clear();
    }

    pub fn grow(mut self, forest: &mut Forest, trees: usize, shrinkage: f32, random: &mut Rng) {
        self.flush();
        if !self.weights.is_empty() {
            (0..trees).for_each(|_| forest.push(self.grow_tree(shrinkage, random)));
        }
    }

    fn grow_tree(&mut self, shrinkage: f32, random: &mut Rng) -> Tree {
        // Each sample as its weight from the target and from the softmax, of which one is zero.
        let side = |(draw, &weight): (usize, &f32)| if draw < FROM_TARGET { [weight, 0.0] } else { [0.0, weight] };
        let samples: Vec<[f32; 2]> = self.weights.iter().flat_map(|patch| patch.iter().enumerate().map(side)).collect();
        let mut leaves = vec![0u8; samples.len()];
        let mut answers = vec![0u8; samples.len()];
        let questions = std::array::from_fn(|level| {
            let batches = 0..self.settings.questions.div_ceil(BATCH);
            let tried = batches.map(|_| self.best_of_batch(&samples, &leaves, level, &mut answers, random));
            let (_, best) = tried.max_by(|a, b| a.0.total_cmp(&b.0)).expect("some question is tried");
            self.ask(best, level, &mut leaves)
        });

        let mut totals = [[0.0; 2]; LEAVES];
        for (&leaf, &sample) in leaves.iter().zip(&samples) {
            add(&mut totals[usize::from(leaf) % LEAVES], sample);
        }
        let damping = self.settings.damping;
        let steps = totals.map(|[p, n]| (2.0 * shrinkage * (p - n) / (p + n + damping) * LEAF_SCALE).round() as i8);
        let factors = steps.map(|step| (f32::from(step) / LEAF_SCALE).exp());
        for ((weights, absent), leaves) in self.weights.iter_mut().zip(&mut self.absent).zip(leaves.chunks(DRAWS)) {
            let weights = &mut weights[FROM_TARGET..];
            weights.iter_mut().zip(&leaves[FROM_TARGET..]).for_each(|(w, &leaf)| *w *= factors[usize::from(leaf)]);
            let shrink = 1.0 / (weights.iter().sum::<f32>() + *absent);
            weights.iter_mut().chain([absent]).for_each(|weight| *weight *= shrink);
        }
        Tree { leaves: steps.map(|step| step as u8 ^ 128), questions }
    }

    fn best_of_batch(
        &self,
        samples: &[[f32; 2]],
        leaves: &[u8],
        level: usize,
        answers: &mut [u8],
        random: &mut Rng,
    ) -> (f32, Candidate) {
        answers.fill(0);
        let candidates: [Candidate; BATCH] = std::array::from_fn(|_| self.candidate(random));
        for (bit, &candidate) in candidates.iter().enumerate() {
            self.ask(candidate, bit, answers);
        }
        let mut joint = [[[0.0; 2]; 1 << BATCH]; 1 << (DEPTH - 1)];
        for ((&leaf, &answers), &sample) in leaves.iter().zip(&*answers).zip(samples) {
            add(&mut joint[usize::from(leaf) % (LEAVES / 2)][usize::from(answers) % (1 << BATCH)], sample);
        }
        let gain = |bit: usize| {
            let split = |node: &[[f32; 2]; 1 << BATCH]| {
                let mut sides = [[0.0; 2]; 2];
                node.iter().enumerate().for_each(|(answers, &bin)| add(&mut sides[answers >> bit & 1], bin));
                sides.map(|[p, n]| (p - n).powi(2) / (p + n + self.settings.damping))
            };
            joint[..1 << level].iter().flat_map(split).sum::<f32>()
        };
        (0..BATCH).map(|bit| (gain(bit), candidates[bit])).max_by(|a, b| a.0.total_cmp(&b.0)).expect("BATCH > 0")
    }

    /// Two probes of one channel, and their difference at a random sample as the threshold.
    fn candidate(&self, random: &mut Rng) -> Candidate {
        let count = self.settings.probes;
        let blank = self.probes.len() - 1;
        let first = random.usize(..blank);
        let sibling = first / count * count + (first + random.usize(1..count)) % count;
        let second = if random.f64() < self.settings.single { blank } else { sibling };
        let patch = random.usize(..self.weights.len());
        let draw = random.usize(..DRAWS);
        let threshold = (self.values[first][patch][draw] as i8).saturating_sub(self.values[second][patch][draw] as i8);
        Candidate { probes: [first, second], threshold }
    }

    /// Sets one bit of each sample's byte to its answer.
    fn ask(&self, Candidate { probes, threshold }: Candidate, bit: usize, answers: &mut [u8]) -> Question {
        let question = Question { probes: probes.map(|probe| self.probes[probe]), threshold };
        let ([first, second], yes) = (probes.map(|probe| self.values[probe].as_flattened()), 1 << bit);
        Simd::best().run(
            #[inline(always)]
            move || {
                for ((answers, &first), &second) in answers.iter_mut().zip(first).zip(second) {
                    *answers |= if question.answer(first, second) { yes } else { 0 };
                }
            },
        );
        question
    }
}

/// A question about two of a round's probes.
#[derive(Clone, Copy)]
struct Candidate {
    probes: [usize; 2],
    threshold: i8,
}

#[inline(always)]
fn add(sum: &mut [f32; 2], part: [f32; 2]) {
    *sum = [sum[0] + part[0], sum[1] + part[1]];
}

/// Draws cells at even steps through the cumulative weight, and returns the total weight.
fn draw(weights: &[f32; CELLS], cells: &mut [usize], random: &mut Rng) -> f32 {
    let total: f32 = weights.iter().sum();
    let step = total / cells.len() as f32;
    let phase = random.f32();
    let mut cell = 0;
    let mut passed = weights[0];
    for (index, drawn) in cells.iter_mut().enumerate() {
        while passed < (index as f32 + phase) * step && cell + 1 < CELLS {
            cell += 1;
            passed += weights[cell];
        }
        *drawn = cell;
    }
    total
}
