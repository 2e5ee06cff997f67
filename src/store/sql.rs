//! What the tables share.

use jiff::Timestamp;
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::query::Query;
use sqlx::{Any, AnyExecutor, Arguments, AssertSqlSafe, FromRow};

use super::Connection;
use crate::error::{Error, Result};

/// Inserts many rows in few statements. `target` is `table (a, b)`, and never a user's text;
/// `bind` binds one row's columns in that order.
pub async fn insert_rows<T>(
    db: &mut Connection,
    target: &str,
    rows: &[T],
    bind: impl for<'q> Fn(Query<'q, Any, AnyArguments>, &T) -> Query<'q, Any, AnyArguments>,
) -> Result<()> {
    let columns = target.split(',').count();
    // SQLite looks up each numbered parameter in a list, so longer statements cost more for each row.
    for rows in rows.chunks(32) {
        let parameters: Vec<_> = (1..=rows.len() * columns).map(|number| format!("${number}")).collect();
        let tuples: Vec<_> = parameters.chunks(columns).map(|row| row.join(",")).collect();
        let query = sqlx::query(AssertSqlSafe(format!("INSERT INTO {target} VALUES ({})", tuples.join("),("))));
        rows.iter().fold(query, &bind).execute(&mut *db).await?;
    }
    Ok(())
}

/// How many values one statement lists.
pub const CHUNK: usize = 100;

/// `$1,$2,$3`, for a list of values.
pub fn parameters(count: usize) -> String {
    (1..=count).map(|number| format!("${number}")).collect::<Vec<_>>().join(",")
}

/// The values of a statement's parameters, for `query_with` and its like.
pub fn arguments(values: impl IntoIterator<Item = impl AsRef<str>>) -> Result<AnyArguments> {
    let mut arguments = AnyArguments::default();
    for value in values {
        Arguments::add(&mut arguments, value.as_ref()).map_err(Error::internal)?;
    }
    Ok(arguments)
}

/// A `WHERE` clause that is put together from the filters that a caller gave.
#[derive(Clone, Default)]
pub struct Conditions {
    sql: String,
    values: Vec<String>,
}

impl Conditions {
    /// `?` stands for the value.
    pub fn add(&mut self, condition: &str, value: impl Into<String>) {
        self.values.push(value.into());
        self.add_fixed(&condition.replace('?', &format!("${}", self.values.len())));
    }

    /// Never with a user's text.
    pub fn add_fixed(&mut self, condition: &str) {
        self.sql += &format!(" AND {condition}");
    }

    pub fn is_empty(&self) -> bool {
        self.sql.is_empty()
    }

    /// The rows of the statement that has this clause between `start` and `end`.
    pub async fn fetch<T>(&self, db: impl AnyExecutor<'_>, start: &str, end: &str) -> Result<Vec<T>>
    where
        T: for<'r> FromRow<'r, AnyRow> + Send + Unpin,
    {
        let statement = AssertSqlSafe(format!("{start} WHERE TRUE{} {end}", self.sql));
        Ok(sqlx::query_as_with(statement, arguments(&self.values)?).fetch_all(db).await?)
    }
}

/// Milliseconds since 1970, as every time is stored.
pub fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

pub fn time(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

/// A version 7 UUID, so that ids sort by age.
pub fn new_id() -> String {
    uuid::Uuid::now_v7().to_string()
}

/// Reads a variant from the name that serde gives it.
pub fn text_enum<T: serde::de::DeserializeOwned>(name: String) -> serde_json::Result<T> {
    serde_json::from_value(name.into())
}

/// A truth value as it is stored, for `#[sqlx(try_from = "Flag")]`.
#[derive(sqlx::Type)]
#[sqlx(transparent, no_pg_array)]
pub struct Flag(i64);

impl From<Flag> for bool {
    fn from(flag: Flag) -> Self {
        flag.0 != 0
    }
}
