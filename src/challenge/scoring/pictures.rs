//! A score's pictures, which are drawn only when they are asked for.

use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;

use super::{IMAGES, named_bytes, read};
use crate::error::{Code, Error, Result};
use crate::imaging;
use crate::landmarks::{self, Faults, LandmarkSet, Spacings};
use crate::queue::{Context, drawing};
use crate::report::{bland_altman_png, errors_png};
use crate::score::{Comparison, Score, Truth};
use crate::store::inputs::Input;
use crate::store::jobs::Job;
use crate::store::json::{from_json, to_json};
use crate::store::scores::{self, Picture};

/// The found points against the true ones, on the film that has this place among the result's `pictures`.
pub async fn rings(context: &Context, job: &Job, place: usize) -> Result<Vec<u8>> {
    let options = from_json(&job.options)?;
    let files = scores::picture(&context.store, &job.id, place);
    drawing::in_turn(context, files, move |(points, film)| {
        let OneImage { truth, found } = from_json(&points)?;
        let comparison = truth.compare(found, &options)?;
        errors_png(&comparison, &comparison.score()?, 0, &film)
    })
    .await
}

/// One measurement's Bland-Altman plot.
pub async fn bland_altman(context: &Context, job: &Job, measurement: String) -> Result<Vec<u8>> {
    let options = from_json(&job.options)?;
    let analyses = context.analyses.clone();
    // A plot reads all the job's points again, so only one is drawn at a time.
    static TURN: Semaphore = Semaphore::const_new(1);
    let turn = TURN.acquire().await.map_err(Error::internal)?;
    let draw = move |inputs: &[Input]| {
        let _turn = turn;
        let (found, raters) = read(inputs)?;
        let comparison = raters.truth.compare(found, &options)?;
        let score = comparison.measurement(&measurement, &analyses)?;
        bland_altman_png(&score, &comparison.values_of(&score.id, &analyses))
    };
    drawing::with_inputs(context, &[&job.id], draw).await
}

/// What is stored for [`rings`].
#[derive(Serialize, Deserialize)]
struct OneImage {
    truth: Truth,
    found: LandmarkSet,
}

/// Pairs the films with their images, from the largest error down.
pub(super) fn prepare(comparison: &Comparison, score: &Score, inputs: &[Input]) -> Result<Vec<Picture>> {
    let films: Vec<_> = inputs.iter().enumerate().filter(|(_, input)| input.field == IMAGES).collect();
    if films.is_empty() {
        return Ok(Vec::new());
    }
    let truth = comparison.truth();
    let names = Vec::from_iter(films.iter().map(|(_, film)| named_bytes(film).name));
    let film_of_row = landmarks::match_names(&truth.set().names(), &names);
    let mut faults = Faults::default();
    for (index, ((_, film), name)) in films.iter().zip(&names).enumerate() {
        if film_of_row.contains(&landmarks::Match::Found(index)) {
            imaging::check(&film.bytes).map_err(|error| error.about(name))?;
        } else if !comparison.options().ignore_extra {
            faults.add(format_args!("{name} is not the one film of any image of the truth"));
        }
    }
    faults.finish(Code::InvalidField, "images: name each film as the truth names its image")?;

    let picture = |(row, film): (usize, usize)| {
        let only =
            |set: &LandmarkSet| LandmarkSet { labels: set.labels.clone(), images: vec![set.images[row].clone()] };
        let truth = Truth::new(only(truth.set()), Some(&Spacings::One(truth.spacings()[row])))?;
        let points = to_json(&OneImage { truth, found: only(comparison.found()) })?;
        Ok(Picture { image: comparison.found().images[row].name.clone(), input: films[film].0, points })
    };
    score.per_image.worst().into_iter().filter_map(|row| Some((row, film_of_row[row].found()?))).map(picture).collect()
}
