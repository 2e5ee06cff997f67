//! Finding cases by any part of a name, an id, a file's name or a reference.
//!
//! A common text is found soonest by reading the newest cases in turn, and a rare one through an index of each case's runs of
//! letters. So a search reads a few thousand cases first, and asks the index only if they don't fill its page.

pub mod index;
mod words;

use crate::error::Result;
use crate::store::sql::Conditions;
use crate::store::{Database, Store};

/// Each value that is given must match.
#[derive(Default)]
pub struct Search<'a> {
    /// Each of its words must be found, in any of the fields.
    pub text: &'a str,
    pub owner: Option<&'a str>,
    pub patient_id: Option<&'a str>,
    pub approved: Option<bool>,
    pub updated_since: Option<i64>,
    /// Only cases older than the one with this id.
    pub before: Option<&'a str>,
}

/// The cases' ids, newest first.
pub async fn find(store: &Store, search: &Search<'_>, limit: usize) -> Result<Vec<String>> {
    let (mut conditions, order) = filter(store, search).await?;
    let words = words::words(search.text);
    if words.is_empty() {
        return ids(store, &conditions, "cases c", &format!("ORDER BY {order} DESC LIMIT {limit}")).await;
    }

    let oldest = ids(store, &conditions, "cases c", &format!("ORDER BY {order} DESC LIMIT 1 OFFSET {SCANNED_FIRST}"))
        .await?
        .pop();
    for word in &words {
        let escaped = word.replace('!', "!!").replace('%', "!%").replace('_', "!_");
        conditions.add("s.text LIKE ? ESCAPE '!'", format!("%{escaped}%"));
    }
    let mut newest = conditions.clone();
    newest.add("s.case_id = c.id AND c.id > ?", oldest.clone().unwrap_or_default());
    let tables = "cases c CROSS JOIN search_texts s";
    let mut found = ids(store, &newest, tables, &format!("ORDER BY {order} DESC LIMIT {limit}")).await?;
    if let Some(oldest) = oldest.filter(|_| found.len() < limit) {
        let grams = selective(store, words::longest_grams(&words, search.owner)).await?;
        found.extend(by_index(store, conditions, &grams, &oldest, limit).await?);
        found.truncate(limit);
    }
    Ok(found)
}

/// The newest of the cases whose file has this hash.
pub async fn same_file(store: &Store, owner: Option<&str>, sha256: &str) -> Result<Option<String>> {
    let mut conditions = Conditions::default();
    conditions.add("c.id = f.case_id AND f.sha256 = ?", sha256);
    if let Some(owner) = owner {
        conditions.add(&format!("{}c.owner = ?", store.database.unindexed()), owner);
    }
    Ok(ids(store, &conditions, "films f CROSS JOIN cases c", "ORDER BY f.case_id DESC LIMIT 1").await?.pop())
}

const SCANNED_FIRST: usize = 3000;

/// All but the text, and the column to order by. SQLite keeps no statistics, so it is steered to the index of the rarest value.
async fn filter(store: &Store, search: &Search<'_>) -> Result<(Conditions, String)> {
    let unindexed = |unwanted: bool| if unwanted { store.database.unindexed() } else { "" };
    let mut few_updated = false;
    let mut conditions = Conditions::default();
    if let Some(since) = search.updated_since {
        let mut updated = Conditions::default();
        updated.add_fixed(&format!("c.updated_at >= {since}"));
        let beyond = format!("ORDER BY c.updated_at LIMIT 1 OFFSET {}", 4 * SCANNED_FIRST);
        few_updated = ids(store, &updated, "cases c", &beyond).await?.is_empty();
        conditions.add_fixed(&format!("{}c.updated_at >= {since}", unindexed(!few_updated)));
    }
    let prefix = unindexed(few_updated || search.patient_id.is_some());
    if let Some(id) = search.patient_id {
        conditions.add("c.patient_id = ?", id);
    }
    if let Some(owner) = search.owner {
        conditions.add(&format!("{prefix}c.owner = ?"), owner);
    }
    if let Some(approved) = search.approved {
        conditions.add_fixed(&format!("{prefix}c.approved = {}", u8::from(approved)));
    }
    if let Some(id) = search.before {
        conditions.add(&format!("{prefix}c.id < ?"), id);
    }
    Ok((conditions, format!("{prefix}c.id")))
}

/// Leaves out the tokens that most new cases have, such as those of `.jpg`: their lists are long, and rule out little.
async fn selective(store: &Store, grams: Vec<String>) -> Result<Vec<String>> {
    let newest = "SELECT text, owner FROM search_texts JOIN cases ON id = case_id ORDER BY case_id DESC LIMIT 32";
    let sample: Vec<(String, Option<String>)> = sqlx::query_as(newest).fetch_all(&store.reader).await?;
    let sample: Vec<_> =
        sample.iter().map(|(text, owner)| words::all_grams(&words::words(text), owner.as_deref())).collect();
    let is_common = |gram: &String| 2 * sample.iter().filter(|own| own.contains(gram)).count() > sample.len();
    let (common, rare): (Vec<_>, Vec<_>) = grams.into_iter().partition(is_common);
    Ok(if rare.is_empty() { common } else { rare })
}

/// At least `limit` cases if there are as many, from the one with the id `newest` back.
async fn by_index(
    store: &Store,
    mut conditions: Conditions,
    grams: &[String],
    newest: &str,
    limit: usize,
) -> Result<Vec<String>> {
    conditions.add("c.id = s.case_id AND s.case_id <= ?", newest);
    if let Database::Postgres(_) = store.database {
        conditions.add("s.grams @> string_to_array(?, ' ')", grams.join(" "));
        return ids(
            store,
            &conditions,
            "search_texts s CROSS JOIN cases c",
            &format!("ORDER BY s.case_id DESC LIMIT {limit}"),
        )
        .await;
    }
    let quoted: Vec<_> = grams.iter().map(|gram| format!("\"{gram}\"")).collect();
    conditions.add("search_grams MATCH ?", quoted.join(" "));
    conditions.add_fixed(&format!("s.number = g.rowid AND g.rowid < {}", index::numbers(newest).end));
    // Uploads of one millisecond are numbered as they were stored, which need not be the order of their ids.
    const SIMULTANEOUS: usize = 16;
    let tables = "search_grams g CROSS JOIN search_texts s CROSS JOIN cases c";
    let mut found =
        ids(store, &conditions, tables, &format!("ORDER BY g.rowid DESC LIMIT {}", limit + SIMULTANEOUS)).await?;
    found.sort_unstable_by(|a, b| b.cmp(a));
    Ok(found)
}

async fn ids(store: &Store, conditions: &Conditions, tables: &str, end: &str) -> Result<Vec<String>> {
    let rows: Vec<(String,)> = conditions.fetch(&store.reader, &format!("SELECT c.id FROM {tables}"), end).await?;
    Ok(rows.into_iter().map(|(id,)| id).collect())
}
