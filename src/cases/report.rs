//! A case's PDF, under the name of the practice whose film it is.

use super::{Case, load, with_film};
use crate::error::Result;
use crate::queue::Context;
use crate::report::{Layout, Practice, ReportDetails, report_pdf};
use crate::store::jobs::Job;
use crate::store::practices::{self, PracticeRow};

/// Of a revision, by default the current one. A layout that names no analyses takes the practice's.
pub async fn report(context: &Context, job: &Job, revision: Option<u32>, layout: Layout) -> Result<Vec<u8>> {
    report_of(context, job, load(context, job, revision, Ok).await?, layout).await
}

pub(super) async fn report_of(context: &Context, job: &Job, case: Case, mut layout: Layout) -> Result<Vec<u8>> {
    let Case { measured, patient, note, revision, approval } = case;
    let practice = practices::get(&context.store, job.owner.as_deref()).await?;
    if layout.analyses.is_empty() {
        // A revision that was signed earlier may lack some of them.
        let has = |name: &String| name == "all" || measured.analyses.iter().any(|analysis| analysis.name == *name);
        layout.analyses = practice.analysis_names().into_iter().filter(has).collect();
    }
    let labels: Vec<_> = [&job.reference, &job.file].into_iter().flatten().cloned().collect();
    let needs_film = !layout.without_film;
    let details = ReportDetails {
        film_label: (!labels.is_empty()).then(|| labels.join(" · ")),
        revision: Some(revision),
        approval,
        note,
        practice: practice.into(),
        layout,
        known_landmarks: context.analyses.landmarks.all().to_vec(),
    };
    match needs_film {
        true => {
            with_film(context, job, move |film| report_pdf(&measured, Some(&film.pyramid), &patient, &details)).await
        }
        false => context.drawing.run(move || report_pdf(&measured, None, &patient, &details)).await,
    }
}

impl From<PracticeRow> for Practice {
    fn from(PracticeRow { name, logo, .. }: PracticeRow) -> Self {
        Self { name, logo }
    }
}
