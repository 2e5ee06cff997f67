use serde::{Deserialize, Serialize};

use super::{Comparison, Missing, ScoreOptions};
use crate::error::{Code, Error, Result};
use crate::geometry::Spacing;
use crate::landmarks::{Faults, LandmarkSet, Match, Spacings, Tracing};

/// True points, each image with its spacing: checked once, and then good for any number of submissions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Truth {
    set: LandmarkSet,
    spacings: Vec<Spacing>,
}

/// Where a submission has each of the truth's images and landmarks.
struct Pairing {
    rows: Vec<Match>,
    columns: Vec<Option<usize>>,
}

impl Truth {
    /// The set must state the spacing of every image that `spacings` doesn't give. A submission's own is never used.
    pub fn new(set: LandmarkSet, spacings: Option<&Spacings>) -> Result<Self> {
        let stated = || set.images.iter().map(|image| image.spacing).collect::<Option<_>>();
        let spacings = match spacings {
            Some(spacings) => spacings.or_own(&set)?,
            None => stated().ok_or_else(|| {
                let cure = "give millimetres per pixel (0.1 for the ISBI films), or a table of image,spacing_mm";
                Error::new(Code::SpacingRequired, format!("the truth doesn't state one spacing for each image: {cure}"))
            })?,
        };
        Ok(Self { set, spacings })
    }

    pub fn set(&self) -> &LandmarkSet {
        &self.set
    }

    pub fn spacings(&self) -> &[Spacing] {
        &self.spacings
    }

    /// Checks only a submission's form, as a challenge does. Faults name images and landmarks, never a true position.
    pub fn check(&self, submission: &LandmarkSet) -> Result<()> {
        self.pair(submission, &ScoreOptions::default()).map(drop)
    }

    /// Puts a submission's points in the truth's order, or gives the faults of [`Self::check`].
    pub fn compare(&self, mut submission: LandmarkSet, options: &ScoreOptions) -> Result<Comparison<'_>> {
        let Pairing { rows, columns } = self.pair(&submission, options)?;
        // Each image's points are freed as they are copied, so the submission is never in memory twice.
        let image = |(truth, row): (&Tracing, Match)| {
            let given = row.found().map(|row| std::mem::take(&mut submission.images[row].points)).unwrap_or_default();
            Tracing::new(&truth.name, columns.iter().map(|&column| *given.get(column?)?).collect())
        };
        let images = self.set.images.iter().zip(rows).map(image).collect();
        Ok(Comparison::new(self, LandmarkSet { labels: self.set.labels.clone(), images }, options.clone()))
    }

    fn pair(&self, submission: &LandmarkSet, options: &ScoreOptions) -> Result<Pairing> {
        let rows = self.set.match_images(submission);
        let columns = submission.columns(&self.set.labels);
        let mut faults = Faults::default();
        if !options.ignore_extra {
            add_extra(&mut faults, submission, &rows, &columns);
        }
        for (image, _) in self.set.images.iter().zip(&rows).filter(|(_, row)| **row == Match::Ambiguous) {
            faults.add(format_args!("image {} can't be told from others of its name: give its folder too", image.name));
        }
        if options.missing == Missing::Refuse {
            self.add_missing(&mut faults, submission, &rows, &columns);
        }
        faults.finish(
            Code::InvalidLandmarks,
            "the submission must have the truth's images and landmarks, and no others",
        )?;
        Ok(Pairing { rows, columns })
    }

    fn add_missing(&self, faults: &mut Faults, submission: &LandmarkSet, rows: &[Match], columns: &[Option<usize>]) {
        let needed = |column: &usize| self.set.images.iter().any(|image| image.points[*column].is_some());
        for column in (0..columns.len()).filter(|&column| columns[column].is_none()).filter(needed) {
            faults.add(format_args!("landmark {} is missing from every image", self.set.describe(column)));
        }
        for (truth, row) in self.set.images.iter().zip(rows) {
            let given = |column: usize| submission.images[row.found()?].points[columns[column]?];
            let gap = |&column: &usize| truth.points[column].is_some() && given(column).is_none();
            let gaps: Vec<_> = (0..columns.len()).filter(gap).collect();
            if *row == Match::Missing && !gaps.is_empty() {
                faults.add(format_args!("image {} is missing", truth.name));
            } else if row.found().is_some() && gaps.iter().any(|&column| columns[column].is_some()) {
                let labels: Vec<_> = gaps.into_iter().map(|column| self.set.describe(column)).collect();
                faults.add(format_args!("image {} is missing landmark {}", truth.name, labels.join(", ")));
            }
        }
    }
}

fn add_extra(faults: &mut Faults, submission: &LandmarkSet, rows: &[Match], columns: &[Option<usize>]) {
    let unused = (0..submission.labels.len()).filter(|&column| !columns.contains(&Some(column)));
    for column in unused.filter(|&column| !submission.is_further_detected(column)) {
        let cure = if submission.labels[column] == "0" { " (are the landmarks numbered from 0?)" } else { "" };
        faults.add(format_args!("landmark {} is extra: the truth doesn't have it{cure}", submission.describe(column)));
    }
    let mut used = vec![false; submission.images.len()];
    rows.iter().filter_map(|row| row.found()).for_each(|row| used[row] = true);
    let extra = || submission.images.iter().zip(&used).filter(|(_, used)| !**used);
    // Where no name fits, one line says more than a full list, which would hide the names that are wanted.
    if !used.contains(&true) && used.len() > 1 {
        let count = used.len();
        let first = &submission.images[0].name;
        return faults.add(format_args!("none of its {count} images, such as {first}, is in the truth"));
    }
    extra().for_each(|(image, _)| faults.add(format_args!("image {} is extra: the truth doesn't have it", image.name)));
}
