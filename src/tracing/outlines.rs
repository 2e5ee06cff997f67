//! A record's outlines, and the landmarks that are read off them.

use serde::Deserialize;
use utoipa::ToSchema;

use super::correct::check_near;
use super::{Ellipse, Origin, OutlineView, Record, RecordedPoint};
use crate::detect::gaussian_radius95;
use crate::error::{Code, Error, Result};
use crate::geometry::{Covariance, Point, round};
use crate::imaging::Film;
use crate::landmarks::catalog;
use crate::model::Model;
use crate::model::find::{DetectOptions, Located, find};
use crate::outline::{self, HeadFrame, Outline, SkinPoint, nearest};
use crate::simd::Simd;

impl Record {
    /// Whether [`trace_outlines`](Self::trace_outlines) is due: a person has placed the standard landmarks one by one.
    pub fn lacks_outlines(&self) -> bool {
        self.outlines.is_empty() && catalog::STANDARD.iter().all(|known| self.point(known.symbol).is_some())
    }

    /// The template is drawn for the built-in model's landmarks. Where the record has others, or fewer, that model
    /// guides the search, and the outlines then follow the record's points as they would a correction.
    ///
    /// Gives what the built-in model found, if that was needed, so that it need not run again.
    pub fn trace_outlines(&mut self, film: &Film) -> Option<Located> {
        let is_found = |symbol: &str| self.point(symbol).is_some_and(|point| point.origin == Origin::Found);
        let by_built_in_model = || {
            let model = Model::shared().ok()?;
            let options = DetectOptions { spacing: self.scale.map(|(spacing, _)| spacing), ruler_pitch_mm: None };
            Some((&model.contents.labels, find(model, film, &options, Simd::best()).ok()?.located))
        };
        let found = match catalog::DETECTED.iter().all(|known| is_found(known.symbol)) {
            true => None,
            false => by_built_in_model(),
        };
        let guides = match &found {
            Some((labels, found)) => labels.iter().cloned().zip(found.points.iter().map(|point| point.at)).collect(),
            None => self.own_landmarks().collect(),
        };
        let head = HeadFrame::new(guides, self.image().aspect());
        self.outlines = head.map(|head| outline::trace(&film.pyramid, &head)).unwrap_or_default();
        self.derive_points();
        found.map(|(_, located)| located)
    }

    /// As they lie with the present landmarks. A tooth whose landmarks are doubtful or missing counts as unseen.
    pub(super) fn shown_outlines(&self) -> Vec<Outline> {
        let head = self.head();
        let is_sure = |(symbol, _): &(String, Point)| self.point(symbol).is_some_and(|point| !point.review);
        let shown = |outline: &Outline| {
            let mut shown = head.as_ref().map_or_else(|| outline.clone(), |head| outline.following(head));
            if shown.is_tooth() {
                shown.seen.fill(shown.anchors.iter().all(is_sure));
            }
            shown
        };
        self.outlines.iter().map(shown).collect()
    }

    /// Reads the skin's landmarks off the outlines afresh, except those that have been given or removed.
    pub(super) fn derive_points(&mut self) {
        self.points.retain(|point| point.origin != Origin::Derived);
        self.points.extend(self.derivable_points());
        self.sort_points();
    }

    /// Those that the record could still gain. A tracing without the nose gets none, so one of 19 points stays one of 19.
    pub(super) fn derivable_points(&self) -> Vec<RecordedPoint> {
        let Some(head) = self.head().filter(|_| self.point("Pn").and(self.point("N'")).is_some()) else {
            return Vec::new();
        };
        let traced = || self.outlines.iter().filter(|outline| outline.is_skin());
        let skin: Vec<_> = traced().map(|outline| outline.following(&head)).collect();
        let point = |SkinPoint { symbol, at, spread }| {
            // Where a moved landmark has bent the outline, it has left the edge that was seen.
            let gaps = traced().filter_map(|outline| Some(nearest(&outline.points, at)?.1.distance(at)));
            let bend = gaps.fold(f64::MAX, f64::min);
            let spread = spread + Covariance::round(bend / 2.0);
            RecordedPoint {
                radius95_px: Some(round(gaussian_radius95(spread), 2)),
                ellipse95: Some(Ellipse::of(spread)),
                review: bend > DOUBTFUL_BEND_MM * head.to_film.scale(),
                ..self.new_point(symbol, at.rounded(2), Origin::Derived)
            }
        };
        let is_wanted = |new: &SkinPoint| self.point(new.symbol).is_none() && !self.removed.contains(new.symbol);
        outline::skin_points(&skin, &head).into_iter().filter(is_wanted).map(point).collect()
    }

