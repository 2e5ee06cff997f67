//! A few connections that are used in turn. sqlx's own pool pings each one that comes back, with no time limit, so one
//! that has gone silent would keep its place for ever.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, TryStreamExt};
use sqlx::any::{AnyArguments, AnyRow, AnyStatement, AnyTypeInfo};
use sqlx::{Any, Describe, Execute, Executor, SqlStr};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::connection::{self, Answers, Connection};

#[derive(Clone)]
pub struct Pool(Arc<Shared>);

struct Shared {
    connect: Box<dyn Fn() -> BoxFuture<'static, sqlx::Result<Connection>> + Send + Sync>,
    size: u32,
    places: Arc<Semaphore>,
    /// Each with the time since which it has been idle.
    idle: Mutex<Vec<(Connection, Instant)>>,
}

/// A connection that goes back to its pool when dropped.
pub struct Borrowed {
    held: Option<(Connection, OwnedSemaphorePermit)>,
    pool: Pool,
}

/// Rolled back unless it is committed.
pub struct Transaction(Borrowed);

/// For a free place and a working connection.
const TIME_LIMIT: Duration = Duration::from_secs(15);
/// After a restart of the server, each connection that was idle is dead. No restart is quicker than this.
const FRESH: Duration = Duration::from_millis(50);
const PING_LIMIT: Duration = Duration::from_secs(2);

impl Pool {
    pub(super) fn new<F>(size: u32, connect: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = sqlx::Result<Connection>> + Send + 'static,
    {
        let places = Arc::new(Semaphore::new(size as usize));
        Self(Arc::new(Shared { connect: Box::new(move || connect().boxed()), size, places, idle: Mutex::default() }))
    }

    pub async fn borrow(&self) -> sqlx::Result<Borrowed> {
        let borrow = async {
            let place = self.0.places.clone().acquire_owned().await.map_err(|_| sqlx::Error::PoolClosed)?;
            Ok(Borrowed { held: Some((self.working_connection().await?, place)), pool: self.clone() })
        };
        timeout(TIME_LIMIT, borrow).await.unwrap_or(Err(sqlx::Error::PoolTimedOut))
    }

    pub(super) async fn begin(&self, statement: &'static str) -> sqlx::Result<Transaction> {
        let mut connection = self.borrow().await?;
        connection.begin(statement).await?;
        Ok(Transaction(connection))
    }

    /// Waits for the connections that are in use.
    pub async fn close(&self) {
        let _all = self.0.places.acquire_many(self.0.size).await;
        self.0.places.close();
        let idle = std::mem::take(&mut *self.idle());
        for (connection, _) in idle {
            connection.close().await;
        }
    }

    pub fn is_closed(&self) -> bool {
        self.0.places.is_closed()
    }

    async fn working_connection(&self) -> sqlx::Result<Connection> {
        let newest = self.idle().pop();
        if let Some((mut connection, since)) = newest {
            let trusted = !connection.is_remote() || since.elapsed() < FRESH;
            if trusted || timeout(PING_LIMIT, connection.settle()).await == Ok(true) {
                return Ok(connection);
            }
            // Whatever ended this one has most likely ended the others.
            self.idle().clear();
        }
        (self.0.connect)().await
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(Connection, Instant)>> {
        self.0.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run(&self, sql: SqlStr, persistent: bool, arguments: sqlx::Result<Option<AnyArguments>>) -> Answers<'_> {
        let answers = sqlx_core::try_stream! {
            let mut db = self.borrow().await?;
            let mut answers = connection::run(&mut db, sql, persistent, arguments);
            while let Some(answer) = answers.try_next().await? {
                r#yield!(answer);
            }
            Ok(())
        };
        answers.boxed()
    }
}

impl<'p> Executor<'p> for &'p Pool {
    type Database = Any;

    fn fetch_many<'e, 'q: 'e, E: 'q + Execute<'q, Any>>(self, mut query: E) -> Answers<'e>
    where
        'p: 'e,
    {
        let arguments = query.take_arguments().map_err(sqlx::Error::Encode);
        let persistent = query.persistent();
        self.run(query.sql(), persistent, arguments)
    }

    fn fetch_optional<'e, 'q: 'e, E: 'q + Execute<'q, Any>>(
        self,
        query: E,
    ) -> BoxFuture<'e, sqlx::Result<Option<AnyRow>>>
    where
        'p: 'e,
    {
        connection::first_row(self.fetch_many(query))
    }

    fn prepare_with<'e>(self, sql: SqlStr, types: &'e [AnyTypeInfo]) -> BoxFuture<'e, sqlx::Result<AnyStatement>>
    where
        'p: 'e,
    {
        async move { self.borrow().await?.prepare_with(sql, types).await }.boxed()
    }

    fn describe<'e>(self, sql: SqlStr) -> BoxFuture<'e, sqlx::Result<Describe<Any>>>
    where
        'p: 'e,
    {
        async move { self.borrow().await?.describe(sql).await }.boxed()
    }
}

impl fmt::Debug for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool").field("size", &self.0.size).finish_non_exhaustive()
    }
}

impl Transaction {
    pub fn commit(mut self) -> BoxFuture<'static, sqlx::Result<()>> {
        Box::pin(async move { Connection::commit(&mut self.0).await })
    }
}

impl Drop for Borrowed {
    fn drop(&mut self) {
        let Some((mut connection, place)) = self.held.take() else { return };
        if connection.is_settled() {
            return self.pool.idle().push((connection, Instant::now()));
        }
        let pool = self.pool.clone();
        let settle = async move {
            if connection.settle().await {
                pool.idle().push((connection, Instant::now()));
            }
            drop(place);
        };
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(settle);
        }
    }
}

impl Deref for Borrowed {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.held.as_ref().expect("it is held until the drop").0
    }
}

impl DerefMut for Borrowed {
    fn deref_mut(&mut self) -> &mut Connection {
        &mut self.held.as_mut().expect("it is held until the drop").0
    }
}

impl Deref for Transaction {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.0
    }
}

impl DerefMut for Transaction {
    fn deref_mut(&mut self) -> &mut Connection {
        &mut self.0
    }
}
