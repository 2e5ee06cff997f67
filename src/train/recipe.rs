//! Which films to train on, and reading them.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Deserialize;

use super::{Example, Progress};
use crate::detect::Detector;
use crate::error::{Code, Error, Result};
use crate::geometry::{Point, Spacing};
use crate::imaging::{self, Film};
use crate::landmarks::{self, Faults, LandmarkSet, Spacings, Tracing, catalog};
use crate::model::Model;
use crate::model::find::{DetectOptions, find};
use crate::simd::Simd;

/// `config/default-model.toml` is one, with each field explained.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    pub sets: Vec<Set>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Set {
    pub name: String,
    pub images: PathBuf,
    /// Several are averaged.
    pub landmarks: Vec<PathBuf>,
    pub spacing_mm: Option<SpacingField>,
    /// Sets with the same raters share their habits. By default, each set has its own.
    pub raters: Option<String>,
    /// Landmarks for which these raters traced another structure, so that no offset can mend them.
    #[serde(default)]
    pub ignore: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a spacing in millimetres per pixel, or the path of a table of them")]
pub enum SpacingField {
    Number(f64),
    Text(String),
}

impl Recipe {
    pub fn single(images: PathBuf, landmarks: Vec<PathBuf>, spacing: Option<String>) -> Self {
        let spacing_mm = spacing.map(SpacingField::Text);
        Self { sets: vec![Set { name: "all".into(), images, landmarks, spacing_mm, raters: None, ignore: Vec::new() }] }
    }

    pub fn parse(text: &str) -> Result<Self> {
        toml::from_str(text).map_err(|cause| refusal(format!("the recipe is wrong: {cause}")))
    }

    /// The landmarks of all the sets, and their films. Paths start from `root`.
    pub fn load(&self, root: &Path, finest_mm: f64, progress: &dyn Progress) -> Result<(Vec<String>, Vec<Example>)> {
        let tracings: Vec<_> = self.sets.iter().map(|set| set.tracings(root)).collect::<Result<_>>()?;
        let labels = traced_labels(&tracings);
        if !Detector::LANDMARKS.contains(&labels.len()) {
            let (least, most) = Detector::LANDMARKS.into_inner();
            return Err(refusal(format!("{} landmarks are traced, and a model has {least} to {most}", labels.len())));
        }
        progress.begin("reading films", tracings.iter().map(|set| set.images.len()).sum());
        let mut examples = Vec::new();
        let mut faults = Faults::default();
        for (index, (set, tracings)) in self.sets.iter().zip(&tracings).enumerate() {
            let columns = tracings.columns(&labels);
            let read = |file: &Path, film: &Film, traced: &[Option<Point>], given: Option<Spacing>| {
                let points: Vec<_> = columns.iter().map(|&column| traced[column?]).collect();
                check_points(&points, &film.pyramid)?;
                let spacing = given.or_else(|| own_spacing(film));
                let spacing = spacing.ok_or_else(|| {
                    refusal("it has no pixel spacing, and no ruler could be read: give --spacing or spacing_mm")
                })?;
                progress.advance(1);
                Ok(Example::new(file.display().to_string(), index, &film.pyramid, &points, spacing, finest_mm))
            };
            examples.extend(set.each_film(root, tracings, &mut faults, read)?);
        }
        faults.finish(Code::InvalidTrainingSet, "some films can't be trained on").map(|()| (labels, examples))
    }

    /// For each set, the first set with the same raters.
    pub fn conventions(&self) -> Vec<usize> {
        let same = |a: &Set, b: &Set| a.raters.is_some() && a.raters == b.raters;
        let first = |(index, set)| self.sets.iter().position(|other| same(set, other)).unwrap_or(index);
        self.sets.iter().enumerate().map(first).collect()
    }
}

