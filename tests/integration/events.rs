use std::collections::BTreeSet;

use sella::store::events::{Actor, EventType, NewEvent};
use serde_json::{Value, json};

use crate::support::server::{Client, Form, Server};
use crate::support::storage::Storage;
use crate::support::zip;
use crate::{FILM, approve, correct, events, film, id, upload};

fn summary(event: &Value) -> String {
    let parts = ["type", "user", "revision", "file"].map(|field| &event[field]).into_iter().filter(|it| !it.is_null());
    parts.map(|part| part.to_string().replace('"', "")).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_log_says_who_did_what_holds_nothing_of_the_patient_and_outlives_an_erasure() {
    let server = Server::start();
    let key = server.key(&["create", "--role", "clinic", "--name", "north", "--user", "Test Clinician"]);
    let doctor = server.with_key(&key);
    let south = server.client("clinic", "south");
    let case = upload(&doctor, &film("2.25.1").file());
    upload(&south, &std::fs::read(FILM).unwrap());
    for path in [case.clone(), format!("/v1/jobs/{}", id(&case)), format!("{case}/report.pdf")] {
        assert_eq!(doctor.get(&path).status, 200);
    }
    doctor.json("PATCH", &format!("{case}/patient"), &json!({"taken_at": "2024-05-07"})).json(200);
    approve(&doctor, &case, 0).problem(412, "stale_revision");
    for _ in 0..2 {
        approve(&doctor, &case, 1).json(200);
    }
    doctor.json("POST", &format!("{case}/links"), &json!({})).json(201);
    doctor.delete(&format!("{case}/links"));
    assert_eq!(doctor.get("/v1/training-set.zip").status, 200);
    assert_eq!(doctor.delete(&format!("/v1/jobs/{}", id(&case))).status, 204);

    let log = events(&doctor, "");
    let expected = [
        "case.created Test Clinician",
        "case.opened Test Clinician",
        "case.downloaded Test Clinician report.pdf",
        "case.changed Test Clinician 1",
        "case.approved Test Clinician 1",
        "case.shared Test Clinician",
        "case.unshared Test Clinician",
        "case.downloaded Test Clinician training-set.zip",
        "case.deleted Test Clinician",
    ];
    assert_eq!(Vec::from_iter(log.iter().map(summary)), expected);
    assert!(["P-4711", "ACC-4712", "2024-05-0"].iter().all(|detail| !server.stores(detail)));

    let admin = server.client("admin", "admin");
    let of_case = format!("case={}", id(&case));
    assert_eq!((events(&admin, &of_case), events(&south, &of_case)), (log.clone(), vec![]));
    assert_eq!((events(&admin, "after=&case=").len(), events(&south, "").len()), (log.len() + 1, 1));
    assert_eq!(events(&doctor, &format!("after={}&limit=2", log[2]["id"])), log[3..5]);
    doctor.get("/v1/events?after=yesterday").problem(422, "invalid_field");
    server.get("/v1/events").problem(401, "unauthorized");

    let backup = server.storage.path("backup");
    let restored = Storage::chosen();
    server.storage.run(&["backup", backup.to_str().unwrap()]);
    restored.run(&["restore", backup.to_str().unwrap()]);
    let later = Server::on(&restored, &[]);
    upload(&later.with_key(&key), &std::fs::read(FILM).unwrap());
    assert_eq!(events(&later.with_key(&key), "")[..log.len()], log);
    assert_eq!(events(&later.with_key(&key), &format!("after={}", log[8]["id"])).len(), 1);
}

#[test]
fn a_batch_and_a_comparison_are_logged_for_each_of_their_cases() {
    let server = Server::start();
    let key = server.key(&["create", "--role", "clinic", "--name", "north", "--user", "Test Nurse"]);
    let nurse = server.with_key(&key);
    let picture = std::fs::read(FILM).unwrap();
    let form = Form::new().file("films", "films.zip", zip(&[("1.jpg", &picture), ("2.jpg", &picture)]));
    let batch = nurse.post("/v1/batches?wait=60", &form.text("spacing_mm", "0.2")).json(200);
    let batch = format!("/v1/batches/{}", batch["id"].as_str().unwrap());
    let cases: Vec<_> = events(&nurse, "").iter().map(|event| event["case"].clone()).collect();
    let request = json!({"before": cases[0], "after": cases[1]});
    let comparison = nurse.json("POST", "/v1/superimpositions?wait=60", &request).json(200);
    let picture = format!("/v1/superimpositions/{}/overlay.svg", comparison["id"].as_str().unwrap());
    assert_eq!([nurse.get(&picture).status, nurse.get(&format!("{batch}/results.csv")).status], [200; 2]);
    // A request that is sent again changes nothing, and so is not logged.
    let approval = picture.replace("overlay.svg", "approval");
    for method in ["POST", "POST", "DELETE", "DELETE"] {
        nurse.json(method, &approval, &json!({})).json(200);
    }
    assert_eq!(nurse.delete(&batch).status, 204);
    for case in cases {
        let log = events(&nurse, &format!("case={}", case.as_str().unwrap()));
        let expected = [
            "case.created Test Nurse",
            "case.opened Test Nurse",
            "case.downloaded Test Nurse superimposition-overlay.svg",
            "case.downloaded Test Nurse batch-results.csv",
            "case.superimposition_approved Test Nurse 0",
            "case.superimposition_withdrawn Test Nurse 0",
            "case.deleted Test Nurse",
        ];
        assert_eq!(Vec::from_iter(log.iter().map(summary)), expected);
    }
}

/// Adds the events after the last one that it has, and says whether there were any.
fn follow(client: &Client, seen: &mut Vec<Value>) -> bool {
    let page = events(client, &format!("after={}&limit=1000", seen.last().map_or(&json!(0), |last| &last["id"])));
    seen.extend_from_slice(&page);
    !page.is_empty()
}

#[test]
fn readers_of_two_servers_miss_nothing_while_both_write() {
    let first = Server::start();
    let second = Server::on(&first.storage, &[]);
    let logs = std::thread::scope(|scope| {
        for server in [&first, &second, &first, &second] {
            scope.spawn(move || {
                let case = upload(server, &std::fs::read(FILM).unwrap());
                (0..15).for_each(|step| correct(server, &case, 300.0 + f64::from(step)));
            });
        }
        let read = |server: &Server| {
            let mut seen = Vec::new();
            crate::support::eventually(|| follow(server, &mut seen) && seen.len() >= 64);
            seen
        };
        [&first, &second].map(|server| scope.spawn(move || read(server))).map(|reader| reader.join().unwrap())
    });
    assert!(logs[0] == logs[1] && logs[0] == events(&first, ""));
    for case in BTreeSet::from_iter(logs[0].iter().map(|event| event["case"].as_str())) {
        let revisions = logs[0].iter().filter(|it| it["case"].as_str() == case).map(|it| it["revision"].as_i64());
        assert!(revisions.is_sorted());
    }
}

fn opening<'a>(case_id: &'a str, actor: &'a Actor) -> NewEvent<'a> {
    NewEvent { r#type: EventType::Opened, case_id, owner: None, actor, peer: None, revision: None, file: None }
}

#[test]
fn a_long_unread_log_is_read_whole_and_in_order() {
    let server = Server::start();
    let cases: Vec<_> = (0..4500).map(|number| number.to_string()).collect();
    server.storage.with_store(async |store| {
        let mut db = store.write().await.unwrap();
        for case in &cases {
            opening(case, &Actor::default()).insert(&mut db).await.unwrap();
        }
        db.commit().await.unwrap();
    });
    assert_eq!(events(&server, "case=4499").len(), 1);
    let mut seen = Vec::new();
    while follow(&server, &mut seen) {}
    assert!(seen.iter().map(|event| event["case"].as_str().unwrap()).eq(&cases));
}

#[test]
#[ignore = "needs PostgreSQL and S3"]
fn an_event_that_commits_late_holds_up_nobody_and_comes_after_the_cursor() {
    let server = Server::on(&Storage::shared(), &[]);
    let mut seen = Vec::new();
    server.storage.with_store(async |store| {
        let mut slow = store.write().await.unwrap();
        opening("late", &Actor::default()).insert(&mut slow).await.unwrap();
        upload(&server, &std::fs::read(FILM).unwrap());
        follow(&server, &mut seen);
        slow.commit().await.unwrap();
    });
    follow(&server, &mut seen);
    assert_eq!(Vec::from_iter(seen.iter().map(summary)), ["case.created", "case.opened"]);
}
