//! Moving the first release's scores out of the database's rows, into the files that a score job now makes.

use super::scoring::{ErrorTable, store_files};
use crate::error::{Code, Result};
use crate::store::outputs::{self, OutputRow};
use crate::store::{Store, jobs, scores};

/// Must end before the process serves a request. It can be cut short at any moment, and several processes may do it at once.
pub async fn upgrade(store: &Store) -> Result<()> {
    while let Some(job_id) = scores::legacy::any(store).await? {
        match upgrade_score(store, &job_id).await {
            // Another process was first, or the job was erased.
            Err(error) if error.code == Code::NotFound => {}
            outcome => outcome.map_err(|error| error.about(format!("upgrading the score {job_id}")))?,
        }
    }
    Ok(())
}

async fn upgrade_score(store: &Store, job_id: &str) -> Result<()> {
    let result = jobs::get(store, job_id).await?.result.unwrap_or_default();
    let mut table = ErrorTable::new()?;
    scores::legacy::each_error(store, job_id, |image, landmark, mm| table.add(image, landmark, mm)).await?;
    let files = store_files(store, result, table.finish()?).await?;
    let pending: Vec<_> = files.iter().filter_map(OutputRow::blob_name).collect();
    let mut db = store.write().await?;
    let is_first = scores::legacy::retire(&mut db, job_id).await?;
    if is_first {
        outputs::insert(&mut db, job_id, &files).await?;
    }
    db.commit().await?;
    store.blobs.conclude(pending, is_first).await;
    Ok(())
}
