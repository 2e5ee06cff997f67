use std::sync::Arc;

use tokio::sync::Semaphore;

use super::Pool;
use crate::analysis::Analyses;
use crate::error::Result;
use crate::model::Models;
use crate::settings::Settings;
use crate::store::Store;
use crate::store::spool::{Budget, Spool};

/// What jobs and routes work with.
pub struct Context {
    pub settings: Settings,
    pub store: Store,
    /// The memory that arriving files share.
    pub(super) uploads: Budget,
    pub models: Arc<Models>,
    pub analyses: Arc<Analyses>,
    /// For [`Kind::run`](super::Kind::run) alone.
    pub workers: Pool,
    /// For short work that a request waits for, so that it never queues behind jobs.
    pub interactive: Pool,
    /// For pictures and reports, so that a correction never queues behind them.
    pub drawing: Pool,
    /// One for each of its threads.
    pub(super) drawing_turns: Arc<Semaphore>,
}

const DRAWING_THREADS: usize = 2;

impl Context {
    pub fn spool(&self, declared_length: Option<usize>) -> Spool<'_> {
        Spool::new(&self.store.blobs, &self.uploads, declared_length)
    }

    pub async fn open(settings: Settings) -> Result<Self> {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let usual = Some(settings.data_dir.join("analyses")).filter(|folder| folder.exists());
        let models = Models::open(&settings.data_dir.join("models"))?;
        Ok(Self {
            analyses: Arc::new(Analyses::load_for(
                settings.analyses_dir.as_deref().or(usual.as_deref()),
                &models.labels(),
            )?),
            store: Store::open(&settings).await?,
            uploads: Budget::default(),
            models: Arc::new(models),
            workers: Pool::for_jobs(settings.workers.map_or_else(cores, usize::from))?,
            interactive: Pool::new("interactive", 2)?,
            drawing: Pool::new("drawing", DRAWING_THREADS)?,
            drawing_turns: Arc::new(Semaphore::new(DRAWING_THREADS)),
            settings,
        })
    }
}
