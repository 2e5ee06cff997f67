use super::{Faults, LandmarkSet, match_names};
use crate::error::{Code, Error, Result};
use crate::geometry::Point;

/// The mean of several raters, each with the name of its file, point by point and in the first rater's order.
/// They must cover the same images and landmarks. A point that some left unlabelled is the mean of the others.
/// An image has no spacing if they state different ones.
pub fn average(raters: Vec<(String, LandmarkSet)>) -> Result<LandmarkSet> {
    let mut raters = raters.into_iter();
    let (first, mut mean) = raters.next().ok_or_else(|| Error::new(Code::MissingField, "give a landmark file"))?;
    let mut faults = Faults::default();
    let others: Vec<_> = raters
        .map(|(name, set)| {
            let rows = match_names(&mean.names(), &set.names());
            let columns = set.columns(&mean.labels);
            let rows_in_mean = match_names(&set.names(), &mean.names());
            for (has, own, lacks, other, found) in
                [(&first, &mean, &name, &set, &rows), (&name, &set, &first, &mean, &rows_in_mean)]
            {
                for (column, _) in other.columns(&own.labels).iter().enumerate().filter(|(_, found)| found.is_none()) {
                    // Names are matched to bare numbers in one direction only.
                    if own.labels.len() != other.labels.len() || columns.contains(&None) {
                        faults.add(format_args!("landmark {} is in {has} but not in {lacks}", own.describe(column)));
                    }
                }
                for (image, _) in own.images.iter().zip(found).filter(|(_, found)| found.found().is_none()) {
                    faults.add(format_args!("image {} is in {has} but not in {lacks}", image.name));
                }
            }
            (set, rows, columns)
        })
        .collect();
    faults
        .finish(Code::InvalidLandmarks, "files are averaged as raters, so each needs the same images and landmarks")?;
    if others.is_empty() {
        return Ok(mean);
    }
    for (row, image) in mean.images.iter_mut().enumerate() {
        let twins =
            || others.iter().filter_map(|(set, rows, columns)| Some((&set.images[rows[row].found()?], columns)));
        for (column, point) in image.points.iter_mut().enumerate() {
            let theirs = twins().filter_map(|(twin, columns)| twin.points[columns[column]?]);
            *point = Some(Point::mean(point.iter().copied().chain(theirs))).filter(|mean| mean.is_finite());
        }
        let mut stated = image.spacing.into_iter().chain(twins().filter_map(|(twin, _)| twin.spacing));
        image.spacing = stated.next().filter(|&first| stated.all(|other| other == first));
    }
    Ok(mean)
}
