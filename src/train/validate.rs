//! Cross-validation: each fold's forests and networks never saw that fold's films, so they are tested on them.

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;

use super::{Example, Settings};
use crate::detect::{Detector, Fingerprint, Scanner, Trial};
use crate::geometry::Mm;
use crate::score::{Figures, Limits, Outcome};
use crate::shape::Shape;
use crate::simd::Simd;

/// Each film is scored by one fold's forests and network, so the model, which learned from every fold, does a little better.
#[derive(Serialize)]
pub struct CrossValidation {
    pub folds: usize,
    /// The films that were tested.
    pub films: usize,
    /// Films in which no head was found with confidence. The errors of the best guess count all the same.
    pub refused: usize,
    #[serde(flatten)]
    pub overall: Figures,
    pub per_set: IndexMap<String, Figures>,
    pub per_landmark: IndexMap<String, Figures>,
}

/// One film's test.
pub struct Tested {
    set: usize,
    refused: bool,
    outcomes: Vec<Outcome>,
    pub trials: Vec<Trial>,
}

/// Deals the films into folds, keeping copies of one film together. Returns how many are such copies.
pub fn deal(examples: &mut [Example], prints: &[Fingerprint], settings: &Settings) -> usize {
    let mut order: Vec<_> = (0..examples.len()).collect();
    fastrand::Rng::with_seed(settings.seed).shuffle(&mut order);
    order.sort_by_key(|&index| examples[index].set);
    let mut distinct = 0;
    for (place, &index) in order.iter().enumerate() {
        let original = order[..place].iter().find(|&&other| prints[other].matches(&prints[index]));
        examples[index].fold = original.map_or(distinct % settings.folds, |&other| examples[other].fold);
        distinct += usize::from(original.is_none());
    }
    examples.len() - distinct
}

/// Each tested fold but the first costs a further network, so by default they stop at this many films.
const ENOUGH_FILMS: usize = 70;

pub fn folds_to_test(examples: &[Example], settings: &Settings) -> usize {
    let suffice = |folds: &usize| examples.iter().filter(|example| example.fold < *folds).count() >= ENOUGH_FILMS;
    (1..settings.folds).find(suffice).filter(|_| !settings.test_every_fold).unwrap_or(settings.folds)
}

/// Takes a detector for each of the first folds.
pub fn test_each(detectors: Vec<Detector>, examples: &[Example], settings: &Settings) -> Vec<Tested> {
    settings
        .progress
        .begin("cross-validating", examples.iter().filter(|example| example.fold < detectors.len()).count());
    let mut tested = Vec::new();
    for (fold, mut detector) in detectors.into_iter().enumerate() {
        let (held_out, rest): (Vec<_>, Vec<_>) = examples.iter().partition(|example| example.fold == fold);
        let tracings: Vec<_> = rest.into_iter().map(Example::in_head_frame).collect();
        detector.shape = Shape::learn(detector.shape.mean().into(), &tracings);
        let results = held_out.into_par_iter().map(|example| test(&detector, example));
        tested.par_extend(results.inspect(|_| settings.progress.advance(1)));
    }
    tested
}

/// A film is known again by its hash on the head that the detector finds, which may differ from the traced one.
pub fn fingerprint(detector: &Detector, example: &Example) -> Fingerprint {
    let scanner = Scanner { film: &example.film, simd: Simd::best(), fold: None };
    let aspect = example.aspect();
    let found = || {
        let (head, observations) =
            detector.refine(scanner, &detector.lay_out(scanner, example.head(), aspect)?, aspect)?;
        head.refit(
            detector.shape.mean(),
            &Vec::from_iter(observations.iter().map(|observation| observation.seen.point)),
            aspect,
        )
    };
    Fingerprint::of(&example.film, &found().unwrap_or(example.head()))
}

fn test(detector: &Detector, example: &Example) -> Tested {
    let scanner = Scanner { film: &example.film, simd: Simd::best(), fold: Some(example.fold) };
    let layout = detector.best_head(scanner, example.aspect());
    let refused = !layout.as_ref().is_some_and(|layout| layout.is_head());
    let found = layout.and_then(|layout| detector.refine(scanner, &layout, example.aspect()));
    let mut outcomes = Vec::new();
    let mut trials = Vec::new();
    for (landmark, truth) in example.points.iter().enumerate() {
        outcomes.push(match (truth, &found) {
            (None, _) => Outcome::Unlabelled,
            (_, None) => Outcome::Missed,
            (Some(truth), Some((head, observations))) => {
                let error = observations[landmark].seen.point - *truth;
                let to_head = head.frame.inverse();
                let spread = observations[landmark].seen.spread.through(&to_head);
                trials.push(Trial { landmark, error: to_head.apply_to_vector(error), spread });
                Outcome::Off(Mm(example.to_mm.apply_to_vector(error).length()))
            }
        });
    }
    Tested { set: example.set, refused, outcomes, trials }
}

impl CrossValidation {
    pub fn new<'a>(tested: &[Tested], folds: usize, sets: impl Iterator<Item = &'a String>, labels: &[String]) -> Self {
        let figures = |outcomes: Vec<Outcome>| Figures::new(&outcomes, &Limits::default());
        let of_films = |keep: &dyn Fn(&Tested) -> bool| {
            figures(tested.iter().filter(|film| keep(film)).flat_map(|film| film.outcomes.clone()).collect())
        };
        let of_landmark = |landmark: usize| figures(tested.iter().map(|film| film.outcomes[landmark]).collect());
        Self {
            folds,
            films: tested.len(),
            refused: tested.iter().filter(|film| film.refused).count(),
            overall: of_films(&|_| true),
            per_set: sets.enumerate().map(|(set, name)| (name.clone(), of_films(&|film| film.set == set))).collect(),
            per_landmark: labels.iter().enumerate().map(|(i, label)| (label.clone(), of_landmark(i))).collect(),
        }
    }
}
