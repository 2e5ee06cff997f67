//! Sampling a whole image along a transform that need not be affine.

use std::ops::Range;

use rayon::prelude::*;

use super::sample::{RUN, sample_run};
use super::{Grey, Pyramid};
use crate::geometry::{Affine, Point};
use crate::simd::Simd;

pub struct Bent {
    /// Black where the source doesn't reach.
    pub image: Grey,
    /// For each row, the columns that it does reach.
    pub reached: Vec<Vec<Range<usize>>>,
}

impl Bent {
    /// The image whose pixel `p` shows `source` at `to_source(p)`, where a pixel is about `zoom` of the source's wide.
    ///
    /// `to_source` must be smooth. A spline costs far more than a pixel, so it is called at three by three points of
    /// each tile, and parabolas are laid through them.
    pub fn new(
        source: &Grey,
        to_source: impl Fn(Point) -> Point + Sync,
        zoom: f64,
        [width, height]: [usize; 2],
    ) -> Self {
        // A much finer source is reduced first, or sampling it would alias.
        let pyramid = (zoom > 1.5).then(|| Pyramid::new(source));
        let (level, to_level) = pyramid.as_ref().map_or((source, Affine::IDENTITY), |pyramid| pyramid.level_for(zoom));
        let side = ((width * height).isqrt() / 24).clamp(8, RUN);
        let mut pixels = vec![0; width * height];
        let mut reached = vec![Vec::new(); height];
        let bands = pixels.par_chunks_mut(width * side).zip(reached.par_chunks_mut(side));
        bands.enumerate().for_each(|(band, (rows, reached))| {
            let node =
                |x: usize, y: usize| to_level.apply(to_source(Point::new(x as f64, y as f64) * side as f64 / 2.0));
            let column = |x| parabola([0, 1, 2].map(|y| node(x, 2 * band + y)), side);
            let columns: Vec<_> = (0..=2 * width.div_ceil(side)).map(column).collect();
            let simd = Simd::best();
            let mut run = [0; RUN];
            for (y, (row, reached)) in rows.chunks_mut(width).zip(reached).enumerate() {
                for (tile, pixels) in row.chunks_mut(side).enumerate() {
                    let curve = parabola([0, 1, 2].map(|x| along(columns[2 * tile + x], y)), side);
                    let Some(inside) = inside(level, curve, pixels.len()) else { continue };
                    sample_run(simd, level, curve, &mut run);
                    let values = run[inside.clone()].iter().map(|value| ((value + 8) >> 4) as u8);
                    pixels[inside.clone()].iter_mut().zip(values).for_each(|(pixel, value)| *pixel = value);
                    let span = tile * side + inside.start..tile * side + inside.end;
                    match reached.last_mut() {
                        Some(Range { end, .. }) if *end == span.start => *end = span.end,
                        _ => reached.push(span),
                    }
                }
            }
        });
        Self { image: Grey::new(width, height, pixels), reached }
    }
}

/// The terms of the curve that passes three points at 0, half of `length`, and `length`.
fn parabola([start, middle, end]: [Point; 3], length: usize) -> [Point; 3] {
    let bend = (start + end - middle * 2.0) * 2.0;
    let length = length as f64;
    [start, (end - start - bend) / length, bend / (length * length)]
}

fn along([start, step, bend]: [Point; 3], at: usize) -> Point {
    start + (step + bend * at as f64) * at as f64
}

/// From the first to the last of the curve's `count` places that lie on the image.
fn inside(image: &Grey, curve: [Point; 3], count: usize) -> Option<Range<usize>> {
    let shown = |at: &usize| image.depth(along(curve, *at)) >= 0.0;
    Some((0..count).find(shown)?..(0..count).rfind(shown)? + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pixel_is_read_at_its_place_or_left_out() {
        let wave = |Point { x, y }| 128.0 + 60.0 * (x / 14.0).sin() + 60.0 * (y / 17.0).cos();
        let source = Grey::from_fn(640, 560, |x, y| wave(Point::new(x as f64, y as f64)).round() as u8);
        for (zoom, size @ [width, height]) in [(0.3, [2101, 1703]), (1.0, [610, 590]), (2.0, [333, 301])] {
            let turn = Affine::similarity(zoom, 0.2);
            let to_source = |p| turn.apply(p) + Point::new((turn.apply(p).y / 90.0).sin(), -2.0) * 9.0;
            let Bent { image, reached } = Bent::new(&source, to_source, zoom, size);
            for (x, y) in (0..width * height).step_by(7).map(|at| (at % width, at / width)) {
                let place = to_source(Point::new(x as f64, y as f64));
                let value = image.at(x, y);
                let is_reached = reached[y].iter().any(|span| span.contains(&x));
                match source.depth(place) {
                    ..-0.1 => assert!(!is_reached && value == 0),
                    1.1.. => assert!(is_reached && (f64::from(value) - wave(place)).abs() < 1.8, "{zoom}: {x}, {y}"),
                    _ => {}
                }
            }
        }
    }
}
