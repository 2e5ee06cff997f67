//! Film to landmarks: forests and small networks score every place near each landmark, a shape model keeps the
//! landmarks consistent, and all run from coarse to fine.

mod doubt;
mod fingerprint;
mod head;
mod others;
mod refine;
mod score_map;
mod screen;
mod search;
mod stage;
mod whole;

pub use doubt::{Calibration, Habit, SIGMAS_95, Trial, Verdict, gaussian_radius95};
pub use fingerprint::Fingerprint;
pub use head::Head;
pub use refine::Observation;
pub use score_map::ScoreMap;
pub use search::Layout;
use serde::{Deserialize, Serialize};
pub use stage::{Finder, NetworkStage, Scanner, Stage};

pub use whole::UNetStage;

use crate::shape::Shape;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Detector {
    /// One finder, for the centre of the head.
    pub head: Stage,
    /// A finder for each landmark, all on one patch of the whole head.
    pub layout: Stage,
    /// The first refining stage. Without it, the first of `stages` is.
    pub unet: Option<UNetStage>,
    /// Ever finer, with a patch for each landmark.
    pub stages: Vec<Stage>,
    /// The second refining stage.
    pub network: Option<NetworkStage>,
    pub shape: Shape,
}

impl Detector {
    /// Whether a detector that was read from a file can be run.
    pub fn is_sound(&self) -> bool {
        let landmarks = self.shape.mean().len();
        let possible = |cell_mm: f64, weight: f32| (0.1..=100.0).contains(&cell_mm) && (0.0..=10.0).contains(&weight);
        let sound = |stage: &Stage, finders: usize| {
            possible(stage.cell_mm, stage.weight)
                && stage.finders.len() == finders
                && stage.finders.iter().all(|finder| !finder.forests.is_empty())
        };
        Self::LANDMARKS.contains(&landmarks)
            && self.shape.is_sound()
            && self.head.cell_mm >= 2.0
            && sound(&self.head, 1)
            && sound(&self.layout, landmarks)
            && !self.stages.is_empty()
            && self.unet.iter().all(|unet| unet.is_sound(landmarks))
            && self.stages.iter().all(|stage| sound(stage, landmarks))
            && self.network.iter().all(|it| possible(it.cell_mm, it.weight) && it.network.is_sound(landmarks))
    }

    /// Three points fix a head's place, size and facing; the shape fit's time grows with the cube of their number.
    pub const LANDMARKS: std::ops::RangeInclusive<usize> = 3..=200;
}
