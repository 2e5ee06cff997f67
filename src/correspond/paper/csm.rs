//! Correspondence by sensitivity to movement: how the match responds when the control point is nudged.

use super::{Scene, tm};
use crate::correspond::Found;
use crate::correspond::pixels::Template;
use crate::geometry::{Affine, Covariance, Point};

pub fn find(scene: &Scene, point: Point) -> Found {
    // The annealed similarity says where the match maps lie, and how they are turned.
    let place = tm::best_pose(scene, point).0.place(point);
    let nudges = (0..9).map(|index| Point::new(f64::from(index % 3 - 1), f64::from(index / 3 - 1)));
    let cloud: Vec<Point> = nudges.filter_map(|nudge| tentative(scene, point, &place, nudge)).collect();
    let at = place.apply(settle(&cloud));
    Found { at, score: scene.score(point, &place.taking(point, at)) }
}

/// Equation 1 for the nudged point, as an offset from where the similarity puts that point.
fn tentative(scene: &Scene, point: Point, place: &Affine, nudge: Point) -> Option<Point> {
    let reach = scene.params.template_size / 2;
    let radius = scene.params.match_map_size / 2;
    let template = Template::cut(scene.reference, &Affine::translation(point + nudge), reach, 1)?;
    let map = template.slide_at(scene.moving, &Affine::translation(nudge).then(place), radius);
    let mut sum = Point::default();
    let mut total = 0.0;
    for (index, &correlation) in map.plane.values.iter().enumerate() {
        let vector = map.shift(map.plane.position(index));
        let weight = f64::from(correlation.max(0.0)) / (1.0 + vector.dot(vector));
        (sum, total) = (sum + vector * weight, total + weight);
    }
    (total > 0.0).then(|| sum / total)
}

/// The member nearest the line, if the cloud lies along one; otherwise its centroid.
fn settle(cloud: &[Point]) -> Point {
    if cloud.is_empty() {
        return Point::default();
    }
    let centre = Point::mean(cloud.iter().copied());
    let scatter = cloud.iter().fold(Covariance::default(), |sum, &point| sum + Covariance::along(point - centre));
    let (length, width, turn) = scatter.axes();
    // A line is three times as long as it is wide.
    if length <= 3.0 * width {
        return centre;
    }
    let along = Affine::similarity(1.0, turn).x;
    let off_line = |point: &Point| along.cross(*point - centre).abs();
    cloud.iter().copied().min_by(|a, b| off_line(a).total_cmp(&off_line(b))).unwrap_or(centre)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_gives_its_nearest_member_and_a_blob_its_centroid() {
        let line = [(-4.0, -4.2), (-2.0, -1.7), (3.0, 3.0), (5.0, 5.3), (6.0, 5.7)].map(|(x, y)| Point::new(x, y));
        assert_eq!(settle(&line), line[2]);
        let blob = [(0.0, 0.0), (2.0, 0.0), (0.0, 2.0), (2.0, 2.0)].map(|(x, y)| Point::new(x, y));
        assert_eq!(settle(&blob), Point::new(1.0, 1.0));
    }
}
