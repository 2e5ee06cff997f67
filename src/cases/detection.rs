//! The job that opens a case: the film is filed under its patient as it arrives, and then gets its first revision.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::case::Revision;
use super::{Arrival, Case, models, stored};
use crate::analysis::{Analyses, DEFAULT_POPULATION};
use crate::error::{Error, Result};
use crate::geometry::Spacing;
use crate::imaging::{self, DicomIds};
use crate::landmarks::{Tracing, catalog};
use crate::queue::{Context, Kind, StopFlag, stage_ended};
use crate::simd::Simd;
use crate::store::Connection;
use crate::store::cases::films::{self, FilmIds, FilmRow};
use crate::store::cases::revisions::{self, RevisionRow};
use crate::store::cases::{self, Details, State};
use crate::store::events::{Actor, EventType, NewEvent};
use crate::store::inputs::{self, Input};
use crate::store::jobs::Job;
use crate::store::json::{Versioned, from_json};
use crate::store::practices;
use crate::tracing::{DetectOptions, FilmFacts, GivenDetails, Imported, Record, TracedFilm};

pub struct Detect;

/// The input that holds the film.
pub const IMAGE: &str = "image";

/// What the request said. An `Idempotency-Key` is checked against a hash of its JSON, so a new field must be left out
/// where it isn't used.
#[derive(Default, Serialize, Deserialize)]
pub struct Options {
    model: Option<String>,
    pub(super) spacing: Option<Spacing>,
    patient: Details,
    /// To use instead of detecting.
    tracing: Option<Tracing>,
    /// Of the tracing's points. The first release gave none, and kept to the catalogue's order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    labels: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) use_own_details: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    population: Option<String>,
    /// The person whom the uploader's key names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    user: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    arrival: Option<Arrival>,
    /// The rows that are written with the job's.
    #[serde(skip)]
    filed_as: Option<(FilmRow, Details)>,
}

impl Options {
    pub fn new(model: Option<String>, spacing: Option<Spacing>, details: &GivenDetails) -> Self {
        let patient = stored::details(&details.patient);
        Self { model, spacing, patient, use_own_details: details.use_own_details, ..Self::default() }
    }

    /// Reads the film's tags, to file it under its patient. A job needs this or [`Self::for_film_in_batch`].
    pub fn for_film(self, bytes: &[u8]) -> Result<Self> {
        let (film, facts) = describe_film(bytes)?;
        let patient = self.details()?.resolve(&facts.patient)?;
        Ok(Self { filed_as: Some((film, stored::details(&patient))), ..self })
    }

    /// Details that contradict the film's then fail its job, and not the request with all its other films.
    pub fn for_film_in_batch(self, bytes: &[u8]) -> Result<Self> {
        let (film, facts) = describe_film(bytes)?;
        let given = self.details()?;
        let patient = given.resolve(&facts.patient).unwrap_or(given.patient);
        Ok(Self { filed_as: Some((film, stored::details(&patient))), ..self })
    }

    pub fn with_tracing(self, Imported { labels, tracing }: Imported) -> Self {
        Self { tracing: Some(tracing.clone()), labels: Some(labels.into()), ..self }
    }

    /// Without an id, the film gets its practice's population.
    pub fn with_population(self, population: Option<String>) -> Self {
        Self { population, ..self }
    }

    /// As the record holds it.
    pub(super) async fn population(&self, context: &Context, job: &Job) -> Result<Option<String>> {
        let id = match &self.population {
            Some(id) => Some(id.clone()),
            None => practices::population(&context.store, job.owner.as_deref()).await?,
        };
        Ok(id.filter(|id| id != DEFAULT_POPULATION))
    }

    pub fn with_user(self, user: Option<String>) -> Self {
        Self { user, ..self }
    }

    pub(super) fn with_arrival(self, arrival: Arrival) -> Self {
        Self { arrival: Some(arrival), ..self }
    }

    fn peer(&self) -> Option<&str> {
        self.arrival.as_ref()?.peer.as_deref()
    }

    /// A DICOM peer has no key.
    pub(super) fn uploader(&self, job: &Job) -> Actor {
        Actor { user: self.user.clone(), key: job.owner.clone().filter(|_| self.peer().is_none()), link: false }
    }

    pub(super) fn details(&self) -> Result<GivenDetails> {
        Ok(GivenDetails { patient: stored::patient(self.patient.clone())?, use_own_details: self.use_own_details })
    }
}

