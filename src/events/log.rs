//! Events as callers see them, and the recording of reads. A change writes its event in its own transaction.

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::Result;
use crate::store::events::{Actor, EventRow, EventType, NewEvent};
use crate::store::jobs::Job;
use crate::store::{Store, time};

/// Something that was done to a case. It holds no details of the patient.
#[derive(Serialize, ToSchema)]
pub struct Event {
    /// It rises from each event to the next, with gaps.
    pub id: i64,
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
    pub r#type: EventType,
    /// The id of the case, which is that of its detection.
    pub case: String,
    /// The name of the keys that own the case.
    pub clinic: Option<String>,
    #[serde(flatten)]
    pub actor: Actor,
    /// The AE title of the DICOM peer that sent the film, or was sent its report.
    pub peer: Option<String>,
    /// The revision that was made, approved or sent.
    pub revision: Option<u32>,
    /// What was downloaded, such as `report.pdf`.
    pub file: Option<String>,
}

impl From<EventRow> for Event {
    fn from(EventRow { number, created_at, r#type, case_id, owner, actor, peer, revision, file }: EventRow) -> Self {
        let at = time(created_at);
        let revision = revision.map(|number| number as u32);
        Self { id: number, at, r#type, case: case_id, clinic: owner, actor, peer, revision, file }
    }
}

/// One actor's reads of a case within this time are one opening, so that a program that polls doesn't fill the log.
const ONE_OPENING_MS: i64 = 60_000;

pub async fn opened(store: &Store, job: &Job, actor: &Actor) {
    let event = NewEvent::new(EventType::Opened, job, actor);
    if !event.is_repeat(store, ONE_OPENING_MS).await.unwrap_or_default() {
        record_reads(store, &[event]).await;
    }
}

/// One file may hold many cases.
pub async fn downloaded(store: &Store, jobs: &[Job], actor: &Actor, file: &str) {
    let event = |job| NewEvent { file: Some(file), ..NewEvent::new(EventType::Downloaded, job, actor) };
    record_reads(store, &jobs.iter().map(event).collect::<Vec<_>>()).await;
}

/// A full disk must not keep a clinician from a record, so a read that can't be recorded goes to the server's log.
async fn record_reads(store: &Store, events: &[NewEvent<'_>]) {
    for events in events.chunks(200) {
        let Err(error) = insert_all(store, events).await else { continue };
        for NewEvent { r#type, case_id, actor, file, .. } in events {
            let Actor { key, user, link } = actor;
            let event = r#type.name();
            tracing::error!(%error, event, case = case_id, key, user, link, file, "can't record an event");
        }
    }
}

async fn insert_all(store: &Store, events: &[NewEvent<'_>]) -> Result<()> {
    let mut db = store.write().await?;
    for event in events {
        event.insert(&mut db).await?;
    }
    Ok(db.commit().await?)
}
