use crate::support::server::{BOUNDARY, Client, Form, Server};
use crate::{NO_WORKERS, film, film_form, listed, submit};

fn keyed(client: &Client, key: &str) -> Client {
    client.with_header("idempotency-key", key)
}

#[test]
fn the_same_fields_and_files_give_the_first_job_however_they_are_sent() {
    let mut server = Server::with(NO_WORKERS);
    let job = submit(&keyed(&server, "k"), &film_form().text("spacing_mm", "0.2").text("reference", "a"));
    server.restart(&[]);

    let reordered = Form::new().text("reference", "a").text("spacing_mm", "0,20 mm").file("image", "other.jpg", film());
    let mut body = reordered.body;
    for start in
        (0..body.len() - BOUNDARY.len()).filter(|&at| body[at..].starts_with(BOUNDARY.as_bytes())).collect::<Vec<_>>()
    {
        body[start] = b'x';
    }
    let client = keyed(&server, "\"k\"");
    let media_type = format!("multipart/form-data; boundary=x{}", &BOUNDARY[1..]);
    for reply in [
        client.with_header("content-type", &media_type).send("POST", "/v1/detections?wait=60", body),
        client.send("POST", "/v1/detections?wait=60&reference=a&spacing_mm=0.2", film()),
    ] {
        assert_eq!((reply.header("location"), &reply.json(200)["status"]), (&*job, &"succeeded".into()));
    }
    assert_eq!((listed(&server, "").len(), server.blobs().len()), (1, 1));
}

#[test]
fn a_key_belongs_to_one_request_of_one_client_until_its_job_is_erased() {
    let server = Server::with(NO_WORKERS);
    let [own, other] = ["clinic-a", "clinic-b"].map(|name| keyed(&server.client("clinic", name), "Test Patient"));
    let job = submit(&own, &film_form());
    let other_bytes = Form::new().file("image", "film.jpg", [film(), vec![0]].concat());
    for form in [film_form().text("reference", "a"), film_form().text("sex", "f"), other_bytes] {
        own.post("/v1/detections", &form).problem(422, "idempotency_mismatch");
    }
    assert_ne!(submit(&other, &film_form()), job);
    assert!(!server.stores("Test Patient"));
    own.delete(&job);
    assert_ne!(submit(&own, &film_form()), job);
    keyed(&server.client("admin", "a"), &"k".repeat(256))
        .post("/v1/detections", &film_form())
        .problem(422, "invalid_field");
}

#[test]
fn simultaneous_repeats_on_two_servers_make_one_job() {
    let first = Server::start();
    let servers = [&Server::on(&first.storage, &[]), &first];
    let post = |index: usize| keyed(servers[index % 2], "k").post("/v1/detections?wait=60", &film_form()).json(200);
    let jobs =
        std::thread::scope(|scope| [0, 1, 2, 3, 4, 5].map(|i| scope.spawn(move || post(i))).map(|t| t.join().unwrap()));
    assert!(jobs.iter().all(|job| *job == jobs[0]));
    assert_eq!((listed(&first, "").len(), first.blobs().len()), (1, 1));
}
