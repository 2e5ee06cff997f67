//! Training one of the five methods of 2014.

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;

use super::{Example, Recipe, Settings, example, habits, validate};
use crate::baselines::{Baseline, CELL_MM, Framed, Framing, Kind, Traced, TrainingSet};
use crate::detect::{Fingerprint, Scanner};
use crate::error::{Code, Error, Result};
use crate::geometry::{Affine, Mm, Point};
use crate::landmarks::Faults;
use crate::model::{Contents, Method, Model};
use crate::score::{Errors, Figures, Limits, Outcome};
use crate::simd::Simd;

#[derive(Serialize)]
pub struct Report {
    pub films: usize,
    /// Films that are copies of another, and so share its fold.
    pub repeated_films: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cross_validation: Option<CrossValidation>,
}

#[derive(Serialize)]
pub struct CrossValidation {
    pub folds: usize,
    #[serde(flatten)]
    pub overall: Figures,
    pub per_landmark: IndexMap<String, Figures>,
}

/// Like [`super::train`]. With more than one fold, each fold trains a further model, which serves only to be tested.
pub fn train(kind: Kind, recipe: &Recipe, root: &std::path::Path, settings: &Settings) -> Result<(Contents, Report)> {
    let (labels, mut examples) = recipe.load(root, CELL_MM, settings.progress)?;
    let mean = example::align(&mut examples)?;
    example::check(&examples, &mean, settings.folds)?;
    let framed = frame(&examples)?;
    let prints: Vec<_> = framed.iter().map(|framed| Fingerprint::of(framed.film, &framed.head)).collect();
    let size_mm = |example: &Example| {
        let image = example.film.image();
        example.to_mm.apply_to_vector(Point::new(image.width() as f64, image.height() as f64))
    };
    let framing = Framing::learn(Point::mean(examples.iter().map(size_mm)), &framed);
    if !framing.is_sound() {
        return Err(refusal("the films are not 50 to 600 mm wide and tall: check the spacing"));
    }
    habits::remove(&mut examples, &mean, &recipe.conventions(), settings);
    let repeated_films = validate::deal(&mut examples, &prints, settings);
    let (films, to_films): (Vec<_>, Vec<_>) = examples.par_iter().map(|one| traced(one, &framing, &mean)).unzip();

    let learn = |phase: &str, left_out: Option<usize>| {
        let kept = films.iter().zip(&examples).filter(|(_, example)| Some(example.fold) != left_out);
        let films: Vec<_> = kept.map(|(film, _)| film).collect();
        if let Some(lone) = (0..labels.len()).find(|&index| films.iter().all(|film| film.points[index].is_none())) {
            return Err(refusal(format!("{} is traced in only one fold: trace more, or drop --folds", labels[lone])));
        }
        settings.progress.begin(phase, labels.len());
        let advance = || settings.progress.advance(1);
        Ok(Baseline::train(kind, &TrainingSet { films: &films, seed: settings.seed, advance: &advance }))
    };
    let mut outcomes = Vec::new();
    for fold in (0..settings.folds).filter(|_| settings.folds > 1) {
        let baseline = learn(&format!("cross-validating, fold {}", fold + 1), Some(fold))?;
        for index in (0..films.len()).filter(|&index| examples[index].fold == fold) {
            let to_mm = to_films[index].then(&examples[index].to_mm);
            let outcome = |(found, truth): (Point, &Option<Point>)| {
                truth.map_or(Outcome::Unlabelled, |truth| {
                    Outcome::Off(Mm(to_mm.apply_to_vector(found - truth).length()))
                })
            };
            outcomes.extend(baseline.locate(&films[index].integral).into_iter().zip(&films[index].points).map(outcome));
        }
    }
    let method = Method::Baseline(framing, learn("learning the landmarks", None)?);
    let cross_validation = (settings.folds > 1).then(|| CrossValidation::new(outcomes, settings.folds, &labels));
    let report = Report { films: films.len(), repeated_films, cross_validation };
    Ok((Contents { labels, training_films: prints, method }, report))
}

/// Each film's head as detection will see it, which is by the built-in detector.
fn frame(examples: &[Example]) -> Result<Vec<Framed<'_>>> {
    let (finder, _) = Model::head_finder()?;
    let find = |example: &Example| {
        let scanner = Scanner { film: &example.film, simd: Simd::best(), fold: None };
        let rough = finder.best_head(scanner, example.aspect()).filter(|layout| layout.is_head());
        let layout = rough.and_then(|rough| finder.sharpened(scanner, &rough, example.aspect()));
        let head = layout.ok_or("no lateral skull was found")?.head;
        Framing::pose_fault(&head).map_or(Ok(head), Err)
    };
    let mut framed = Vec::new();
    let mut faults = Faults::default();
    for (example, head) in examples.iter().zip(examples.par_iter().map(find).collect::<Vec<_>>()) {
        match head {
            Ok(head) => framed.push(Framed { film: &example.film, aspect: example.aspect(), head }),
            Err(fault) => faults.add(format_args!("{}: {fault}", example.name)),
        }
    }
    let need = "the methods of 2014 need upright films that face right, with bone bright";
    faults.finish(Code::InvalidTrainingSet, need).map(|()| framed)
}

/// The film as an integral image, and the way back to its pixels.
fn traced(example: &Example, framing: &Framing, mean: &[Point]) -> (Traced, Affine) {
    let (integral, to_film) = framing.as_it_lies(&example.film, example.aspect());
    let to_sheet = to_film.inverse();
    let points: Vec<_> = example.points.iter().map(|point| point.map(|point| to_sheet.apply(point))).collect();
    let filled = |(point, &mean): (&Option<Point>, _)| point.unwrap_or(example.frame.then(&to_sheet).apply(mean));
    (Traced { integral, shape: points.iter().zip(mean).map(filled).collect(), points }, to_film)
}

impl CrossValidation {
    fn new(outcomes: Vec<Outcome>, folds: usize, labels: &[String]) -> Self {
        let errors = Errors::new(labels.len(), outcomes);
        let limits = Limits::default();
        let own = |landmark: usize| Figures::new(&Vec::from_iter(errors.landmark(landmark).copied()), &limits);
        let per_landmark = labels.iter().cloned().zip((0..).map(own)).collect();
        Self { folds, overall: Figures::new(errors.all(), &limits), per_landmark }
    }
}

fn refusal(detail: impl Into<String>) -> Error {
    Error::new(Code::InvalidTrainingSet, detail)
}
