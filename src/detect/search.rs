//! Finds the head: its place, size, turn, mirroring and polarity, or that there is none.
//!
//! A whole-head forest proposes places, and the layout stage tests each by finding all the landmarks roughly.
//! The usual case is tried first, and the search widens only while no place is convincing.

use std::collections::HashSet;
use std::f64::consts::FRAC_PI_2;
use std::ops::RangeInclusive;

use rayon::prelude::*;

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

/// Each pass reaches so many of the 16 ways to mirror, invert and turn a film, of which the first four are upright,
/// and these film sizes, in steps from the usual one. The likelier and the cheaper come first.
const PASSES: [(usize, RangeInclusive<i32>); 8] =
    [(1, 0..=0), (4, 0..=0), (16, 0..=0), (1, SIZES), (16, -1..=1), (4, SIZES), (16, -3..=2), (16, SIZES)];
const SIZES: RangeInclusive<i32> = -3..=5;

/// A pass's best place is tested at once if its logit is above this. A tilted head, or one a size off, scores little more.
pub(super) const PROMISING: f32 = -6.0;

/// Where no pass convinces, so many of the best places are tested, each from these tilts.
const LAST_PLACES: usize = 8;
const LAST_TILTS: [f64; 3] = [0.0, -0.25, 0.25];

impl Detector {
    /// The likeliest head, which may be none at all: see [`Layout::is_head`].
    pub fn best_head(&self, scanner: Scanner, aspect: f64) -> Option<Layout> {
        let (mut places, mut tried, mut layouts) = (Vec::new(), HashSet::new(), Vec::new());
        let [width, height] = scanner.film.size();
        let side = ((width * height) as f64 * aspect).sqrt();
        let tiles = |(size, pose)| self.tiles(scanner, aspect, side / (USUAL_FILM_MM * SIZE_STEP.powi(size)), pose);
        for (poses, sizes) in PASSES {
            let ways = sizes.flat_map(|size| (0..poses).map(move |pose| (size, pose))).filter(|&way| tried.insert(way));
            let fresh = self.propose(scanner, ways.flat_map(tiles));
            let best = fresh.iter().max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(logit, _)| *logit > PROMISING);
            layouts.extend(best.and_then(|&(_, head)| self.lay_out(scanner, head, aspect)));
            if layouts.last().is_some_and(Layout::is_convincing) {
                return layouts.pop();
            }
            places.extend(fresh);
        }
        places.sort_by(|a, b| b.0.total_cmp(&a.0));
        let tilted = |head: Head, tilt: f64| Head { frame: Affine::similarity(1.0, tilt).then(&head.frame), ..head };
        let starts = places.par_iter().take(LAST_PLACES).flat_map(|place| LAST_TILTS.map(|tilt| tilted(place.1, tilt)));
        layouts.par_extend(starts.filter_map(|head| self.lay_out(scanner, head, aspect)));
        layouts.into_iter().max_by(|a, b| a.evidence.total_cmp(&b.evidence))
    }

    /// The best place in each tile, with its logit.
    fn propose(&self, scanner: Scanner, tiles: impl Iterator<Item = Head>) -> Vec<(f32, Head)> {
        let score = |tile: Head| {
            let placement = tile.patch_at(tile.frame.shift, self.head.cell_mm);
            let (centre, logit) = scanner.scan(&placement, &self.head.finders)[0].peak();
            (logit, Head { frame: tile.frame.taking(Point::default(), centre), ..tile })
        };
        Vec::from_iter(tiles).into_par_iter().map(score).collect()
    }

    /// Heads of one pose, with so many pixels across to a millimetre, spaced so that their windows cover the image.
    pub(super) fn tiles(&self, scanner: Scanner, aspect: f64, per_mm: f64, pose: usize) -> Vec<Head> {
        let [width, height] = scanner.film.size().map(|side| side as f64);
        let turn = Affine::similarity(per_mm, (pose / 4) as f64 * FRAC_PI_2);
        let frame = Head::mirror(pose & 1 == 1).then(&turn).then(&Affine::scaling(1.0, 1.0 / aspect));
        let centres = |side: f64, per_mm: f64| {
            let span = side - 2.0 * MARGIN_MM * per_mm;
            let count = (span / (Channels::WINDOW as f64 * self.head.cell_mm * per_mm)).ceil().max(0.0);
            (0..count as usize).map(move |i| MARGIN_MM * per_mm + span * (i as f64 + 0.5) / count)
        };
        let tile = |x, y| Head { frame: frame.taking(Point::default(), Point::new(x, y)), negative: pose & 2 == 2 };
        centres(height, per_mm / aspect).flat_map(|y| centres(width, per_mm).map(move |x| tile(x, y))).collect()
    }

    /// Finds all the landmarks on one patch, and moves the patch to fit them until it stays put.
    pub fn lay_out(&self, scanner: Scanner, mut head: Head, aspect: f64) -> Option<Layout> {
        let (mean, mut layout) = (self.shape.mean(), None);
        for _ in 0..5 {
            let maps = scanner.scan(&head.patch_at(head.frame.shift, self.layout.cell_mm), &self.layout.finders);
            let estimates: Vec<_> = maps.iter().map(|map| trusted(scanner, &head, map.estimate())).collect();
            let points: Vec<_> = self.shape.fit(&head.frame, &estimates)?.iter().map(|fitted| fitted.point).collect();
            let presence = maps.iter().zip(&points).map(|(map, &point)| map.presence_near(point, 2.0));
            let evidence = presence.sum::<f64>() / mean.len() as f64;
            let last = head;
            head = head.refit(mean, &points, aspect)?;
            let moved = mean.iter().map(|&p| last.frame.apply(p).distance(head.frame.apply(p))).fold(0.0, f64::max);
            layout = Some(Layout { head, points, evidence });
            if moved < self.layout.cell_mm * head.frame.scale() {
                break;
            }
        }
        layout
    }
}

/// An estimate outside the image was not seen, so it is given no weight.
pub fn trusted(scanner: Scanner, head: &Head, estimate: Estimate) -> Estimate {
    match scanner.depth(estimate.point) < 0.0 {
        true => Estimate { spread: Covariance::round(50.0 * head.frame.scale()), ..estimate },
        false => estimate,
    }
}
