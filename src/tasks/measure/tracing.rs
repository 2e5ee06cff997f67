//! A person's points as a detection.

use crate::error::{Code, Error, Result};
use crate::geometry::Point;
use crate::landmarks::catalog::{self, Landmark};
use crate::tasks::detect::{Detection, FoundLandmark, ImageInfo};

/// `points` are in the catalogue's order, and may all be missing. An image of unknown size has a width of 0.
pub fn from_tracing(points: &[Option<Point>], image: ImageInfo) -> Result<Detection> {
    let present = catalog::ALL.iter().zip(points).filter_map(|(landmark, point)| Some((landmark, (*point)?)));
    let landmarks = present.map(|(landmark, point)| placed(landmark, point, &image)).collect::<Result<Vec<_>>>()?;
    let outside = landmarks.iter().filter(|landmark| landmark.outside).count();
    if outside * 2 > landmarks.len() {
        let cause = format!("{outside} of the points lie outside the image's {} x {}", image.width, image.height);
        return Err(Error::new(Code::InvalidLandmarks, format!("{cause} pixels: give the film that was traced")));
    }
    Ok(Detection { model: None, image, pose: None, landmarks, warnings: Vec::new() })
}

/// A landmark that a person placed. It has no ellipse, and is doubtful only if it lies outside the image.
pub fn placed(landmark: &Landmark, at: Point, image: &ImageInfo) -> Result<FoundLandmark> {
    if !at.is_finite() || at.length() > MAX_COORDINATE {
        let cause = format!("{} is not at a possible place: give x and y in pixels", landmark.symbol);
        return Err(Error::new(Code::InvalidLandmarks, cause));
    }
    let within = |value: f64, size: usize| (-0.5..=size as f64 - 0.5).contains(&value);
    let outside = image.width > 0 && !(within(at.x, image.width) && within(at.y, image.height));
    Ok(FoundLandmark {
        number: landmark.number,
        symbol: landmark.symbol.into(),
        name: landmark.name.into(),
        x: at.x,
        y: at.y,
        radius95_px: None,
        ellipse95: None,
        review: outside,
        outside,
    })
}

const MAX_COORDINATE: f64 = 1e6;
