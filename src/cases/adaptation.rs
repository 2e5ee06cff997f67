//! Adaptation jobs: a clinic's approved films in, and out a model that places points as that clinic does.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use super::case::Revision;
use crate::correspond::Stop;
use crate::error::{Code, Error, Result};
use crate::imaging;
use crate::model::Model;
use crate::queue::{Context, Kind, StopFlag};
use crate::store::inputs::{self, Input};
use crate::store::jobs::Job;
use crate::store::json::from_json;
use crate::store::models::{self, ModelRow};
use crate::store::{Connection, cases, now, owners};
use crate::tracing::ModelInfo;
use crate::train::adapt::{self, Adaptation, Comparison, LEAST_FILMS};

pub struct Adapt;

#[derive(Serialize, Deserialize)]
pub struct Options {
    pub name: String,
    /// The model to start from.
    pub from: Option<String>,
    pub replace: bool,
}

#[derive(Serialize, ToSchema)]
#[schema(as = AdaptationResult)]
pub struct Output {
    /// The new model.
    model: ModelInfo,
    /// The one that it started from.
    from: ModelInfo,
    #[serde(flatten)]
    report: Adaptation,
    /// Each approved film that couldn't be used, by its id and with the cause.
    left_out: Vec<String>,
    #[serde(skip)]
    row: ModelRow,
}

/// More films would hardly change a habit, and the newest show the present one.
const MOST_FILMS: i64 = 200;
const MOST_MODELS: usize = 20;
const MAX_NAME_BYTES: usize = 40;

impl Options {
    /// Refuses what doesn't depend on the clinic's films.
    pub async fn check(&self, context: &Context, owner: Option<&str>) -> Result<()> {
        let name = &self.name;
        let plain = name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        if !plain || name.len() > MAX_NAME_BYTES {
            let cure =
                format!("give a letter or digit, then letters, digits, -, _ or ., up to {MAX_NAME_BYTES} in all");
            return Err(Error::new(Code::InvalidField, cure).about("name"));
        }
        if context.models.all().any(|model| model.name.eq_ignore_ascii_case(name)) {
            return Err(Error::new(
                Code::Conflict,
                format!("the server itself has a model named {name}: choose another name"),
            ));
        }
        super::models::check(context, owner, self.from.as_deref()).await.map_err(|error| error.about("from"))
    }

    async fn check_room(&self, db: &mut Connection, owner: &str) -> Result<()> {
        let own = models::list(db, Some(owner)).await?;
        let cause = match own.iter().any(|model| model.name == self.name) {
            true if !self.replace => {
                format!("you have a model named {}: choose another name, or send replace", self.name)
            }
            false if own.len() >= MOST_MODELS => format!("a clinic may have {MOST_MODELS} models: delete one"),
            _ => return Ok(()),
        };
        Err(Error::new(Code::Conflict, cause))
    }
}

impl Kind for Adapt {
    const NAME: &'static str = "adaptation";
    const QUICK: bool = false;
    type Options = Options;
    type Output = Output;

    async fn admit(db: &mut Connection, job: &Job, options: &Options) -> Result<()> {
        let owner = job.owner.as_deref().unwrap_or_default();
        options.check_room(db, owner).await?;
        enough(cases::approved(db, owner, LEAST_FILMS as i64).await?.len(), "you have")
    }

    async fn run(context: &Context, job: &Job, options: Options, _: Vec<Input>, stop: StopFlag) -> Result<Output> {
        let base = super::models::load(context, job.owner.as_deref(), options.from.as_deref()).await?;
        adapt::adaptable(&base)?;
        let mut films = Vec::new();
        let mut left_out = Vec::new();
        for id in cases::approved(&context.store.reader, job.owner.as_deref().unwrap_or_default(), MOST_FILMS).await? {
            Stop(&stop).check()?;
            match compare(context, &base, &id).await? {
                Ok(film) => films.push(film),
                Err(cause) => left_out.push(format!("{id}: {cause}")),
            }
        }
        enough(films.len(), "those that can be used are").map_err(|error| error.with_faults(left_out.clone()))?;
        let learn = move || {
            let (contents, report) = adapt::adapt(&base, &films)?;
            let bytes = contents.to_bytes()?;
            let Model { name, version, .. } = Model::from_bytes(&options.name, &bytes)?;
            let row = ModelRow {
                id: uuid::Uuid::now_v7().to_string(),
                owner: String::new(),
                name: name.clone(),
                version: version.clone(),
                sha256: hex::encode(Sha256::digest(&bytes)),
                films: report.films as i64,
                gain_mm: report.gain_mm,
                created_at: now(),
            };
            let from = ModelInfo { name: base.name.clone(), version: base.version.clone() };
            Ok((Output { model: ModelInfo { name, version }, from, report, left_out, row }, bytes))
        };
        let (output, bytes) = context.workers.run(learn).await?;
        context.store.blobs.put_pending(&output.row.blob_name(), bytes.into(), &Default::default()).await?;
        Ok(output)
    }

    fn pending_blobs(output: &Output) -> Vec<String> {
        vec![output.row.blob_name()]
    }

    async fn save(db: &mut Connection, job: &Job, output: &Output) -> Result<()> {
        db.lock(models::LOCK).await?;
        let owner = owners::of_job(&mut *db, &job.id).await?;
        from_json::<Options>(&job.options)?.check_room(db, &owner).await?;
        models::put(db, &ModelRow { owner, ..output.row.clone() }).await
    }
}

/// The inner error says why this film can't be used, which doesn't stop the job.
async fn compare(context: &Context, model: &Arc<Model>, id: &str) -> Result<Result<Comparison, String>> {
    let approved = cases::snapshot(&context.store, id, None).await?.filter(|current| current.approval.is_some());
    let Some(current) = approved else { return Ok(Err("it is no longer approved".into())) };
    let Some(file) = inputs::find(&context.store, id, 0).await? else { return Ok(Err("its file is lost".into())) };
    let model = model.clone();
    let work = move || {
        let tracing = Revision::read(current)?.record.for_training(true);
        Ok(tracing.and_then(|tracing| {
            let points: Vec<_> = tracing.landmarks.iter().map(|point| (point.symbol.clone(), point.at())).collect();
            let compared = imaging::decode(&file)
                .and_then(|film| adapt::compare(&model, &film, &points, tracing.image.spacing_mm));
            compared.map_err(|error| error.detail)
        }))
    };
    context.workers.run(work).await
}

fn enough(count: usize, which: &str) -> Result<()> {
    let cause = format!("adapting needs {LEAST_FILMS} different approved films, and {which} {count}: approve more");
    if count < LEAST_FILMS { Err(Error::new(Code::InvalidTrainingSet, cause)) } else { Ok(()) }
}
