//! A U-Net that looks at the whole head once, so that every landmark is scored with all the others in view.
//!
//! A trunk that all landmarks share halves the picture several times and doubles it again, up to places of 4 x 4
//! pixels. Each landmark then has a branch of its own, which runs only on that landmark's window.

use std::cell::{Cell, RefCell};

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::input::{self, input};
use super::layer::{Grid, Layer, PLACES, VALUE_BITS};
use super::learn::{Pass, Stack};
use super::multiply::LANES;
use super::run::{Cached, Program, Values, Weights};
use crate::forest::CELLS;
use crate::geometry::{Affine, Point};
use crate::imaging::Plane;
use crate::simd::Simd;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UNet {
    pub architecture: Architecture,
    trunk: Vec<Weights>,
    branch: Vec<Weights>,
    /// Of the trunk and of the branches.
    #[serde(skip)]
    programs: Cached<[Program; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Architecture {
    /// The picture's size in pixels.
    pub width: usize,
    pub height: usize,
    /// From the finest, whose places are 2 x 2 pixels, to the coarsest.
    pub levels: Vec<Level>,
    /// The width of a branch's first kernel, in places, and the outputs of each of its hidden layers.
    pub kernel: usize,
    pub branch: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Level {
    pub channels: usize,
    /// Residual convolutions on the way down, and on the way up.
    pub down: usize,
    pub up: usize,
}

/// The top-left place of a landmark's window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window([usize; 2]);

impl Window {
    /// From the window's cells to the picture's pixels.
    pub fn to_picture(self) -> Affine {
        let [x, y] = self.0.map(|place| 4.0 * place as f64 + 0.5);
        Affine { shift: Point::new(x, y), ..Affine::scaling(2.0, 2.0) }
    }
}

impl Architecture {
    /// The window inside the picture whose middle is nearest to a pixel.
    pub fn window_at(&self, pixel: Point) -> Window {
        let start =
            |pixel: f64, side: usize| (((pixel + 2.5) / 4.0 - PLACES as f64 / 2.0) as usize).min(side / 4 - PLACES);
        Window([start(pixel.x, self.width), start(pixel.y, self.height)])
    }

    pub fn is_sound(&self) -> bool {
        let depth = |channels: &usize| (LANES..=512).contains(channels) && channels.is_multiple_of(LANES);
        let side = |pixels: usize| (64..=1024).contains(&pixels) && pixels.is_multiple_of(1 << self.levels.len());
        (2..=6).contains(&self.levels.len())
            && side(self.width)
            && side(self.height)
            && self.levels.iter().all(|level| depth(&level.channels) && level.down.max(level.up) <= 8)
            && [1, 3, 5, 7].contains(&self.kernel)
            && (1..=4).contains(&self.branch.len())
            && self.branch.iter().all(|channels| depth(channels) && *channels > LANES)
    }

    fn grid(&self, level: usize) -> Grid {
        let border = if level == 1 { (self.kernel / 2).max(1) } else { 1 };
        let [width, height] = [self.width, self.height].map(|side| side >> (level + 1));
        Grid { width, height, depth: self.levels[level].channels, border }
    }

    /// Offsets count `step` values at a time.
    fn trunk(&self, step: usize) -> Vec<Layer> {
        let mut layers: Vec<Layer> = Vec::new();
        let mut push = |level: usize, kernel: usize, skip: Option<usize>| {
            let from = layers.last().map_or(input::grid(self.width, self.height), |last| last.grid);
            let to = self.grid(level);
            let source = |at: usize| at * from.width / to.width + from.border - kernel / 2;
            let places = to.places().map(|(x, y)| (from.offset(source(x), source(y)) / step) as u32).collect();
            let dilation = (kernel == 3 && from == to).then_some(1);
            layers.push(Layer { places, taps: taps(from, kernel, step), grid: to, skip, dilation });
            layers.len() - 1
        };
        let mut ends = Vec::new();
        for (level, Level { down, .. }) in self.levels.iter().enumerate() {
            let first = push(level, 3, None);
            ends.push((0..*down).fold(first, |last, _| push(level, 3, Some(last))));
        }
        for level in (1..self.levels.len() - 1).rev() {
            let first = push(level, 1, Some(ends[level]));
            (0..self.levels[level].up).fold(first, |last, _| push(level, 3, Some(last)));
        }
        layers
    }

    fn branch(&self, step: usize) -> Vec<Layer> {
        let mut from = self.grid(1);
        let mut kernel = self.kernel;
        let layer = |depth: usize| {
            let to = Grid { depth, ..Grid::SCORES };
            let places = to.places().map(|(x, y)| (from.offset(x, y) / step) as u32).collect();
            let taps = taps(from, std::mem::replace(&mut kernel, 1), step);
            from = to;
            Layer { places, taps, grid: to, skip: None, dilation: None }
        };
        self.branch.iter().copied().chain([Grid::SCORES.depth]).map(layer).collect()
    }

    /// Where a branch starts to read the trunk's values.
    fn start(&self, Window([x, y]): Window) -> usize {
        let grid = self.grid(1);
        let margin = grid.border - self.kernel / 2;
        grid.offset(x + margin, y + margin)
    }
}

fn taps(grid: Grid, kernel: usize, step: usize) -> Vec<u32> {
    let row = |y: usize| (grid.offset(0, y) / step..grid.offset(kernel, y) / step).map(|offset| offset as u32);
    (0..kernel).flat_map(row).collect()
}

thread_local! {
    /// Fresh memory for each film would cost more in page faults than the trunk takes to run.
    static SCRATCH: Cell<Values> = Cell::default();
    static BRANCH_SCRATCH: RefCell<Values> = RefCell::default();
}

/// What the trunk made of a picture.
pub struct Features<'a> {
    network: &'a UNet,
    simd: Simd,
    branch: &'a Program,
    values: Values,
}

impl UNet {
    pub fn features(&self, simd: Simd, picture: &Plane) -> Features<'_> {
        let mut values = SCRATCH.take();
        // Adding 1.5 times 2^23 leaves the rounded value in the low bits.
        let input = input(simd, picture, |value| (value * (1 << VALUE_BITS) as f32 + 12_582_912.0).to_bits() as i16);
        let [trunk, branch] = self.programs.0.get_or_init(|| {
            [
                Program::new(self.architecture.trunk(2), &self.trunk),
                Program::new(self.architecture.branch(2), &self.branch),
            ]
        });
        trunk.run(simd, 0, &input, &mut values);
        Features { network: self, simd, branch, values }
    }

    /// Whether a network that was read from a file can be run.
    pub fn is_sound(&self, landmarks: usize) -> bool {
        let fit = |weights: &[Weights], layers: Vec<Layer>| {
            weights.len() == layers.len() && weights.iter().zip(&layers).all(|(it, layer)| it.fit(layer, landmarks))
        };
        self.architecture.is_sound()
            && fit(&self.trunk, self.architecture.trunk(2))
            && fit(&self.branch, self.architecture.branch(2))
    }
}

impl Features<'_> {
    /// The logit of each cell of a window, row by row.
    pub fn score(&self, landmark: usize, window: Window) -> [f32; CELLS] {
        let input = &self.values.last()[self.network.architecture.start(window)..];
        BRANCH_SCRATCH.with_borrow_mut(|values| self.branch.score(self.simd, landmark, input, values))
    }
}

