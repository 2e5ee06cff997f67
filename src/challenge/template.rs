use sqlx::AnyExecutor;

use super::Phase;
use crate::error::{Code, Result};
use crate::geometry::{Point, Spacing};
use crate::landmarks::{self, Faults, Format, LandmarkSet, Spacings, Tracing};
use crate::score::{ScoreOptions, Truth};
use crate::store::challenges::phases;

/// The names of a phase's images and landmarks: all that a team's file is checked against.
///
/// Checks are free, so they must not depend on the truth, not even on which points it leaves unlabelled.
#[derive(Clone)]
pub struct Template {
    pub images: Vec<String>,
    pub landmarks: Vec<String>,
}

impl Template {
    pub async fn load(db: impl AnyExecutor<'_>, phase: &Phase) -> Result<Self> {
        Ok(Self { images: phases::image_names(db, &phase.id).await?, landmarks: phase.landmarks.clone() })
    }

    /// A wide table with no points.
    pub fn csv(&self) -> Result<Vec<u8>> {
        landmarks::write(&self.set(None), Format::Csv)
    }

    /// A submission must have every point of the template, and no other.
    pub fn check(&self, submission: &LandmarkSet) -> Result<()> {
        self.stand_in()?.check(submission)
    }

    /// Checks that every file made for an earlier template fits this one, with the same meaning.
    pub fn check_within(&self, earlier: &Self) -> Result<()> {
        let options = ScoreOptions { ignore_extra: true, ..Default::default() };
        let named = earlier.set(Some(Point::default()));
        let kept = named.columns(&self.landmarks);
        self.stand_in()?.compare(named, &options)?;

        // A file with no labels has its points in the earlier order.
        let numbers = (1..=earlier.landmarks.len()).map(|number| number.to_string());
        let bare = LandmarkSet { labels: numbers.collect(), images: Vec::new() };
        let before = bare.columns(&earlier.landmarks);
        let kept = kept.into_iter().map(|column| before[column?]);
        let mut faults = Faults::default();
        if !kept.eq(bare.columns(&self.landmarks)) {
            faults.add("files with no labels follow the landmarks' order: keep all their columns, in that order");
        }
        faults.finish(Code::InvalidLandmarks, "the landmarks have moved")
    }

    /// A truth with every point at the origin.
    fn stand_in(&self) -> Result<Truth> {
        Truth::new(self.set(Some(Point::default())), Some(&Spacings::One(Spacing::square(1.0)?)))
    }

    fn set(&self, every_point: Option<Point>) -> LandmarkSet {
        let image = |name| Tracing::new(name, vec![every_point; self.landmarks.len()]);
        LandmarkSet { labels: self.landmarks.clone(), images: self.images.iter().map(image).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_names_every_point_and_places_none() {
        let template = Template { images: vec!["a".into()], landmarks: vec!["tip".into()] };
        assert_eq!(template.csv().unwrap(), b"image_path,tip_x,tip_y\na,,\n");
    }
}
