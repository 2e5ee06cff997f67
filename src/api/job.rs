//! A job as callers see it, and the answers of the routes that start one, wait for one or give its files.

use std::borrow::Cow;
use std::time::Duration;

use axum::Json;
use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE, ETAG, LOCATION};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::{IntoParams, IntoResponses, ToSchema};

use super::form::{Field, Form};
use super::{App, Problem};
use crate::cases::adaptation::{self, Adapt};
use crate::cases::superimposition::{self, Superimpose};
use crate::cases::{self, Case, Detect, FirstRevision};
use crate::challenge::scoring::{self, Scoring};
use crate::challenge::submission::{ScoreSubmission, SubmissionReport};
use crate::correspond::Correspondence;
use crate::error::{Code, Error, Result};
use crate::matches::Correspond;
use crate::queue::{AnyKind, Kind, NewJob, Outcome};
use crate::store::jobs::{Job, Status};
use crate::store::json::to_json;
use crate::store::outputs::{self, Download};
use crate::store::time;

/// Every kind of job that the service runs.
pub const KINDS: &[AnyKind] = &[
    AnyKind::of::<Detect>(),
    AnyKind::of::<Scoring>(),
    AnyKind::of::<ScoreSubmission>(),
    AnyKind::of::<Correspond>(),
    AnyKind::of::<Superimpose>(),
    AnyKind::of::<Adapt>(),
];

/// Stores the job and answers 202; or waits, and answers with the finished job or its error.
pub async fn submit<K: Kind>(app: &App, new_job: NewJob<K>, wait: Wait, key: IdempotencyKey) -> Result<Response> {
    let time_limit = wait.time_limit()?.unwrap_or_default();
    respond(app, app.queue.submit_and_wait(new_job, key.0, time_limit).await?).await
}

/// Answers with the job as it stands, or waits as [`submit`] does.
pub async fn read(app: &App, job: Job, wait: Wait) -> Result<Response> {
    match wait.time_limit()? {
        Some(time_limit) => {
            respond(app, Outcome { job: app.queue.wait(&job.id, time_limit).await?, output: None }).await
        }
        None => answer(app, job).await,
    }
}

/// The job with its result. A detection's is its case.
pub async fn answer(app: &App, job: Job) -> Result<Response> {
    if job.kind == Detect::NAME && job.status == Status::Succeeded {
        let around = Envelope::of(job.clone())?;
        return cases::load(app, &job, None, |case| around.with_case(&case)).await;
    }
    if job.kind == Scoring::NAME && job.status == Status::Succeeded {
        let result = outputs::download(&app.store, &job.id, scoring::RESULT).await?;
        return Ok(Envelope::of(job)?.with_download(result));
    }
    Ok(Json(JobView { result: app.queue.result(&job).await?, ..JobView::without_result(job) }).into_response())
}

/// The case's version goes in `ETag`, for `If-Match`.
pub async fn answer_with_case(app: &App, job: Job, case: Case) -> Result<Response> {
    let around = Envelope::of(job)?;
    app.interactive.run(move || around.with_case(&case)).await
}

/// The JSON of a job before and after its result, so that a large result is written just once.
struct Envelope {
    before: String,
    after: String,
}

impl Envelope {
    fn of(job: Job) -> Result<Self> {
        const FIELD: &str = r#""result":"#;
        let view = to_json(&JobView::without_result(job))?;
        // No text of a caller's can match, since its quotes are escaped.
        let (before, after) =
            view.split_once(&format!("{FIELD}null")).ok_or_else(|| Error::internal("a job has no result"))?;
        Ok(Self { before: before.to_owned() + FIELD, after: after.into() })
    }

    fn with_case(self, case: &Case) -> Result<Response> {
        const USUAL_BYTES: usize = 80 << 10;
        let mut json = Vec::with_capacity(USUAL_BYTES);
        json.extend(self.before.bytes());
        serde_json::to_writer(&mut json, case).map_err(Error::internal)?;
        json.extend(self.after.bytes());
        Ok(([(CONTENT_TYPE, "application/json"), (ETAG, &format!("\"{}\"", case.version()))], json).into_response())
    }

    fn with_download(self, result: Download) -> Response {
        let length = (self.before.len() + self.after.len()) as u64 + result.length;
        let [before, after] = [self.before, self.after].map(|text| stream::iter([Ok(text.into())]));
        let whole = Download { length, pieces: before.chain(result.pieces).chain(after).boxed() };
        ([(CONTENT_TYPE, "application/json")], whole).into_response()
    }
}

/// The file is named by the job, so that no header holds anything of the patient.
pub fn file(job: &Job, name: &str, media_type: &str, bytes: Vec<u8>) -> Response {
    let disposition = format!("inline; filename=\"{}-{name}\"", job.id);
    ([(CONTENT_TYPE, media_type), (CONTENT_DISPOSITION, &disposition)], bytes).into_response()
}

