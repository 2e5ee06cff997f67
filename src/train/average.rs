//! The average of the training films: a film of nobody, which can be shown and shared.

use rayon::prelude::*;

use super::Example;
use crate::geometry::{Affine, Point};
use crate::imaging::Grey;

const PIXEL_MM: f64 = 0.2;

/// Around the landmarks, for the skull and the profile.
const MARGIN_MM: f64 = 36.0;
const BORDER_MM: f64 = 3.0;

pub struct Average {
    /// At 0.2 mm a pixel.
    pub film: Grey,
    pub points: Vec<Point>,
}

impl Average {
    /// Each film is bent so that its landmarks fall on the mean ones, which keeps the anatomy near them sharp.
    pub fn of(examples: &[Example], mean: &[Point]) -> Self {
        let [low, high] = Point::bounds(mean.iter().copied()).expect("a model has landmarks");
        let corner = low - Point::new(MARGIN_MM, MARGIN_MM);
        let end = high + Point::new(MARGIN_MM, MARGIN_MM);
        let to_head = Affine { shift: corner, ..Affine::scaling(PIXEL_MM, PIXEL_MM) };
        let size = to_head.inverse().apply(end);
        let (width, height) = (size.x as usize, size.y as usize);

        let shifts = |example: &Example| -> Vec<Point> {
            example.in_head_frame().iter().zip(mean).map(|(point, &mean)| point.unwrap_or(mean) - mean).collect()
        };
        let films: Vec<_> = examples.iter().map(|example| (example, shifts(example))).collect();
        let pixel = |index: usize| {
            let place = to_head.apply(Point::new((index % width) as f64, (index / width) as f64));
            // Near landmarks pull hardest, and far from them all nothing moves.
            let pull = |distance: f64| (distance * distance + 9.0).powi(-2);
            let pulls: Vec<_> = mean.iter().map(|point| pull(point.distance(place))).collect();
            let total = pulls.iter().sum::<f64>() + pull(30.0);
            let value = |(example, shifts): &(&Example, Vec<Point>)| {
                let shift = shifts.iter().zip(&pulls).map(|(&shift, &pull)| shift * pull).sum::<Point>() / total;
                let at = example.frame.apply(place + shift);
                let film = example.film.image();
                let nearest = |value: f64, size: usize| ((value + 0.5) as usize).min(size - 1);
                // Films often have bright borders, and beyond them nothing is known.
                let weight = (film.depth(at) / (BORDER_MM * example.frame.scale()) - 1.0).clamp(1e-3, 1.0);
                (f64::from(film.at(nearest(at.x, film.width()), nearest(at.y, film.height()))) * weight, weight)
            };
            let (sum, weight) = films.iter().map(value).fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
            (sum / weight).round() as u8
        };
        let film = Grey::new(width, height, (0..width * height).into_par_iter().map(pixel).collect());
        Self { film, points: mean.iter().map(|&point| to_head.inverse().apply(point)).collect() }
    }
}
