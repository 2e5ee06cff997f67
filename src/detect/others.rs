//! Looks for a second head, beside the one that was found.

use rayon::prelude::*;

use super::search::{PROMISING, SIZE_STEP};
use super::{Detector, Finder, Head, Layout, Scanner, ScoreMap};
use crate::forest::CELLS;
use crate::geometry::Point;
use crate::imaging::Grey;

/// So many of the best places are tested.
const PLACES: usize = 3;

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
        let has_room = |centre: Point, per_mm: f64| {
            let size = per_mm / first.frame.scale();
            let apart = to_first.apply(centre);
            // Nearer than the second bound, it would lie within the first head's skull.
            apart.x.abs().max(apart.y.abs()) >= (0.9 * reach * (1.0 + size)).max(2.3 * reach)
                && scanner.depth(centre) >= reach * per_mm
                && !is_blank(sharp, to_sharp.apply(centre), to_sharp.scale() * reach * per_mm / 2.0)
        };
        let free_cells = |tile: &Head| -> Vec<(usize, Point)> {
            let placement = tile.patch_at(tile.frame.shift, self.head.cell_mm);
            let to_film = Finder::to_patch(self.head.finders[0].window).then(&placement.to_film);
            let cells = (0..CELLS).map(|cell| (cell, to_film.apply(ScoreMap::cell(cell))));
            cells.filter(|(_, centre)| has_room(*centre, tile.frame.scale())).collect()
        };
        let of_size = |step: i32| {
            let tiles =
                |pose| self.tiles(scanner, aspect, first.frame.scale() * SIZE_STEP.powi(step) * aspect.sqrt(), pose);
            let poses = if tiles(0).iter().all(|tile| free_cells(tile).is_empty()) { 0 } else { 16 };
            // A smaller head could fit above many an ordinary one, so it is looked for only the same way up.
            let is_alike = |tile: &Head| tile.negative == first.negative && (tile.turn() - first.turn()).cos() > 0.7;
            Vec::from_iter((0..poses).flat_map(tiles).filter(|tile| step >= 0 || is_alike(tile)))
        };
        let tiles: Vec<_> = (-2..=12).flat_map(of_size).collect();
        let propose = |tile: Head| {
            let free = Some(free_cells(&tile)).filter(|free| !free.is_empty())?;
            let logits =
                scanner.scan(&tile.patch_at(tile.frame.shift, self.head.cell_mm), &self.head.finders)[0].logits;
            let (cell, centre) = free.into_iter().max_by(|a, b| logits[a.0].total_cmp(&logits[b.0]))?;
            let head = Head { frame: tile.frame.taking(Point::default(), centre), ..tile };
            (logits[cell] > PROMISING).then_some((logits[cell], head))
        };
        let mut places: Vec<_> = tiles.into_par_iter().filter_map(propose).collect();
        places.sort_by(|a, b| b.0.total_cmp(&a.0));
        let layouts = places.into_par_iter().take(PLACES).filter_map(|(_, head)| self.lay_out(scanner, head, aspect));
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
