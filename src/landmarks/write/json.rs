use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{IMAGE_LIST, for_slicer, labelled, labels};
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::landmarks::{LandmarkSet, Tracing, names};

/// Each image's points as a list where the order says enough, and otherwise by label.
pub fn plain(set: &LandmarkSet) -> Result<Vec<u8>> {
    fn pairs(image: &Tracing) -> impl Iterator<Item = Option<[f64; 2]>> {
        image.points.iter().map(|point| point.map(|point| [point.x, point.y]))
    }
    let images = set.images.iter();
    if set.is_numbered() || set.is_built_in() {
        let listed = |image| pairs(image).take(set.underived().len()).collect();
        return bytes(&IndexMap::<_, Vec<_>>::from_iter(images.map(|image| (&image.name, listed(image)))));
    }
    let by_label = images.map(|image| (&image.name, set.labels.iter().zip(pairs(image)).collect()));
    bytes(&IndexMap::<_, IndexMap<_, _>>::from_iter(by_label))
}

/// z is the image's number. Where names aren't numbers, it is the position, and the title lists the names: the site's
/// schema allows no field of ours.
pub fn grand_challenge(set: &LandmarkSet) -> Result<Vec<u8>> {
    let number = |image: &Tracing| names::key(&image.name).rsplit('/').next()?.parse::<u32>().ok();
    let numbers: Option<IndexSet<_>> = set.images.iter().map(number).collect();
    let (name, numbers) = match numbers.filter(|numbers| numbers.len() == set.images.len()) {
        Some(numbers) => ("Landmarks".into(), numbers),
        None => (format!("{IMAGE_LIST}{}", json!(set.names())), (1..=set.images.len() as u32).collect()),
    };
    let labels = labels(set);
    let points = set.images.iter().zip(numbers).flat_map(|(image, z)| {
        labelled(&labels, image).map(move |(label, Point { x, y })| json!({"name": label, "point": [x, y, z]}))
    });
    let version = json!({"major": 1, "minor": 0});
    bytes(&json!({"name": name, "type": "Multiple points", "points": Vec::from_iter(points), "version": version}))
}

pub fn coco(set: &LandmarkSet) -> Result<Vec<u8>> {
    let mut images = Vec::new();
    let mut annotations = Vec::new();
    for (image, id) in set.images.iter().zip(1..) {
        images.push(with_size(json!({"id": id, "file_name": image.name}), image, ["width", "height"]));
        let triple = |point: &Option<Point>| match point {
            Some(point) => [json!(point.x), json!(point.y), json!(2)],
            None => [json!(0), json!(0), json!(0)],
        };
        let points = || image.points.iter().flatten();
        let [low, high] = Point::bounds(points().copied()).unwrap_or_default();
        let size = high - low;
        annotations.push(json!({
            "id": id, "image_id": id, "category_id": 1, "iscrowd": 0,
            "keypoints": image.points.iter().flat_map(triple).collect::<Vec<_>>(), "num_keypoints": points().count(),
            "bbox": [low.x, low.y, size.x, size.y], "area": size.x * size.y,
        }));
    }
    let category = json!({"id": 1, "name": "landmarks", "keypoints": set.labels, "skeleton": []});
    bytes(&json!({"info": {}, "images": images, "annotations": annotations, "categories": [category]}))
}

pub fn labelme(set: &LandmarkSet, image: &Tracing) -> Result<Vec<u8>> {
    let shape = |(label, Point { x, y })| {
        json!({
            "label": label, "points": [[x, y]], "group_id": null, "shape_type": "point", "flags": {},
        })
    };
    let file = json!({
        "version": "5.0.1", "flags": Map::new(), "shapes": labelled(&set.labels, image).map(shape).collect::<Vec<_>>(),
        "imagePath": names::parts(&image.name).next_back(), "imageData": null,
    });
    bytes(&with_size(file, image, ["imageWidth", "imageHeight"]))
}

pub fn slicer(set: &LandmarkSet, image: &Tracing) -> Result<Vec<u8>> {
    const SCHEMA: &str = "https://raw.githubusercontent.com/slicer/slicer/master/Modules/Loadable/Markups/Resources/Schema/markups-schema-v1.0.3.json#";
    let point = |((label, Point { x, y }, description), id): ((_, _, _), usize)| {
        json!({
            "id": id.to_string(), "label": label, "description": description, "position": [x, y, 0.0], "positionStatus": "defined",
        })
    };
    let points: Vec<_> = for_slicer(set, image).zip(1..).map(point).collect();
    bytes(
        &json!({"@schema": SCHEMA, "markups": [{"type": "Fiducial", "coordinateSystem": "LPS", "controlPoints": points}]}),
    )
}

fn with_size(mut object: Value, image: &Tracing, keys: [&str; 2]) -> Value {
    for (key, length) in keys.into_iter().zip(image.size.into_iter().flatten()) {
        object[key] = length.into();
    }
    object
}

fn bytes(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok((serde_json::to_string(value).map_err(Error::internal)? + "\n").into())
}
