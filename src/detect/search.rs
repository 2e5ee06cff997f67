//! Finds the head: its place, size, turn, mirroring and polarity, or that there is none.
//!
//! A whole-head forest proposes places, and the layout stage tests each by finding all the landmarks roughly.
//! The usual case is tried first, and the search widens only while no place is convincing.

use std::ops::Range;

use rayon::prelude::*;

use super::screen::{Place, Screen};
use super::{Detector, Head, Scanner};
use crate::geometry::{Affine, Covariance, Point};
use crate::imaging::Channels;
use crate::shape::Estimate;

/// The side of a square with the area of a usual film.
const USUAL_FILM_MM: f64 = 205.0;
pub(super) const SIZE_STEP: f64 = 1.25;

/// The head's centre is at least this far from the image's edges.
const MARGIN_MM: f64 = 30.0;

/// Evidence that ends the search early, and the least that is accepted once everything was tried.
const CONVINCING: f64 = 0.8;
const ACCEPTABLE: f64 = 0.55;

/// A head with its landmarks roughly placed.
pub struct Layout {
    pub head: Head,
    pub points: Vec<Point>,
    /// The mean, over the landmarks, of the chance that each is where the shape model puts it.
    pub evidence: f64,
}

impl Layout {
    pub fn is_convincing(&self) -> bool {
        self.evidence >= CONVINCING
    }

    pub fn is_head(&self) -> bool {
        self.evidence >= ACCEPTABLE
    }
}

/// The film sizes of each pass through all the poses, in steps from the usual one. The likelier and the cheaper come first.
const PASSES: [&[i32]; 5] = [&[0], &[-1, 1], &[-3, -2, 2], &[3, 4], &[5]];

/// So many of a pass's best places are scored by all the forests.
pub(super) const SHORTLIST: usize = 6;

/// A pass's best place is tested at once if its logit is above this. A tilted head, or one a size off, scores little more.
pub(super) const PROMISING: f32 = -6.0;

/// Where no pass convinces, so many of the best places are tested, each from these tilts.
const LAST_PLACES: usize = 8;
const LAST_TILTS: [f64; 3] = [0.0, -0.25, 0.25];

/// A layout is moved so many times at most, and is given up once a move adds less than this share to too little evidence.
const MOST_MOVES: usize = 5;
const LEAST_GAIN: f64 = 0.15;

/// A glance at a layout gives evidence that is a little off, so in this range all the forests are asked.
const DOUBTFUL: Range<f64> = ACCEPTABLE - 0.1..CONVINCING + 0.05;

/// With this much evidence, moving the patch would change little.
const BEYOND_DOUBT: f64 = 0.95;

impl Detector {
    /// The likeliest head, which may be none at all: see [`Layout::is_head`].
    pub fn best_head(&self, scanner: Scanner, aspect: f64) -> Option<Layout> {
        let [width, height] = scanner.film.size();
        let side = ((width * height) as f64 * aspect).sqrt();
        let tiles = |size: i32| self.tiles(scanner, aspect, side / (USUAL_FILM_MM * SIZE_STEP.powi(size)));
        let screen = Screen::new(self, scanner);
        let shortlist = |sizes: &[i32]| {
            let polarities = sizes.iter().flat_map(|&size| tiles(size)).flat_map(Head::in_both_polarities);
            let places = |tile| {
                let maps = screen.maps(tile, |_| true);
                Vec::from_iter(maps.iter().filter_map(|(pose, map)| Place::best(map, *pose, |_| true)))
            };
            let places = Vec::from_iter(polarities).into_par_iter().flat_map_iter(places).collect();
            Vec::from_iter(Place::top(places, SHORTLIST).iter().map(|place| place.head))
        };
        let mut places = Vec::new();
        let mut layouts = Vec::new();
        let middle = |tile: &Head| tile.frame.taking(Point::default(), Point::new(width as f64, height as f64) / 2.0);
        let usual = tiles(0);
        let central = usual
            .first()
            .filter(|_| self.forgives_rough_layouts())
            .map(|tile| vec![Head { frame: middle(tile), ..*tile }]);
        for heads in central.into_iter().chain([usual]).chain(PASSES.into_iter().map(shortlist)) {
            let fresh = self.propose(scanner, heads, &|_, _| true);
            let best = fresh.first().filter(|place| place.logit > PROMISING);
            layouts.extend(best.and_then(|place| self.lay_out(scanner, place.head, aspect)));
            if layouts.last().is_some_and(Layout::is_convincing) {
                return layouts.pop();
            }
            places.extend(fresh);
        }
        let tilted = |head: Head, tilt: f64| Head { frame: Affine::similarity(1.0, tilt).then(&head.frame), ..head };
        let starts =
            Place::top(places, LAST_PLACES).into_iter().flat_map(|at| LAST_TILTS.map(|tilt| tilted(at.head, tilt)));
        layouts
            .par_extend(Vec::from_iter(starts).into_par_iter().filter_map(|head| self.lay_out(scanner, head, aspect)));
        layouts.into_iter().max_by(|a, b| a.evidence.total_cmp(&b.evidence))
    }

