use sella::model::Models;
use sella::tracing::{DetectOptions, detect};
use serde_json::{Value, json};

use crate::support::server::{Form, Server};
use crate::{film, film_form, submit};

#[test]
fn a_job_gives_what_the_task_gives() {
    let server = Server::start();
    let form = film_form().text("spacing_mm", "0,2 mm").text("reference", "case 7").text("model", "");
    let job = server.post("/v1/detections?wait=60", &form).json(200);
    for (field, value) in
        [("kind", "detection"), ("status", "succeeded"), ("reference", "case 7"), ("file", "film.jpg")]
    {
        assert_eq!(job[field], value);
    }
    assert!(job["created_at"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok());
    assert_eq!(job["error"], Value::Null);

    let model = Models::open(&server.data_dir().join("models")).unwrap().get(None).unwrap();
    let options = DetectOptions { spacing: "0.2".parse().ok(), ..Default::default() };
    let expected = serde_json::to_string(&detect(&model, &film(), &options).unwrap()).unwrap();
    for (field, value) in serde_json::from_str::<Value>(&expected).unwrap().as_object().unwrap() {
        assert_eq!(&job["result"][field], value, "{field}");
    }
    assert_eq!(server.get(&format!("/v1/jobs/{}", job["id"].as_str().unwrap())).json(200), job);
}

#[test]
fn a_bare_image_works_whatever_its_declared_type() {
    let server = Server::start();
    let path = "/v1/detections?wait=60&spacing_mm=0.2&reference=a+b";
    for media_type in ["image/png", "application/x-www-form-urlencoded"] {
        let job = server.with_header("content-type", media_type).send("POST", path, film()).json(200);
        assert_eq!(job["result"]["image"]["spacing_mm"], json!({"x": 0.2, "y": 0.2}));
        assert_eq!((&job["reference"], &job["file"]), (&json!("a b"), &Value::Null));
    }
}

#[test]
fn an_upload_of_unknown_length_goes_through_the_disk_unchanged() {
    let server = Server::start();
    let body = ureq::SendBody::from_owned_reader(std::io::Cursor::new(film()));
    let id = server.send("POST", "/v1/detections?wait=60", body).json(200)["id"].as_str().unwrap().to_owned();
    assert!(
        server.storage.with_store(async |store| sella::store::inputs::read(store, &id, 0).await.unwrap()) == film()
    );
    assert_eq!(server.blobs().len(), 1);
}

#[test]
fn the_answer_to_an_upload_that_waits_in_the_queue_is_what_was_stored() {
    let server = Server::with(&[("SELLA_WORKERS", "1")]);
    let form = film_form().text("patient_name", "Test Patient").text("birth_date", "2010-02-03").text("sex", "male");
    let compare = || {
        let answer = server.post("/v1/detections?wait=60", &form);
        let stored = server.get(answer.header("location"));
        assert_eq!((answer.status, answer.header("etag"), answer.text()), (200, stored.header("etag"), stored.text()));
    };
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(compare))));
}

#[test]
fn more_films_than_workers_all_get_the_same_answer() {
    let server = Server::with(&[("SELLA_WORKERS", "1")]);
    let result = || server.get(&format!("{}?wait=60", submit(&server, &film_form()))).json(200)["result"].take();
    let results =
        std::thread::scope(|scope| [(); 6].map(|()| scope.spawn(result)).map(|thread| thread.join().unwrap()));
    assert!(results[0].is_object() && results.iter().all(|result| *result == results[0]));
}

#[test]
fn a_failed_job_answers_with_its_error_when_waited_for() {
    let server = Server::start();
    // Only decoding shows this damage.
    let mut png = sella::imaging::encode_png(&sella::imaging::decode(&film()).unwrap().into_grey()).unwrap();
    png[5000..6000].fill(0xff);
    let reply = server.post("/v1/detections?wait=60", &Form::new().file("image", "film.png", png));
    reply.problem(422, "corrupt_image");
    let job = server.get(reply.header("location")).json(200);
    assert_eq!((&job["status"], &job["error"]), (&json!("failed"), &reply.json(422)));
    server.get(&format!("{}?wait=1", reply.header("location"))).problem(422, "corrupt_image");
}

#[test]
fn the_log_has_ids_and_nothing_of_the_patient() {
    let mut server = Server::with(&[("SELLA_LOG_FORMAT", "json"), ("SELLA_LOG_LEVEL", "debug")]);
    let reply =
        server.post("/v1/detections?wait=60&reference=TestPatient", &Form::new().file("image", "TestPatient", film()));
    server.post("/v1/detections", &film_form().text("spacing_mm", "TestPatient")).problem(422, "invalid_spacing");
    server.get("/v1/jobs/TestPatient").problem(404, "not_found");
    server.get("/TestPatient").problem(404, "not_found");
    let metrics = server.get("/metrics").text();
    assert!(metrics.contains(r#"sella_http_errors_total{code="not_found"} 2"#), "{metrics}");
    server.terminate();

    let log = server.log();
    assert!(log.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()));
    assert!(log.contains(reply.header("x-request-id")) && log.contains(reply.json(200)["id"].as_str().unwrap()));
    assert!(!log.contains("TestPatient") && !metrics.contains("TestPatient"));
}
