//! What the commands that open a server's storage share.

use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::settings::Settings;
use crate::store::Store;

/// Where a server's settings and data are.
#[derive(clap::Args)]
pub struct StorageArgs {
    /// Folder of the database and the uploads [default: ./sella-data]
    #[arg(long, value_name = "DIR", global = true)]
    data_dir: Option<PathBuf>,
    /// Settings in TOML; SELLA_* variables override them
    #[arg(long, value_name = "FILE", global = true)]
    config: Option<PathBuf>,
}

impl StorageArgs {
    pub fn settings(self) -> Result<Settings> {
        let settings = Settings::load(self.config.as_deref())?;
        Ok(Settings { data_dir: self.data_dir.unwrap_or(settings.data_dir), ..settings })
    }
}

/// For a command that would be no use on a new data folder.
pub fn require_storage(settings: &Settings) -> Result<()> {
    if settings.database_url.is_none() && !settings.data_dir.join("sella.db").exists() {
        let cause = "there is no such data folder: give the server's with --data-dir, or its settings with --config";
        return Err(Error::file(&settings.data_dir, cause));
    }
    Ok(())
}

/// Closes the store afterwards, which folds SQLite's log into its file.
pub fn with_store<T>(settings: &Settings, work: impl AsyncFnOnce(&Store) -> Result<T>) -> Result<T> {
    block_on(async {
        let store = Store::open(settings).await?;
        let outcome = work(&store).await;
        store.close().await;
        outcome
    })
}

/// These threads only move bytes, so two serve any number of cores.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).max_blocking_threads(16).enable_all().build();
    runtime.map_err(Error::internal)?.block_on(work)
}