    /// The best place that is allowed around each head, by all the forests. The best of them comes first.
    pub(super) fn propose(
        &self,
        scanner: Scanner,
        heads: Vec<Head>,
        is_allowed: &(dyn Fn(&Head, Point) -> bool + Sync),
    ) -> Vec<Place> {
        let score = |head: Head| {
            let maps = scanner.scan(&head.patch_at(head.frame.shift, self.head.cell_mm), &self.head.finders);
            Place::best(&maps[0], head, |centre| is_allowed(&head, centre))
        };
        Place::top(heads.into_par_iter().filter_map(score).collect(), usize::MAX)
    }

    /// Upright heads with so many pixels across to a millimetre, spaced so that their windows cover the image.
    pub(super) fn tiles(&self, scanner: Scanner, aspect: f64, per_mm: f64) -> Vec<Head> {
        let [width, height] = scanner.film.size().map(|side| side as f64);
        let frame = Affine::scaling(per_mm, per_mm / aspect);
        let centres = |side: f64, per_mm: f64| {
            let span = side - 2.0 * MARGIN_MM * per_mm;
            let count = (span / (Channels::WINDOW as f64 * self.head.cell_mm * per_mm)).ceil().max(0.0);
            (0..count as usize).map(move |i| MARGIN_MM * per_mm + span * (i as f64 + 0.5) / count)
        };
        let tile = |x, y| Head { frame: frame.taking(Point::default(), Point::new(x, y)), negative: false };
        centres(height, per_mm / aspect).flat_map(|y| centres(width, per_mm).map(move |x| tile(x, y))).collect()
    }

    /// Finds all the landmarks on one patch, and moves the patch to fit them until it stays put.
    pub fn lay_out(&self, scanner: Scanner, head: Head, aspect: f64) -> Option<Layout> {
        let at_a_glance = self.forgives_rough_layouts();
        let mut layout = Layout { head, points: Vec::new(), evidence: 0.0 };
        for _ in 0..MOST_MOVES {
            let Layout { head: last, evidence: before, .. } = layout;
            layout = self.look(scanner, &last, aspect, at_a_glance)?;
            let shift = |&point: &Point| last.frame.apply(point).distance(layout.head.frame.apply(point));
            let moved = self.shape.mean().iter().map(shift).fold(0.0, f64::max);
            let is_stuck = layout.evidence < DOUBTFUL.start.min(before * (1.0 + LEAST_GAIN));
            if is_stuck
                || at_a_glance && layout.evidence >= BEYOND_DOUBT
                || moved < self.layout.cell_mm * layout.head.frame.scale()
            {
                break;
            }
        }
        if at_a_glance && DOUBTFUL.contains(&layout.evidence) {
            self.sharpened(scanner, &layout, aspect)
        } else {
            Some(layout)
        }
    }

    /// A U-Net looks at the whole head again. Without one, the layout places each landmark's patch.
    fn forgives_rough_layouts(&self) -> bool {
        self.unet.is_some()
    }

    /// A layout after one more look, by all the forests.
    pub fn sharpened(&self, scanner: Scanner, layout: &Layout, aspect: f64) -> Option<Layout> {
        self.look(scanner, &layout.head, aspect, false)
    }

    fn look(&self, scanner: Scanner, head: &Head, aspect: f64, at_a_glance: bool) -> Option<Layout> {
        let patch = head.patch_at(head.frame.shift, self.layout.cell_mm);
        let finders = &self.layout.finders;
        let maps = if at_a_glance { scanner.glance(&patch, finders) } else { scanner.scan(&patch, finders) };
        let estimates: Vec<_> = maps.iter().map(|map| trusted(scanner, head, map.estimate())).collect();
        let points: Vec<_> = self.shape.fit(&head.frame, &estimates)?.iter().map(|fitted| fitted.point).collect();
        let presence = maps.iter().zip(&points).map(|(map, &point)| map.presence_near(point, 2.0));
        let evidence = presence.sum::<f64>() / points.len() as f64;
        Some(Layout { head: head.refit(self.shape.mean(), &points, aspect)?, points, evidence })
    }
}

/// An estimate outside the image was not seen, so it is given no weight.
pub fn trusted(scanner: Scanner, head: &Head, estimate: Estimate) -> Estimate {
    match scanner.depth(estimate.point) < 0.0 {
        true => Estimate { spread: Covariance::round(50.0 * head.frame.scale()), ..estimate },
        false => estimate,
    }
}
