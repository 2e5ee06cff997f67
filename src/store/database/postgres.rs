//! Connecting to PostgreSQL, and telling a slow answer from one that will never come.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use sqlx::{ConnectOptions, Executor, PgConnection, Row};
use tokio::time::{sleep, timeout};

use super::{Connection, Database, Pool};
use crate::error::{Code, Error, Result};

/// How long a connection may be quiet before it is looked into.
pub const SILENCE: Duration = Duration::from_secs(10);
const CONNECT_LIMIT: Duration = Duration::from_secs(10);

/// Gives the readers and the writers.
pub async fn open(url: &str) -> Result<(Database, Pool, Pool)> {
    let open = async {
        let options = Arc::new(options(url)?);
        let mut first = dial(&options).await?;
        sqlx::migrate!("migrations/postgres").run(&mut first).await?;
        sqlx::Connection::close(first).await?;
        let pool = |size| {
            let options = options.clone();
            Pool::new(size, move || connect(options.clone()))
        };
        Ok((Database::Postgres(options.clone()), pool(3), pool(2)))
    };
    open.await.map_err(|cause: sqlx::Error| {
        Error::new(Code::Unavailable, format!("can't use the database of `database_url`: {cause}"))
    })
}

fn options(url: &str) -> sqlx::Result<PgConnectOptions> {
    // PgBouncer refuses this parameter. It bears only on numbers that are sent as text, and ours are binary.
    let options = url.parse::<PgConnectOptions>()?.extra_float_digits(None);
    // As with libpq, whoever names a root wants the certificate checked against it. Unlike libpq, sqlx trusts the
    // system's roots as well, and has no way to leave them out.
    let names_a_root = options.to_url_lossy().query_pairs().any(|(name, _)| name == "sslrootcert");
    Ok(match options.get_ssl_mode() {
        PgSslMode::Require if names_a_root => options.ssl_mode(PgSslMode::VerifyCa),
        _ => options,
    })
}

async fn dial(options: &PgConnectOptions) -> sqlx::Result<PgConnection> {
    timeout(CONNECT_LIMIT, options.connect()).await.map_err(std::io::Error::from)?
}

async fn connect(options: Arc<PgConnectOptions>) -> sqlx::Result<Connection> {
    // The server cuts off a process that stalls or vanishes in a transaction, since others may wait for its locks.
    // A plan that was cached while a table was small would read all of it once it is large.
    const SESSION: &str = "SET idle_in_transaction_session_timeout = '15s'; SET tcp_keepalives_idle = 10;
        SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3; SET plan_cache_mode = force_custom_plan;
        SELECT pg_backend_pid()";
    let mut driver = dial(&options).await?;
    let id = driver.fetch_one(SESSION).await?.try_get(0)?;
    Ok(Connection::new(driver, Some(ServerProcess { options, id })))
}

/// A standby answers reads, but is of no use.
pub async fn check_writable(writer: &Pool) -> Result<()> {
    let mut db = writer.borrow().await?;
    // Refused where writes are, which also has the connection replaced.
    Ok(db.execute("UPDATE installation SET id = id WHERE FALSE").await.map(drop)?)
}

/// The process that serves one connection.
pub struct ServerProcess {
    options: Arc<PgConnectOptions>,
    id: i32,
}

impl ServerProcess {
    /// Returns only if an awaited answer is not being worked on. So a long statement has no time limit, and a connection
    /// that a failover has left open to nowhere has a short one.
    pub(super) async fn falls_silent(&self) {
        loop {
            sleep(SILENCE).await;
            if !matches!(timeout(SILENCE / 2, self.is_working().boxed()).await, Ok(Ok(true))) {
                // The work may have only just ended.
                return sleep(SILENCE / 10).await;
            }
        }
    }

    async fn is_working(&self) -> sqlx::Result<bool> {
        let query = sqlx::query(
            "SELECT 1 FROM pg_stat_activity WHERE pid = $1 AND pid <> pg_backend_pid()
             AND state = 'active' AND wait_event_type IS DISTINCT FROM 'Client'",
        );
        let mut other = dial(&self.options).await?;
        let found = query.bind(self.id).fetch_optional(&mut other).await?;
        sqlx::Connection::close(other).await.map(|()| found.is_some())
    }
}

/// Without the options, which hold the password.
impl fmt::Debug for ServerProcess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id.fmt(f)
    }
}