    pub(super) fn redraw_outline(&mut self, edit: &DrawnOutline) -> Result<()> {
        let refusal = |cause: String| Error::new(Code::InvalidLandmarks, cause);
        let Some(place) = outline::names().position(|name| name == edit.name) else {
            let names = outline::names().collect::<Vec<_>>().join(", ");
            return Err(refusal(format!("\"{:.40}\" is not an outline: use one of {names}", edit.name)));
        };
        let head = self.head().ok_or_else(|| refusal("outlines need landmarks: place the 19 first".into()))?;
        if !(2..=MAX_OUTLINE_POINTS).contains(&edit.points.len()) {
            return Err(refusal(format!("an outline has 2 to {MAX_OUTLINE_POINTS} points")).about(&edit.name));
        }
        let points: Vec<_> = edit.points.iter().map(|&[x, y]| Point::new(x, y).rounded(1)).collect();
        let old = self.shown_outlines().into_iter().find(|outline| outline.name == edit.name);
        let is_new = |at: &&Point| !old.as_ref().is_some_and(|old| old.points.contains(at));
        let image = self.image();
        points
            .iter()
            .filter(is_new)
            .try_for_each(|&at| check_near(at, &image))
            .map_err(|error| error.about(&edit.name))?;
        let was_unseen = |at: Point| {
            let old = old.as_ref()?;
            let (index, foot) = nearest(&old.points, at)?;
            Some(!old.seen[index] && foot.distance(at) < REDRAWN_MM * head.to_film.scale())
        };
        let seen = match &edit.unseen {
            Some(runs) => outline::seen_outside(runs, points.len()),
            None => points.iter().map(|&at| was_unseen(at) != Some(true)).collect(),
        };
        if old.is_some_and(|old| old.points == points && (old.seen == seen || old.is_tooth())) {
            return Ok(());
        }
        self.outlines.retain(|outline| outline.name != edit.name);
        let before = |outline: &Outline| outline::names().take(place).any(|name| name == outline.name);
        let index = self.outlines.partition_point(before);
        self.outlines.splice(index..index, Outline::drawn(&edit.name, points, seen, &head));
        Ok(())
    }

    /// The outlines of an earlier result, which may come from a user's file.
    pub(super) fn outlines_from(&self, views: &[OutlineView]) -> Vec<Outline> {
        let Some(head) = HeadFrame::new(self.own_landmarks().collect(), self.image().aspect()) else {
            return Vec::new();
        };
        let outline = |name: &str| {
            let view = views.iter().find(|view| view.name == name)?;
            let points: Vec<_> = view.points.iter().map(|&[x, y]| Point::new(x, y)).collect();
            let is_sound = points.iter().all(|at| at.length() < super::import::MAX_COORDINATE);
            let seen = outline::seen_outside(&view.unseen, points.len());
            Outline::drawn(name, points, seen, &head)
                .filter(|_| is_sound && (2..=MAX_OUTLINE_POINTS).contains(&view.points.len()))
        };
        outline::names().filter_map(outline).collect()
    }

    /// A landmark that the record lacks stays where its outline had it.
    fn head(&self) -> Option<HeadFrame> {
        let anchors = self.outlines.iter().flat_map(|outline| &outline.anchors);
        let is_lacking = |symbol: &str| self.point(symbol).is_none() && !catalog::is_derived(symbol);
        let lacking = anchors.filter(|(symbol, _)| is_lacking(symbol)).cloned();
        HeadFrame::new(self.own_landmarks().chain(lacking).collect(), self.image().aspect())
    }

    fn own_landmarks(&self) -> impl Iterator<Item = (String, Point)> {
        let given = self.points.iter().filter(|point| point.origin != Origin::Derived);
        given.map(|point| (point.symbol.clone(), point.at))
    }
}

/// Further fields are passed over, so that a result's outline can be sent back as it came.
#[derive(Clone, Deserialize, ToSchema)]
pub struct DrawnOutline {
    pub name: String,
    /// `[x, y]` pairs, running the same way as the result's.
    pub points: Vec<[f64; 2]>,
    /// As in a result. Without it, what you have moved counts as seen, and the rest stays as it was.
    pub unseen: Option<Vec<[usize; 2]>>,
}

/// The longest outline has about 200.
const MAX_OUTLINE_POINTS: usize = 2000;

/// A point that has moved less than this has only been carried along by a drag elsewhere.
const REDRAWN_MM: f64 = 0.3;

const DOUBTFUL_BEND_MM: f64 = 2.0;
