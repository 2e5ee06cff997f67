//! The JSON of other programs.

use std::collections::{HashMap, HashSet};

use super::piece::{self, Object, Parsed, Piece};
use crate::landmarks::names;
use crate::landmarks::read::builder::{Coordinate, MAX_LANDMARKS};
use crate::landmarks::read::slicer::Markups;
use crate::landmarks::read::{Builder, Place};
use crate::landmarks::write::IMAGE_LIST;

pub fn grand_challenge(builder: &mut Builder, place: Place, file: &Object) -> Parsed {
    let title = file.text(&["name"]).unwrap_or_default();
    let listed = title.strip_prefix(IMAGE_LIST).and_then(|list| serde_json::from_str::<Vec<String>>(list).ok());
    each_object(builder, place, "point", file.need("points")?, |builder, place, point| {
        let [x, y, z] = triple(point.need("point")?)?;
        let number = piece::coordinate(z)?.filter(|z| z.fract() == 0.0).ok_or("z must be the image's number")?;
        let name = point.text(&["image"]).or_else(|| listed.as_ref()?.get((number as usize).checked_sub(1)?).cloned());
        let image = builder.image(place, &name.unwrap_or_else(|| number.to_string()));
        let column = builder.column(place, &point.text(&["name"]).unwrap_or_default());
        builder.point(place, image, column, [x, y].map(piece::coordinate));
        if let Some(scale) = point.text(&["scale"]) {
            builder.spacing(place, image, scale.parse());
        }
        Ok(())
    })
}

pub fn coco(builder: &mut Builder, place: Place, file: &Object) -> Parsed {
    let mut images = HashMap::new();
    let mut categories = HashMap::new();
    let mut annotated = HashSet::new();
    each_object(builder, place, "image", file.need("images")?, |builder, place, entry| {
        let image = builder.new_image(place, &entry.text(&["file_name", "id"]).unwrap_or_default());
        builder.describe(image, |image| {
            image.size = entry.size(["width", "height"]);
            image.coco_id = entry.text(&["id"]);
        });
        images.insert(entry.text(&["id"]), image).map_or(Ok(()), |_| Err("its id is repeated".into()))
    })?;
    if let Some(list) = file.get("categories") {
        each_object(builder, place, "category", list, |_, _, category| {
            let labels = category.get("keypoints").map_or(Ok(Vec::new()), |list| piece::items(list, MAX_LANDMARKS))?;
            categories.insert(category.text(&["id"]), labels);
            Ok(())
        })?;
    }
    each_object(builder, place, "annotation", file.need("annotations")?, |builder, place, annotation| {
        let Some(points) = annotation.get("keypoints") else { return Ok(()) };
        let id = annotation.text(&["image_id"]);
        let category = annotation.text(&["category_id"]);
        let image = *images.get(&id).ok_or("its image_id is not among the images")?;
        let labels = categories.get(&category).map_or(&[][..], Vec::as_slice);
        if !annotated.insert((id, category)) {
            return Err("its image has another annotation already: keep one".into());
        }
        keypoints(builder, place, image, labels, points, |visibility| Ok(piece::coordinate(visibility)? != Some(0.0)))
    })
}

/// An item of the list that COCO's evaluation takes as results.
pub fn coco_result(builder: &mut Builder, place: Place, result: &Object) -> Parsed {
    let image = builder.new_image(place, &result.text(&["image_id"]).unwrap_or_default());
    builder.describe(image, |image| image.coco_id = Some(image.name.clone()));
    // COCO's evaluation never looks at a result's v.
    keypoints(builder, place, image, &[], result.need("keypoints")?, |_| Ok(true))
}

fn keypoints(
    builder: &mut Builder,
    place: Place,
    image: Option<usize>,
    labels: &[Piece],
    list: Piece,
    is_labelled: fn(Piece) -> Parsed<bool>,
) -> Parsed {
    let values = piece::items(list, 3 * MAX_LANDMARKS)?;
    let (triples, rest) = values.as_chunks();
    if !rest.is_empty() || (!labels.is_empty() && labels.len() != triples.len()) {
        return Err(format!("it has {} values, but needs x, y and v for each keypoint", values.len()));
    }
    for (index, &[x, y, visibility]) in triples.iter().enumerate() {
        let column = match labels.get(index) {
            Some(label) => builder.column(place, &piece::text(label).unwrap_or_default()),
            None => builder.next_column(place, image),
        };
        if is_labelled(visibility)? {
            builder.point(place, image, column, [x, y].map(piece::coordinate));
        }
    }
    Ok(())
}

