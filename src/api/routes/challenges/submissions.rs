use std::time::Duration;

use axum::Json;
use axum::extract::{Path, Query, Request, State};
use axum::http::StatusCode;
use axum::http::header::LOCATION;
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::PhaseScope;
use super::scope::{PhasePath, SubmissionPath};
use super::submission_view::SubmissionView;
use crate::api::App;
use crate::api::form::{Field, FileBytes, Form};
use crate::api::job::{IdempotencyKey, Wait};
use crate::challenge::scoring::{SUBMISSION, named_bytes};
use crate::challenge::submission::{Options, ScoreSubmission};
use crate::challenge::{Phase, Quota, Template, teams};
use crate::error::{Code, Error, Result};
use crate::queue::NewJob;
use crate::store::challenges::submissions::{self, Filter};
use crate::store::inputs::Input;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(create_submission, list_submissions)).routes(routes!(get_submission))
}

const FIELDS: &[Field] = &[Field::File(SUBMISSION), Field::Text("validate"), Field::Text("reference"), Wait::FIELD];

/// Submit a file, or check it for free
///
/// A file that is refused uses up no quota.
#[utoipa::path(
    post, path = "/v1/challenges/{slug}/phases/{phase}/submissions", tag = "challenges",
    params(PhasePath, Wait, IdempotencyKey, ("validate" = Option<bool>, Query, description = "Only check the file's form")),
    request_body(content = SubmissionForm, content_type = "multipart/form-data"),
    responses(
        (status = 200, description = "Scored within `wait`; with `validate`, `{\"valid\": true}`", body = SubmissionView),
        (status = 202, description = "Stored, and to be read at `Location`", body = SubmissionView),
    ),
)]
async fn create_submission(
    State(app): State<App>,
    scope: PhaseScope,
    key: IdempotencyKey,
    request: Request,
) -> Result<Response> {
    scope.require_participant()?;
    let mut form = Form::read(&app, request, FIELDS).await?;
    let time_limit = Wait::from_form(&mut form)?.time_limit()?;
    let file = form.file(SUBMISSION)?;
    if form.parse("validate")? == Some(true) {
        check(&app, &scope.phase, file).await?;
        return Ok(Json(serde_json::json!({ "valid": true })).into_response());
    }
    let no_team = "an admin key belongs to no team: submit with a team's key, or add ?validate=true";
    let team = scope.viewer.member()?.ok_or_else(|| Error::new(Code::Forbidden, no_team))?;
    // Refusing early spares reading the file; the job's admission checks both again. A request with an idempotency key
    // may repeat one that was admitted, so it is not refused here.
    if key.0.is_none() {
        scope.phase.require_open(Timestamp::now())?;
        Quota::of(&app.store.reader, &scope.phase, &team.id, Timestamp::now()).await?.require_some()?;
    }

    let inputs = vec![check(&app, &scope.phase, file).await?];
    let options = Options { phase_id: scope.phase.id.clone(), team_id: team.id.clone(), team: team.name.clone() };
    let submission = NewJob::<ScoreSubmission> { owner: None, reference: form.text("reference"), options, inputs };
    let job = app.queue.submit(submission, key.0).await?;
    outcome(&app, scope, &job.id, time_limit).await
}

/// Read a submission
#[utoipa::path(
    get, path = "/v1/challenges/{slug}/phases/{phase}/submissions/{id}", tag = "challenges",
    params(PhasePath, SubmissionPath, Wait),
    responses(
        (status = 200, description = "The submission", body = SubmissionView),
        (status = 202, description = "It was not scored within `wait`", body = SubmissionView),
    ),
)]
async fn get_submission(
    State(app): State<App>,
    scope: PhaseScope,
    Path(SubmissionPath { id }): Path<SubmissionPath>,
    Query(wait): Query<Wait>,
) -> Result<Response> {
    let view = SubmissionView::load(&app, &scope, &id).await?;
    match wait.time_limit()? {
        None => Ok(Json(view).into_response()),
        time_limit => outcome(&app, scope, &id, time_limit).await,
    }
}

/// List submissions
///
/// Newest first: a team's own, or all for the organiser.
#[utoipa::path(
    get, path = "/v1/challenges/{slug}/phases/{phase}/submissions", tag = "challenges", params(PhasePath, ListQuery),
    responses((status = 200, description = "One page", body = SubmissionPage)),
)]
async fn list_submissions(
    State(app): State<App>,
    scope: PhaseScope,
    Query(query): Query<ListQuery>,
) -> Result<Json<SubmissionPage>> {
    const PAGE: usize = 500;
    let team_id = match (scope.viewer.member()?, &query.team) {
        (Some(own), _) => Some(own.id.clone()),
        (None, Some(name)) => Some(teams::get(&app.store.reader, &scope.challenge.slug, name).await?.id),
        (None, None) => None,
    };
    let filter = Filter { id: None, team_id: team_id.as_deref(), before: query.cursor.as_deref() };
    let found = submissions::list(&app.store, &scope.phase.id, &filter, PAGE as u32 + 1).await?;
    let next_cursor = found.get(PAGE).map(|_| found[PAGE - 1].job.id.clone());
    let views = move || found.into_iter().take(PAGE).map(|found| SubmissionView::new(found, &scope)).collect();
    Ok(Json(SubmissionPage { submissions: app.interactive.run(views).await?, next_cursor }))
}

/// Gives the file back if its form is right.
async fn check(app: &App, phase: &Phase, file: Input) -> Result<Input> {
    // Checks are free, so they must never take every interactive thread.
    static TURN: Semaphore = Semaphore::const_new(1);
    let template = Template::load(&app.store.reader, phase).await?;
    let _turn = TURN.acquire().await.map_err(Error::internal)?;
    app.interactive.run(move || template.check(&named_bytes(&file).read()?).map(|()| file)).await
}

/// Answers as a job's routes do.
async fn outcome(app: &App, mut scope: PhaseScope, id: &str, time_limit: Option<Duration>) -> Result<Response> {
    if let Some(time_limit) = time_limit {
        app.queue.wait(id, time_limit).await?;
    }
    // The board may have been hidden while the file was arriving or waiting.
    scope.phase = Phase::get(&app.store.reader, &scope.phase.id).await?;
    let view = SubmissionView::load(app, &scope, id).await?;
    let location = [(LOCATION, format!("{}/submissions/{id}", scope.phase.path()))];
    Ok(match (time_limit, &view.error) {
        (Some(_), Some(problem)) => (location, problem.clone()).into_response(),
        (Some(_), None) if view.status.is_finished() => (location, Json(view)).into_response(),
        _ => (StatusCode::ACCEPTED, location, Json(view)).into_response(),
    })
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct ListQuery {
    /// For the organiser: only this team's, by name or id.
    team: Option<String>,
    /// The `next_cursor` of the page before.
    cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct SubmissionPage {
    /// At most 500.
    submissions: Vec<SubmissionView>,
    /// Null on the last page.
    next_cursor: Option<String>,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "describes the form in the OpenAPI document")]
struct SubmissionForm {
    /// Every point of the template, in any landmark format.
    #[schema(value_type = String, format = Binary)]
    submission: FileBytes,
    /// Your own label for it.
    #[schema(example = "")]
    reference: Option<String>,
}
