//! Making cases of the first release's detections, whose record was their job's row.
//!
//! A detection's old rows go in the transaction that writes its new ones, so the work can be cut short at any moment,
//! and several processes may do it at once.

use std::cell::OnceCell;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::detection::describe_film;
use super::{Options, stored};
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::imaging;
use crate::queue::Context;
use crate::store::cases::films::{self, FilmRow};
use crate::store::cases::legacy::{self, LandmarkRow, Rows};
use crate::store::cases::revisions::{self, ApprovalRow, RevisionRow};
use crate::store::cases::{self, Details, State};
use crate::store::events::Actor;
use crate::store::jobs::Job;
use crate::store::json::{from_json, to_json};
use crate::store::{Connection, inputs};
use crate::tracing::{Detection, Ellipse, FilmFacts, Origin, Record, RecordedPoint};

/// Must end before the process serves a request or runs a job. With nothing to do, it costs one query.
pub async fn upgrade(context: &Context) -> Result<()> {
    let store = &context.store;
    let mut done = 0;
    loop {
        let jobs = legacy::waiting(store, 32).await?;
        if jobs.is_empty() {
            return if done > 0 { store.empty_log().await } else { Ok(()) };
        }
        let read = |job: Job| async move {
            let about = format!("upgrading the detection {}", job.id);
            let work = async {
                let rows = legacy::rows(store, &job.id).await?;
                let file = inputs::find(store, &job.id, 0).await?;
                context.interactive.run(move || Upgraded::of(job, rows, file)).await
            };
            work.await.map_err(|error| error.about(about))
        };
        let batch: Vec<_> = stream::iter(jobs).map(read).buffered(4).try_collect().await?;
        let mut db = store.write().await?;
        for case in &batch {
            case.write(&mut db).await?;
        }
        db.commit().await?;
        if done % 1024 == 0 {
            ::tracing::info!(
                done,
                "upgrading the stored films; this may be interrupted, and goes on at the next start"
            );
        }
        done += batch.len();
    }
}

struct Upgraded {
    id: String,
    options: String,
    details: Details,
    film: FilmRow,
    revisions: Vec<RevisionRow>,
    approvals: Vec<ApprovalRow>,
}

impl Upgraded {
    fn of(job: Job, rows: Rows, file: Option<Bytes>) -> Result<Self> {
        let (mut film, mut facts) = file.as_deref().map(describe_film).transpose()?.unwrap_or_default();
        film.sha256 = file.as_ref().map(|bytes| hex::encode(Sha256::digest(bytes)));
        let mut options: Options = from_json(&job.options)?;
        // That release let a request overrule the film, so one that still waits must not now be refused.
        options.use_own_details = options.details()?.resolve(&facts.patient).is_err();
        let mut details = stored::details(&options.details()?.resolve(&facts.patient)?);

        let old = rows.earlier_revisions.iter().chain(&job.result).map(|json| from_json(json));
        let old: Vec<OldRevision> = old.collect::<Result<_>>()?;
        let mut records: Vec<Record> = Vec::new();
        let decoded = OnceCell::new();
        let mut revisions = Vec::new();
        let mut approvals = Vec::new();
        for revision in old {
            let mut record = revision.record(&rows.landmarks, &records, &mut facts)?;
            record.outlines = records.last().map(|earlier| earlier.outlines.clone()).unwrap_or_default();
            if record.lacks_outlines()
                && let Some(Ok(film)) = decoded.get_or_init(|| file.as_deref().map(imaging::decode))
            {
                // That release had no N', so no point is derived, and the landmarks stay those that were signed.
                record.trace_outlines(film);
            }
            let OldRevision { number, created_at, editor, change, approval, .. } = revision;
            let editor = if number == 0 { options.uploader(&job) } else { editor.into() };
            let row = stored::revision_row(number, &record, &editor, change)?;
            details = row.details.clone();
            revisions.push(RevisionRow { created_at: created_at.as_millisecond(), ..row });
            records.push(record);
            let signed = rows.signed.iter().find(|(signed, _)| *signed == i64::from(number));
            if let Some(((OldApproval { by, at }, signer), (_, result))) = approval.zip(signed) {
                approvals.push(ApprovalRow {
                    revision: number,
                    signed_by: by,
                    signed_at: at.as_millisecond(),
                    author: signer.into(),
                    contents: stored::signed_from_legacy(result)?,
                });
            }
        }
        film.facts = stored::film(&facts)?;
        Ok(Self { id: job.id, options: to_json(&options)?, details, film, revisions, approvals })
    }

