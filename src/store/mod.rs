//! SQL and blobs, one file for each table. The queries are those that SQLite and PostgreSQL both take.
//!
//! Two traps of sqlx's `Any` driver: its query builder writes `?`, so number parameters `$1` by hand; and
//! `fetch_optional` returns before a write has committed, so read a `RETURNING` clause with `fetch_all`.

mod blobs;
pub mod cases;
pub mod challenges;
mod folder;
pub mod inputs;
pub mod jobs;
pub mod keys;
pub mod landmarks;
pub mod scores;
mod sql;
pub mod superimpositions;

use std::path::Path;
use std::time::Duration;

use sqlx::any::AnyPoolOptions;
use sqlx::{AnyPool, Executor};

pub use blobs::Blobs;
pub use sql::{insert_rows, now, text_enum};

use crate::error::{Code, Error, Result};

#[derive(Clone)]
pub struct Store {
    pub blobs: Blobs,
    /// For reading only.
    pub reader: AnyPool,
    /// One connection, so that writers take turns here and don't sleep on SQLite's lock.
    writer: AnyPool,
}

pub type Transaction = sqlx::Transaction<'static, sqlx::Any>;

impl Store {
    /// Makes the folder and its database if need be.
    pub async fn open(data_dir: &Path) -> Result<Self> {
        let (database, blobs) = folder::prepare(data_dir).map_err(|cause| Error::file(data_dir, cause))?;
        let escaped: String = database.as_os_str().as_encoded_bytes().iter().map(|b| format!("%{b:02X}")).collect();
        let url = format!("sqlite:{escaped}");
        let unusable = |cause: sqlx::Error| Error::file(&database, cause);

        sqlx::any::install_default_drivers();
        let pragmas = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON";
        let writer = pool(1, pragmas).connect(&url).await.map_err(unusable)?;
        sqlx::migrate!("migrations/sqlite").run(&writer).await.map_err(|cause| unusable(cause.into()))?;
        let reader = pool(4, "PRAGMA query_only = ON").connect(&url).await.map_err(unusable)?;
        Ok(Self { blobs: Blobs::open(blobs)?, reader, writer })
    }

    /// Every other write waits until this transaction ends, so keep it short and start no other inside it.
    pub async fn write(&self) -> Result<Transaction> {
        Ok(self.writer.begin_with("BEGIN IMMEDIATE").await?)
    }

    /// Deleted rows are overwritten in the database, but their old pages stay in its log until this runs.
    pub async fn empty_log(&self) -> Result<()> {
        self.writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").await?;
        Ok(())
    }

    pub async fn close(&self) {
        self.reader.close().await;
        self.writer.close().await;
    }
}

fn pool(connections: u32, pragmas: &'static str) -> AnyPoolOptions {
    AnyPoolOptions::new()
        .max_connections(connections)
        .acquire_timeout(Duration::from_secs(15))
        .test_before_acquire(false)
        .idle_timeout(None)
        .max_lifetime(None)
        .after_connect(move |connection, _| Box::pin(async move { connection.execute(pragmas).await.map(drop) }))
}

fn unavailable(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Unavailable, format!("the storage failed; try again, and check the server's disk: {cause}"))
}

impl From<sqlx::Error> for Error {
    fn from(cause: sqlx::Error) -> Self {
        use sqlx::Error::{Database, Io, PoolClosed, PoolTimedOut};
        match &cause {
            // A broken constraint is a fault of ours, which no retry will cure.
            Database(error) if error.kind() == sqlx::error::ErrorKind::Other => unavailable(cause),
            Io(_) | PoolClosed | PoolTimedOut => unavailable(cause),
            _ => Error::internal(cause),
        }
    }
}
