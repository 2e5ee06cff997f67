//! A tracing from a file to its first record.

use super::{Detection, Doubt, FilmFacts, GivenDetails, ImageInfo, Origin, Record, reread};
use crate::error::{Code, Error, Result};
use crate::geometry::{Point, Spacing};
use crate::imaging::{Film, FilmScales, SpacingSource};
use crate::landmarks::{Tracing, catalog};
use crate::model::Model;

/// One image's points, each with its label.
#[derive(Clone, Copy)]
pub struct Imported<'a> {
    pub labels: &'a [String],
    pub tracing: &'a Tracing,
}

/// The film that a tracing is said to be of.
#[derive(Clone, Copy)]
pub struct TracedFilm<'a> {
    pub film: &'a Film,
    pub name: Option<&'a str>,
    /// Judges whether the tracing fits the film, where their names don't tell.
    pub model: &'a Model,
}

impl Record {
    /// Every point is kept, whatever its label. Without `spacing`, the scale is the tracing's, or else the film's.
    pub fn import(
        Imported { labels, tracing }: Imported,
        traced: Option<TracedFilm>,
        spacing: Option<Spacing>,
        details: &GivenDetails,
    ) -> Result<Self> {
        let unseen = || FilmFacts { size: tracing.size.unwrap_or_default(), ..FilmFacts::default() };
        let nominal_pixel_mm = traced.and_then(|traced| traced.film.nominal_pixel_mm);
        let film = traced.map_or_else(unseen, |traced| FilmFacts::of(traced.film));
        let points = tracing.on_film(film.size, nominal_pixel_mm);
        if let Some([x, y]) = tracing.size.filter(|&size| size != film.size) {
            let [width, height] = film.size;
            return Err(other_film(format!(
                "the tracing is of a film of {x} x {y} pixels, and this one has {width} x {height}"
            )));
        }
        let mut record = Self::without_points(film, spacing.or(tracing.spacing), details)?;
        record.add_imported(labels.iter().map(String::as_str).zip(points))?;
        if let Some(earlier) = tracing.result.as_deref().and_then(reread::parse) {
            record.inherit(earlier.into());
        }
        if let Some(traced) = traced {
            let needs_outlines = record.outlines.is_empty() && !record.points.is_empty();
            let found = if needs_outlines { record.trace_outlines(traced.film) } else { None };
            record.check_pairing(&tracing.name, traced, found)?;
        }
        Ok(record)
    }

    /// A record with no points, for a person to trace a film that the detector refused. A refused spacing is dropped.
    pub fn of_refused(film: &Film, spacing: Option<Spacing>, details: &GivenDetails, refusal: &Error) -> Result<Self> {
        let mut record = Self::without_points(FilmFacts::of(film), spacing, details)?;
        record.scale.take_if(|_| refusal.code == Code::InvalidSpacing);
        let cause = refusal.detail.split(": ").next().unwrap_or_default();
        record.detector.doubts.push(Doubt::Refused(cause.into()));
        Ok(record)
    }

    fn without_points(film: FilmFacts, spacing: Option<Spacing>, details: &GivenDetails) -> Result<Self> {
        let patient = details.resolve(&film.patient)?;
        Ok(Self { patient, scale: film.scales.choose(spacing), film, ..Self::default() })
    }

    fn add_imported<'a>(&mut self, points: impl Iterator<Item = (&'a str, Option<Point>)>) -> Result<()> {
        for (symbol, at) in points.filter_map(|(symbol, at)| Some((symbol, at?))) {
            if !at.is_finite() || at.length() > MAX_COORDINATE {
                let cause = format!("{symbol} is not at a possible place: give x and y in pixels");
                return Err(Error::new(Code::InvalidLandmarks, cause));
            }
            if self.points.len() == MAX_POINTS {
                return Err(Error::new(Code::TooLarge, format!("a tracing may have {MAX_POINTS} points: send fewer")));
            }
            self.points.push(self.new_point(symbol, at, Origin::Imported));
        }
        self.sort_points();
        let outside = self.points.iter().filter(|point| self.film.excludes(point.at)).count();
        if outside * 2 > self.points.len() {
            let [width, height] = self.film.size;
            return Err(other_film(format!(
                "{outside} of the points lie outside the image's {width} x {height} pixels"
            )));
        }
        Ok(())
    }

    /// Measuring one of our own results again must not turn it into a sure tracing of life size.
    fn inherit(&mut self, earlier: Self) {
        for point in &mut self.points {
            if let Some(old) = earlier.point(&point.symbol).filter(|old| old.at == point.at) {
                *point = old.clone();
            }
        }
        self.sort_points();
        let scales = &mut self.film.scales;
        scales.ruler = earlier.film.scales.ruler;
        if scales.tagged().is_none() {
            *scales = FilmScales { unreadable: scales.unreadable, ..earlier.film.scales };
        }
        self.film.pixel_aspect = self.film.pixel_aspect.or(earlier.film.pixel_aspect);
        let spacing = |scale: Option<(Spacing, SpacingSource)>| scale.map(|(spacing, _)| spacing);
        if spacing(self.scale) == spacing(earlier.scale) {
            self.scale = earlier.scale;
        }
        self.detector = earlier.detector;
        self.outlines = earlier.outlines;
        // A result lacks a point that its outlines would give only if a person has removed it.
        self.removed = self.derivable_points().into_iter().map(|point| point.symbol).collect();
    }
}

/// `points` are in the catalogue's order, and may all be missing. An image of unknown size has a width of 0.
pub fn from_tracing(points: &[Option<Point>], image: ImageInfo) -> Result<Detection> {
    let film =
        FilmFacts { size: [image.width, image.height], pixel_aspect: image.pixel_aspect, ..FilmFacts::default() };
    let mut record = Record { film, scale: image.spacing_mm.zip(image.spacing_source), ..Record::default() };
    record.add_imported(catalog::ALL.iter().map(|known| known.symbol).zip(points.iter().copied()))?;
    Ok(record.detection(None))
}

fn other_film(cause: String) -> Error {
    Error::new(Code::InvalidLandmarks, format!("{cause}: give the film that was traced"))
}

pub(super) const MAX_COORDINATE: f64 = 1e6;

/// Several times what any protocol has. Each revision keeps them all.
const MAX_POINTS: usize = 1000;
