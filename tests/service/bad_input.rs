use std::io::{Read, Write};
use std::net::TcpStream;

use crate::support::server::{BOUNDARY, Form, Server};
use crate::{NO_WORKERS, blob_count, film, film_form, listed};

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

    assert_eq!((listed(&server, "").len(), blob_count(&server)), (0, 0));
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
fn a_client_that_stalls_is_let_go() {
    let server = Server::with(&[("SELLA_CLIENT_TIMEOUT_S", "1")]);
    let head = "POST /v1/detections HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999\r\n";
    let multipart = format!("Content-Type: multipart/form-data; boundary={BOUNDARY}\r\n");
    let streams = [head.to_owned(), format!("{head}\r\nabc"), format!("{head}{multipart}\r\n--")].map(|request| {
        let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
        stream.set_read_timeout(Some(std::time::Duration::from_secs(30))).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream
    });
    let [in_headers, in_bare_body, in_form] = streams.map(|stream| std::io::read_to_string(stream).unwrap());
    assert_eq!(in_headers, "");
    for answer in [in_bare_body, in_form] {
        assert!(answer.starts_with("HTTP/1.1 408") && answer.contains(r#""code":"timeout""#), "{answer}");
    }
}