pub fn labelme(builder: &mut Builder, place: Place, file: &Object) -> Parsed {
    // The image's own name, in the folder of this file, since that folder tells equal names apart.
    let path = file.text(&["imagePath"]).unwrap_or_default();
    let folder = place.file.trim_end_matches(|c| c != '/' && c != '\\');
    let name = names::parts(&path).next_back().map_or_else(|| place.file.into(), |name| format!("{folder}{name}"));
    let image = builder.new_image(place, &name);
    builder.describe(image, |image| image.size = file.size(["imageWidth", "imageHeight"]));
    each_object(builder, place, "shape", file.need("shapes")?, |builder, place, shape| {
        // Lines and outlines, such as a ruler's, aren't landmarks.
        if shape.text(&["shape_type"]).is_none_or(|kind| kind == "point") {
            let point = *piece::items(shape.need("points")?, 1)?.first().ok_or("it has no point")?;
            let column = builder.column(place, &shape.text(&["label"]).unwrap_or_default());
            builder.point(place, image, column, piece::point(point));
        }
        Ok(())
    })
}

/// One task of an export, whose points are percentages of the image's size.
pub fn label_studio(builder: &mut Builder, place: Place, task: &Object) -> Parsed {
    let data = Object::of(task.need("data")?)?;
    let path = data.text(&["image", "img"]).or_else(|| piece::text(data.entries().first()?.1)).unwrap_or_default();
    // An uploaded file is stored under eight hex digits and a hyphen, before its own name.
    let is_prefix = |prefix: &str| prefix.len() == 8 && prefix.bytes().all(|byte| byte.is_ascii_hexdigit());
    let stored =
        names::parts(&path).next_back().filter(|_| path.contains("/upload/")).and_then(|name| name.split_once('-'));
    let image =
        builder.new_image(place, stored.filter(|(prefix, _)| is_prefix(prefix)).map_or(&path, |(_, name)| name));
    let annotations =
        piece::items(task.need("annotations")?, 1).map_err(|_| "it has several annotations: export one rater's")?;
    let Some(&annotation) = annotations.first() else { return Ok(()) };
    each_object(builder, place, "result", Object::of(annotation)?.need("result")?, |builder, place, result| {
        let value = result.get("value").map(Object::of).transpose()?;
        let Some((labels, value)) = value.and_then(|value| Some((value.get("keypointlabels")?, value))) else {
            return Ok(());
        };
        let size = result.size(["original_width", "original_height"]).ok_or("it doesn't state the image's size")?;
        builder.describe(image, |image| image.size = Some(size));
        let label = piece::items(labels, 1)?.first().and_then(|label| piece::text(label)).unwrap_or_default();
        let column = builder.column(place, &label);
        let [x, y] = piece::point(value.whole);
        let pixels = |percent: Coordinate, length: usize| Ok(percent?.map(|percent| percent / 100.0 * length as f64));
        builder.point(place, image, column, [pixels(x, size[0]), pixels(y, size[1])]);
        Ok(())
    })
}

pub fn slicer(builder: &mut Builder, place: Place, file: &Object) -> Parsed {
    let mut markups = Markups::default();
    each_object(builder, place, "markup", file.need("markups")?, |builder, _, markup| {
        if markup.text(&["type"]).is_some_and(|kind| kind != "Fiducial") {
            return Ok(());
        }
        markups.set_system(&markup.text(&["coordinateSystem"]).unwrap_or("LPS".into()))?;
        each_object(builder, place, "control point", markup.need("controlPoints")?, |_, place, point| {
            let position = match point.text(&["positionStatus"]).as_deref() {
                None | Some("defined") => triple(point.need("position")?)?.map(piece::coordinate),
                _ => [const { Ok(None) }; 3],
            };
            let [label, description] = ["label", "description"].map(|key| point.text(&[key]).unwrap_or_default());
            markups.add(place, &label, &description, position)
        })
    })?;
    markups.finish(builder, place);
    Ok(())
}

fn triple(list: Piece<'_>) -> Parsed<[Piece<'_>; 3]> {
    serde_json::from_str(list.get()).map_err(|_| format!("{:.40} is not [x, y, z]", list.get()))
}

/// Reads a list of objects. One that fails gets a fault with its place, and the rest are still read.
fn each_object<'a, 'p>(
    builder: &mut Builder,
    place: Place<'p>,
    unit: &'static str,
    list: Piece<'a>,
    mut read: impl FnMut(&mut Builder, Place<'p>, &Object<'a>) -> Parsed,
) -> Parsed {
    piece::each(list, |number, _, item| {
        let place = place.at(unit, number);
        if let Err(cause) = Object::of(item).and_then(|object| read(builder, place, &object)) {
            builder.fault(place, cause);
        }
        Ok(())
    })
}
