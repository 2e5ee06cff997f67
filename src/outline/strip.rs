//! The film across a curve, and the best path along it, by dynamic programming.

use std::ops::RangeInclusive;

use super::curve::{self, Node};
use crate::geometry::{Affine, Point};
use crate::imaging::{Grey, Pyramid};

/// The film in millimetres of the head, with bone bright.
pub struct View<'a> {
    grey: &'a Grey,
    to_pixels: Affine,
    sign: f32,
}

impl<'a> View<'a> {
    /// A negative is told by which side of `bone`, a rough edge, is the brighter.
    pub fn new(film: &'a Pyramid, to_film: &Affine, bone: &[Node]) -> Self {
        let (grey, to_level) = film.level_for(to_film.scale() * CELL_MM * 0.9);
        let to_pixels = to_film.then(&to_level);
        let points: Vec<_> = bone.iter().map(|node| node.at).collect();
        let shade = |at: Point| grey.sample(to_pixels.apply(at));
        let drop = |(&at, normal): (&Point, Point)| shade(at - normal * 1.5) - shade(at + normal * 1.5);
        let is_negative = points.iter().zip(curve::normals(&points, 2)).map(drop).sum::<f32>() < 0.0;
        Self { grey, to_pixels, sign: if is_negative { -1.0 } else { 1.0 } }
    }

    pub fn shows(&self, at: Point) -> bool {
        self.grey.depth(self.to_pixels.apply(at)) > self.to_pixels.scale() * 0.75
    }
}

/// One point's line of search, which runs from the bright side to the dark.
pub struct Ray {
    pub at: Point,
    pub normal: Point,
    /// The offsets at which the edge may lie, in millimetres. `None` where no film shows it.
    pub range: Option<[f64; 2]>,
    /// The offset of a landmark that is on the edge here.
    pub pin: Option<f64>,
}

/// Where the best path crosses a ray.
pub struct Crossing {
    pub offset: f64,
    /// The slope of the film there, in units of the usual slope nearby.
    pub strength: f32,
    /// How much dearer the best path is that crosses this ray somewhere else.
    pub margin: f32,
}

/// `stiffness` is the cost of a step of one cell from one ray to the next, and an ordinary edge earns about 2 a ray.
pub fn best_path(view: &View, rays: &[Ray], stiffness: f32) -> Vec<Crossing> {
    let strip = Strip::new(view, rays);
    let width = strip.width();
    let costs = strip.costs(rays);
    let forward = cheapest(costs.chunks_exact(width), width, stiffness);
    let backward = cheapest(costs.chunks_exact(width).rev(), width, stiffness);
    let mut through = Vec::with_capacity(width);
    let crossing = |index: usize| {
        let [forward, costs] = [&forward, &costs].map(|rows| &rows[index * width..][..width]);
        let backward = &backward[(rays.len() - 1 - index) * width..][..width];
        // The cost of the best path through each cell of this ray.
        through.clear();
        through.extend(forward.iter().zip(backward).zip(costs).map(|((to, from), own)| to + from - own));
        let least = |costs: &[f32]| costs.iter().fold(f32::MAX, |least, &cost| if cost < least { cost } else { least });
        let cost = least(&through);
        let best = through.iter().position(|&other| other == cost).unwrap_or(strip.middle);
        let inside = least(&through[..best.saturating_sub(RIVAL_CELLS)]);
        let outside = least(&through[width.min(best + RIVAL_CELLS + 1)..]);
        Crossing {
            offset: strip.offset(best),
            strength: strip.strengths[index * width + best],
            margin: inside.min(outside) - cost,
        }
    };
    (0..rays.len()).map(crossing).collect()
}

/// The spacing of the offsets that are tried.
const CELL_MM: f64 = 0.25;
/// The most cells by which the offset changes from one ray to the next.
const MAX_JUMP: usize = 4;
/// A path that is further than this from the best one follows another edge.
const RIVAL_CELLS: usize = 7;
/// Where no edge is sought, the path may wander this far, so that it doesn't pull on the stretches beside it.
const FREE_MM: f64 = 3.0;
/// The cost of an offset beyond a ray's range.
const FORBIDDEN: f32 = 1e3;
/// The cost of an offset at the end of a ray's range.
const REACH_COST: f32 = 0.4;
/// The cost of passing a millimetre from a landmark.
const PIN_COST: f32 = 2.0;
/// Past a point, a stronger edge is no likelier to be the right one.
const MOST_GAIN: f32 = 8.0;

/// A row for each ray, and a column for each offset.
struct Strip {
    /// The column of no offset.
    middle: usize,
    strengths: Vec<f32>,
}

