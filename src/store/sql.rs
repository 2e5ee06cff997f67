//! What the tables share.

use jiff::Timestamp;
use sqlx::any::AnyArguments;
use sqlx::query::Query;
use sqlx::{Any, AssertSqlSafe};

use super::Connection;
use crate::error::Result;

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
