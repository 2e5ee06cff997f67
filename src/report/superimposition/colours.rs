//! Two aligned films as one picture.

use image::{Rgb, RgbImage};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::correspond::pixels::Plane;
use crate::geometry::{Covariance, Point};

/// Which of the films a picture shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Show {
    #[default]
    Both,
    Before,
    After,
}

/// Grey where the films agree, orange where only the earlier has bone, and blue where only the later has.
///
/// The planes are of one size, face right, and are negative where their film doesn't reach. `negative` says whether
/// bone is dark on the earlier film, if that is known.
pub fn two_colours([before, after]: [Plane; 2], negative: Option<bool>, show: Show) -> RgbImage {
    // Behind the face the head is thicker, so a positive film darkens towards the front.
    let forward = || Plane::from_fn(before.width, before.height, |x, _| x as f32);
    let negative = negative.unwrap_or_else(|| covariance(&before, &forward()) > 0.0);
    let before = positive(before, negative);
    let opposed = covariance(&before, &after) < 0.0;
    let after = positive(after, opposed).exposed_as(&before);
    RgbImage::from_fn(before.width as u32, before.height as u32, |x, y| {
        let (early, late) = (before.at(x as usize, y as usize), after.at(x as usize, y as usize));
        let shade = match show {
            Show::Before => [early; 3],
            Show::After => [late; 3],
            // The end of a film is no change in the patient.
            Show::Both if early < 0.0 || late < 0.0 => [0.5 * early.max(late); 3],
            Show::Both => [early, 0.5 * (early + late), late],
        };
        Rgb(shade.map(|value| (value + 0.5) as u8))
    })
}

fn positive(plane: Plane, negative: bool) -> Plane {
    plane.map(|value| if negative && value >= 0.0 { (255.0 - value).max(0.0) } else { value })
}

/// From a sample, leaving out the pure black and white that may pad a film.
fn covariance(a: &Plane, b: &Plane) -> f64 {
    let pairs = a.values.iter().zip(&b.values).step_by(37).map(|(&a, &b)| Point::new(a.into(), b.into()));
    let pairs = pairs.filter(|pair| [pair.x, pair.y].iter().all(|&value| value > 0.5 && (value - 255.0).abs() > 0.5));
    let mean = Point::mean(pairs.clone());
    pairs.map(|pair| Covariance::along(pair - mean).xy).sum()
}