impl Kind for Detect {
    const NAME: &'static str = "detection";
    type Options = Options;
    type Output = FirstRevision;

    async fn admit(db: &mut Connection, job: &Job, options: &Options) -> Result<()> {
        let (film, details) =
            options.filed_as.as_ref().ok_or_else(|| Error::internal("the film's tags were not read"))?;
        cases::insert(db, &job.id, details).await?;
        films::insert(db, &job.id, film).await?;
        if let Some(arrival) = &options.arrival {
            arrival.record(db, &job.id).await?;
        }
        NewEvent { peer: options.peer(), ..NewEvent::new(EventType::Created, job, &options.uploader(job)) }
            .insert(db)
            .await
    }

    fn is_unwanted(job: &Job, error: &Error) -> bool {
        from_json::<Options>(&job.options).is_ok_and(|options| options.arrival.is_some_and(|it| it.is_stray(error)))
    }

    async fn run(
        context: &Context,
        job: &Job,
        options: Options,
        inputs: Vec<Input>,
        _: StopFlag,
    ) -> Result<FirstRevision> {
        let model = models::load(context, job.owner.as_deref(), options.model.as_deref()).await?;
        let detect_options =
            DetectOptions { spacing: options.spacing, ruler_pitch_mm: context.settings.ruler_pitch_mm };
        let uploader = options.uploader(job);
        let analyses = context.analyses.clone();
        let population = options.population(context, job).await?;
        let work = move || {
            let started = Instant::now();
            let image = inputs::named(&inputs, IMAGE)?;
            let film = imaging::decode(&image.bytes)?;
            stage_ended("decode", started);
            let started = Instant::now();
            let details = options.details()?;
            let mut record = match &options.tracing {
                None => Record::detect(&model, &film, &detect_options, &details, Simd::best())?.0,
                Some(tracing) => {
                    let in_order = || catalog::ALL.iter().map(|known| known.symbol.into()).collect();
                    let labels = &options.labels.unwrap_or_else(in_order);
                    let traced = TracedFilm { film: &film, name: image.name.as_deref(), model: &model };
                    Record::import(Imported { labels, tracing }, Some(traced), options.spacing, &details)?
                }
            };
            record.population = population;
            record.use_known_names(&analyses.landmarks);
            stage_ended("detect", started);
            FirstRevision::of(record, &uploader)
        };
        context.workers.run(work).await
    }

    async fn save(db: &mut Connection, job: &Job, first: &FirstRevision) -> Result<()> {
        match first.write(db, &job.id).await? {
            true => Ok(()),
            false => Err(Error::internal("the job has no case that waits for its first revision")),
        }
    }
}

/// Nothing of it is kept in the job's row.
#[derive(Serialize)]
pub struct FirstRevision {
    #[serde(skip)]
    film: Versioned,
    #[serde(skip)]
    row: RevisionRow,
    #[serde(skip)]
    record: Record,
}

impl FirstRevision {
    pub(super) fn of(record: Record, uploader: &Actor) -> Result<Self> {
        let change = if record.detector.model.is_some() { "Detected" } else { "Uploaded" };
        let row = stored::revision_row(0, &record, uploader, change.into())?;
        Ok(Self { film: stored::film(&record.film)?, row, record })
    }

    /// What reading it back would give.
    pub fn into_case(self, analyses: &Analyses) -> Result<Case> {
        Revision { number: 0, record: self.record, approval: None }.case(analyses)
    }

    /// False if the case has a revision already.
    pub(super) async fn write(&self, db: &mut Connection, id: &str) -> Result<bool> {
        let states = [None, Some(0)].map(|revision| State { revision, approved: false });
        let is_first = cases::advance(db, id, states, &self.row.details, self.row.created_at).await?;
        if is_first {
            films::complete(db, id, &self.film).await?;
            revisions::insert(db, id, &self.row).await?;
        }
        Ok(is_first)
    }
}

/// What can be known of a film without decoding it, and so also of one that will be refused.
pub(super) fn describe_film(bytes: &[u8]) -> Result<(FilmRow, FilmFacts)> {
    let tags = imaging::read_tags(bytes);
    let DicomIds { study_uid, series_uid, instance_uid, accession_number } = tags.ids.clone();
    let facts = FilmFacts::from(tags);
    let ids = FilmIds { study_uid, series_uid, instance_uid, accession_number };
    Ok((FilmRow { sha256: None, ids, facts: stored::film(&facts)? }, facts))
}
