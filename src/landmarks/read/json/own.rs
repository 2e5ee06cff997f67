//! sella's own results: a detection, or a job that holds one. The Aariz set's files have the same structure.

use super::piece::{Object, Parsed};
use super::plain;
use crate::geometry::Spacing;
use crate::landmarks::read::{Builder, Place};

/// More than any model writes.
const MAX_RESULT_BYTES: usize = 200_000;

/// Room for every outline at its greatest length, with indentation.
const MAX_OUTLINE_BYTES: usize = 2_000_000;

/// What a result keeps when it is measured again, besides its outlines.
const KEPT: [&str; 10] = [
    "model",
    "image",
    "ruler_spacing_mm",
    "dicom_spacing_mm",
    "detector_spacing_mm",
    "unspecified_spacing_mm",
    "pose",
    "head_aspect",
    "landmarks",
    "warnings",
];

pub fn read(builder: &mut Builder, place: Place, object: &Object) -> Parsed {
    let inner = object.get("result").map(Object::of).transpose()?;
    let result = inner.as_ref().unwrap_or(object);
    if result.get("landmarks").is_none() && object.get("error").is_some() {
        // The film was refused, so it is missing from the set.
        return Ok(());
    }
    let points = result.need("landmarks")?;
    let name = object.text(&["file", "image_path", "image", "reference", "ceph_id"]);
    let image = builder.new_image(place, name.as_deref().unwrap_or(place.file));
    if let Some(film) = result.get("image").and_then(|film| Object::of(film).ok()) {
        builder.describe(image, |image| image.size = film.size(["width", "height"]));
        if let Some(spacing) = film.get("spacing_mm") {
            let spacing: Spacing = serde_json::from_str(spacing.get()).map_err(|_| "spacing_mm needs x and y")?;
            builder.spacing(place, image, Spacing::new(spacing.x(), spacing.y()));
        }
    }
    let part = |key: &str| Some(format!("\"{key}\":{}", result.get(key)?.get()));
    let mut parts: Vec<_> = KEPT.into_iter().filter_map(part).collect();
    if parts.iter().map(String::len).sum::<usize>() <= MAX_RESULT_BYTES {
        // Apart from the rest, so that outlines of any length can't cost a result its flags.
        parts.extend(part("outlines").filter(|outlines| outlines.len() <= MAX_OUTLINE_BYTES));
        builder.describe(image, |image| image.result = Some(format!("{{{}}}", parts.join(","))));
    }
    plain::read_points(builder, place, image, points)
}
