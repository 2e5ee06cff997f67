//! Superimposition jobs: one revision each of two to six detections in, and out what changed. They have no files of their own.

mod approval;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use utoipa::ToSchema;

pub use self::approval::{approve, withdraw_approval};
use super::Case;
use crate::correspond::Stop;
use crate::error::{Code, Error, Result};
use crate::imaging::{self, Pyramid};
use crate::queue::drawing::{inputs_of, stored, with_inputs};
use crate::queue::{Context, Kind, StopFlag};
use crate::report::ReportDetails;
use crate::report::superimposition::Comparison;
use crate::store::inputs::Input;
use crate::store::jobs::{self, Job};
use crate::store::json::from_json;
use crate::store::{Connection, cases, practices, superimpositions};
use crate::superimpose::{self, Layer, Series, Stage, Superimposition, Visit};
use crate::tracing::{Approval, WarningView};

pub struct Superimpose;

#[derive(Serialize, Deserialize)]
pub struct Options {
    /// In order of time.
    sources: Vec<Source>,
    task: superimpose::Options,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    stages: Vec<Stage>,
}

/// A tracing as it stood when the superimposition was asked for.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = SuperimposedFilm)]
pub struct Source {
    /// Of the detection.
    id: String,
    revision: u32,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = SuperimpositionResult)]
pub struct Output {
    before: Source,
    after: Source,
    #[serde(flatten)]
    result: Superimposition,
    /// Every film in order, each laid on the first.
    #[serde(default)]
    films: Vec<LaidFilm>,
    /// Null for a draft. A change to any of the films voids it.
    approval: Option<Approval>,
}

#[derive(Serialize, Deserialize, ToSchema)]
struct LaidFilm {
    #[serde(flatten)]
    source: Source,
    #[serde(flatten)]
    layer: Layer,
}

impl Options {
    /// Takes the current revision of each detection, and refuses at once what the job would refuse without the pixels.
    pub async fn checked(
        context: &Context,
        films: &[Job],
        stages: Vec<Stage>,
        task: superimpose::Options,
    ) -> Result<Self> {
        let mut sources = Vec::new();
        let mut visits = Vec::new();
        for (index, job) in films.iter().enumerate() {
            let field = field_of(index, films.len());
            if field == "between" && films.iter().filter(|other| other.id == job.id).count() > 1 {
                return Err(Error::new(Code::InvalidField, "between: a film is given twice"));
            }
            let case = super::current(context, job).await.map_err(|error| error.about(field))?;
            sources.push(Source { id: job.id.clone(), revision: case.revision });
            visits.push(visit(case));
        }
        let check = move || Series::new(&visits, &stages, task).map(drop).map(|()| stages);
        Ok(Self { sources, task, stages: context.interactive.run(check).await? })
    }
}

/// The request's field that names this one of so many films.
pub fn field_of(index: usize, count: usize) -> &'static str {
    match index {
        0 => "before",
        _ if index + 1 == count => "after",
        _ => "between",
    }
}

impl Kind for Superimpose {
    const NAME: &'static str = "superimposition";
    type Options = Options;
    type Output = Output;

    async fn admit(db: &mut Connection, job: &Job, options: &Options) -> Result<()> {
        superimpositions::tie(db, &job.id, &ids(&options.sources)).await
    }

    async fn run(context: &Context, _: &Job, options: Options, _: Vec<Input>, stop: StopFlag) -> Result<Output> {
        let Options { sources, task, stages } = options;
        let (visits, _) = load(context, &sources).await?;
        let files = inputs_of(context, &ids(&sources)).await?;
        let analyses = context.analyses.clone();
        let work = move || {
            let films = decode(&files, sources.len())?;
            let (result, layers) = Series::new(&visits, &stages, task)?.superimpose(&films, &analyses, Stop(&stop))?;
            let before = sources[0].clone();
            let after = sources[sources.len() - 1].clone();
            let films = sources.into_iter().zip(layers).map(|(source, layer)| LaidFilm { source, layer }).collect();
            Ok(Output { before, after, result, films, approval: None })
        };
        context.workers.run(work).await
    }

