use std::io::Read;

use serde_json::json;

use crate::support::server::{Form, Server};
use crate::{NO_WORKERS, film, film_form, listed};

#[test]
fn a_bad_form_is_refused_with_its_cause_and_leaves_nothing() {
    let server = Server::with(&[("SELLA_MAX_UPLOAD_MB", "4")]);
    let image = |bytes: &[u8]| Form::new().file("image", "film.jpg", bytes);
    let cases = [
        (image(b""), 400, "empty_file", "empty"),
        (image(b"Dear colleague, the film is attached."), 415, "not_an_image", "JPEG"),
        (image(&film()[..film().len() / 2]), 422, "corrupt_image", "cut"),
        (image(&vec![0; 20 << 20]), 413, "too_large", "4 MB"),
        (Form::new().text("spacing_mm", "0.1"), 400, "missing_field", "-F image=@"),
        (Form::new().file("file", "film.jpg", film()), 422, "invalid_field", "`file` is not a field"),
        (film_form().file("image", "second.jpg", film()), 422, "invalid_field", "`image` is given twice"),
        (film_form().text("spacing_mm", "300"), 422, "invalid_spacing", "300"),
        (film_form().text("spacing_mm", "NaN"), 422, "invalid_spacing", "NaN"),
        (film_form().text("model", "../other"), 422, "unknown_model", "model"),
        (film_form().text("reference", &"x".repeat(1001)), 422, "invalid_field", "1000 bytes"),
        (film_form().text("reference", "a\0b"), 422, "invalid_field", "one line"),
        (film_form().text("wait", "61"), 422, "invalid_field", "0 to 60"),
        (film_form().text("wait", "NaN"), 422, "invalid_field", "0 to 60"),
        (film_form().text("wait", "soon"), 422, "invalid_field", "wait"),
        (Form { body: film_form().body[..5000].to_vec() }, 400, "bad_request", "cut off"),
        (Form { body: vec![b'x'; 3 << 20] }, 400, "bad_request", "boundary"),
    ];
    for (form, status, code, words) in cases {
        let detail = server.post("/v1/detections", &form).problem(status, code);
        assert!(detail.contains(words), "{detail}");
    }
    server.send("POST", "/v1/detections", "").problem(400, "missing_field");
    server.with_header("content-type", "image/jpeg").send("POST", "/v1/detections", "").problem(400, "empty_file");
    server
        .with_header("content-type", "multipart/form-data")
        .send("POST", "/v1/detections", "x")
        .problem(400, "bad_request");
    server.post("/v1/detections?spacing=0.1", &film_form()).problem(422, "invalid_field");
    let unmeasured = ureq::SendBody::from_owned_reader(std::io::repeat(0).take(5 << 20));
    server.send("POST", "/v1/detections", unmeasured).problem(413, "too_large");

    assert_eq!((listed(&server, "").len(), server.blobs().len()), (0, 0));
    server.post("/v1/detections?wait=60", &film_form()).json(200);
}

#[test]
fn a_damaged_form_never_gets_a_server_error() {
    let server = Server::with(NO_WORKERS);
    let clean = Form::new().text("reference", "a").text("spacing_mm", "0.1").file("image", "a", &film()[..200]).body;
    server.post("/v1/detections", &Form { body: clean.clone() }).problem(422, "corrupt_image");
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let mut body = clean.clone();
        for _ in 0..3 {
            body[random.usize(..clean.len())] = random.u8(..);
        }
        let reply = server.post("/v1/detections", &Form { body });
        assert!((400..500).contains(&reply.status), "{}", reply.text());
    }
}

#[test]
fn the_frameworks_own_errors_are_problems_too() {
    let server = Server::with(NO_WORKERS);
    server.get("/v2/jobs").problem(404, "not_found");
    server.get("/docs/nothing.js").problem(404, "not_found");
    server.get("/v1/jobs/%FF").problem(400, "bad_request");
    assert!(server.get("/v1/jobs?colour=red").problem(400, "bad_request").contains("colour"));
    for query in ["limit=0", "limit=501", "kind=x", "cursor=x"] {
        server.get(&format!("/v1/jobs?{query}")).problem(422, "invalid_field");
    }
    let reply = server.get("/v1/detections");
    reply.problem(405, "method_not_allowed");
    assert_eq!(reply.header("allow"), "POST");
}

#[test]
fn json_past_its_limit_is_too_large() {
    let server = Server::with(NO_WORKERS);
    let admin = server.client("admin", "admin-a");
    admin.json("POST", "/v1/challenges", &json!({"slug": "demo", "title": "Demo"})).json(201);
    let truth = Form::new().file("truth", "truth.csv", std::fs::read("examples/average.csv").unwrap());
    admin.post("/v1/challenges/demo/phases", &truth.text("spacing_mm", "0.2").text("slug", "one")).json(201);
    for path in ["/v1/challenges/demo", "/v1/challenges/demo/phases/one"] {
        admin.json("PATCH", path, &json!({"title": "x".repeat(2 << 20)})).problem(413, "too_large");
    }
}

#[test]
fn a_zero_byte_in_a_name_finds_nothing() {
    let server = Server::with(NO_WORKERS);
    for path in ["/v1/jobs/%00", "/v1/jobs?reference=%00", "/v1/challenges/%00", "/v1/batches/%00"] {
        assert!(server.get(path).status < 500, "{path}");
    }
}
