use crate::geometry::Point;

/// The value that has `share` of the values below it, for a share under one. `None` without values.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values: Vec<_> = values.into_iter().collect();
    let index = (values.len() as f64 * share) as usize;
    (index < values.len()).then(|| *values.select_nth_unstable_by(index, f64::total_cmp).1)
}

/// Of an even number of values, the upper of the middle two.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    quantile(values, 0.5)
}

/// The median on each axis.
pub fn median_point(points: &[Point]) -> Option<Point> {
    Some(Point::new(median(points.iter().map(|point| point.x))?, median(points.iter().map(|point| point.y))?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_are_among_the_values() {
        assert_eq!([median([]), median([3.0, 1.0, 2.0]), median([4.0, 3.0, 1.0, 2.0])], [None, Some(2.0), Some(3.0)]);
        assert_eq!(quantile((0..20).rev().map(f64::from), 0.9), Some(18.0));
    }
}
