use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::PhaseScope;
use crate::api::job::JobView;
use crate::api::{App, Problem};
use crate::challenge::{Tally, TeamResult};
use crate::error::{Code, Error, Result};
use crate::store::challenges::submissions::{self, Filter, Submission};
use crate::store::jobs::Status;
use crate::store::json::from_json;

/// A submission's job as its team sees it.
#[derive(Serialize, ToSchema)]
#[schema(as = TeamSubmission)]
pub struct SubmissionView {
    pub id: String,
    /// Always `submission`.
    kind: String,
    pub status: Status,
    team: String,
    /// The team's own label.
    reference: Option<String>,
    /// The name of the uploaded file.
    file: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
    /// The organiser's reason, if the submission is withdrawn.
    withdrawn: Option<String>,
    /// Null until it is scored.
    result: Option<TeamResult>,
    /// Why it has no score.
    pub error: Option<Problem>,
}

impl SubmissionView {
    /// Another team's is not found, so that nobody learns which ids exist.
    pub async fn load(app: &App, scope: &PhaseScope, id: &str) -> Result<Self> {
        let team_id = scope.viewer.member()?.map(|team| team.id.as_str());
        let found =
            submissions::list(&app.store, &scope.phase.id, &Filter { id: Some(id), team_id, before: None }, 1).await?;
        let unknown = || format!("there is no such submission: GET {}/submissions lists yours", scope.phase.path());
        Self::new(found.into_iter().next().ok_or_else(|| Error::new(Code::NotFound, unknown()))?, scope)
    }

    pub fn new(Submission { job, team, withdrawn, tally }: Submission, scope: &PhaseScope) -> Result<Self> {
        let figures = |tally: Tally| scope.phase.shows_scores_to(&scope.viewer).then(|| tally.figures());
        let result = tally.map(|json| from_json(&json).map(figures).map(TeamResult::new)).transpose()?;
        // The job saw the truth, so its own words are for the organiser.
        let reason = |error: Error| match error.code {
            _ if scope.viewer.is_organiser() => error,
            Code::Canceled => Error::new(error.code, "the organiser canceled its scoring"),
            Code::InvalidLandmarks => {
                Error::new(error.code, "the phase's images or landmarks changed: see the template")
            }
            code => Error::new(code, "a fault in the server kept it from being scored: tell the organiser"),
        };
        let error = job.failure().map(reason).map(Problem::from);
        let JobView { id, kind, status, reference, file, created_at, .. } = JobView::without_result(job);
        Ok(Self { id, kind, status, team, reference, file, created_at, withdrawn, result, error })
    }
}
