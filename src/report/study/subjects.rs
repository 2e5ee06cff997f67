use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::correspond::pixels::Plane;
use crate::correspond::{Options, PointFiles, check_image};
use crate::error::{Code, Error, Result};
use crate::geometry::Point;
use crate::imaging::{Grey, decode_green};
use crate::landmarks::image_files;

/// An image, or a pair of them, at the size at which it is studied.
pub struct Subject {
    pub name: String,
    pub reference: Grey,
    pub moving: Option<Grey>,
    /// Points of a pair's reference, and where they really are on its moving image.
    pub truth: Option<[Vec<Point>; 2]>,
}

/// The images under a folder, and why any were left out.
///
/// `NAME_1` and `NAME_2` are a pair, whose truth is `NAME.csv` if there is one. Images are stretched to `size`, or
/// else reduced to at most 512 pixels a side, which the paper's parameters were chosen for.
pub fn subjects(folder: &Path, size: Option<[usize; 2]>) -> Result<(Vec<Subject>, Vec<Error>)> {
    let files = image_files(folder)?;
    let mut series = BTreeMap::<PathBuf, Vec<_>>::new();
    for file in &files {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let numbered = stem.rsplit_once(['_', '-']).filter(|(_, number)| number.parse::<u32>().is_ok());
        let (name, number) = numbered.unwrap_or((&stem, ""));
        series.entry(file.with_file_name(format!("{name}.csv"))).or_default().push((number.to_owned(), file));
    }
    // Pictures are named after their subject, so no two may share a name.
    let name = |file: &Path| file.strip_prefix(folder).unwrap_or(file).to_string_lossy().into_owned();
    let mut subjects = Vec::new();
    let mut left_out = Vec::new();
    for (truth, members) in series {
        let loaded = match &members[..] {
            [(one, a), (two, b)] if one == "1" && two == "2" => {
                vec![pair(name(&truth.with_extension("")), [a, b], &truth, size)]
            }
            _ => members.iter().map(|(_, file)| single(name(file), file, size)).collect(),
        };
        for subject in loaded {
            match subject {
                Ok(subject) => subjects.push(subject),
                Err(error) => left_out.push(error),
            }
        }
    }
    if subjects.is_empty() {
        let error = Error::new(Code::InvalidField, "no image there can be studied: give a folder of images");
        return Err(error
            .about(folder.display())
            .with_faults(left_out.iter().take(20).map(Error::to_string).collect()));
    }
    Ok((subjects, left_out))
}

fn single(name: String, file: &Path, size: Option<[usize; 2]>) -> Result<Subject> {
    let image = load(file, None)?;
    let reference = resized(&image, &image, size);
    check_image(&reference, None, "reduced", "").map_err(|error| error.about(file.display()))?;
    Ok(Subject { name, reference, moving: None, truth: None })
}

fn pair(name: String, files: [&Path; 2], truth: &Path, size: Option<[usize; 2]>) -> Result<Subject> {
    let mut options = Options::default();
    if truth.exists() {
        let files = PointFiles { truth: Some(&read(truth)?), ..PointFiles::default() };
        options = options.with_files(files).map_err(|error| error.about(truth.display()))?;
    }
    let full = [load(files[0], options.points.as_deref())?, load(files[1], None)?];
    let [reference, moving] = full.each_ref().map(|image| resized(image, &full[0], size));
    for (image, file) in [&reference, &moving].into_iter().zip(files) {
        check_image(image, None, "reduced", "").map_err(|error| error.about(file.display()))?;
    }
    let scaled = |points: Vec<Point>, from: &Grey, to: &Grey| {
        let along = |at: f64, from: usize, to: usize| (at + 0.5) * to as f64 / from as f64 - 0.5;
        let scale = |p: Point| Point::new(along(p.x, from.width(), to.width()), along(p.y, from.height(), to.height()));
        points.into_iter().map(scale).collect()
    };
    let truth = options.points.zip(options.truth);
    let truth = truth.map(|(points, truth)| [scaled(points, &full[0], &reference), scaled(truth, &full[1], &moving)]);
    Ok(Subject { name, reference, moving: Some(moving), truth })
}

fn load(file: &Path, points: Option<&[Point]>) -> Result<Grey> {
    let about = |error: Error| error.about(file.display());
    let image = decode_green(&read(file)?).map_err(about)?.into_grey();
    check_image(&image, points, "whole", "truth").map_err(about)?;
    let first = image.pixels()[0];
    let mut others = image.pixels().iter().filter(|&&value| value != first);
    let second = others.next();
    if others.all(|value| Some(value) == second) {
        return Err(about(Error::new(Code::UnsupportedImage, "it has at most two grey levels, like a mask")));
    }
    Ok(image)
}

fn read(file: &Path) -> Result<Vec<u8>> {
    std::fs::read(file).map_err(|cause| Error::file(file, cause))
}

/// Scales `image` by what brings `model` to the size, so that the two of a pair keep their relative scale.
fn resized(image: &Grey, model: &Grey, size: Option<[usize; 2]>) -> Grey {
    let [width, height] = [model.width(), model.height()].map(|side| side as f64);
    let shrink = (512.0 / width.max(height)).min(1.0);
    let (x, y) = size.map_or((shrink, shrink), |size| (size[0] as f64 / width, size[1] as f64 / height));
    let side = |side: usize, by: f64| ((side as f64 * by).round() as usize).max(1);
    Plane::sized(image, side(image.width(), x), side(image.height(), y)).to_grey()
}
