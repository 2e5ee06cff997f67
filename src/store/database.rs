//! What differs between SQLite and PostgreSQL, besides `migrations` and `changes`.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use sqlx::any::AnyPoolOptions;
use sqlx::{AnyConnection, AnyPool, Connection, Executor};

use super::Transaction;
use crate::error::{Code, Error, Result};

#[derive(Clone)]
pub enum Database {
    Sqlite,
    /// With its URL.
    Postgres(Arc<str>),
}

/// PostgreSQL's error for a text with a zero byte.
pub const NOT_IN_REPERTOIRE: &str = "22021";

/// How long SQLite waits for another process's transaction.
const PATIENT: &str = "PRAGMA busy_timeout = 15000";

impl Database {
    pub async fn begin_write(&self, writer: &AnyPool) -> Result<Transaction> {
        match self {
            Self::Sqlite => Ok(writer.begin_with("BEGIN IMMEDIATE").await?),
            Self::Postgres(_) => {
                let mut db = writer.begin().await?;
                // The key is "sella" in ASCII.
                db.execute("SELECT 1 FROM pg_advisory_xact_lock(495622843489)").await?;
                Ok(db)
            }
        }
    }

    /// Every read in it sees the same moment.
    pub async fn begin_snapshot(&self, reader: &AnyPool) -> Result<Transaction> {
        Ok(match self {
            Self::Sqlite => reader.begin().await?,
            Self::Postgres(_) => reader.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?,
        })
    }

    pub async fn empty_log(&self, writer: &AnyPool) -> Result<()> {
        if let Self::Sqlite = self {
            // It waits for readers while all writers wait for it, and a backup may read for minutes.
            let mut db = writer.acquire().await?;
            let emptied = db.execute("PRAGMA busy_timeout = 1000; PRAGMA wal_checkpoint(TRUNCATE)").await;
            db.execute(PATIENT).await.and(emptied)?;
        }
        Ok(())
    }

    /// Has a transaction's foreign keys checked at its end.
    pub fn defer_references(&self) -> &'static str {
        match self {
            Self::Sqlite => "PRAGMA defer_foreign_keys = ON",
            Self::Postgres(_) => "SET CONSTRAINTS ALL DEFERRED",
        }
    }

    /// Ends a query that picks a row to claim.
    pub fn skip_locked(&self) -> &'static str {
        match self {
            Self::Sqlite => "",
            Self::Postgres(_) => "FOR UPDATE SKIP LOCKED",
        }
    }

    /// Goes before a column whose index is the wrong one to use. PostgreSQL sees that from its statistics.
    pub fn unindexed(&self) -> &'static str {
        match self {
            Self::Sqlite => "+",
            Self::Postgres(_) => "",
        }
    }
}

/// Gives the readers and the writer.
pub async fn open_sqlite(file: &Path) -> sqlx::Result<(AnyPool, AnyPool)> {
    let escaped: String = file.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02X}")).collect();
    let url = format!("sqlite:{escaped}");
    sqlx::any::install_default_drivers();
    let pragmas = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;
                   PRAGMA journal_size_limit = 16777216";
    let writer = pool(1, pragmas).connect(&url).await?;
    writer.execute(PATIENT).await?;
    sqlx::migrate!("migrations/sqlite").run(&writer).await?;
    Ok((pool(4, "PRAGMA query_only = ON").connect(&url).await?, writer))
}

/// Gives the readers and the writer.
pub async fn open_postgres(url: &str) -> Result<(AnyPool, AnyPool)> {
    // A process that stalls in a transaction holds up all others, so the server cuts it off.
    // A plan that was cached while a table was small would read all of it once it is large.
    const SESSION: &str = "SET idle_in_transaction_session_timeout = '15s'; SET plan_cache_mode = force_custom_plan";
    let pool = |connections| {
        // After a restart of the server, each connection that was idle is dead. No restart is quicker than this.
        pool(connections, SESSION).before_acquire(|connection, about| {
            Box::pin(async move { Ok(about.idle_for < Duration::from_millis(50) || connection.ping().await.is_ok()) })
        })
    };
    sqlx::any::install_default_drivers();
    let open = async {
        // Not through a pool, which would hide the cause behind its time-out.
        let connecting = tokio::time::timeout(Duration::from_secs(15), AnyConnection::connect(url));
        connecting.await.map_err(std::io::Error::from)??.close().await?;
        let writer = pool(1).connect(url).await?;
        sqlx::migrate!("migrations/postgres").run(&writer).await?;
        Ok((pool(4).acquire_timeout(Duration::from_secs(5)).connect(url).await?, writer))
    };
    open.await.map_err(|cause: sqlx::Error| {
        Error::new(Code::Unavailable, format!("can't use the database of `database_url`: {cause}"))
    })
}

fn pool(connections: u32, set_up: &'static str) -> AnyPoolOptions {
    AnyPoolOptions::new()
        .max_connections(connections)
        .acquire_timeout(Duration::from_secs(15))
        .test_before_acquire(false)
        .idle_timeout(None)
        .max_lifetime(None)
        .after_connect(move |connection, _| Box::pin(async move { connection.execute(set_up).await.map(drop) }))
}
