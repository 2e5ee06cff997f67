//! Signing a superimposition.

use super::{OUTDATED, detections, output, sources};
use crate::auth;
use crate::error::{Code, Error, Result};
use crate::queue::Context;
use crate::store::events::{Actor, EventType, NewEvent};
use crate::store::jobs::Job;
use crate::store::{Connection, now, superimpositions};

/// Signs the result as it is stored. Sending the same name again changes nothing.
pub async fn approve(context: &Context, job: &Job, by: Option<&str>, actor: &Actor) -> Result<()> {
    let by = auth::signer(actor, by)?;
    if output(context, job).await?.result.warnings.iter().any(|warning| warning.code == OUTDATED) {
        return Err(Error::new(
            Code::Conflict,
            "a film has been changed since this was made: superimpose the films again",
        ));
    }
    let films = detections(context, job).await?;
    let mut db = context.store.write().await?;
    if superimpositions::approve(&mut db, &job.id, &by, now(), actor.key.as_deref()).await? {
        log(&mut db, EventType::SuperimpositionApproved, job, &films, actor).await?;
    }
    db.commit().await?;
    match superimpositions::approval(&context.store, &job.id).await? {
        Some((signer, _)) if signer != by => Err(Error::new(Code::Conflict, "someone else has approved this already")),
        _ => Ok(()),
    }
}

pub async fn withdraw_approval(context: &Context, job: &Job, actor: &Actor) -> Result<()> {
    output(context, job).await?;
    let films = detections(context, job).await?;
    let mut db = context.store.write().await?;
    if superimpositions::withdraw_approval(&mut db, &job.id).await? {
        log(&mut db, EventType::SuperimpositionWithdrawn, job, &films, actor).await?;
    }
    Ok(db.commit().await?)
}

/// The audit log is kept by case, so each of the job's `films` gets the event, with the revision that was compared.
async fn log(db: &mut Connection, event: EventType, job: &Job, films: &[Job], actor: &Actor) -> Result<()> {
    for (film, source) in films.iter().zip(sources(job)?) {
        NewEvent::new(event, film, actor).of_revision(source.revision).insert(db).await?;
    }
    Ok(())
}
