//! `sella backup` and `sella restore`.

use std::path::PathBuf;

use super::print_json;
use super::storage::{StorageArgs, block_on, require_storage, with_store};
use crate::error::Result;
use crate::store::backup::{self, Copied};

#[derive(clap::Args)]
pub struct Args {
    /// The backup's folder
    folder: PathBuf,
    #[command(flatten)]
    storage: StorageArgs,
}

pub fn create(args: Args) -> Result<()> {
    let settings = args.storage.settings()?;
    require_storage(&settings)?;
    report(with_store(&settings, async |store| backup::create(store, &settings.data_dir, &args.folder).await)?)
}

pub fn restore(args: Args) -> Result<()> {
    let settings = args.storage.settings()?;
    report(block_on(backup::restore(&args.folder, &settings))?)
}

fn report(Copied { jobs, lost_files }: Copied) -> Result<()> {
    for error in &lost_files {
        eprintln!("warning[missing_file]: all else was copied, but {error}");
    }
    print_json(&serde_json::json!({"jobs": jobs, "missing_files": lost_files.len()}))
}
