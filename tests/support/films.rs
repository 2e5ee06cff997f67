//! The public sets of `docs/researcher/data.md`, and images that hold no lateral skull.

use std::f64::consts::FRAC_PI_2;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use sella::geometry::{Affine, Point, Spacing};
use sella::imaging::{self, Grey};
use sella::landmarks::{self, Format, LandmarkSet, Spacings, Tracing, catalog};

use super::forms::Traced;
use super::reference;

pub struct PublicFilm {
    pub path: PathBuf,
    pub points: Vec<Point>,
    pub spacing: Spacing,
}

impl PublicFilm {
    pub fn name(&self) -> String {
        self.path.file_name().unwrap().to_string_lossy().into()
    }

    pub fn load(&self) -> Traced {
        let film = imaging::decode(&std::fs::read(&self.path).unwrap()).unwrap().into_grey();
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

pub const AARIZ_MACHINES: [&str; 4] = ["hyperion", "promax2d", "protouch", "veraview"];

/// The Aariz films of which `keep` takes the split and the machine.
pub fn aariz(keep: impl Fn(&str, &str) -> bool) -> Vec<PublicFilm> {
    let table = std::fs::read_to_string(reference("data/aariz/films.csv")).unwrap();
    let rows = table.lines().skip(1).map(|line| Vec::from_iter(line.split(',')));
    let names: Vec<_> = rows.filter(|row| keep(row[1], row[2])).map(|row| row[0]).collect();
    let spacings = Spacings::from_argument(&reference("data/aariz/spacing.csv").to_string_lossy()).unwrap();
    let mut films = set("aariz/images", "aariz/mean.csv", 0.1);
    films.retain(|film| names.iter().any(|name| film.path.ends_with(name)));
    let spacings = spacings.each(&Vec::from_iter(films.iter().map(PublicFilm::name))).into_iter().map(Option::unwrap);
    films.into_iter().zip(spacings).map(|(film, spacing)| PublicFilm { spacing, ..film }).collect()
}

/// The options that give films of one folder to `sella train` or `sella adapt`. Their tables go in `scratch`.
pub fn arguments(films: &[PublicFilm], scratch: &Path) -> [OsString; 6] {
    let tracing = |film: &PublicFilm| Tracing::new(film.name(), film.points.iter().copied().map(Some).collect());
    let labels = catalog::ALL[..films[0].points.len()].iter().map(|known| known.symbol.into()).collect();
    let set = LandmarkSet { labels, images: films.iter().map(tracing).collect() };
    let [tracings, spacings] = ["tracings.csv", "spacings.csv"].map(|name| scratch.join(name));
    std::fs::write(&tracings, landmarks::write(&set, Format::Csv).unwrap()).unwrap();
    let rows: String = films.iter().map(|film| format!("{},{}\n", film.name(), film.spacing.x())).collect();
    std::fs::write(&spacings, format!("image,spacing_mm\n{rows}")).unwrap();
    let folder = films[0].path.parent().unwrap();
    ["--images".into(), folder.into(), "--landmarks".into(), tracings.into(), "--spacing".into(), spacings.into()]
}

fn set(folder: &str, labels: &str, spacing: f64) -> Vec<PublicFilm> {
    let film = |tracing: Tracing| PublicFilm {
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
        Some((path.display().to_string(), imaging::decode(&std::fs::read(path).unwrap()).ok()?.into_grey()))
    })
}

/// The image itself, and then endless crops of it, each turned, and perhaps mirrored or negative.
pub fn changed_at_random(image: &Grey, seed: u64) -> impl Iterator<Item = Grey> {
    let mut random = fastrand::Rng::with_seed(seed);
    let pyramid = imaging::Pyramid::new(image);
    let size = Point::new(image.width() as f64, image.height() as f64);
    let change = move || {
        let share = 0.45 + 0.65 * random.f64();
        let tilt = if random.bool() { 0.0 } else { random.f64() - 0.5 };
        let turn = Affine::similarity(size.length() * share / 1000.0, f64::from(random.u8(..4)) * FRAC_PI_2 + tilt);
        let centre =
            size / 2.0 + Point::new(size.x * (random.f64() - 0.5), size.y * (random.f64() - 0.5)) * (1.0 - share);
        let to_source = Affine::scaling(if random.bool() { 1.0 } else { -1.0 }, 1.0).then(&turn);
        let mut changed = pyramid.warp(&to_source.taking(Point::new(340.0, 370.0), centre), 680, 740);
        if random.bool() {
            changed.pixels_mut().iter_mut().for_each(|grey| *grey = 255 - *grey);
        }
        changed
    };
    std::iter::once(image.clone()).chain(std::iter::repeat_with(change))
}

/// Blank images, noise and patterns, by name.
pub fn drawn_images() -> Vec<(String, Grey)> {
    let mut random = fastrand::Rng::with_seed(1);
    let specks = Grey::from_fn(40, 50, |_, _| random.u8(..));
    let clouds = imaging::Pyramid::new(&specks).warp(&Affine::scaling(0.08, 0.08), 480, 600);
    let images = [
        ("black", Grey::from_fn(480, 600, |_, _| 0)),
        ("white", Grey::from_fn(480, 600, |_, _| 255)),
        ("noise", Grey::from_fn(480, 600, |_, _| random.u8(..))),
        ("clouds", clouds),
        ("rings", Grey::from_fn(480, 600, |x, y| ((x as f64 - 200.0).hypot(y as f64 - 300.0) * 6.0 % 256.0) as u8)),
    ];
    images.map(|(name, image)| (name.into(), image)).into()
}
