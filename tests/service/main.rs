//! The HTTP service, on the real binary.

mod bad_input;
mod detections;
mod documents;
mod durability;
mod jobs;
mod keys;
#[path = "../support/mod.rs"]
mod support;

use support::server::{Client, Form, Server};

/// Jobs stay queued.
const NO_WORKERS: &[(&str, &str)] = &[("SELLA_WORKERS", "0")];

fn film() -> Vec<u8> {
    std::fs::read("examples/average.jpg").unwrap()
}

fn film_form() -> Form {
    Form::new().file("image", "film.jpg", film())
}

/// Returns the new job's path.
fn submit(client: &Client, form: &Form) -> String {
    let reply = client.post("/v1/detections", form);
    assert_eq!(reply.header("location"), format!("/v1/jobs/{}", reply.json(202)["id"].as_str().unwrap()));
    reply.header("location").into()
}

fn listed(client: &Client, query: &str) -> Vec<String> {
    let page = client.get(&format!("/v1/jobs?{query}")).json(200);
    page["jobs"].as_array().unwrap().iter().map(|job| format!("/v1/jobs/{}", job["id"].as_str().unwrap())).collect()
}

fn blob_count(server: &Server) -> usize {
    std::fs::read_dir(server.data_dir().join("blobs")).unwrap().count()
}

#[track_caller]
fn eventually(mut condition: impl FnMut() -> bool) {
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(60);
    while !condition() {
        assert!(std::time::Instant::now() < deadline, "it never happened");
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
}
