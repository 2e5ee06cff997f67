//! Correcting a case. A write holds only if the case is still as it was read, and is otherwise tried again.

use std::sync::Arc;

use super::case::{Revision, snapshot};
use super::detection::FirstRevision;
use super::{Case, Expected, Options, stored, with_film};
use crate::analysis::Analyses;
use crate::error::{Code, Error, Result};
use crate::imaging::Film;
use crate::queue::Context;
use crate::store::cases::revisions::{self, RevisionRow};
use crate::store::cases::{self, Snapshot, transfers};
use crate::store::events::{Actor, EventType, NewEvent};
use crate::store::jobs::{self, Job};
use crate::store::json::from_json;
use crate::tracing::{Calibration, Origin, PatientEdits, PointEdits, Record};

pub enum Edit {
    Points(PointEdits),
    Scale(Calibration),
    Patient(PatientEdits),
    Note(String),
    /// Brings back a revision's points, outlines and scale. The patient's details stay, since they were changed to right them.
    Restore(u32),
    WithdrawApproval,
}

const MAX_REVISIONS: u32 = 5000;

/// Adds a revision, unless nothing changes, and gives the job and the case as this edit left them.
pub async fn edit(
    context: &Context,
    mut job: Job,
    edit: Edit,
    actor: &Actor,
    expected: &Expected,
) -> Result<(Job, Case)> {
    let edit = Arc::new(edit);
    let mut film: Option<Arc<Film>> = None;
    loop {
        let start = Start::find(context, &job, &edit).await?;
        let work = {
            let edit = edit.clone();
            let actor = actor.clone();
            let expected = expected.clone();
            let analyses = context.analyses.clone();
            let film = film.clone();
            move || {
                let first = start.unsaved().map(|record| FirstRevision::of(record.clone(), &actor)).transpose()?;
                let (current, restored) = start.read()?;
                let from = current.version();
                expected.check(from.into())?;
                let (latest, row) = match apply(&current, &edit, restored, &analyses)? {
                    Some((mut next, change)) => {
                        if matches!(*edit, Edit::Points(_)) && next.record.lacks_outlines() {
                            let Some(film) = film else { return Ok(None) };
                            next.record.trace_outlines(&film);
                        }
                        let row = stored::revision_row(next.number, &next.record, &actor, change)?;
                        (next, Some(row))
                    }
                    None => (current, None),
                };
                Ok(Some((from, first, row, latest.case(&analyses)?)))
            }
        };
        let Some((from, first, row, case)) = context.interactive.run(work).await? else {
            // Only the edit that completes a tracing by hand needs the film, so it is read once that is known.
            film = Some(with_film(context, &job, Ok).await?.into());
            continue;
        };
        if first.is_none() && row.is_none() {
            return Ok((job, case));
        }
        if write(context, &job, actor, first.as_ref(), row.as_ref(), [from.into(), case.version().into()]).await? {
            return Ok((Job { status: jobs::Status::Succeeded, error: None, ..job }, case));
        }
        job = jobs::get(&context.store, &job.id).await?;
    }
}

/// What [`edit`] would give, under the current revision's number. Nothing is stored.
pub async fn preview(context: &Context, job: &Job, edits: PointEdits) -> Result<Case> {
    let current = snapshot(&context.store, job, None).await?;
    let analyses = context.analyses.clone();
    let work = move || {
        let current = Revision::read(current)?;
        match apply(&current, &Edit::Points(edits), None, &analyses)? {
            Some((next, _)) => Revision { number: current.number, ..next }.case(&analyses),
            None => current.case(&analyses),
        }
    };
    context.interactive.run(work).await
}

/// False if someone else's change came first.
async fn write(
    context: &Context,
    job: &Job,
    actor: &Actor,
    first: Option<&FirstRevision>,
    next: Option<&RevisionRow>,
    states: [cases::State; 2],
) -> Result<bool> {
    let id = &job.id;
    let mut db = context.store.write().await?;
    if let Some(first) = first {
        if !first.write(&mut db, id).await? {
            return Ok(false);
        }
        cases::mark_traced(&mut db, id).await?;
    }
    if let Some(next) = next {
        if !cases::advance(&mut db, id, states, &next.details, next.created_at).await? {
            return Ok(false);
        }
        revisions::insert(&mut db, id, next).await?;
        if states[0].approved {
            transfers::call_off(&mut db, id).await?;
        }
    }
    NewEvent::new(EventType::Changed, job, actor).of_revision(next.map_or(0, |row| row.number)).insert(&mut db).await?;
    db.commit().await?;
    Ok(true)
}