    async fn load(context: &Context, job: &Job, _: &str) -> Result<Box<RawValue>> {
        to_raw_value(&output(context, job).await?).map_err(Error::internal)
    }
}

/// A finished job's result, with the tracings that it was made from.
pub async fn comparison(context: &Context, job: &Job) -> Result<Comparison> {
    let Output { result, films, approval, .. } = output(context, job).await?;
    let (visits, details) = load(context, &sources(job)?).await?;
    let practice = practices::get(&context.store, job.owner.as_deref()).await?.into();
    Ok(Comparison {
        result,
        layers: films.into_iter().map(|film| film.layer).collect(),
        visits,
        details,
        approval,
        practice,
    })
}

/// Hands the [`comparison`], and the first and the last film, to `work` on the threads that draw.
pub async fn draw(
    context: &Context,
    job: &Job,
    work: impl FnOnce(&Comparison, [&Pyramid; 2]) -> Result<Vec<u8>> + Send + 'static,
) -> Result<Vec<u8>> {
    let comparison = comparison(context, job).await?;
    let sources = sources(job)?;
    let draw = move |files: &[Input]| decode(files, 2).and_then(|films| work(&comparison, [&films[0], &films[1]]));
    with_inputs(context, &[&sources[0].id, &sources[sources.len() - 1].id], draw).await
}

/// The jobs of the films.
pub async fn detections(context: &Context, job: &Job) -> Result<Vec<Job>> {
    let mut films = Vec::new();
    for source in sources(job)? {
        films.push(jobs::get(&context.store, &source.id).await?);
    }
    Ok(films)
}

const OUTDATED: &str = "outdated";

/// The stored result with its approval, or with a warning if a tracing has been corrected since.
async fn output(context: &Context, job: &Job) -> Result<Output> {
    let mut output = stored::<Superimpose>(context, job).await?;
    output.result.add_texts();
    let approval = superimpositions::approval(&context.store, &job.id).await?;
    output.approval = approval.map(|(by, at)| super::stored::approval(by, at));
    let sources = sources(job)?;
    for (index, source) in sources.iter().enumerate() {
        if cases::state(&context.store.reader, &source.id).await?.revision != Some(source.revision) {
            let film = match field_of(index, sources.len()) {
                "before" => "the earlier film".into(),
                "after" => "the later film".into(),
                _ => format!("film {}", index + 1),
            };
            let detail = format!("{film} has been corrected since this was made: superimpose the films again");
            output.result.warnings.insert(0, WarningView::new(OUTDATED, detail));
            output.approval = None;
        }
    }
    Ok(output)
}

fn sources(job: &Job) -> Result<Vec<Source>> {
    Ok(from_json::<Options>(&job.options)?.sources)
}

fn ids(sources: &[Source]) -> Vec<&str> {
    sources.iter().map(|source| source.id.as_str()).collect()
}

async fn load(context: &Context, sources: &[Source]) -> Result<(Vec<Visit>, Vec<ReportDetails>)> {
    let mut films = Vec::new();
    for source in sources {
        let job = jobs::get(&context.store, &source.id).await?;
        let case = super::load(context, &job, Some(source.revision), Ok).await?;
        let film_label = job.reference.or(job.file);
        let revision = Some(source.revision);
        let approval = case.approval.clone();
        films.push((visit(case), ReportDetails { film_label, revision, approval, ..ReportDetails::default() }));
    }
    Ok(films.into_iter().unzip())
}

fn visit(case: Case) -> Visit {
    Visit { detection: case.measured.detection, patient: case.patient }
}

/// A detection has one input, its film, unless it has just been erased.
fn decode(files: &[Input], count: usize) -> Result<Vec<Pyramid<'static>>> {
    if files.len() != count {
        return Err(jobs::not_found());
    }
    files.par_iter().map(|file| Ok(imaging::decode(&file.bytes)?.pyramid)).collect()
}
