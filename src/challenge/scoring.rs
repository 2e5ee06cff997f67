//! Score jobs: a submission and the caller's own truth in, every figure out.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::analysis::Analyses;
use crate::error::{Code, Error, Result};
use crate::imaging;
use crate::landmarks::{self, Faults, LandmarkSet, Spacings};
use crate::queue::{Context, Kind, StopFlag};
use crate::report::{bland_altman_png, errors_png};
use crate::score::{Comparison, MeasurementScore, NamedBytes, Raters, Score, ScoreOptions, ScoreReport, Truth};
use crate::spreadsheet::{Cell, csv_rows, finish_csv, texts};
use crate::store::inputs::{self, Input};
use crate::store::jobs::Job;
use crate::store::json::{from_json, to_json};
use crate::store::outputs::{self, OutputRow};
use crate::store::scores::{self, Picture};
use crate::store::{Connection, Store};

pub struct Scoring;

pub const SUBMISSION: &str = "submission";
pub const TRUTH: &str = "truth";
pub const SPACING: &str = "spacing_mm";
pub const IMAGES: &str = "images";

/// The files that a score job makes.
pub const RESULT: &str = "result.json";
pub const ERRORS: &str = "errors.csv";

/// A job holds them all in memory.
const MOST_POINTS: usize = 3_000_000;

#[derive(Serialize, ToSchema)]
#[schema(as = ScoreResult)]
pub struct Output {
    #[serde(flatten)]
    report: ScoreReport,
    /// The images that have a picture, from the largest error down. Absent if no films were given.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    pictures: Vec<String>,
}

/// A result can be too large for the job's row, so only what [`stored_agreement`] reads is kept there.
#[derive(Serialize)]
pub struct Scored {
    per_measurement: Vec<MeasurementScore>,
    #[serde(skip)]
    files: [OutputRow; 2],
    #[serde(skip)]
    pictures: Vec<Picture>,
}

impl Kind for Scoring {
    const NAME: &'static str = "score";
    const QUICK: bool = false;
    type Options = ScoreOptions;
    type Output = Scored;

    async fn run(context: &Context, _: &Job, options: ScoreOptions, inputs: Vec<Input>, _: StopFlag) -> Result<Scored> {
        let analyses = context.analyses.clone();
        let work = move || {
            let (output, pictures) = evaluate(&inputs, &options, &analyses)?;
            drop(inputs);
            Ok((to_json(&output)?, errors_csv(&output.report.score)?, pictures, output.report.per_measurement))
        };
        let (result, errors, pictures, per_measurement) = context.workers.run(work).await?;
        Ok(Scored { files: store_files(&context.store, result, errors).await?, pictures, per_measurement })
    }

    fn pending_blobs(scored: &Scored) -> Vec<String> {
        scored.files.iter().filter_map(OutputRow::blob_name).collect()
    }

    async fn save(db: &mut Connection, job: &Job, scored: &Scored) -> Result<()> {
        outputs::insert(db, &job.id, &scored.files).await?;
        scores::insert_pictures(db, &job.id, &scored.pictures).await
    }
}

pub(super) async fn store_files(store: &Store, result: String, errors: Vec<u8>) -> Result<[OutputRow; 2]> {
    Ok([OutputRow::new(store, RESULT, result.into()).await?, OutputRow::new(store, ERRORS, errors).await?])
}

/// CSV with a row for each point that has an error.
pub(super) struct ErrorTable(Vec<u8>);

impl ErrorTable {
    pub fn new() -> Result<Self> {
        csv_rows([texts(["image", "landmark", "error_mm"])]).map(Self)
    }

    /// Each error comes with its landmark.
    pub fn add<'a>(&mut self, image: &'a str, errors: impl Iterator<Item = (&'a str, f64)>) -> Result<()> {
        let rows = errors.map(|(landmark, mm)| vec![image.into(), landmark.into(), Cell::decimal(Some(mm))]);
        csv_rows(rows).map(|rows| self.0.extend(rows))
    }

    pub fn finish(self) -> Vec<u8> {
        finish_csv(self.0)
    }
}

