use std::ops::RangeInclusive;

use super::Base;
use crate::error::{Code, Error, Result};
use crate::geometry::{Affine, Point};

/// One film's landmarks, upright and in millimetres.
#[derive(Clone, Debug)]
pub struct UprightTracing {
    /// From the film's pixels.
    pub upright: Affine,
    pub landmarks: Vec<UprightLandmark>,
}

#[derive(Clone, Debug)]
pub struct UprightLandmark {
    pub symbol: String,
    pub at: Point,
    /// One standard deviation along each axis of its error.
    pub spread: [Point; 2],
}

/// From an infant's palate to a large jaw, magnified.
const LINE_MM: RangeInclusive<f64> = 20.0..=130.0;

impl UprightTracing {
    pub fn at(&self, symbol: &str) -> Option<Point> {
        self.landmarks.iter().find(|landmark| landmark.symbol == symbol).map(|landmark| landmark.at)
    }

    /// The places of [`Base::ends`].
    pub fn line(&self, base: Base) -> Result<[Point; 2]> {
        let [back, front] = base.ends();
        self.at(back).zip(self.at(front)).map(Into::into).ok_or_else(|| {
            let detail = format!("superimposing on {} needs {back} and {front}: place both", base.words());
            Error::new(Code::NotComparable, detail)
        })
    }

    /// Refuses a line that is missing, or of a length that no head has.
    pub fn check(&self, base: Base) -> Result<()> {
        let [back, front] = base.ends();
        let [from, to] = self.line(base)?;
        if LINE_MM.contains(&from.distance(to)) {
            return Ok(());
        }
        let cause = format!("{back} and {front} are {:.0} mm apart, as in no head", from.distance(to));
        Err(Error::new(Code::NotComparable, format!("{cause}: check both points, and the spacing")))
    }
}

/// The rigid transform that lays the x axis along a line, with the origin at `share` of its length.
pub(super) fn axes([back, front]: [Point; 2], share: f64) -> Affine {
    let along = front - back;
    Affine::similarity(1.0, along.y.atan2(along.x)).taking(Point::default(), back + along * share)
}
