//! Keeping the search's index in step with the cases.

use sqlx::AssertSqlSafe;

use super::words::{all_grams, words};
use crate::error::Result;
use crate::store::{Connection, Store};

/// Call it in the transaction that adds a case or changes its details.
pub async fn update(db: &mut Connection, case_id: &str) -> Result<()> {
    let query = sqlx::query_as(AssertSqlSafe(format!("{SOURCES} WHERE c.id = CAST($1 AS TEXT)"))).bind(case_id);
    let source: Source = query.fetch_one(&mut *db).await?;
    write(db, source).await
}

/// Indexes the cases that an upgrade, a restored backup or a hand-over has left out.
pub async fn catch_up(store: &Store) -> Result<()> {
    let missing = "SELECT (SELECT COUNT(*) FROM cases) - (SELECT COUNT(*) FROM search_texts)";
    if sqlx::query_scalar::<_, i64>(missing).fetch_one(&store.reader).await? == 0 {
        return Ok(());
    }
    let mut after = String::new();
    loop {
        let mut db = store.write().await?;
        // Another server may be editing or erasing one of them.
        let locking = if db.is_remote() { "FOR NO KEY UPDATE OF c" } else { "" };
        let next = format!("{SOURCES} WHERE c.id > $1 AND s.case_id IS NULL ORDER BY c.id LIMIT 1000 {locking}");
        let sources: Vec<Source> = sqlx::query_as(AssertSqlSafe(next)).bind(&after).fetch_all(&mut *db).await?;
        let Some(last) = sources.last() else { return Ok(()) };
        after = last.id.clone();
        for source in sources {
            write(&mut db, source).await?;
        }
        db.commit().await?;
    }
}

/// Takes an owner's cases out of the index, which knows whose they are. [`catch_up`] puts them back.
pub async fn forget_owner(db: &mut Connection, owner: &str) -> Result<()> {
    let forget = "DELETE FROM search_texts WHERE case_id IN (SELECT id FROM cases WHERE COALESCE(owner, '') = $1)";
    sqlx::query(forget).bind(owner).execute(db).await?;
    Ok(())
}

/// The `number`s of SQLite's index that belong to the millisecond in which an id was made.
pub(super) fn numbers(case_id: &str) -> std::ops::Range<i64> {
    let digits: String = case_id.chars().filter(char::is_ascii_hexdigit).take(12).collect();
    let millisecond = i64::from_str_radix(&digits, 16).unwrap_or_default().min(1 << 46);
    millisecond << 16..(millisecond + 1) << 16
}

const SOURCES: &str = "SELECT c.id, c.owner, patient_name, patient_id, file, reference, s.text
    FROM cases c JOIN jobs j ON j.id = c.id LEFT JOIN search_texts s ON s.case_id = c.id";

#[derive(sqlx::FromRow)]
struct Source {
    id: String,
    owner: Option<String>,
    patient_name: Option<String>,
    patient_id: Option<String>,
    file: Option<String>,
    reference: Option<String>,
    /// As it is indexed now.
    text: Option<String>,
}

async fn write(db: &mut Connection, source: Source) -> Result<()> {
    let fields = [source.patient_name, source.patient_id, source.file, source.reference];
    let words: Vec<_> = fields.iter().flatten().flat_map(|field| words(field)).collect();
    let text = words.join(" ");
    match source.text {
        Some(indexed) if indexed == text => return Ok(()),
        Some(_) => {
            sqlx::query("DELETE FROM search_texts WHERE case_id = $1").bind(&source.id).execute(&mut *db).await?;
        }
        None => {}
    }
    let grams = all_grams(&words, source.owner.as_deref()).join(" ");
    let values = |statement| sqlx::query(statement).bind(&source.id).bind(&text).bind(&grams);
    let insert = if db.is_remote() {
        values("INSERT INTO search_texts VALUES ($1, $2, string_to_array($3, ' ')) ON CONFLICT DO NOTHING")
    } else {
        let numbers = numbers(&source.id);
        let insert = "INSERT INTO search_texts VALUES
            ((SELECT COALESCE(MAX(number) + 1, $4) FROM search_texts WHERE number >= $4 AND number < $5), $1, $2, $3)";
        values(insert).bind(numbers.start).bind(numbers.end)
    };
    insert.execute(db).await?;
    Ok(())
}
