//! Submission jobs: a team's file in, its sums for the leaderboard out. They have no owner, so only admins see them
//! as jobs; a team reads its own through its phase.

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use tokio::sync::Semaphore;
use utoipa::ToSchema;

use super::scoring::{SUBMISSION, named_bytes};
use super::{HiddenTruth, Phase, Quota, Tally};
use crate::error::{Error, Result};
use crate::queue::drawing::inputs_of;
use crate::queue::{Context, Kind, Pool, StopFlag};
use crate::score::{Comparison, Hint, MeasurementScore, Score};
use crate::store::challenges::scores::{self, ScoreRow};
use crate::store::challenges::{phases, submissions};
use crate::store::inputs::{self, Input};
use crate::store::jobs::Job;
use crate::store::json::from_json;
use crate::store::{Connection, time};

pub struct ScoreSubmission;

#[derive(Serialize, Deserialize)]
pub struct Options {
    pub phase_id: String,
    pub team_id: String,
    pub team: String,
}

#[derive(Serialize)]
pub struct Output {
    #[serde(skip)]
    score: ScoreRow,
}

/// The whole score of a team's submission, which only the organiser sees.
#[derive(Serialize, ToSchema)]
pub struct SubmissionReport {
    pub challenge: String,
    pub phase: String,
    pub team: String,
    #[serde(flatten)]
    pub score: Score,
    /// The agreement in each measurement that the points allow.
    pub per_measurement: Vec<MeasurementScore>,
    /// Likely causes of large errors.
    pub hints: Vec<Hint>,
}

impl Kind for ScoreSubmission {
    const NAME: &'static str = "submission";
    type Options = Options;
    type Output = Output;

    fn sender(options: &Options) -> Option<&str> {
        Some(&options.team_id)
    }

    async fn admit(db: &mut Connection, job: &Job, options: &Options) -> Result<()> {
        // So that simultaneous submissions each count those before them.
        phases::lock(db, &options.phase_id).await?;
        let phase = Phase::get(&mut *db, &options.phase_id).await?;
        let at = time(job.created_at);
        phase.require_admitted(&options.team)?;
        phase.require_open(at)?;
        Quota::of(&mut *db, &phase, &options.team_id, at).await?.require_some()?;
        submissions::insert(db, job, &phase.id, &options.team_id).await
    }

    async fn run(context: &Context, _: &Job, options: Options, inputs: Vec<Input>, _: StopFlag) -> Result<Output> {
        let Options { phase_id, team_id, .. } = options;
        let tally = |comparison: Comparison, phase| Tally::row(&comparison.errors(), &phase, team_id);
        Ok(Output { score: compare(context, &context.workers, &phase_id, inputs, tally).await? })
    }

    async fn save(db: &mut Connection, job: &Job, output: &Output) -> Result<()> {
        scores::save(db, &job.id, &output.score).await
    }

    /// Worked out when asked for, since few of a challenge's submissions ever are.
    async fn load(context: &Context, job: &Job, _: &str) -> Result<Box<RawValue>> {
        let Options { phase_id, team, .. } = from_json(&job.options)?;
        let analyses = context.analyses.clone();
        let report = move |comparison: Comparison, Phase { challenge, slug: phase, .. }| {
            let score = comparison.score()?;
            let hints = comparison.hints();
            let per_measurement = comparison.per_measurement(&analyses);
            to_raw_value(&SubmissionReport { challenge, phase, team, score, per_measurement, hints })
                .map_err(Error::internal)
        };
        // One truth in memory at a time, however many ask.
        static TURN: Semaphore = Semaphore::const_new(1);
        let _turn = TURN.acquire().await.map_err(Error::internal)?;
        compare(context, &context.drawing, &phase_id, inputs_of(context, &[&job.id]).await?, report).await
    }
}

async fn compare<T: Send + 'static>(
    context: &Context,
    pool: &Pool,
    phase_id: &str,
    inputs: Vec<Input>,
    then: impl FnOnce(Comparison, Phase) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (phase, truth) = loop {
        let phase = Phase::get(&context.store.reader, phase_id).await?;
        let truth = phases::truth(&context.store, phase_id).await?;
        // A correction between the two reads would pair one edition's landmarks with another's points.
        if Phase::get(&context.store.reader, phase_id).await?.edition == phase.edition {
            break (phase, truth);
        }
    };
    let work = move || {
        let truth = from_json::<HiddenTruth>(&truth)?;
        let found = named_bytes(inputs::named(&inputs, SUBMISSION)?).read()?;
        then(truth.compare(found, &phase)?, phase)
    };
    pool.run(work).await
}
