//! Finds the places in front of the forehead whose brightness ripples up and down at about a given pitch.

use std::ops::Range;

use super::view::View;
use crate::geometry::Point;

/// Where forehead rests hold their rulers, in millimetres from Nasion.
const FORWARD: Range<f64> = -5.0..65.0;
const DOWNWARD: Range<f64> = -95.0..30.0;
/// Less than the length of a short mark.
const COLUMN_MM: f64 = 0.8;
const COLUMNS: usize = ((FORWARD.end - FORWARD.start) / COLUMN_MM) as usize;
/// In grey levels.
const MIN_AMPLITUDE: f32 = 2.0;
const MAX_PLACES: usize = 6;

/// The strongest first, and at least three marks apart.
pub fn rippling_places(view: &View, pitch_mm: f64) -> Vec<Point> {
    let block_mm = 2.0 * pitch_mm;
    let count = ((DOWNWARD.end - DOWNWARD.start) / block_mm) as usize;
    let blocks: Vec<_> = (0..count).map(|at| ripple(view, DOWNWARD.start + at as f64 * block_mm, pitch_mm)).collect();

    let mut found = Vec::new();
    for (index, three) in blocks.windows(3).enumerate() {
        for column in 1..COLUMNS - 1 {
            // An edge excites one block and a ruler three in a row, leaning by up to a column each.
            let leaning = |lean: usize| three[0][column + 1 - lean].min(three[2][column + lean - 1]);
            let strength = three[1][column].min(leaning(0).max(leaning(1)).max(leaning(2)));
            if strength >= MIN_AMPLITUDE {
                let y = DOWNWARD.start + (index as f64 + 1.5) * block_mm;
                found.push((strength, Point::new(FORWARD.start + column as f64 * COLUMN_MM, y)));
            }
        }
    }
    let mut places = Vec::new();
    while let Some(&(_, best)) = found.iter().max_by(|a, b| a.0.total_cmp(&b.0)).filter(|_| places.len() < MAX_PLACES) {
        found.retain(|(_, place)| place.distance(best) > 3.0 * pitch_mm);
        places.push(best);
    }
    places
}

/// Each column's amplitude over two periods from `top`: so few that a pitch a quarter off still shows.
fn ripple(view: &View, top: f64, pitch_mm: f64) -> [f32; COLUMNS] {
    // Wide pitches take several rows a quarter period, so as not to step over thin marks.
    let rows = pitch_mm.ceil() as usize;
    let mut quarters = [[0u16; COLUMNS]; 4];
    for row in 0..8 * rows {
        let start = Point::new(FORWARD.start, top + (row as f64 + 0.5) * pitch_mm / (4 * rows) as f64);
        let sums = quarters[row / rows % 4].iter_mut();
        sums.zip(view.coarse_row(start, COLUMN_MM)).for_each(|(sum, value)| *sum += u16::from(value));
    }
    std::array::from_fn(|column| {
        let [a, b, c, d] = [0, 1, 2, 3].map(|quarter| f32::from(quarters[quarter][column]));
        ((a - c).powi(2) + (b - d).powi(2)).sqrt() / (4 * rows) as f32
    })
}