    async fn write(&self, db: &mut Connection) -> Result<()> {
        if !legacy::retire(db, &self.id, &self.options).await? {
            return Ok(());
        }
        cases::insert(db, &self.id, &self.details).await?;
        films::insert(db, &self.id, &self.film).await?;
        let Some(last) = self.revisions.last() else { return Ok(()) };
        for revision in &self.revisions {
            revisions::insert(db, &self.id, revision).await?;
        }
        for approval in &self.approvals {
            revisions::insert_approval(db, &self.id, approval).await?;
        }
        let approval = self.approvals.last().filter(|approval| approval.revision == last.number);
        let state = State { revision: Some(last.number), approved: approval.is_some() };
        let updated_at = approval.map_or(last.created_at, |approval| approval.signed_at);
        match cases::advance(db, &self.id, [State::default(), state], &self.details, updated_at).await? {
            true => Ok(()),
            false => Err(Error::internal("a case changed while it was being made")),
        }
    }
}

#[derive(Deserialize)]
struct OldRevision {
    number: u32,
    created_at: Timestamp,
    editor: OldEditor,
    change: String,
    /// A result of that release, with its landmarks left out.
    detection: Detection,
    patient: Details,
    approval: Option<(OldApproval, OldEditor)>,
}

#[derive(Deserialize)]
struct OldEditor {
    key: Option<String>,
    link: bool,
}

impl From<OldEditor> for Actor {
    fn from(OldEditor { key, link }: OldEditor) -> Self {
        Self { user: None, key, link }
    }
}

#[derive(Deserialize)]
struct OldApproval {
    by: String,
    at: Timestamp,
}

impl OldRevision {
    /// The first revision also completes `facts`. Only its warnings are read, since later ones were patched.
    fn record(&self, landmarks: &[LandmarkRow], earlier: &[Record], facts: &mut FilmFacts) -> Result<Record> {
        let mut record = Record::from(self.detection.clone());
        match earlier.first() {
            Some(first) => record.detector = first.detector.clone(),
            None => {
                let seen = &record.film;
                if facts.scales.tagged().is_none() {
                    facts.scales = seen.scales;
                }
                facts.scales.ruler = seen.scales.ruler;
                facts.size = seen.size;
                facts.pixel_aspect = seen.pixel_aspect;
            }
        }
        let restored = self.change.strip_prefix("Restored revision ").and_then(|number| number.parse().ok());
        let before = restored.map_or(earlier.last(), |number: usize| earlier.get(number));
        let number = i64::from(self.number);
        let rows = &landmarks[landmarks.partition_point(|row| row.revision < number)..];
        let rows = rows.iter().take_while(|row| row.revision == number);
        record.points = rows.map(|row| point(row, record.detector.model.is_some(), before)).collect();
        Ok(Record { patient: stored::patient(self.patient.clone())?, ..record })
    }
}

/// That release kept no origins, but they follow from how each point differs from the revision `before`.
fn point(row: &LandmarkRow, by_model: bool, before: Option<&Record>) -> RecordedPoint {
    let at = Point::new(row.x, row.y);
    let axes = row.semi_major_px.zip(row.semi_minor_px).zip(row.angle_deg);
    let ellipse95 =
        axes.map(|((semi_major_px, semi_minor_px), angle_deg)| Ellipse { semi_major_px, semi_minor_px, angle_deg });
    let guess = Origin::guess(by_model, ellipse95.is_some(), row.review != 0, row.outside != 0);
    let unmoved = before.map(|before| before.point(&row.symbol).filter(|old| old.at == at).map(|old| old.origin));
    let origin = match (guess, unmoved) {
        (Origin::Found, _) | (_, None) => guess,
        (_, Some(Some(Origin::Found))) => Origin::Confirmed,
        (_, Some(earlier)) => earlier.unwrap_or(Origin::Placed),
    };
    RecordedPoint {
        number: row.number as usize,
        symbol: row.symbol.clone(),
        name: row.name.clone(),
        at,
        origin,
        radius95_px: row.radius95_px,
        ellipse95,
        review: row.review != 0 && origin == Origin::Found,
    }
}
