use super::structure::Fit;
use super::upright::axes;
use super::{Base, UprightTracing};
use crate::error::Result;
use crate::geometry::{Affine, Covariance, Point};

/// How the later head is laid on the earlier one.
pub enum Alignment<'a> {
    SellaNasion,
    Structure(&'a Fit),
}

/// A landmark on both films, in the earlier film's frame.
#[derive(Clone, Debug)]
pub struct Movement {
    pub symbol: String,
    pub from: Point,
    pub to: Point,
    /// Of `to - from`.
    pub spread: Covariance,
}

/// Even Sella, which lies on itself by construction, has a spread to measure against.
const LEAST_SD_MM: f64 = 0.01;

impl Alignment<'_> {
    pub fn to_before(&self, [before, after]: &[UprightTracing; 2]) -> Result<Affine> {
        let axes = |tracing: &UprightTracing| tracing.line(Base::Sn).map(|line| axes(line, 0.0));
        match self {
            Self::SellaNasion => Ok(axes(after)?.inverse().then(&axes(before)?)),
            Self::Structure(fit) => Ok(fit.to_before),
        }
    }

    /// Each source of error is moved by one SD in turn, and all are taken as independent. On S-N, an error of Sella
    /// or Nasion moves the whole film, so it counts most at the chin.
    pub fn movements(&self, tracings: &[UprightTracing; 2]) -> Result<Vec<Movement>> {
        let mut movements = between(tracings, &self.to_before(tracings)?);
        let mut add = |others: Vec<Movement>| {
            for (own, other) in movements.iter_mut().zip(others) {
                own.spread = own.spread + Covariance::along((other.to - other.from) - (own.to - own.from));
            }
        };
        let mut nudged = tracings.clone();
        for (film, tracing) in tracings.iter().enumerate() {
            for (index, landmark) in tracing.landmarks.iter().enumerate() {
                for step in landmark.spread {
                    nudged[film].landmarks[index].at = landmark.at + step;
                    add(between(&nudged, &self.to_before(&nudged)?));
                }
                nudged[film].landmarks[index].at = landmark.at;
            }
        }
        if let Self::Structure(fit) = self {
            fit.variants.iter().for_each(|variant| add(between(tracings, variant)));
        }
        Ok(movements)
    }
}

impl Movement {
    /// How far the ellipse of so many SDs reaches in the direction of the movement, or at most if there is none.
    pub fn reach(&self, sds: f64) -> f64 {
        match self.to - self.from {
            step if step.length() < LEAST_SD_MM => sds * self.spread.axes().0,
            step => sds * step.length() / self.spread.mahalanobis(step),
        }
    }
}

fn between([before, after]: &[UprightTracing; 2], to_before: &Affine) -> Vec<Movement> {
    let movements = before.landmarks.iter().filter_map(|landmark| {
        let to = to_before.apply(after.at(&landmark.symbol)?);
        let spread = Covariance::round(LEAST_SD_MM);
        Some(Movement { symbol: landmark.symbol.clone(), from: landmark.at, to, spread })
    });
    movements.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::random::gaussian;
    use crate::superimpose::UprightLandmark;

    #[test]
    fn errors_alone_pass_the_95_percent_limit_one_time_in_20() {
        let mut random = fastrand::Rng::with_seed(1);
        let spread = [Point::new(0.9, 0.6), Point::new(-0.2, 0.3)];
        let mut tracing = |pose: Affine| {
            let landmark = |(symbol, x, y): (&str, f64, f64)| {
                let at = Point::new(x, y) + spread[0] * gaussian(&mut random) + spread[1] * gaussian(&mut random);
                UprightLandmark {
                    symbol: symbol.into(),
                    at: pose.apply(at),
                    spread: spread.map(|v| pose.apply_to_vector(v)),
                }
            };
            UprightTracing {
                upright: pose,
                landmarks: [("S", 0.0, 0.0), ("N", 68.0, -8.0), ("Me", 56.0, 110.0)].map(landmark).into(),
            }
        };
        let beyond = |_: &u32| {
            let tracings = [tracing(Affine::IDENTITY), tracing(Affine::similarity(1.0, 0.4))];
            let chin = &Alignment::SellaNasion.movements(&tracings).unwrap()[2];
            chin.from.distance(chin.to) > chin.reach(2.448)
        };
        let count = (0..2000).filter(beyond).count();
        assert!((70..130).contains(&count), "{count} of 2000");
    }
}
