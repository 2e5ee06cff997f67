//! Two tracings of one patient to what changed between them.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::change::{CRANIAL, changes};
use super::structure::{self, Fit, Mismatch};
use super::visit::ORDER;
use super::{
    Alignment, Base, FitQuality, Horizontal, LandmarkMovement, MeasurementChange, Movement, Superimposition, Transform,
    UprightTracing, Visit, checks,
};
use crate::analysis::Analyses;
use crate::correspond::Stop;
use crate::error::{Error, Result};
use crate::geometry::{Affine, Point, round};
use crate::imaging::Pyramid;
use crate::tracing::{Ellipse, HUMAN_SD_MM, WarningView};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Options {
    pub on: Base,
    /// The error, along each axis, of a point that a person placed.
    pub placed_sd_mm: f64,
}

impl Default for Options {
    fn default() -> Self {
        Self { on: Base::default(), placed_sd_mm: HUMAN_SD_MM }
    }
}

/// Two films that may be compared, and how their images match.
pub struct Pair<'a> {
    visits: [&'a Visit; 2],
    pub(super) tracings: [UprightTracing; 2],
    fits: Vec<(Base, Result<Fit, Mismatch>)>,
    options: Options,
}

impl<'a> Pair<'a> {
    /// Refuses all that can be refused without the pixels.
    pub fn new(visits: [&'a Visit; 2], options: Options) -> Result<Self> {
        Ok(Self { visits, tracings: checks::check(visits, options)?, fits: Vec::new(), options })
    }

    /// Matches the images of those `bases` whose landmarks both films have. Without the cranial base, no landmark is
    /// carried over.
    pub fn match_images(&mut self, films: [&Pyramid; 2], bases: &[Base], stop: Stop) -> Result<()> {
        let tracings = &self.tracings;
        let possible = bases.par_iter().filter(|&&base| tracings.iter().all(|tracing| tracing.check(base).is_ok()));
        self.fits =
            possible.map(|&base| Ok((base, structure::fit(base, films, tracings, stop)?))).collect::<Result<_>>()?;
        Ok(())
    }

    pub(super) fn fit(&self, on: Base) -> Option<&Fit> {
        self.outcome(on)?.as_ref().ok()
    }

    /// From the later film's pixels to the earlier one's.
    pub(super) fn in_pixels(&self, to_before: &Affine) -> Affine {
        self.tracings[1].upright.then(to_before).then(&self.tracings[0].upright.inverse())
    }

    pub fn compare(&self, analyses: &Analyses) -> Result<Superimposition> {
        let Self { visits, tracings, .. } = self;
        let Options { on, placed_sd_mm } = self.options;
        let fit = match (on, self.outcome(on)) {
            (Base::Sn, _) => None,
            (_, Some(outcome)) => Some(outcome.as_ref().map_err(|mismatch| mismatch.error(on))?),
            (_, None) => return Err(Error::internal("a structural superimposition needs its images matched")),
        };
        let alignment = fit.map_or(Alignment::SellaNasion, Alignment::Structure);
        let to_before = alignment.to_before(tracings)?;
        let (horizontal, forward) = horizontal(&tracings[0]);
        let doubtful = |symbol: &str| visits.iter().any(|visit| visit.doubts(symbol));
        let describe = |movement: Movement| {
            let step = movement.to - movement.from;
            let uncertainty = movement.reach(Ellipse::SIGMAS);
            let [before, after] =
                [movement.from, movement.to].map(|at| tracings[0].upright.inverse().apply(at).rounded(2));
            LandmarkMovement {
                name: visits[0]
                    .detection
                    .landmark(&movement.symbol)
                    .map(|found| found.name.clone())
                    .unwrap_or_default(),
                before,
                after,
                forward_mm: round(forward.dot(step), 2),
                down_mm: round(forward.cross(step), 2),
                distance_mm: round(step.length(), 2),
                uncertainty_mm: round(uncertainty, 2),
                within_uncertainty: round(step.length(), 2) <= round(uncertainty, 2),
                review: doubtful(&movement.symbol) || (on == Base::Sn && on.ends().into_iter().any(doubtful)),
                symbol: movement.symbol,
                texts: None,
            }
        };
        let cranial = self.fit(Base::CranialBase);
        let is_carried =
            |symbol: &&str| cranial.is_some() && tracings.iter().all(|tracing| tracing.at(symbol).is_some());
        Ok(Superimposition {
            on,
            transform: Transform {
                matrix: self.in_pixels(&to_before).rows(),
                rotation_deg: round(to_before.radians().to_degrees(), 3),
            },
            fit: fit.map(FitQuality::from),
            horizontal,
            placed_sd_mm,
            landmarks: alignment.movements(tracings)?.into_iter().map(describe).collect(),
            carried: CRANIAL.into_iter().filter(is_carried).map(Into::into).collect(),
            measurements: self.changes(analyses),
            warnings: [self.warnings(), self.warnings_of_film(0), self.warnings_of_film(1)].concat(),
        })
    }

    pub(super) fn changes(&self, analyses: &Analyses) -> Vec<MeasurementChange> {
        let to_before = self.fit(Base::CranialBase).map(|fit| &fit.to_before);
        changes(self.visits, to_before, self.options.placed_sd_mm, analyses)
    }

    /// Those that are about the two films together.
    pub(super) fn warnings(&self) -> Vec<WarningView> {
        let on = self.options.on;
        let unlike = matches!(self.outcome(Base::CranialBase), Some(Err(Mismatch::Unlike)));
        let strangers = on == Base::Sn && unlike && !checks::alike(&self.tracings);
        checks::warnings(self.visits, on, self.fit(on), strangers)
    }

    pub(super) fn warnings_of_film(&self, film: usize) -> Vec<WarningView> {
        let own = self.visits[film].detection.warnings.iter();
        own.map(|warning| warning.about(&format!("the {} film", ORDER[film]))).collect()
    }

    fn outcome(&self, on: Base) -> Option<&Result<Fit, Mismatch>> {
        self.fits.iter().find(|(base, _)| *base == on).map(|(_, outcome)| outcome)
    }
}

/// The line along which a movement counts as forward, and a unit step along it.
fn horizontal(tracing: &UprightTracing) -> (Horizontal, Point) {
    match tracing.at("Po").zip(tracing.at("Or")).map(|(back, front)| front - back) {
        Some(along) if along.x > 0.0 => (Horizontal::Frankfort, along / along.length()),
        _ => (Horizontal::Film, Point::new(1.0, 0.0)),
    }
}
