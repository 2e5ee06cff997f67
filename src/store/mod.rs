//! SQL and blobs, one file for each table or group of tables. The queries are those that SQLite and PostgreSQL both take, and
//! `database` holds what differs.
//!
//! PostgreSQL's transactions run side by side. One that reads in order to decide a write either takes [`Connection::lock`]
//! first, or makes the write itself test what it read.
//!
//! sqlx's query builder writes `?` for its `Any` driver, so number parameters `$1` by hand.
//!
//! SQLite plans a query afresh at every run if it compares a bare parameter in a table that has a partial index. Those that run
//! for every film say `CAST($1 AS TEXT)`, which keeps their plan.
//!
//! An `async fn` is compiled into each of its callers, so the large ones with many callers give a `BoxFuture` instead.

pub mod backup;
pub mod blobs;
pub mod cases;
pub mod challenges;
mod changes;
pub mod check;
mod copy;
mod database;
pub mod events;
pub mod files;
mod folder;
pub mod idempotency;
pub mod inputs;
pub mod jobs;
pub mod json;
pub mod keys;
pub mod models;
pub mod outputs;
pub mod owners;
pub mod practices;
pub mod queue;
pub mod retention;
pub mod scores;
pub mod scratch;
pub mod spool;
mod sql;
pub mod superimpositions;
pub mod sweep;
pub mod webhooks;

use std::path::Path;
use std::time::Duration;

pub use blobs::Blobs;
pub use changes::JobNotice;
pub use database::{Connection, Pool, Transaction};
use database::{Database, postgres, sqlite};
use futures_util::future::{BoxFuture, LocalBoxFuture};
pub use sql::{insert_rows, new_id, now, text_enum, time};

use crate::error::{Code, Error, Result};
use crate::settings::Settings;

#[derive(Clone)]
pub struct Store {
    pub blobs: Blobs,
    /// For reading only.
    pub reader: Pool,
    writer: Pool,
    database: Database,
}

impl Store {
    /// Makes the tables if need be.
    pub fn open(settings: &Settings) -> LocalBoxFuture<'_, Result<Self>> {
        Box::pin(async {
            let Some(shared) = settings.shared_storage()? else { return Self::in_folder(&settings.data_dir).await };
            let (database, reader, writer) = postgres::open(shared.database_url).await?;
            // Each database has a prefix of its own, so that several can share a bucket.
            let prefix = format!("sella-{}", installation(&reader).await?);
            let blobs = Blobs::in_bucket(&shared, &prefix, settings.data_dir.join("scratch")).await?;
            Ok(Self { blobs, reader, writer, database })
        })
    }

    /// Makes the folder too.
    pub fn in_folder(data_dir: &Path) -> LocalBoxFuture<'_, Result<Self>> {
        Box::pin(async {
            folder::require_database(data_dir)?;
            let (file, blobs) = folder::prepare(data_dir).map_err(|cause| Error::file(data_dir, cause))?;
            let _one_at_a_time = folder::lock(&blobs).await.map_err(|cause| Error::file(&blobs, cause))?;
            let (reader, writer) = sqlite::open(&file).await.map_err(|cause| Error::file(&file, cause))?;
            let store = Self { blobs: Blobs::in_folder(blobs), reader, writer, database: Database::Sqlite };
            if let Err(refusal) = folder::pair(data_dir, &store).await {
                store.close().await;
                return Err(refusal);
            }
            Ok(store)
        })
    }

    /// A data folder's blobs, with a copy of its database that is kept in `workplace`. The folder is only read.
    async fn on_copy_of(data_dir: &Path, workplace: &Path) -> Result<Self> {
        folder::copy_database(data_dir, workplace).map_err(|cause| Error::file(data_dir, cause))?;
        let copy = Self::in_folder(workplace).await?;
        // Some ways of copying a backup drop an empty folder.
        let blobs = Some(data_dir.join("blobs")).filter(|folder| folder.exists());
        Ok(Self { blobs: blobs.map_or(copy.blobs.clone(), Blobs::in_folder), ..copy })
    }

    /// Keep it short, and start no other inside it: on SQLite, every other transaction in any process waits for it.
    pub fn write(&self) -> BoxFuture<'_, Result<Transaction>> {
        Box::pin(self.database.begin_write(&self.writer))
    }

    /// Deleted rows are overwritten in SQLite's file, but their old pages stay in its log until this runs.
    pub async fn empty_log(&self) -> Result<()> {
        if let Database::Sqlite = self.database { sqlite::empty_log(&self.writer).await } else { Ok(()) }
    }

    /// Whether the database soon answers a read and, if it is a server, would take a write.
    pub async fn check_ready(&self) -> Result<()> {
        let check = async {
            installation(&self.reader).await?;
            if let Database::Postgres(_) = self.database {
                postgres::check_writable(&self.writer).await
            } else {
                Ok(())
            }
        };
        let outcome = tokio::time::timeout(Duration::from_secs(3), check).await;
        outcome.map_err(|_| unavailable("the database gave no answer in 3 seconds"))?
    }

    pub async fn close(&self) {
        self.reader.close().await;
        self.writer.close().await;
    }

    /// For a statement that changes one row, and so needs no turn among the transactions.
    fn one_row(&self) -> &Pool {
        match self.database {
            Database::Sqlite => &self.writer,
            Database::Postgres(_) => &self.reader,
        }
    }
}

pub fn unavailable(cause: impl std::fmt::Display) -> Error {
    let cure = "try again, and check the server's disk and database";
    Error::new(Code::Unavailable, format!("the storage failed; {cure}: {cause}"))
}

/// An id that a database shares only with its copies.
async fn installation(reader: &Pool) -> Result<String> {
    Ok(sqlx::query_scalar("SELECT id FROM installation").fetch_one(reader).await?)
}
