//! A person's corrections to the points and the scale.

use serde::Deserialize;
use utoipa::ToSchema;

use super::{DrawnOutline, ImageInfo, Origin, Record, RecordedPoint};
use crate::analysis::Analyses;
use crate::error::{Code, Error, Result};
use crate::geometry::{Point, Spacing};
use crate::imaging::SpacingSource;
use crate::landmarks::catalog;
use crate::model::find::possible_aspect;
use crate::outline;

impl Record {
    /// Returns the points and outlines that it names. `analyses` may declare landmarks that the catalogue lacks.
    pub fn edit_points(&mut self, edits: &PointEdits, analyses: &Analyses) -> Result<Vec<String>> {
        let moves = edits.landmarks.iter().map(|point| (&point.symbol, Some(Point::new(point.x, point.y))));
        let mut named: Vec<String> = Vec::new();
        for (label, place) in moves.chain(edits.remove.iter().map(|label| (label, None))) {
            let symbol = self.symbol_of(label, analyses)?;
            if named.contains(&symbol) {
                let cause = format!("{symbol} is given twice: send each point once");
                return Err(Error::new(Code::InvalidLandmarks, cause));
            }
            let point = place.map(|at| self.placed_point(&symbol, at).map_err(|error| error.about(&symbol)));
            if place.is_some() {
                self.removed.remove(&symbol);
            } else if catalog::is_derived(&symbol) && self.point(&symbol).is_some() {
                self.removed.insert(symbol.clone());
            }
            self.points.retain(|point| point.symbol != symbol);
            self.points.extend(point.transpose()?);
            named.push(symbol);
        }
        if edits.outlines.len() > outline::names().count() {
            return Err(Error::new(Code::InvalidLandmarks, "there are more outlines than names: send each once"));
        }
        for outline in &edits.outlines {
            self.redraw_outline(outline)?;
        }
        self.derive_points();
        self.use_known_names(&analyses.landmarks);
        self.sort_points();
        named.extend(edits.outlines.iter().map(|outline| format!("the outline {}", outline.name)));
        Ok(named)
    }

    pub fn calibrate(&mut self, calibration: Calibration) -> Result<()> {
        let (spacing, source) = match calibration {
            Calibration::Spacing(spacing) => (spacing, SpacingSource::Request),
            Calibration::Distance { ends, mm, on_ruler } => {
                let image = self.image();
                ends.iter().try_for_each(|&end| check_near(end, &image))?;
                let source = if on_ruler { SpacingSource::Ruler } else { SpacingSource::Request };
                (between(ends, mm, image.aspect())?, source)
            }
        };
        possible_aspect(spacing.y() / spacing.x())?;
        self.scale = Some((spacing, source));
        Ok(())
    }

    /// A model's point that stays where it is becomes confirmed, and a person's stays as it is.
    fn placed_point(&self, symbol: &str, at: Point) -> Result<RecordedPoint> {
        let old = self.point(symbol);
        let (at, origin) = match old.filter(|old| old.at.distance(at) < UNMOVED_PX) {
            Some(old) if !old.origin.is_by_person() => (old.at, Origin::Confirmed),
            Some(old) => (old.at, old.origin),
            None => check_near(at, &self.image()).map(|()| (at, Origin::Placed))?,
        };
        Ok(match old {
            Some(old) => RecordedPoint { at, origin, radius95_px: None, ellipse95: None, review: false, ..old.clone() },
            None => self.new_point(symbol, at, origin),
        })
    }

    /// A label that nothing knows is refused, since it is most likely a slip.
    fn symbol_of(&self, label: &str, analyses: &Analyses) -> Result<String> {
        let own = self.point(label).map(|point| point.symbol.clone());
        let numbered = || catalog::find(label).map(|known| known.symbol.into());
        let declared = || analyses.landmarks.find(label).map(|known| known.symbol.clone());
        own.or_else(numbered).or_else(declared).ok_or_else(|| {
            let symbols = analyses.landmarks.all().iter().map(|known| &*known.symbol).collect::<Vec<_>>().join(", ");
            Error::new(Code::InvalidLandmarks, format!("\"{label:.40}\" is not a landmark: use one of {symbols}"))
        })
    }
}

/// Results give a point to a hundredth of a pixel, so a smaller move is a client's rounding.
const UNMOVED_PX: f64 = 0.008;

#[derive(Clone, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PointEdits {
    /// Points to move or add. One that is sent where it already lies is confirmed, and loses its flag.
    #[serde(default)]
    pub landmarks: Vec<PlacedPoint>,
    /// The symbols of points to take away. A derived point then stays away until it is placed again.
    #[serde(default)]
    pub remove: Vec<String>,
    /// Outlines to put in place of those with the same names.
    #[serde(default)]
    pub outlines: Vec<DrawnOutline>,
}

/// Further fields are passed over, so that a result's landmark can be sent back as it came.
#[derive(Clone, Deserialize, ToSchema)]
pub struct PlacedPoint {
    pub symbol: String,
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy)]
pub enum Calibration {
    Spacing(Spacing),
    /// A ruler stands in the head's midplane, so a distance on it gives life size.
    Distance {
        ends: [Point; 2],
        mm: f64,
        on_ruler: bool,
    },
}

/// A cropped film can leave a point a little outside. One far outside is in other units, or from another film.
pub(super) fn check_near(at: Point, image: &ImageInfo) -> Result<()> {
    let near = |value: f64, size: usize| (-0.25..=1.25).contains(&(value / size as f64));
    if near(at.x, image.width) && near(at.y, image.height) {
        return Ok(());
    }
    let cause = format!("the point lies far outside the image's {} x {} pixels", image.width, image.height);
    Err(Error::new(Code::InvalidLandmarks, format!("{cause}: give x and y in pixels from the top left")))
}

/// A slip of one pixel at this distance changes every length by 5%.
const LEAST_PIXELS: f64 = 20.0;

fn between([from, to]: [Point; 2], mm: f64, aspect: f64) -> Result<Spacing> {
    if from.distance(to) < LEAST_PIXELS {
        let cause = format!("the two points are under {LEAST_PIXELS} pixels apart: choose marks that are far apart");
        return Err(Error::new(Code::InvalidSpacing, cause));
    }
    let x = mm / Point::new(to.x - from.x, (to.y - from.y) * aspect).length();
    Spacing::new(x, x * aspect).map_err(|_| {
        Error::new(
            Code::InvalidSpacing,
            format!("that makes a pixel {x:.4} mm wide: check the points and the distance"),
        )
    })
}
