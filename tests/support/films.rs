//! The public sets of `docs/data.md`, and images that hold no lateral skull.

use std::path::PathBuf;

use sella::geometry::{Point, Spacing};
use sella::imaging::{self, Grey};
use sella::landmarks;

use super::forms::Traced;
use super::reference;

pub struct PublicFilm {
    pub path: PathBuf,
    pub points: Vec<Point>,
    pub spacing: Spacing,
}

impl PublicFilm {
    pub fn load(&self) -> Traced {
        let film = imaging::decode(&std::fs::read(&self.path).unwrap()).unwrap().grey;
        Traced { film, points: self.points.clone(), spacing: self.spacing }
    }
}

/// Test1, with the labels of `test1-LABELS.csv`.
pub fn test1(labels: &str) -> Vec<PublicFilm> {
    set("isbi2015/test1", &format!("isbi2015/test1-{labels}.csv"), 0.1)
}

pub fn training() -> Vec<PublicFilm> {
    set("isbi2015/train", "isbi2015/train-mean.csv", 0.1)
}

pub fn hamedan() -> Vec<PublicFilm> {
    set("hamedan/images", "hamedan/mean.csv", 0.127)
}

fn set(folder: &str, labels: &str, spacing: f64) -> Vec<PublicFilm> {
    let film = |tracing: landmarks::Tracing| PublicFilm {
        path: reference("data").join(folder).join(tracing.name),
        points: tracing.points.into_iter().map(Option::unwrap).collect(),
        spacing: Spacing::square(spacing).unwrap(),
    };
    landmarks::read_path(&reference("data").join(labels)).unwrap().images.into_iter().map(film).collect()
}

/// Every readable public image of something else, by name.
pub fn other_images() -> impl Iterator<Item = (String, Grey)> {
    let folders = ["not-lateral", "fundus", "intraoral", "dicom", "fire"];
    let files = folders.into_iter().flat_map(|name| landmarks::image_files(&reference("data").join(name)).unwrap());
    files.filter_map(|path| {
        Some((path.display().to_string(), imaging::decode(&std::fs::read(path).unwrap()).ok()?.grey))
    })
}

/// Blank images, noise and patterns, by name.
pub fn drawn_images() -> Vec<(String, Grey)> {
    let mut random = fastrand::Rng::with_seed(1);
    let specks = Grey::from_fn(40, 50, |_, _| random.u8(..));
    let clouds = imaging::Pyramid::new(&specks).warp(&sella::geometry::Affine::scaling(0.08, 0.08), 480, 600);
    let images = [
        ("black", Grey::from_fn(480, 600, |_, _| 0)),
        ("white", Grey::from_fn(480, 600, |_, _| 255)),
        ("noise", Grey::from_fn(480, 600, |_, _| random.u8(..))),
        ("clouds", clouds),
        ("rings", Grey::from_fn(480, 600, |x, y| ((x as f64 - 200.0).hypot(y as f64 - 300.0) * 6.0 % 256.0) as u8)),
    ];
    images.map(|(name, image)| (name.into(), image)).into()
}
