//! Iterative closest points with thin-plate splines. It sees two sets of points, and no pixels.

use super::pose::turns;
use crate::correspond::warp::{Fitter, Freedom, Tie, Warp};
use crate::correspond::{Params, Stop};
use crate::error::Result;
use crate::geometry::{Affine, Point};
use crate::stats::median;

/// The warp that lays `points` on `candidates`, and each point's place: its candidate, or else the warp's image of it.
pub fn find(points: &[Point], candidates: &[Point], params: &Params, stop: Stop) -> Result<(Warp, Vec<Point>)> {
    let cloud = Cloud::new(candidates);
    let mut warp = Warp::from(start(points, &cloud, params, stop)?);
    let mut images: Vec<Point> = points.iter().map(|&point| warp.apply(point)).collect();
    let fitter = Fitter::new(points.iter().copied(), 5);
    let freedom = Freedom { quadratic: 1e-5, cubic: 1e-5, spline: 0.02 };
    let mut reach = cloud.spacing * 0.4;
    let least = cloud.spacing * 0.1;
    for _ in 0..params.icp_iterations {
        stop.check()?;
        let tie = |(&from, &image)| Tie { from, to: cloud.closest(image), precision: [1.0, 0.0, 1.0] };
        let ties: Vec<Tie> = points.iter().zip(&images).map(tie).collect();
        // Some points were extracted from one image only, so a far partner counts for little. As the reach
        // shrinks the weights grow, which loosens the spline.
        let weight = |(tie, image): (&Tie, &Point)| (reach + image.distance(tie.to).powi(2) / reach).powi(-2);
        let weights: Vec<f64> = ties.iter().zip(&images).map(weight).collect();
        let Some(fitted) = fitter.fit(&ties, &weights, freedom) else { break };
        let before = std::mem::replace(&mut images, fitter.images(&fitted));
        warp = fitted;
        if reach == least && before.iter().zip(&images).all(|(a, b)| a.distance(*b) < 1e-3) {
            break;
        }
        reach = (reach * 0.97).max(least);
    }
    let link = |image: Point| Some(cloud.closest(image)).filter(|at| at.distance(image) < least).unwrap_or(image);
    Ok((warp, images.into_iter().map(link).collect()))
}

/// Closest points are the right ones only near the answer, so ICP starts from the similarity in range that lays the
/// most points on candidates: for each turn and scale, every pair votes for its shift.
fn start(points: &[Point], cloud: &Cloud, params: &Params, stop: Stop) -> Result<Affine> {
    let centre = Point::mean(points.iter().copied());
    let cell = cloud.spacing * 0.2;
    let half = (params.max_displacement_px / cell).ceil() as usize + 1;
    let side = 2 * half + 1;
    let mut best = Affine::IDENTITY;
    let mut most = 0;
    for turn in turns(params, 2.0) {
        stop.check()?;
        for step in [0.0, -0.3, 0.3, -0.6, 0.6, -0.9, 0.9] {
            let similarity =
                Affine::similarity(1.0 + step * params.max_scaling_percent / 100.0, turn).taking(centre, centre);
            let mut votes = vec![0u32; side * side];
            for image in points.iter().take(300).map(|&point| similarity.apply(point)) {
                for &candidate in cloud.beside(image.x, params.max_displacement_px) {
                    let at = (candidate - image) / cell + Point::new(half as f64, half as f64);
                    if (0.0..side as f64).contains(&at.y) {
                        votes[at.y as usize * side + at.x as usize] += 1;
                    }
                }
            }
            for corner in (0..side * (side - 1) - 1).filter(|corner| corner % side < side - 1) {
                let count = votes[corner] + votes[corner + 1] + votes[corner + side] + votes[corner + side + 1];
                if count > most {
                    let along = |index: usize| (index as f64 + 1.0 - half as f64) * cell;
                    let shift = Point::new(along(corner % side), along(corner / side));
                    (best, most) = (similarity.then(&Affine::translation(shift)), count);
                }
            }
        }
    }
    Ok(best)
}

/// At least one point, sorted by x.
struct Cloud {
    points: Vec<Point>,
    /// The median distance to the nearest neighbour.
    spacing: f64,
}

impl Cloud {
    fn new(points: &[Point]) -> Self {
        let mut points = points.to_vec();
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        let gap = |a: &Point| points.iter().map(|b| a.distance(*b)).filter(|&gap| gap > 0.0).fold(1e3, f64::min);
        Self { spacing: median(points.iter().map(gap)).unwrap_or_default().max(8.0), points }
    }

    fn beside(&self, x: f64, reach: f64) -> &[Point] {
        let first = |x: f64| self.points.partition_point(|point| point.x < x);
        &self.points[first(x - reach)..first(x + reach)]
    }

    fn closest(&self, to: Point) -> Point {
        let nearest = |among: &[Point]| among.iter().copied().min_by(|a, b| a.distance(to).total_cmp(&b.distance(to)));
        let reach = 2.0 * self.spacing;
        let near = nearest(self.beside(to.x, reach)).filter(|point| point.distance(to) < reach);
        near.or_else(|| nearest(&self.points)).unwrap_or(to)
    }
}
