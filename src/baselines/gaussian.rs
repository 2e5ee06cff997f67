use serde::{Deserialize, Serialize};

use crate::geometry::{Affine, Covariance, Point};

/// Added to every spread, since a few films can't show all that varies.
const FLOOR_MM: f64 = 1.0;

/// A landmark is sought within this many standard deviations of its mean place, at no more than so many places.
const SOUGHT: f64 = 4.0;
const MOST_PLACES: f64 = 6000.0;

/// How a landmark's place, or the vector between two landmarks, varies over the training films.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gaussian {
    pub mean: Point,
    pub spread: Covariance,
}

impl Gaussian {
    pub fn fit(points: impl ExactSizeIterator<Item = Point> + Clone) -> Self {
        let mean = Point::mean(points.clone());
        let share = 1.0 / points.len() as f64;
        let add = |sum: Covariance, point: Point| sum + Covariance::along(point - mean) * share;
        Self { mean, spread: points.fold(Covariance::round(FLOOR_MM), add) }
    }

    pub fn is_sound(&self) -> bool {
        let (major, minor, _) = self.spread.axes();
        self.mean.length() < 1e4 && minor > FLOOR_MM / 2.0 && major < 1e3
    }

    /// The transform that takes the standard Gaussian to this one.
    pub fn unstandardise(&self) -> Affine {
        let (major, minor, turn) = self.spread.axes();
        Affine::scaling(major, minor).then(&Affine::similarity(1.0, turn)).taking(Point::default(), self.mean)
    }

    /// Half the square of the Mahalanobis distance.
    pub fn cost(&self, point: Point) -> f64 {
        self.spread.mahalanobis(point - self.mean).powi(2) / 2.0
    }

    /// A grid over the likely places, with about this step.
    pub fn grid(&self, step_mm: f64) -> Vec<Point> {
        let to_image = self.unstandardise();
        let (major, minor, _) = self.spread.axes();
        let step = step_mm.max(SOUGHT * (std::f64::consts::PI * major * minor / MOST_PLACES).sqrt());
        let along = |sd: f64| {
            let count = (SOUGHT * sd / step) as i32;
            (-count..=count).map(move |index| f64::from(index) * step / sd)
        };
        let square = along(minor).flat_map(|y| along(major).map(move |x| Point::new(x, y)));
        square.filter(|point| point.length() <= SOUGHT).map(|point| to_image.apply(point)).collect()
    }
}
