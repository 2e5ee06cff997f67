//! `sella check`.

use super::print_json;
use super::storage::{StorageArgs, require_storage, with_store};
use crate::error::{Code, Error, Result};
use crate::store::check::{Findings, check};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    storage: StorageArgs,
}

pub fn run(args: Args) -> Result<()> {
    let settings = args.storage.settings()?;
    require_storage(&settings)?;
    report(with_store(&settings, check)?)
}

fn report(Findings { sound_files, lost_files, stray_files, erased_files, database_faults }: Findings) -> Result<()> {
    print_json(&serde_json::json!({
        "sound_files": sound_files,
        "lost_files": lost_files.len(),
        "stray_files": stray_files.len(),
        "erased_files": erased_files.len(),
        "database_faults": database_faults.len(),
    }))?;
    let stray =
        "belongs to no job of this database, which may be an older copy: look for the newer before you remove it";
    let faults: Vec<_> = (database_faults.into_iter().map(|fault| format!("the database is damaged: {fault}")))
        .chain(lost_files.into_iter().map(|error| error.detail))
        .chain(stray_files.into_iter().map(|name| format!("the stored file {name} {stray}")))
        .chain(
            erased_files.into_iter().map(|name| format!("the stored file {name} was erased, but is not yet removed")),
        )
        .collect();
    match faults.is_empty() {
        true => Ok(()),
        false => Err(Error::new(Code::FileLost, "the storage is not as it should be").with_faults(faults)),
    }
}
