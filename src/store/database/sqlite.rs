//! Opening SQLite, and looking after its file.

use std::path::Path;
use std::time::Duration;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Executor};

use super::{Connection, Pool};
use crate::error::Result;

/// How long a statement waits for another process's transaction.
const TIME_LIMIT: Duration = Duration::from_secs(15);

/// Gives the readers and the writer. That is one connection, so that this process's transactions take turns in its pool
/// and don't sleep on the database's lock.
pub async fn open(file: &Path) -> sqlx::Result<(Pool, Pool)> {
    // Temporary files would need a writable folder besides ours, and would put patients' details there.
    let common = SqliteConnectOptions::new().filename(file).busy_timeout(TIME_LIMIT).pragma("temp_store", "MEMORY");
    let writing = common.clone().pragma("journal_mode", "WAL").pragma("synchronous", "FULL");
    let writing = writing.pragma("secure_delete", "ON").pragma("journal_size_limit", "16777216");
    let mut first = writing.connect().await?;
    sqlx::migrate!("migrations/sqlite").run(&mut first).await?;
    // Closing the last connection would fold the log into the file, for which a full disk has no room.
    let writer = pool(1, writing);
    drop(writer.borrow().await?);
    sqlx::Connection::close(first).await?;
    Ok((pool(4, common.pragma("query_only", "ON")), writer))
}

fn pool(size: u32, options: SqliteConnectOptions) -> Pool {
    Pool::new(size, move || {
        let options = options.clone();
        async move { Ok(Connection::new(options.connect().await?, None)) }
    })
}

pub async fn empty_log(writer: &Pool) -> Result<()> {
    // It waits for readers while all writers wait for it, and a backup may read for minutes.
    let mut db = writer.borrow().await?;
    let emptied = db.execute("PRAGMA busy_timeout = 1000; PRAGMA wal_checkpoint(TRUNCATE)").await;
    let restore = format!("PRAGMA busy_timeout = {}", TIME_LIMIT.as_millis());
    db.execute(sqlx::AssertSqlSafe(restore)).await.and(emptied)?;
    Ok(())
}

/// What SQLite finds wrong with its file.
pub async fn faults(reader: &Pool) -> Result<Vec<String>> {
    let lines: Vec<String> = sqlx::query_scalar("PRAGMA integrity_check").fetch_all(reader).await?;
    Ok(lines.into_iter().filter(|line| line != "ok").collect())
}
