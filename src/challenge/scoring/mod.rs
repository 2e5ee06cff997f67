//! Score jobs: a submission and the caller's own truth in, every figure out.

mod errors;
pub mod pictures;

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use utoipa::ToSchema;

pub(super) use self::errors::ErrorTable;
use crate::analysis::Analyses;
use crate::error::{Code, Error, Result};
use crate::landmarks::{LandmarkSet, Spacings};
use crate::queue::{Context, Kind, StopFlag};
use crate::score::{MeasurementScore, NamedBytes, Raters, ScoreOptions, ScoreReport};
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

/// The jobs that run together may have this many bytes of landmark files, however many workers there are, since a job
/// takes up to twelve times as much memory. A larger one runs alone.
const BUDGET_BYTES: usize = 32 << 20;
static BUDGET: Semaphore = Semaphore::const_new(BUDGET_BYTES);

/// From this size on, a job's files go to [`large_readers`].
const LARGE_BYTES: usize = 4 << 20;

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
        let bytes = landmark_bytes(&inputs).min(BUDGET_BYTES);
        let _share = BUDGET.acquire_many(bytes as u32).await.map_err(Error::internal)?;
        let analyses = context.analyses.clone();
        let work = move || {
            let (output, pictures) = evaluate(inputs, &options, &analyses)?;
            let (result, errors) = rayon::join(|| to_json(&output), || ErrorTable::of(&output.report.score)?.finish());
            Ok((result?, errors?, pictures, output.report.per_measurement))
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
    let (result, errors) =
        tokio::join!(OutputRow::new(store, RESULT, result.into()), OutputRow::new(store, ERRORS, errors));
    Ok([result?, errors?])
}

/// A file with no name of its own goes by its field's.
pub fn named_bytes(input: &Input) -> NamedBytes<'_> {
    NamedBytes { name: input.name.as_deref().unwrap_or(&input.field), bytes: &input.bytes }
}

pub fn read_spacings(input: &Input) -> Result<Spacings> {
    Spacings::from_bytes(named_bytes(input).name, &input.bytes).map_err(|error| error.about(SPACING))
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

/// The submission and the truth.
fn read(inputs: &[Input]) -> Result<(LandmarkSet, Raters)> {
    let field = |name| inputs.iter().filter(move |input| input.field == name);
    let spacings = field(SPACING).next().map(read_spacings).transpose()?;
    let submission = inputs::named(inputs, SUBMISSION)?;
    let raters = Vec::from_iter(field(TRUTH).map(named_bytes));
    let both = || rayon::join(|| named_bytes(submission).read(), || Raters::read(&raters, spacings.as_ref()));
    let (found, raters) = if landmark_bytes(inputs) < LARGE_BYTES { both() } else { large_readers()?.install(both) };
    raters.and_then(|raters| Ok((found?, raters)))
}

fn landmark_bytes(inputs: &[Input]) -> usize {
    inputs.iter().filter(|input| input.field != IMAGES).map(|input| input.bytes.len()).sum()
}

/// Large files are always read on the same two threads. The allocator keeps a freed set's memory for the thread that
/// read it, so each worker that ever read one would hold hundreds of megabytes.
fn large_readers() -> Result<&'static ThreadPool> {
    static THREADS: LazyLock<Result<ThreadPool>> = LazyLock::new(|| {
        let threads = ThreadPoolBuilder::new().num_threads(2).stack_size(8 << 20);
        threads.thread_name(|index| format!("reader-{index}")).build().map_err(Error::internal)
    });
    THREADS.as_ref().map_err(Error::clone)
}

fn evaluate(mut inputs: Vec<Input>, options: &ScoreOptions, analyses: &Analyses) -> Result<(Output, Vec<Picture>)> {
    let (found, raters) = read(&inputs)?;
    if raters.truth.set().size() > MOST_POINTS {
        return Err(Error::new(Code::TooLarge, format!("a job scores up to {MOST_POINTS} points: use `sella score`")));
    }
    // Only the films are needed from here on, each in its place.
    inputs.iter_mut().filter(|input| input.field != IMAGES).for_each(|input| input.bytes = Default::default());
    let comparison = raters.truth.compare(found, options).map_err(|error| Error {
        detail: format!("{}; to score only a part, see the fields missing and ignore_extra", error.detail),
        ..error
    })?;
    let report = raters.report(&comparison, analyses)?;
    let picture_rows = pictures::prepare(&comparison, &report.score, &inputs)?;
    let pictures = picture_rows.iter().map(|picture| picture.image.clone()).collect();
    Ok((Output { report, pictures }, picture_rows))
}