async fn respond(app: &App, Outcome { job, output }: Outcome) -> Result<Response> {
    let location = [(LOCATION, format!("/v1/jobs/{}", job.id))];
    if let Some(error) = job.failure() {
        return Ok((location, Problem::of_job(error, &job.id)).into_response());
    }
    let status = if job.status.is_finished() { StatusCode::OK } else { StatusCode::ACCEPTED };
    let body = match output.and_then(|output| output.downcast::<FirstRevision>().ok()) {
        Some(first) => {
            let around = Envelope::of(job)?;
            let analyses = app.analyses.clone();
            app.interactive.run(move || around.with_case(&first.into_case(&analyses)?)).await?
        }
        None => answer(app, job).await?,
    };
    Ok((status, location, body).into_response())
}

#[derive(Serialize, ToSchema)]
#[schema(as = Job)]
pub struct JobView {
    pub id: String,
    #[schema(example = "detection")]
    pub kind: String,
    pub status: Status,
    /// The caller's own label.
    pub reference: Option<String>,
    /// The name of the uploaded file.
    pub file: Option<String>,
    /// The id of the batch that it came in.
    pub batch: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub started_at: Option<Timestamp>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub finished_at: Option<Timestamp>,
    /// Null until the job has succeeded, and in lists.
    #[schema(value_type = Option<JobResult>)]
    pub result: Option<Box<RawValue>>,
    /// Why the job failed or was canceled.
    pub error: Option<Problem>,
}

impl JobView {
    pub fn without_result(job: Job) -> Self {
        Self {
            error: job.failure().map(|error| Problem::of_job(error, &job.id)),
            id: job.id,
            kind: job.kind,
            status: job.status,
            reference: job.reference,
            file: job.file,
            batch: job.batch_id,
            created_at: time(job.created_at),
            started_at: job.started_at.map(time),
            finished_at: job.finished_at.map(time),
            result: None,
        }
    }
}

/// What a job of each kind gives.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum JobResult {
    Detection(Box<Case>),
    Correspondence(Box<Correspondence>),
    Superimposition(Box<superimposition::Output>),
    Adaptation(Box<adaptation::Output>),
    Score(Box<scoring::Output>),
    Submission(Box<SubmissionReport>),
}

impl JobResult {
    /// Each kind of job, with the name of its result's schema.
    pub fn schema_names() -> [(&'static str, Cow<'static, str>); KINDS.len()] {
        [
            (Detect::NAME, Case::name()),
            (Correspond::NAME, Correspondence::name()),
            (Superimpose::NAME, superimposition::Output::name()),
            (Adapt::NAME, adaptation::Output::name()),
            (Scoring::NAME, scoring::Output::name()),
            (ScoreSubmission::NAME, SubmissionReport::name()),
        ]
    }
}

/// The answers of [`submit`], for the OpenAPI document.
#[derive(IntoResponses)]
pub enum Started {
    /// The job succeeded within `wait`
    #[response(status = 200)]
    Succeeded(JobView),
    /// The job is stored, and will run even after a crash
    #[response(status = 202, headers(("Location" = String, description = "Where to read the job")))]
    Accepted(JobView),
}

#[derive(Clone, Copy, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Wait {
    /// Seconds to wait for the job to end.
    #[param(minimum = 0, maximum = 60)]
    wait: Option<f64>,
}

impl Wait {
    pub const FIELD: Field = Field::Text("wait");

    pub fn from_form(form: &mut Form) -> Result<Self> {
        Ok(Self { wait: form.parse("wait")? })
    }

    pub fn time_limit(self) -> Result<Option<Duration>> {
        match self.wait {
            None | Some(0.0) => Ok(None),
            Some(seconds @ 0.0..=60.0) => Ok(Some(Duration::from_secs_f64(seconds))),
            Some(_) => Err(Error::new(Code::InvalidField, "wait: give a number of seconds from 0 to 60")),
        }
    }
}

#[derive(IntoParams)]
#[into_params(names("Idempotency-Key"), parameter_in = Header)]
pub struct IdempotencyKey(
    /// Any text of yours, such as a UUID. Sending it again with the same fields and files gives the first job.
    #[param(nullable = false, max_length = 255)]
    pub Option<String>,
);

impl FromRequestParts<App> for IdempotencyKey {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self> {
        let Some(value) = parts.headers.get("idempotency-key") else { return Ok(Self(None)) };
        // The header's draft standard puts the key in quotes, and most clients don't.
        match value.to_str().map(|key| key.trim_matches('"')) {
            Ok(key) if (1..=255).contains(&key.len()) => Ok(Self(Some(key.into()))),
            _ => Err(Error::new(Code::InvalidField, "Idempotency-Key: give 1 to 255 ASCII characters, such as a UUID")),
        }
    }
}
