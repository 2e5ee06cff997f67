//! The scores behind each landmark, as a grid of close-ups.

use maud::html;

use crate::detect::ScoreMap;
use crate::error::Result;
use crate::geometry::{Affine, Point};
use crate::imaging::{Channels, Pyramid};
use crate::render::{film, svg};

const TILE: usize = 240;
const COLUMNS: usize = 5;

/// Pixels to a cell. A tile shows the window and as much again around it.
const ZOOM: f64 = TILE as f64 / (2 * Channels::WINDOW) as f64;

/// A PNG with a tile for each label, map and found point. The head is upright in each.
pub fn png<'a>(film: &Pyramid, landmarks: impl Iterator<Item = (&'a str, &'a ScoreMap, Point)>) -> Result<Vec<u8>> {
    let middle = |side: usize| Point::new(1.0, 1.0) * (side - 1) as f64 / 2.0;
    let to_tile = Affine::scaling(ZOOM, ZOOM).taking(middle(Channels::WINDOW), middle(TILE));
    let tile = |(index, (label, map, point)): (usize, (&str, &ScoreMap, Point))| {
        let to_film = to_tile.inverse().then(&map.to_film);
        let shares = map.softmax();
        let found = to_film.inverse().apply(point);
        let peak = shares.into_iter().fold(0.0, f32::max);
        Ok(html! {
            svg x=(index % COLUMNS * TILE) y=(index / COLUMNS * TILE) width=(TILE - 2) height=(TILE - 2) {
                (film::whole(&film.warp(&to_film, TILE, TILE))?)
                @for (cell, share) in shares.into_iter().enumerate().filter(|(_, share)| *share > peak / 100.0) {
                    @let corner = to_tile.apply(ScoreMap::cell(cell) - Point::new(0.5, 0.5));
                    rect x=(corner.x) y=(corner.y) width=(ZOOM) height=(ZOOM) fill="#ff5a1f"
                        fill-opacity=(0.75 * (share / peak).sqrt()) shape-rendering="crispEdges" {}
                }
                circle cx=(found.x) cy=(found.y) r="2.5" fill="#19e0ff" stroke="black" {}
                text x="8" y="22" font-size="17" fill="white" stroke="black" stroke-width="3" paint-order="stroke" {
                    (label)
                }
            }
        })
    };
    let tiles: Vec<_> = landmarks.enumerate().map(tile).collect::<Result<_>>()?;
    let width = COLUMNS * TILE;
    let height = tiles.len().div_ceil(COLUMNS) * TILE;
    svg::to_png(&svg::document(width as f64, height as f64, html! { @for tile in tiles { (tile) } }), 1.0)
}