fn errors_csv(score: &Score) -> Result<Vec<u8>> {
    let mut table = ErrorTable::new()?;
    for image in &score.per_image {
        let errors = score.per_landmark.iter().zip(&image.errors_mm);
        table.add(&image.image, errors.filter_map(|(landmark, mm)| Some((&*landmark.symbol, (*mm)?))))?;
    }
    Ok(table.finish())
}

/// A file with no name of its own goes by its field's.
pub fn named_bytes(input: &Input) -> NamedBytes<'_> {
    NamedBytes { name: input.name.as_deref().unwrap_or(&input.field), bytes: &input.bytes }
}

pub fn read_spacings(input: &Input) -> Result<Spacings> {
    Spacings::from_bytes(named_bytes(input).name, &input.bytes).map_err(|error| error.about(SPACING))
}

/// Draws one of a job's pictures, from what [`scores::picture`] gives.
pub fn draw(job: &Job, points: &str, film: &[u8]) -> Result<Vec<u8>> {
    let OneImage { truth, found } = from_json(points)?;
    let comparison = truth.compare(&found, &from_json(&job.options)?)?;
    errors_png(&comparison, &comparison.score()?, 0, film)
}

/// A job's `per_measurement`, from its stored result. One that 0.1.0 stored has none.
pub fn stored_agreement(result: &str) -> Result<Vec<MeasurementScore>> {
    #[derive(Deserialize)]
    struct Part {
        #[serde(default)]
        per_measurement: Vec<MeasurementScore>,
    }
    from_json(result).map(|part: Part| part.per_measurement)
}

/// Draws one measurement's Bland-Altman plot, from the job's inputs.
pub fn plot(job: &Job, inputs: &[Input], measurement: &str, analyses: &Analyses) -> Result<Vec<u8>> {
    let (found, raters) = read(inputs)?;
    let comparison = raters.truth.compare(&found, &from_json(&job.options)?)?;
    let scores = comparison.per_measurement(analyses);
    let score = MeasurementScore::find(&scores, measurement)?;
    bland_altman_png(score, &comparison.values_of(&score.id, analyses))
}

/// The submission and the truth.
fn read(inputs: &[Input]) -> Result<(LandmarkSet, Raters)> {
    let field = |name| inputs.iter().filter(move |input| input.field == name);
    let spacings = field(SPACING).next().map(read_spacings).transpose()?;
    let submission = inputs::named(inputs, SUBMISSION)?;
    let raters = Vec::from_iter(field(TRUTH).map(named_bytes));
    let (found, raters) = rayon::join(|| named_bytes(submission).read(), || Raters::read(&raters, spacings.as_ref()));
    raters.and_then(|raters| Ok((found?, raters)))
}

fn evaluate(inputs: &[Input], options: &ScoreOptions, analyses: &Analyses) -> Result<(Output, Vec<Picture>)> {
    let (found, raters) = read(inputs)?;
    if raters.truth.set().images.len() * raters.truth.set().labels.len() > MOST_POINTS {
        return Err(Error::new(Code::TooLarge, format!("a job scores up to {MOST_POINTS} points: use `sella score`")));
    }
    let comparison = raters.truth.compare(&found, options).map_err(|error| Error {
        detail: format!("{}; to score only a part, see the fields missing and ignore_extra", error.detail),
        ..error
    })?;
    drop(found);
    let report = raters.report(&comparison, analyses)?;
    let picture_rows = pictures(&comparison, &report.score, inputs)?;
    let pictures = picture_rows.iter().map(|picture| picture.image.clone()).collect();
    Ok((Output { report, pictures }, picture_rows))
}

#[derive(Serialize, Deserialize)]
struct OneImage {
    truth: Truth,
    found: LandmarkSet,
}

/// Pairs the films with their images. Drawing waits until a picture is asked for.
fn pictures(comparison: &Comparison, score: &Score, inputs: &[Input]) -> Result<Vec<Picture>> {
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
        Ok(Picture { image: score.per_image[row].image.clone(), input: films[film].0, points })
    };
    score.worst_images().into_iter().filter_map(|row| Some((row, film_of_row[row].found()?))).map(picture).collect()
}