impl Drop for Features<'_> {
    fn drop(&mut self) {
        SCRATCH.set(std::mem::take(&mut self.values));
    }
}

pub struct UNetLearner {
    pub architecture: Architecture,
    trunk: Stack,
    branch: Stack,
}

pub struct UNetPass {
    trunk: Pass,
    branch: Pass,
}

impl UNetLearner {
    pub fn new(architecture: Architecture, landmarks: usize, random: &mut Rng) -> Self {
        let trunk = Stack::new(architecture.trunk(1).into_iter().map(|layer| (layer, 1, 1)), input::CHANNELS, random);
        let branch = architecture.branch(1).into_iter().map(|layer| (layer, landmarks, landmarks));
        Self { trunk, branch: Stack::new(branch, architecture.grid(1).depth, random), architecture }
    }

    pub fn pass(&self) -> UNetPass {
        UNetPass { trunk: self.trunk.pass(), branch: self.branch.pass() }
    }

    /// Adds one picture's gradient to a pass. `loss` gives its gradient by the logits of a landmark's window.
    pub fn add<T>(
        &self,
        pass: &mut UNetPass,
        picture: &Plane,
        targets: &[Option<(Window, T)>],
        mut loss: impl FnMut(&T, &[f32; CELLS]) -> [f32; CELLS],
    ) {
        let input = input(Simd::best(), picture, |value| value);
        self.trunk.forward(&mut pass.trunk, 0, &input);
        let (features, slopes) = pass.trunk.output();
        for (landmark, target) in targets.iter().enumerate() {
            let Some((window, target)) = target else { continue };
            let start = self.architecture.start(*window);
            self.branch.forward(&mut pass.branch, landmark, &features[start..]);
            pass.branch.judge(|logits| loss(target, logits));
            self.branch.backward(&mut pass.branch, landmark, &features[start..], Some(&mut slopes[start..]));
        }
        self.trunk.backward(&mut pass.trunk, 0, &input, None);
    }

