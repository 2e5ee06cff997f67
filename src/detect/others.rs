//! Looks for a second head, beside the one that was found.

use rayon::prelude::*;

use super::screen::{Place, Screen};
use super::search::{PROMISING, SHORTLIST, SIZE_STEP};
use super::{Detector, Finder, Head, Layout, Scanner, ScoreMap};
use crate::forest::CELLS;
use crate::geometry::Point;
use crate::imaging::Grey;

/// So many of the best places are tested.
const PLACES: usize = 3;

/// The screen may put a logit this much too low.
const SCREEN_LEEWAY: f32 = 2.0;

/// Pixels of this size still show the noise that tells a face from a margin.
const SHARP_MM: f64 = 0.3;

impl Detector {
    /// A head under this share of another's size is a thumbnail.
    pub const THUMBNAIL: f64 = 0.5;

    /// The largest other head that is no thumbnail. An ordinary film has little room for one, and costs little.
    pub fn other_head(&self, scanner: Scanner, first: &Head, aspect: f64) -> Option<Layout> {
        let [low, high] = Point::bounds(self.shape.mean().iter().copied())?;
        // A model with a few close landmarks still looks at a whole face.
        let reach = ((high.x - low.x).min(high.y - low.y) / 2.0).max(55.0);
        let to_first = first.frame.inverse();
        let (sharp, to_sharp) = scanner.film.level_for(SHARP_MM * first.frame.scale());
        // Nearer than the second bound, it would lie within the first head's skull.
        let is_apart = |centre: Point, per_mm: f64| {
            let apart = to_first.apply(centre);
            let size = per_mm / first.frame.scale();
            apart.x.abs().max(apart.y.abs()) >= (0.9 * reach * (1.0 + size)).max(2.3 * reach)
        };
        let has_room = |head: &Head, centre: Point| {
            let per_mm = head.frame.scale();
            scanner.depth(centre) >= reach * per_mm
                && is_apart(centre, per_mm)
                && !is_blank(sharp, to_sharp.apply(centre), to_sharp.scale() * reach * per_mm / 2.0)
        };
        let has_free_cell = |tile: &Head| {
            let placement = tile.patch_at(tile.frame.shift, self.head.cell_mm);
            let to_film = Finder::to_patch(self.head.finders[0].window).then(&placement.to_film);
            (0..CELLS).any(|cell| has_room(tile, to_film.apply(ScoreMap::cell(cell))))
        };
        let of_size = |step: i32| {
            let per_mm = first.frame.scale() * SIZE_STEP.powi(step);
            // Of the places that are deep enough inside the image, a corner is the furthest from the first head.
            let [xs, ys] = scanner.film.size().map(|side| [reach * per_mm - 0.5, side as f64 - 0.5 - reach * per_mm]);
            let mut corners = xs.into_iter().flat_map(|x| ys.map(|y| Point::new(x, y)));
            let may_fit = xs[0] <= xs[1] && ys[0] <= ys[1] && corners.any(|corner| is_apart(corner, per_mm));
            let tiles = if may_fit { self.tiles(scanner, aspect, per_mm * aspect.sqrt()) } else { Vec::new() };
            tiles.into_iter().filter(has_free_cell).flat_map(Head::in_both_polarities).map(move |tile| (step, tile))
        };
        let tiles = Some(Vec::from_iter((-2..=12).flat_map(of_size))).filter(|tiles| !tiles.is_empty())?;
        let screen = Screen::new(self, scanner);
        // A smaller head could fit above many an ordinary one, so it is looked for only the same way up.
        let is_alike = |pose: &Head| pose.negative == first.negative && (pose.turn() - first.turn()).cos() > 0.7;
        let places = |(step, tile): (i32, Head)| {
            let maps = screen.maps(tile, |pose| step >= 0 || is_alike(pose));
            Vec::from_iter(maps.iter().filter_map(|(pose, map)| Place::best(map, *pose, |at| has_room(pose, at))))
        };
        let shortlist = Place::top(tiles.into_par_iter().flat_map_iter(places).collect(), SHORTLIST);
        let heads = shortlist.iter().filter(|place| place.logit > PROMISING - SCREEN_LEEWAY).map(|place| place.head);
        let mut places = self.propose(scanner, heads.collect(), &has_room);
        places.retain(|place| place.logit > PROMISING);
        let layouts = places.into_par_iter().take(PLACES).filter_map(|place| self.lay_out(scanner, place.head, aspect));
        let is_other = |Layout { head, .. }: &Layout| {
            head.frame.scale() >= Self::THUMBNAIL * first.frame.scale()
                && to_first.apply(head.frame.shift).length() > reach
        };
        let others = layouts.filter(|layout| layout.is_head() && is_other(layout));
        others.max_by(|a, b| a.head.frame.scale().total_cmp(&b.head.frame.scale()))
    }
}

/// Whether most of a few pixels around a place have its very grey, as in a margin and never in a face.
fn is_blank(image: &Grey, centre: Point, reach: f64) -> bool {
    let grey = |at: Point| image.at((at.x as usize).min(image.width() - 1), (at.y as usize).min(image.height() - 1));
    let around = (0..9).map(|i| centre + Point::new(f64::from(i % 3 - 1), f64::from(i / 3 - 1)) * reach);
    around.filter(|&at| grey(at) == grey(centre)).count() >= 5
}
