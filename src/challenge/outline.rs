use sqlx::AnyExecutor;

use super::Phase;
use crate::error::Result;
use crate::geometry::{Point, Spacing};
use crate::landmarks::{LandmarkSet, Spacings, Tracing};
use crate::score::{ScoreOptions, Truth};
use crate::store::challenges::phases;

/// The names of a phase's images and landmarks: all that a team's file is checked against.
///
/// Checks are free, so they must not depend on the truth, not even on which points it leaves unlabelled.
#[derive(Clone)]
pub struct Outline {
    pub images: Vec<String>,
    pub landmarks: Vec<String>,
}

impl Outline {
    pub async fn load(db: impl AnyExecutor<'_>, phase: &Phase) -> Result<Self> {
        Ok(Self { images: phases::image_names(db, &phase.id).await?, landmarks: phase.landmarks.clone() })
    }

    /// A wide table with no points.
    pub fn template(&self) -> Result<Vec<u8>> {
        self.stand_in()?.template()
    }

    /// A submission must have every point of the template, and no other.
    pub fn check(&self, submission: &LandmarkSet) -> Result<()> {
        self.stand_in()?.check(submission)
    }

    /// Gives the images and landmarks that files made for an earlier outline lack, as faults.
    pub fn check_within(&self, earlier: &Self) -> Result<()> {
        let options = ScoreOptions { ignore_extra: true, ..Default::default() };
        self.stand_in()?.compare(earlier.stand_in()?.set(), &options).map(drop)
    }

    /// A truth with every point at the origin.
    fn stand_in(&self) -> Result<Truth> {
        let image = |name| Tracing::new(name, vec![Some(Point::default()); self.landmarks.len()]);
        let set = LandmarkSet { labels: self.landmarks.clone(), images: self.images.iter().map(image).collect() };
        Truth::new(set, Some(&Spacings::One(Spacing::square(1.0)?)))
    }
}
