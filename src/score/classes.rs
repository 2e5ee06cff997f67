//! How often found points give the class that the true points give.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Truth;
use crate::analysis::isbi::{self, MEASURES};
use crate::landmarks::catalog::STANDARD;
use crate::landmarks::{LandmarkSet, Tracing};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ClassScore {
    pub id: String,
    /// The images for which both sets of points give a class.
    pub images: usize,
    /// The percentage of images in the right class.
    pub accuracy: f64,
    /// The mean of that percentage over the classes that the truth has.
    pub balanced_accuracy: f64,
    /// Counts of images: a row for each true class, a column for each found one, from class 1.
    pub confusion: Vec<Vec<usize>>,
}

pub(super) fn score(truth: &Truth, found: &LandmarkSet) -> Vec<ClassScore> {
    let columns: [_; STANDARD.len()] = std::array::from_fn(|index| found.column(STANDARD[index].symbol));
    let classes = |image: &Tracing, spacing| isbi::classes(&columns.map(|column| image.points[column?]), Some(spacing));
    let images = (&truth.set().images, &found.images, truth.spacings()).into_par_iter().with_min_len(256);
    let pairs: Vec<_> =
        images.map(|(truth, found, &spacing)| [classes(truth, spacing), classes(found, spacing)]).collect();
    let score = |(index, measure): (usize, &isbi::Measure)| {
        let mut confusion = vec![vec![0; measure.class_count()]; measure.class_count()];
        for (truth, found) in pairs.iter().filter_map(|[truth, found]| truth[index].zip(found[index])) {
            confusion[usize::from(truth) - 1][usize::from(found) - 1] += 1;
        }
        ClassScore::new(measure.id, confusion)
    };
    MEASURES.iter().enumerate().filter_map(score).collect()
}

impl ClassScore {
    fn new(id: &str, confusion: Vec<Vec<usize>>) -> Option<Self> {
        let rows = confusion.iter().enumerate().map(|(class, row)| (row[class], row.iter().sum::<usize>()));
        let present: Vec<_> = rows.filter(|&(_, total)| total > 0).collect();
        let percent = |&(right, total): &(usize, usize)| 100.0 * right as f64 / total as f64;
        let overall = present.iter().copied().reduce(|a, b| (a.0 + b.0, a.1 + b.1))?;
        let balanced_accuracy = present.iter().map(percent).sum::<f64>() / present.len() as f64;
        Some(Self { id: id.into(), images: overall.1, accuracy: percent(&overall), balanced_accuracy, confusion })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn balanced_accuracy_weighs_the_classes_that_occur_alike() {
        let score = ClassScore::new("ANB", vec![vec![6, 2, 0], vec![0, 0, 0], vec![0, 1, 1]]).unwrap();
        assert_eq!((score.images, score.accuracy, score.balanced_accuracy), (10, 70.0, 62.5));
    }
}
