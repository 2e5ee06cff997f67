//! A zip of films as one batch: a detection job for each, so that each can be corrected and approved.

mod archive;
mod table;

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Semaphore;

use self::archive::Films;
pub use self::table::{landmark_file, table};
use crate::cases::{Detect, IMAGE, Options, models};
use crate::error::{Code, Error, Result};
use crate::landmarks::Spacings;
use crate::queue::{Intake, NewJob, Queue};
use crate::store::inputs::Input;
use crate::store::jobs::{self, Filter, Job};
use crate::store::json::to_json;
use crate::store::{Store, new_id};
use crate::tracing::{FilmDetails, GivenDetails, Known, WarningView};

pub struct Upload {
    pub owner: Option<String>,
    pub user: Option<String>,
    pub reference: Option<String>,
    pub model: Option<String>,
    /// One value, or a table like `details`.
    pub spacing: Option<Input>,
    /// A table with a row for each film.
    pub details: Option<Input>,
    pub zip: Input,
}

pub struct Batch {
    pub id: String,
    /// In order of name, and never empty.
    pub jobs: Vec<Job>,
}

const MAX_FILMS: usize = 1000;

/// Returns once every job is on the disk: the batch's id, and the warnings about its tables.
pub async fn submit(queue: &Arc<Queue>, upload: Upload, key: Option<String>) -> Result<(String, Vec<WarningView>)> {
    let Upload { owner, user, reference, model, spacing, details, zip } = upload;
    let context = &queue.context;
    let mut intake = Intake::new(queue, owner.as_deref(), None, Some(new_id()));
    let most = MAX_FILMS.min(context.settings.max_queued_jobs.get() as usize);
    let film_mb = context.settings.max_upload_mb.get().into();
    let analyses = context.analyses.clone();
    let open = move || {
        let tables = FilmDetails::read(named(&details), named(&spacing), &analyses)?;
        let films = Arc::new(Films::open(zip.bytes.clone(), most, film_mb)?);
        // A request with spacings alone keeps the hash that 0.1.0 gave it, so that its key still fits.
        let (spacings, tables_sent) = match details.is_some() || tables.has_patients() {
            true => (None, [spacing, details]),
            false => (named(&spacing).and_then(|(name, bytes)| Spacings::from_bytes(name, bytes).ok()), [None, None]),
        };
        let files: Vec<_> = [zip].into_iter().chain(tables_sent.into_iter().flatten()).collect();
        Ok((tables.each(&films.names())?, films, spacings, files))
    };
    let ((known, warnings), films, spacings, files) = context.drawing.run(open).await?;
    if let Some(earlier) = intake.repeats(key, to_json(&("batch", &reference, &model, &spacings))?, &files).await? {
        return Ok((earlier.batch_id.ok_or_else(not_found)?, warnings));
    }
    models::check(context, owner.as_deref(), model.as_deref()).await?;
    intake.check_room(films.count()).await?;

    let add_all = async {
        for (index, Known { spacing, patient, population }) in known.into_iter().enumerate() {
            // One unpacked film in memory at a time, however many batches arrive.
            static TURN: Semaphore = Semaphore::const_new(1);
            let _turn = TURN.acquire().await.map_err(Error::internal)?;
            let films = films.clone();
            let options = Options::new(model.clone(), spacing, &GivenDetails { patient, use_own_details: false });
            let options = options.with_user(user.clone()).with_population(population);
            let unpack = move || {
                let (name, bytes) = films.unpack(index)?;
                Ok((options.for_film_in_batch(&bytes)?, vec![Input::new(IMAGE, Some(name), bytes)]))
            };
            let (options, inputs) = context.drawing.run(unpack).await?;
            intake
                .add(NewJob::<Detect> { owner: owner.clone(), reference: reference.clone(), options, inputs })
                .await?;
        }
        Ok(())
    };
    let added = add_all.await;
    Ok((intake.close(added).await?.batch_id.ok_or_else(not_found)?, warnings))
}

/// A file with no name of its own goes by its field's.
fn named(input: &Option<Input>) -> Option<(&str, &[u8])> {
    input.as_ref().map(|input| (input.name.as_deref().unwrap_or(&input.field), &*input.bytes))
}

impl Batch {
    /// With an owner, another's batch is not found.
    pub async fn load(store: &Store, id: &str, owner: Option<&str>) -> Result<Self> {
        let filter = Filter { batch_id: Some(id), owner, ..Filter::default() };
        let mut jobs = jobs::list(store, &filter, MAX_FILMS as u32).await?;
        jobs.reverse();
        if jobs.is_empty() { Err(not_found()) } else { Ok(Self { id: id.into(), jobs }) }
    }

    /// The batch once every job has ended, or as it stands when the time is up.
    pub async fn wait(mut self, queue: &Queue, time_limit: Duration) -> Result<Self> {
        let deadline = Instant::now() + time_limit;
        while let Some(last) = self.jobs.iter().rfind(|job| !job.status.is_finished()) {
            let gave_up = match queue.wait(&last.id, deadline.saturating_duration_since(Instant::now())).await {
                Err(error) if error.code == Code::NotFound => false,
                outcome => !outcome?.status.is_finished(),
            };
            self = Self::load(&queue.context.store, &self.id, None).await?;
            if gave_up {
                break;
            }
        }
        Ok(self)
    }

    pub fn ids(&self) -> Vec<String> {
        self.jobs.iter().map(|job| job.id.clone()).collect()
    }
}

fn not_found() -> Error {
    Error::new(Code::NotFound, "there is no batch with that id: each of its jobs in GET /v1/jobs names it")
}
