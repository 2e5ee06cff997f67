use serde_json::{Value, json};

use crate::support::server::Server;
use crate::{Film, moving, traced_form};

const PRACTICE: &str = "https://practice.example";
const ALLOWING: &[(&str, &str)] = &[("SELLA_ALLOWED_ORIGINS", PRACTICE)];

fn query(film: &Film, request: Value) -> String {
    format!("?token={}", film.post("/links", request).json(201)["token"].as_str().unwrap())
}

const READS: [&str; 9] = [
    "",
    "/image.png",
    "/overlay.png",
    "/overlay.svg",
    "/report.pdf",
    "/measurements.csv",
    "/landmarks",
    "/revisions",
    "/revisions/0",
];
const WRITES: [(&str, &str); 5] = [
    ("PATCH", "/landmarks"),
    ("PATCH", "/spacing"),
    ("PATCH", "/patient"),
    ("POST", "/approval"),
    ("POST", "/revisions/0/restore"),
];

#[test]
fn a_film_is_closed_to_other_clinics_and_to_other_films_links() {
    let server = Server::start();
    let (clinic, stranger) = (server.client("clinic", "clinic-a"), server.client("clinic", "clinic-b"));
    let [film, other] = [(); 2].map(|()| Film::upload(&clinic, &traced_form()));
    let others_link = query(&other, json!({"edit": true}));
    let routes = READS.map(|path| ("GET", path)).into_iter().chain(WRITES);
    for (method, path) in routes.chain([("POST", "/links"), ("DELETE", "/links")]) {
        let status =
            |client: &crate::Client, query: &str| client.send(method, &film.path(&format!("{path}{query}")), ()).status;
        assert_eq!((status(&server, ""), status(&stranger, "")), (401, 404), "{path}");
        assert!([401, 403].contains(&status(&server, &others_link)), "{path}");
    }
}

#[test]
fn a_link_shows_one_film_and_edits_only_if_asked() {
    let server = Server::start();
    let film = Film::upload(&server.client("clinic", "clinic-a"), &traced_form());
    let link = film.client.send("POST", &film.path("/links"), ()).json(201);
    assert!(server.get(link["report_pdf"].as_str().unwrap()).body.starts_with(b"%PDF"));
    assert!(!server.stores(link["token"].as_str().unwrap()));

    let (view, edit) = (query(&film, json!({})), query(&film, json!({"edit": true})));
    for path in READS {
        assert_eq!(server.get(&film.path(&format!("{path}{view}"))).status, 200, "{path}");
    }
    for (method, path) in WRITES {
        server.json(method, &film.path(&format!("{path}{view}")), &json!({})).problem(403, "forbidden");
    }
    server.json("PATCH", &film.path(&format!("/landmarks{edit}")), &moving("S", 300.0, 230.0)).json(200);
    let change = film.get("/revisions").json(200)["revisions"][1].take();
    assert_eq!((&change["key"], &change["link"]), (&json!("clinic-a"), &json!(true)));
    server.get(&format!("/v1/jobs{edit}")).problem(403, "forbidden");
    server.delete(&format!("/v1/jobs/{}{edit}", film.id)).problem(403, "forbidden");
    for seconds in [0, 31 * 24 * 3600] {
        film.post("/links", json!({"expires_in_s": seconds})).problem(422, "invalid_field");
    }
}

#[test]
fn a_link_ends_with_its_time_its_key_or_on_request() {
    let server = Server::start();
    let film = Film::upload(&server, &traced_form());
    let works = |query: &str| server.get(&format!("/v1/detections/{}{query}", film.id)).status == 200;
    let (brief, from_open_server) = (query(&film, json!({"expires_in_s": 1})), query(&film, json!({})));
    std::thread::sleep(std::time::Duration::from_millis(1010));
    assert!(!works(&brief) && works(&from_open_server));

    let key = server.key(&["create", "--role", "admin", "--name", "admin-a"]);
    let keyed = Film { client: server.with_key(&key), id: film.id.clone(), first: Value::Null };
    let ended = query(&keyed, json!({}));
    assert!(!works(&from_open_server) && works(&ended));
    assert_eq!(keyed.client.delete(&keyed.path("/links")).status, 204);
    let revoked = query(&keyed, json!({}));
    assert!(!works(&ended) && works(&revoked));
    server.key(&["revoke", key.split('_').nth(1).unwrap()]);
    assert!(!works(&revoked));
}

#[test]
fn on_an_open_server_an_allowed_origin_reaches_only_what_a_link_opens() {
    let server = Server::with(ALLOWING);
    let film = Film::upload(&server, &traced_form());
    let link = query(&film, json!({"edit": true}));
    let practice = server.with_header("origin", PRACTICE).with_header("sec-fetch-site", "cross-site");
    assert_eq!(practice.get(&film.path(&link)).header("access-control-allow-origin"), PRACTICE);
    assert_eq!((practice.get(&film.path(&link)).status, practice.get("/").status), (200, 200));

    for path in ["/v1/jobs".into(), format!("/v1/jobs{link}"), film.path(""), format!("/v1/training-set.zip{link}")] {
        practice.get(&path).problem(403, "foreign_request");
    }
    practice.get(&film.path("?token=wrong")).problem(401, "unauthorized");
    practice.json("POST", &film.path(&format!("/links{link}")), &json!({})).problem(403, "forbidden");
    practice.with_header("via", "1.1 proxy").get(&film.path(&link)).problem(403, "foreign_request");
}

#[test]
fn only_allowed_origins_may_call_and_frame() {
    let mut server = Server::with(ALLOWING);
    let admin = server.client("admin", "admin-a");
    let preflight = |origin| {
        let client = server.with_header("origin", origin).with_header("access-control-request-method", "PATCH");
        client.send("OPTIONS", "/v1/detections/x/landmarks", ())
    };
    assert_eq!(preflight(PRACTICE).header("access-control-allow-origin"), PRACTICE);
    assert!(preflight(PRACTICE).header("access-control-allow-headers").contains("if-match"));
    assert!(!preflight("https://other.example").headers.contains_key("access-control-allow-origin"));
    assert_eq!(admin.with_header("origin", PRACTICE).get("/v1/jobs").header("access-control-allow-origin"), PRACTICE);
    for path in ["/", "/docs/", "/v1/jobs"] {
        assert!(
            server.get(path).header("content-security-policy").ends_with(&format!("frame-ancestors 'self' {PRACTICE}"))
        );
    }
    server.restart(&[]);
    assert!(server.get("/").header("content-security-policy").ends_with("frame-ancestors 'self'"));
}