    pub fn step(&mut self, passes: &[UNetPass], rate: f32, decay: f32) {
        rayon::join(
            || self.trunk.step(&Vec::from_iter(passes.iter().map(|pass| &pass.trunk)), rate, decay),
            || self.branch.step(&Vec::from_iter(passes.iter().map(|pass| &pass.branch)), rate, decay),
        );
    }

    /// Moves the running average of the weights this share of the way to the present ones.
    pub fn average(&mut self, share: f32) {
        self.trunk.average(share);
        self.branch.average(share);
    }

    /// With the running average of the weights.
    pub fn network(&self) -> UNet {
        UNet {
            architecture: self.architecture.clone(),
            trunk: self.trunk.weights(),
            branch: self.branch.weights(),
            programs: Cached::default(),
        }
    }
}

impl UNetPass {
    pub fn clear(&mut self) {
        self.trunk.clear();
        self.branch.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::forest::softmax;

    const TRUE_CELL: usize = 5 * 16 + 9;
    const WINDOW: Window = Window([8, 3]);

    fn noise() -> Plane {
        let mut random = Rng::with_seed(2);
        Plane::from_fn(64, 80, |_, _| random.f32() * 255.0)
    }

    /// The gradient, the loss and the softmax.
    fn pass(learner: &UNetLearner) -> (UNetPass, f64, [f32; CELLS]) {
        let mut pass = learner.pass();
        let mut loss = 0.0;
        let mut shares = [0.0; CELLS];
        learner.add(&mut pass, &noise(), &[None, Some((WINDOW, ()))], |(), logits| {
            loss = logits.iter().map(|&logit| f64::from(logit).exp()).sum::<f64>().ln() - f64::from(logits[TRUE_CELL]);
            shares = softmax(logits, None);
            std::array::from_fn(|cell| shares[cell] - f32::from(cell == TRUE_CELL))
        });
        (pass, loss, shares)
    }

    fn taught(steps: usize) -> UNetLearner {
        let levels = [(16, 0, 0), (32, 1, 1), (48, 1, 1), (16, 1, 0)];
        let levels = levels.map(|(channels, down, up)| Level { channels, down, up }).into();
        let architecture = Architecture { width: 64, height: 80, levels, kernel: 5, branch: vec![32] };
        let mut learner = UNetLearner::new(architecture, 2, &mut Rng::with_seed(1));
        (0..steps).for_each(|_| learner.step(&[pass(&learner).0], 0.003, 0.1));
        learner
    }

    #[test]
    fn each_layers_gradient_is_the_slope_of_the_loss() {
        let mut learner = taught(2);
        let (gradient, ..) = pass(&learner);
        let in_trunk = learner.architecture.trunk(1).len();
        for layer in 0..in_trunk + learner.architecture.branch(1).len() {
            // A larger step would cross rectifiers' kinks in the small, coarse layers.
            let [up, down, _] = [1e-4, -2e-4, 1e-4].map(|rise| {
                match layer.checked_sub(in_trunk) {
                    None => learner.trunk.climb(&gradient.trunk, layer, 1, rise),
                    Some(layer) => learner.branch.climb(&gradient.branch, layer, 1, rise),
                }
                pass(&learner).1
            });
            assert!(((up - down) / 2e-4 - 1.0).abs() < 0.01, "layer {layer}: {}", up - down);
        }
    }

    #[test]
    fn the_integer_network_scores_what_was_learned() {
        let mut learner = taught(12);
        learner.average(1.0);
        let (network, (.., learned)) = (learner.network(), pass(&learner));
        assert!(learned[TRUE_CELL] > 0.5 && network.is_sound(2) && !network.is_sound(3));
        let score = |simd, landmark| network.features(simd, &noise()).score(landmark, WINDOW);
        let logits = score(Simd::PLAIN, 1);
        assert!(softmax(&logits, None).iter().zip(learned).all(|(share, learned)| (share - learned).abs() < 0.03));
        assert!(Simd::announced("the U-Net").into_iter().all(|simd| score(simd, 1) == logits));
        assert_eq!(score(Simd::best(), 0), [0.0; CELLS]);
    }

    #[test]
    fn a_window_is_centred_on_its_pixel_and_never_leaves_the_picture() {
        let architecture = taught(0).architecture;
        let middle = |pixel: Point| architecture.window_at(pixel).to_picture().apply(Point::new(7.5, 7.5));
        for x in 16..48 {
            assert!((middle(Point::new(f64::from(x), 40.0)).x - f64::from(x)).abs() <= 2.0);
        }
        assert_eq!(middle(Point::new(-1e9, 1e9)), Point::new(15.5, 63.5));
        assert_eq!(middle(Point::new(f64::NAN, 0.0)), Point::new(15.5, 15.5));
    }
}
