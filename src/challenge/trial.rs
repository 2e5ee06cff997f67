//! One model on a challenge's test films.

use std::path::PathBuf;
use std::time::Instant;

use rayon::prelude::*;

use crate::error::{Code, Error, Result};
use crate::landmarks::{LandmarkSet, Tracing};
use crate::model::Model;
use crate::model::find::without_shape;
use crate::score::Truth;
use crate::stats::median;
use crate::tracing::{DetectOptions, Detection, detect_film, landmark_set, read_film};

/// So many films are detected once more, alone, to time them.
const TIMED_FILMS: usize = 15;

pub struct Trial {
    /// Without the films that were refused.
    pub found: LandmarkSet,
    /// The same films, for a method of 2014 that has a shape model.
    pub without_shape: Option<LandmarkSet>,
    pub refusals: Vec<Error>,
    /// Test films that the model was trained on.
    pub seen_films: usize,
    /// The median time from a film's file to its landmarks, on one thread.
    pub milliseconds: f64,
}

/// `files` has one for each of the truth's images, of which only the names and the spacings are used.
pub fn trial(model: &Model, truth: &Truth, files: &[PathBuf]) -> Result<Trial> {
    let detect = |row: usize| {
        let film = read_film(&files[row])?;
        let options = DetectOptions { spacing: Some(truth.spacings()[row]), ..Default::default() };
        detect_film(model, &film, &options).map(|detection| (film, detection))
    };
    let with_and_without_shape = |row: usize| {
        let (film, detection) = detect(row).map_err(|error| error.about(files[row].display()))?;
        let unshaped = without_shape(model, &film.pyramid, detection.image.aspect());
        Ok((truth.set().images[row].name.as_str(), unshaped, detection))
    };
    let mut done = Vec::new();
    let mut refusals = Vec::<Error>::new();
    for outcome in (0..files.len()).into_par_iter().map(with_and_without_shape).collect::<Vec<_>>() {
        outcome.map_or_else(|error| refusals.push(error), |film| done.push(film));
    }
    if done.is_empty() {
        let faults = refusals.iter().take(3).map(Error::to_string).collect();
        return Err(Error::new(Code::UnlikeTrainingFilms, "it refused every test film").with_faults(faults));
    }
    let time = |row: usize| {
        let start = Instant::now();
        detect(row).is_ok().then(|| start.elapsed().as_secs_f64() * 1000.0)
    };
    let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(Error::internal)?;
    let milliseconds =
        alone.install(|| median((0..files.len()).filter_map(time).take(TIMED_FILMS))).unwrap_or_default();

    let found = landmark_set(done.iter().map(|(name, _, detection)| (*name, detection)));
    let unshaped = done
        .iter()
        .map(|(name, points, _)| Some(Tracing::new(*name, points.as_ref()?.iter().copied().map(Some).collect())));
    let seen = |detection: &Detection| detection.warnings.iter().any(|warning| warning.code == "training_film");
    Ok(Trial {
        found,
        without_shape: unshaped
            .collect::<Option<_>>()
            .map(|images| LandmarkSet { labels: model.contents.labels.clone(), images }),
        refusals,
        seen_films: done.iter().filter(|(_, _, detection)| seen(detection)).count(),
        milliseconds,
    })
}
