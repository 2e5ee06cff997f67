//! Corrected tracings as a zip that `sella train` reads. It holds pixels and points, and none of a patient's details.

use std::fs::File;
use std::io::{Seek, Write};
use std::iter::once;

use zip::CompressionMethod;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::case::Revision;
use super::{Detect, with_film};
use crate::auth::Caller;
use crate::error::{Code, Error, Result};
use crate::events;
use crate::imaging::encode_png;
use crate::landmarks::{self, Format};
use crate::queue::{Context, Kind};
use crate::spreadsheet::{self, texts};
use crate::store::cases;
use crate::store::jobs::{self, Filter, Job, Status};
use crate::tracing::{Detection, landmark_set};

/// A nameless file, written one film at a time. Without `approved_only`, drafts with a point that a person placed or confirmed count too.
pub async fn training_set(context: &Context, caller: &Caller, approved_only: bool) -> Result<File> {
    let Set { films, mut left_out } = gather(context, caller.confined_to(), approved_only).await?;
    let mut zip = ZipWriter::new(context.store.blobs.scratch_file().await?.into_std().await);
    let mut tracings = Vec::new();
    let mut exported = Vec::new();
    for (job, detection) in films {
        match with_film(context, &job, |film| encode_png(film.grey())).await {
            Ok(png) => {
                let name = format!("{}.png", job.id);
                let path = format!("images/{name}");
                zip = context.drawing.run(move || add(zip, &path, &png)).await?;
                tracings.push((name, detection));
                exported.push(job);
            }
            // It has just been erased.
            Err(error) if error.code == Code::NotFound => {}
            Err(error) if error.code == Code::Unavailable => return Err(error),
            Err(error) => left_out.push(format!("{}: {}", job.id, error.detail)),
        }
    }
    if tracings.is_empty() {
        let state = if approved_only { "approved" } else { "corrected or approved" };
        let detail = format!("no film can be trained on yet: it must be {state}, and have a spacing");
        return Err(Error::new(Code::NotFound, detail).with_faults(left_out));
    }
    events::downloaded(&context.store, &exported, &caller.actor(), "training-set.zip").await;
    let finish = move || {
        let set = landmark_set(tracings.iter().map(|(name, detection)| (name.as_str(), detection)));
        let spacings = set.images.iter().filter_map(|image| Some((&image.name, image.spacing?)));
        let spacings = spacings.map(|(name, mm)| texts([name.clone(), format!("{}x{}", mm.x(), mm.y())]));
        let spacings = spreadsheet::csv(once(texts(["image", "spacing_mm"])).chain(spacings))?;
        zip = add(zip, "landmarks.csv", &landmarks::write(&set, Format::Csv)?)?;
        zip = add(zip, "spacing.csv", &spacings)?;
        zip = add(zip, "left-out.txt", left_out.join("\n").as_bytes())?;
        let mut file = zip.finish().map_err(Error::internal)?;
        file.rewind().map(|()| file).map_err(Error::internal)
    };
    context.drawing.run(finish).await
}

#[derive(Default)]
struct Set {
    films: Vec<(Job, Detection)>,
    left_out: Vec<String>,
}

async fn gather(context: &Context, owner: Option<&str>, approved_only: bool) -> Result<Set> {
    let mut set = Set::default();
    let mut cursor = None;
    loop {
        let kind = Some(Detect::NAME);
        let status = Some(Status::Succeeded);
        let filter = Filter { owner, kind, status, before: cursor.as_deref(), ..Filter::default() };
        let page = jobs::list(&context.store, &filter, 200).await?;
        let Some(last) = page.last() else { return Ok(set) };
        cursor = Some(last.id.clone());
        for job in page {
            let Some(current) = cases::snapshot(&context.store, &job.id, None).await? else { continue };
            let approved = current.approval.is_some();
            if !approved && approved_only {
                continue;
            }
            let judge = move || {
                let Revision { number, record, .. } = Revision::read(current)?;
                let untouched = number == 0 && record.detector.model.is_some();
                Ok((approved || !untouched).then(|| record.for_training(approved)))
            };
            let Some(outcome) = context.interactive.run(judge).await? else { continue };
            match outcome {
                Ok(detection) if detection.image.spacing_mm.is_none() => {
                    set.left_out.push(format!("{}: it has no spacing: calibrate it", job.id));
                }
                Ok(detection) => set.films.push((job, detection)),
                Err(cause) => set.left_out.push(format!("{}: {cause}", job.id)),
            }
        }
    }
}

fn add(mut zip: ZipWriter<File>, name: &str, bytes: &[u8]) -> Result<ZipWriter<File>> {
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    zip.start_file(name, options).map_err(Error::internal)?;
    zip.write_all(bytes).map(|()| zip).map_err(Error::internal)
}
