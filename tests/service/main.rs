//! The HTTP service, on the real binary.

mod backups;
mod bad_input;
mod batches;
mod connections;
mod detections;
mod documents;
mod durability;
mod idempotency;
mod jobs;
mod keys;
mod machines;
#[path = "../support/mod.rs"]
mod support;
mod webhooks;

use support::server::{Client, Form};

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
