//! The data folder that sella 0.1.0 wrote, and what that release said of it.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use serde_json::Value;
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor, Row};

use crate::support::server::Server;
use crate::support::storage::{Storage, block_on};

const FOLDER: &str = "tests/upgrade/0.1.0/data";

pub static RELEASED: LazyLock<Value> = LazyLock::new(|| {
    serde_json::from_reader(flate2::read::GzDecoder::new(&include_bytes!("0.1.0/answers.json.gz")[..])).unwrap()
});

/// Of the job that `make.py` gave this name.
pub fn id(name: &str) -> &'static str {
    RELEASED["ids"][name].as_str().unwrap()
}

/// Copies the folder, and runs `statements` on its tables. Its link is renewed, since none lasts over 30 days.
pub fn copy_to(folder: &Path, statements: &str) {
    for entry in walkdir::WalkDir::new(FOLDER).into_iter().map(Result::unwrap).filter(|entry| entry.path().is_file()) {
        let copy = folder.join(entry.path().strip_prefix(FOLDER).unwrap());
        std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
        std::fs::copy(entry.path(), copy).unwrap();
    }
    block_on(async {
        let mut db = open(folder).await;
        db.execute(AssertSqlSafe(format!("UPDATE links SET expires_at = 9e13; {statements}"))).await.unwrap();
        db.close().await.unwrap();
    });
}

/// Storage of the chosen kind, with the tables and the rows that the release would have left in it.
pub fn in_place(statements: &str) -> Arc<Storage> {
    let storage = Storage::chosen();
    let folder = if storage.is_shared() { storage.path("released") } else { storage.data_dir() };
    copy_to(&folder, statements);
    let Some((_, url)) = storage.variables.iter().find(|(name, _)| name == "SELLA_DATABASE_URL") else {
        return storage;
    };
    block_on(async {
        let mut from = open(&folder).await;
        let mut to = AnyConnection::connect(url).await.unwrap();
        sqlx::migrate!("migrations/postgres").run_to(4, &mut to).await.unwrap();
        let tables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB '*sql*' ORDER BY rowid";
        for table in sqlx::query_scalar::<_, String>(tables).fetch_all(&mut from).await.unwrap() {
            copy_table(&table, &mut from, &mut to).await;
        }
    });
    // Opening this database would migrate it, so the files go in through another that has its prefix in the bucket.
    let other = Storage::shared();
    let prefix: String = block_on(async {
        let mut db = AnyConnection::connect(url).await.unwrap();
        sqlx::query_scalar("SELECT id FROM installation").fetch_one(&mut db).await.unwrap()
    });
    other.sql(&format!("UPDATE installation SET id = '{prefix}'"));
    other.with_store(async |store| {
        for file in folder.join("blobs").read_dir().unwrap().map(Result::unwrap) {
            store
                .blobs
                .put(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap().into())
                .await
                .unwrap();
        }
    });
    storage
}

async fn open(folder: &Path) -> AnyConnection {
    sqlx::any::install_default_drivers();
    AnyConnection::connect(&format!("sqlite:{}", folder.join("sella.db").display())).await.unwrap()
}

async fn copy_table(table: &str, from: &mut AnyConnection, to: &mut AnyConnection) {
    let columns = sqlx::query_as("SELECT name, type FROM pragma_table_info($1)").bind(table);
    let columns: Vec<(String, String)> = columns.fetch_all(&mut *from).await.unwrap();
    let names: Vec<_> = columns.iter().map(|(name, _)| format!("\"{name}\"")).collect();
    let values: Vec<_> = (1..=names.len()).map(|number| format!("${number}")).collect();
    let insert = format!("INSERT INTO {table} ({}) VALUES ({})", names.join(","), values.join(","));
    let rows: Vec<AnyRow> = from.fetch_all(AssertSqlSafe(format!("SELECT * FROM {table}"))).await.unwrap();
    for row in rows {
        let query = sqlx::query(AssertSqlSafe(insert.clone()));
        let query = columns.iter().enumerate().fold(query, |query, (index, (_, kind))| match kind.as_str() {
            "TEXT" => query.bind(row.get::<Option<String>, _>(index)),
            "BLOB" => query.bind(row.get::<Option<Vec<u8>>, _>(index)),
            "DOUBLE PRECISION" => query.bind(row.get::<Option<f64>, _>(index)),
            _ => query.bind(row.get::<Option<i64>, _>(index)),
        });
        query.execute(&mut *to).await.unwrap();
    }
}

/// Everything that the release answered is still answered. Only a draft's numbers and warnings are worked out afresh.
pub fn assert_opens_whole(server: &Server) {
    let admin = server.with_key(RELEASED["keys"]["admin"].as_str().unwrap());
    let signed = [("corrected", 2), ("corrected", 6), ("imported", 0)].map(|(name, number)| (id(name), number));
    for (path, then) in RELEASED["answers"].as_object().unwrap() {
        let reply = admin.get(&format!("/v1/{path}"));
        let now = if then.is_string() { reply.text().into() } else { reply.json(200) };
        let mut then = then.clone();
        // A table with accents has gained the mark that Excel needs.
        if let Some(table) = then.as_str().filter(|text| path.ends_with(".csv") && !text.is_ascii()) {
            then = format!("\u{feff}{table}").into();
        }
        let result = if then["kind"] == "detection" { &mut then["result"] } else { &mut then };
        if result["analyses"].is_array()
            && !signed.iter().any(|(id, number)| path.contains(id) && result["revision"] == *number)
        {
            result
                .as_object_mut()
                .unwrap()
                .retain(|field, _| !["measurements", "analyses", "warnings"].contains(&&**field));
        }
        // A film with no revision now has the details in its tags too.
        for job in then.get_mut("jobs").and_then(Value::as_array_mut).into_iter().flatten() {
            if job["kind"] == "detection" && job["status"] != "succeeded" {
                job["case"]["patient"].as_object_mut().unwrap().retain(|_, detail| !detail.is_null());
            }
        }
        assert_holds(&now, &then, path);
    }
    let token = RELEASED["token"].as_str().unwrap();
    assert_eq!(server.get(&format!("/v1/detections/{}/image.png?token={token}", id("corrected"))).status, 200);
    let team = server.with_key(RELEASED["keys"]["team"].as_str().unwrap());
    assert_eq!(
        team.get("/v1/challenges/demo/phases/one/submissions").json(200)["submissions"][0]["status"],
        "succeeded"
    );
    for table in ["legacy_cases", "legacy_landmarks", "legacy_revisions", "legacy_approvals"] {
        assert_eq!(server.storage.count(table), 0, "{table}");
    }
}

/// An object may have gained fields, and the list of jobs may have gained older ones.
fn assert_holds(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => {
            for (field, then) in fields.iter().filter(|(field, _)| *field != "next_cursor") {
                assert_holds(&now[field], then, &format!("{place} {field}"));
            }
        }
        (Value::Array(now), Value::Array(then))
            if now.len() == then.len() || (place == "jobs jobs" && now.len() > then.len()) =>
        {
            now.iter().zip(then).for_each(|(now, then)| assert_holds(now, then, place));
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}