impl Set {
    pub fn tracings(&self, root: &Path) -> Result<LandmarkSet> {
        let read = |path: &PathBuf| Ok((path.display().to_string(), landmarks::read_path(&root.join(path))?));
        if self.landmarks.is_empty() {
            return Err(refusal("it names no landmark file").about(&self.name));
        }
        let mut tracings = landmarks::average(self.landmarks.iter().map(read).collect::<Result<_>>()?)?;
        for label in &self.ignore {
            let symbol = catalog::find(label).map_or(label.as_str(), |known| known.symbol);
            let column = tracings.columns(&[symbol.to_owned()])[0];
            let column =
                column.ok_or_else(|| refusal(format!("it has no landmark {label} to ignore")).about(&self.name))?;
            tracings.images.iter_mut().for_each(|tracing| tracing.points[column] = None);
        }
        Ok(tracings)
    }

    /// Works on the film of each tracing, with its points and any spacing that was given. Failures go to `faults`, by file.
    pub fn each_film<T: Send>(
        &self,
        root: &Path,
        tracings: &LandmarkSet,
        faults: &mut Faults,
        work: impl Fn(&Path, &Film, &[Option<Point>], Option<Spacing>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let files = landmarks::locate_images(tracings, &landmarks::image_files(&root.join(&self.images))?)?;
        let spacings = self.spacings(root)?.map(|spacings| spacings.each(&tracings.names()));
        let read = |(row, (file, tracing)): (usize, (&PathBuf, &Tracing))| {
            let film = imaging::decode(&std::fs::read(file).map_err(|cause| refusal(cause.to_string()))?)?;
            let points = tracing.on_film(film.pyramid.size(), film.nominal_pixel_mm);
            work(file, &film, &points, spacings.as_ref().and_then(|spacings| spacings[row]).or(tracing.spacing))
        };
        let outcomes: Vec<_> = files.par_iter().zip(&tracings.images).enumerate().map(read).collect();
        let kept = |(outcome, file): (Result<T>, &PathBuf)| {
            outcome.map_err(|error| faults.add(error.about(file.display()))).ok()
        };
        Ok(outcomes.into_iter().zip(&files).filter_map(kept).collect())
    }

    fn spacings(&self, root: &Path) -> Result<Option<Spacings>> {
        let read = |field: &SpacingField| match field {
            SpacingField::Number(mm) => Spacings::from_argument(&mm.to_string()),
            SpacingField::Text(text) if root.join(text).is_file() => {
                Spacings::from_argument(&root.join(text).to_string_lossy())
            }
            SpacingField::Text(text) => Spacings::from_argument(text),
        };
        self.spacing_mm.as_ref().map(read).transpose()
    }
}

/// What detection would take: the DICOM tags, or the ruler, which the built-in model knows where to look for.
fn own_spacing(film: &Film) -> Option<Spacing> {
    let found = Model::shared().and_then(|model| find(model, film, &DetectOptions::default(), Simd::best()));
    found.map_or_else(|_| imaging::choose_scale(film, None, None, None), |found| found.scale).spacing
}

/// Each landmark that some set traces at least once.
fn traced_labels(sets: &[LandmarkSet]) -> Vec<String> {
    let mut labels = Vec::new();
    for set in sets {
        let known = set.columns(&labels);
        let traced = |column: usize| set.images.iter().any(|image| image.points[column].is_some());
        let new = (0..set.labels.len()).filter(|&column| !known.contains(&Some(column)) && traced(column));
        labels.extend(new.map(|column| set.labels[column].clone()));
    }
    labels
}

fn check_points(points: &[Option<Point>], film: &imaging::Pyramid) -> Result<()> {
    let traced = || points.iter().flatten();
    let outside = traced().filter(|&&point| film.depth(point) < 0.0).count();
    match traced().count() {
        0..3 => Err(refusal("it has fewer than three points")),
        count if 4 * outside > count => Err(refusal(format!("{outside} of its points lie outside the image"))),
        _ => Ok(()),
    }
}

fn refusal(detail: impl Into<String>) -> Error {
    Error::new(Code::InvalidTrainingSet, detail)
}