impl Strip {
    fn new(view: &View, rays: &[Ray]) -> Self {
        let ends = rays.iter().flat_map(|ray| ray.range.unwrap_or_default());
        let middle = (ends.fold(FREE_MM, |widest, end| widest.max(end.abs())) / CELL_MM).ceil() as usize;
        let mut strip = Self { middle, strengths: vec![0.0; rays.len() * (2 * middle + 1)] };
        let width = strip.width();
        let mut contrasts = vec![0.0; rays.len()];
        let mut shades = Vec::with_capacity(width + 6);
        for (index, ray) in rays.iter().enumerate() {
            let Some([low, high]) = ray.range else { continue };
            // A narrow search looks further out, to learn what the usual slope is.
            let cells = strip.cells([low, high.max(low + 4.0)]);
            let step = view.to_pixels.apply_to_vector(ray.normal * CELL_MM);
            let along = Point::new(ray.normal.y, -ray.normal.x) * (curve::STEP_MM / 4.0);
            let aside = view.to_pixels.apply_to_vector(along);
            let start = view.to_pixels.apply(ray.at + ray.normal * strip.offset(*cells.start())) - step * 3.0;
            let row = &mut strip.strengths[index * width..][cells];
            shades.clear();
            shades.resize(row.len() + 6, 0.0);
            [start + aside, start - aside]
                .into_iter()
                .for_each(|start| view.grey.add_samples(start, step, &mut shades));
            for (slope, s) in row.iter_mut().zip(shades.windows(7)) {
                *slope = view.sign * (0.1 * (s[0] - s[6]) + 0.2 * (s[1] - s[5]) + 0.2 * (s[2] - s[4]));
            }
            contrasts[index] = row.iter().map(|slope| slope.abs()).sum::<f32>() / row.len() as f32;
        }
        for (index, row) in strip.strengths.chunks_exact_mut(width).enumerate() {
            // The floor keeps the last bit of a flat background from counting as an edge.
            let scale = 1.0 / (local_mean(&contrasts, index, 2) + 0.2);
            row.iter_mut().for_each(|slope| *slope *= scale);
        }
        strip
    }

    fn costs(&self, rays: &[Ray]) -> Vec<f32> {
        let width = self.width();
        let offsets = Vec::from_iter((0..width).map(|cell| self.offset(cell) as f32));
        let mut costs = vec![FORBIDDEN; self.strengths.len()];
        for ((ray, costs), strengths) in
            rays.iter().zip(costs.chunks_exact_mut(width)).zip(self.strengths.chunks(width))
        {
            let range = ray.range.unwrap_or([-FREE_MM, FREE_MM]);
            let reach = range[1].max(-range[0]).max(CELL_MM) as f32;
            let (pin, pull) = ray.pin.map_or((0.0, 0.0), |pin| (pin as f32, PIN_COST));
            let cells = self.cells(range);
            let inputs = strengths[cells.clone()].iter().zip(&offsets[cells.clone()]);
            for (cost, (strength, offset)) in costs[cells].iter_mut().zip(inputs) {
                let gain = strength / (1.0 + strength.abs() / MOST_GAIN);
                *cost = REACH_COST * (offset / reach).powi(2) + pull * (offset - pin).powi(2) - gain;
            }
        }
        costs
    }

    fn width(&self) -> usize {
        2 * self.middle + 1
    }

    fn offset(&self, cell: usize) -> f64 {
        (cell as f64 - self.middle as f64) * CELL_MM
    }

    fn cells(&self, range: [f64; 2]) -> RangeInclusive<usize> {
        let [low, high] = range.map(|mm| ((mm / CELL_MM + self.middle as f64 + 0.5) as usize).min(2 * self.middle));
        low..=high
    }
}

/// For each row and cell, the cost of the cheapest path from the first row that ends there.
fn cheapest<'a>(rows: impl ExactSizeIterator<Item = &'a [f32]>, width: usize, stiffness: f32) -> Vec<f32> {
    let mut totals = vec![0.0; rows.len() * width];
    // The last row's totals, between cells that no path can use.
    let mut last = vec![f32::MAX / 2.0; width + 2 * MAX_JUMP];
    last[MAX_JUMP..][..width].fill(0.0);
    let least = |a: f32, b: f32| if a < b { a } else { b };
    for (costs, totals) in rows.zip(totals.chunks_exact_mut(width)) {
        for ((total, cost), near) in totals.iter_mut().zip(costs).zip(last.array_windows::<{ 2 * MAX_JUMP + 1 }>()) {
            let by =
                |jump: usize| least(near[MAX_JUMP - jump], near[MAX_JUMP + jump]) + stiffness * (jump * jump) as f32;
            *total = (1..MAX_JUMP + 1).map(by).fold(near[MAX_JUMP], least) + cost;
        }
        last[MAX_JUMP..][..width].copy_from_slice(totals);
    }
    totals
}

pub fn local_mean(values: &[f32], index: usize, span: usize) -> f32 {
    let near = &values[index.saturating_sub(span)..values.len().min(index + span + 1)];
    near.iter().sum::<f32>() / near.len() as f32
}
