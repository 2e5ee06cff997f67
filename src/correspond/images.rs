//! Two images to the result that a caller gets.

use super::{
    Correspondence, Merit, Options, PointMatch, Problem, Registration, Status, Stop, Transform, paper_reduction, shows,
};
use crate::error::{Code, Error, Result};
use crate::geometry::{Point, round};
use crate::imaging::{self, Grey};

pub fn correspond(reference: &[u8], moving: &[u8], options: &Options, stop: Stop) -> Result<Correspondence> {
    let (reference, moving) = decode_pair(reference, moving)?;
    correspond_images(&reference, &moving, options, stop)
}

pub fn correspond_images(reference: &Grey, moving: &Grey, options: &Options, stop: Stop) -> Result<Correspondence> {
    options.check()?;
    check_image(reference, options.points.as_deref(), "reference", "points")?;
    check_image(moving, options.moving_points.as_deref(), "moving", "moving_points")?;
    let params = &options.params;
    let extractor = options.points.is_none().then(|| params.extractor_for(reference));
    let extracted = extractor.map(|extractor| extractor.points(reference, params.point_count)).unwrap_or_default();
    let points = options.points.as_deref().unwrap_or(&extracted);
    let moving_points = options.moving_points.as_deref();
    let seed = options.seed;
    let matching = Problem { reference, moving, points, moving_points, params, seed }.solve(options.method, stop)?;

    let transform = matching.affine.map(|affine| Transform::new(affine, matching.elastic));
    // Edges are found at about the size of the paper's images, where they follow anatomy and not grain.
    let factor = paper_reduction(reference);
    let registration =
        transform.as_ref().map(|to| Registration::new(reference, moving, |point| to.apply(point), factor));
    let truths = options.truth.iter().flatten().zip(&matching.found).filter(|(truth, _)| shows(moving, **truth));
    let errors: Vec<f64> = truths.map(|(truth, found)| truth.distance(found.at)).collect();
    let mean = |of: fn(f64) -> f64| {
        (!errors.is_empty()).then(|| errors.iter().copied().map(of).sum::<f64>() / errors.len() as f64)
    };
    let merit = Merit {
        agreement: matching.agreement,
        rms_distance_px: mean(|error| error * error).map(f64::sqrt),
        mean_distance_px: mean(|error| error),
        edge_distance_px: registration.as_ref().and_then(Registration::edge_distance),
        inverse_mutual_information: registration.as_ref().and_then(Registration::inverse_mutual_information),
    };
    let point = |index: usize| {
        let found = matching.found[index];
        let status = matching.statuses[index];
        let shown = status != Status::NoCounterpart;
        PointMatch {
            reference: [points[index].x, points[index].y],
            moving: shown.then_some([found.at.x, found.at.y].map(|pixels| round(pixels, 3))),
            score: if shown { round(found.score.max(0.0), 3) } else { 0.0 },
            status,
            error_px: options.truth.as_ref().filter(|_| shown).map(|truth| round(truth[index].distance(found.at), 3)),
        }
    };
    let points = (0..points.len()).map(point).collect();
    Ok(Correspondence { method: options.method, extractor, points, transform, merit })
}

pub fn decode_pair(reference: &[u8], moving: &[u8]) -> Result<(Grey, Grey)> {
    let decode = |bytes, name: &str| {
        imaging::decode_green(bytes).map(imaging::Film::into_grey).map_err(|error| error.about(name))
    };
    let (reference, moving) = rayon::join(|| decode(reference, "reference image"), || decode(moving, "moving image"));
    Ok((reference?, moving?))
}

pub fn check_image(image: &Grey, points: Option<&[Point]>, name: &str, field: &str) -> Result<()> {
    const SMALLEST: usize = 64;
    let (width, height) = (image.width(), image.height());
    if width.min(height) < SMALLEST {
        let detail = format!("the {name} image is {width} x {height} pixels: matching needs {SMALLEST} on each side");
        return Err(Error::new(Code::ImageTooSmall, detail));
    }
    match (1..).zip(points.unwrap_or_default()).find(|(_, point)| !shows(image, **point)) {
        Some((number, Point { x, y })) => Err(Error::new(
            Code::InvalidField,
            format!(
                "{field}: point {number} ({x}, {y}) is outside the {name} image: give x,y in its {width} x {height} pixels"
            ),
        )),
        None => Ok(()),
    }
}