/// What an edit starts from.
enum Start {
    /// The current revision, and the one to restore.
    Stored(Box<(Snapshot, Option<Snapshot>)>),
    /// Points are placed on a film that the detector refused, so the case first gets a revision with none.
    Refused(Box<Record>),
}

impl Start {
    async fn find(context: &Context, job: &Job, edit: &Edit) -> Result<Self> {
        let traceable = [
            Code::NotLateralSkull,
            Code::SeveralHeads,
            Code::SkewedPhoto,
            Code::UnlikeTrainingFilms,
            Code::ImageTooSmall,
            Code::InvalidSpacing,
        ];
        if let (Edit::Points(_), Some(refusal)) = (edit, job.failure().filter(|error| traceable.contains(&error.code)))
        {
            let options: Options = from_json(&job.options)?;
            let population = options.population(context, job).await?;
            let begin = move |film| Record::of_refused(&film, options.spacing, &options.details()?, &refusal);
            return Ok(Self::Refused(Record { population, ..with_film(context, job, begin).await? }.into()));
        }
        let current = snapshot(&context.store, job, None).await?;
        let restored = match edit {
            Edit::Restore(number) => Some(snapshot(&context.store, job, Some(*number)).await?),
            _ => None,
        };
        Ok(Self::Stored((current, restored).into()))
    }

    fn unsaved(&self) -> Option<&Record> {
        if let Self::Refused(record) = self { Some(record) } else { None }
    }

    fn read(self) -> Result<(Revision, Option<Record>)> {
        match self {
            Self::Refused(record) => Ok((Revision { number: 0, record: *record, approval: None }, None)),
            Self::Stored(snapshots) => {
                let (current, restored) = *snapshots;
                Ok((Revision::read(current)?, restored.map(Revision::read).transpose()?.map(|old| old.record)))
            }
        }
    }
}

/// The next revision and its change in words, or `None` if nothing changes. A restoration always counts, which gives
/// a way to measure an approved film with new norms.
fn apply(
    current: &Revision,
    edit: &Edit,
    restored: Option<Record>,
    analyses: &Analyses,
) -> Result<Option<(Revision, String)>> {
    let mut record = current.record.clone();
    if let Some(Record { points, removed, outlines, scale, .. }) = restored {
        record = Record { points, removed, outlines, scale, ..record };
    }
    let change = match edit {
        Edit::Points(edits) => {
            let symbols = record.edit_points(edits, analyses)?;
            let confirmed =
                |symbol: &String| record.point(symbol).is_some_and(|point| point.origin == Origin::Confirmed);
            format!("{} {}", if symbols.iter().all(confirmed) { "Confirmed" } else { "Edited" }, symbols.join(", "))
        }
        Edit::Scale(calibration) => record.calibrate(*calibration).map(|()| "Set the scale".into())?,
        Edit::Patient(edits) => {
            record.edit_patient(edits)?;
            edits.population.iter().try_for_each(|population| record.set_population(population, analyses))?;
            let edited = record.patient != current.record.patient || record.population != current.record.population;
            match (edited, record.confirmed_patient != current.record.confirmed_patient) {
                (true, true) => "Edited the patient's details, and confirmed whose film it is".into(),
                (true, false) => "Edited the patient's details".into(),
                (false, _) => "Confirmed whose film it is".into(),
            }
        }
        Edit::Note(note) => record.set_note(note).map(|()| "Edited the note".into())?,
        Edit::Restore(number) => format!("Restored revision {number}"),
        Edit::WithdrawApproval if current.approval.is_some() => "Withdrew the approval".into(),
        Edit::WithdrawApproval => return Err(Error::new(Code::Conflict, "the current revision is a draft already")),
    };
    if record == current.record && !matches!(edit, Edit::Restore(_) | Edit::WithdrawApproval) {
        return Ok(None);
    }
    if current.number >= MAX_REVISIONS {
        let cure = "upload the film again, with its landmarks";
        return Err(Error::new(Code::TooLarge, format!("a film may have {MAX_REVISIONS} revisions: {cure}")));
    }
    Ok(Some((Revision { number: current.number + 1, record, approval: None }, change)))
}
