//! The practice's pages, in Chromium.

mod editing;
mod finding;

use serde_json::{Value, json};

use crate::support::browser::{Browser, Network};
use crate::support::server::Server;
use crate::{FILM, Film, blank_png, film_form, point, traced_form};

const SNA: &str = "[data-id=SNA] .value";

fn choose(browser: &Browser, file: impl AsRef<std::path::Path>) {
    browser.shown("#no-films");
    browser.type_into("#choose", std::fs::canonicalize(file).unwrap().to_str().unwrap());
}

#[track_caller]
fn shows(browser: &Browser, selector: &str, text: &str) {
    browser.shows(selector, text);
}

fn open(browser: &Browser, film: &Film) {
    browser.open(&format!("{}/#film={}", film.client.url, film.id));
    browser.shown("#stage");
}

/// A film this coarse has every point flagged.
fn doubtful_film(server: &Server) -> Film {
    let grey = sella::imaging::decode(&std::fs::read(FILM).unwrap()).unwrap().into_grey();
    let coarse = sella::imaging::Grey::from_fn(grey.width() / 3, grey.height() / 3, |x, y| grey.at(3 * x, 3 * y));
    Film::upload(server, &crate::Form::new().file("image", "a.png", sella::imaging::encode_png(&coarse).unwrap()))
}

fn open_film(browser: &Browser, client: &crate::Client) -> Film {
    let id = browser.wait("location.hash.split('=')[1]").as_str().unwrap().to_owned();
    Film { first: client.get(&format!("/v1/jobs/{id}")).json(200)["result"].take(), client: client.clone(), id }
}

fn tap(browser: &Browser, at: [f64; 2]) {
    browser.drag("touch", &[[at, at]]);
}

fn mark(browser: &Browser, symbol: &str) -> [f64; 2] {
    browser.centre(&format!("[data-symbol={symbol}]"))
}

#[test]
fn every_file_that_the_page_names_is_served() {
    let server = Server::start();
    assert!(server.get("/").header("content-security-policy").starts_with("default-src 'none'; script-src 'self';"));
    for file in walkdir::WalkDir::new("src/web").into_iter().map(Result::unwrap) {
        let name = file.path().strip_prefix("src/web").unwrap().to_str().unwrap();
        let is_asset = [".js", ".css", ".svg"].iter().any(|ending| name.ends_with(ending));
        if is_asset && !name.ends_with("types.js") && !name.starts_with("leaderboard") {
            assert_eq!(server.get(&format!("/assets/{name}")).status, 200, "{name}");
        }
    }
    server.get("/assets/mod.rs").problem(404, "not_found");
}

#[test]
#[ignore = "needs Chromium"]
fn a_film_is_uploaded_corrected_approved_and_reported() {
    let (server, browser) = (Server::start(), Browser::start());
    browser.open(&server.url);
    choose(&browser, FILM);
    let (found, film) = (browser.text(SNA), open_film(&browser, &server));

    let [x, y] = mark(&browser, "A");
    browser.drag("mouse", &[[[x, y], [x + 20.0, y]]]);
    shows(&browser, "#status", "revision 1");
    let dragged = browser.text(SNA);
    assert!(dragged != found && (mark(&browser, "A")[0] - x - 20.0).abs() < 1.0);
    browser.type_into("#stage", "\u{e015}");
    shows(&browser, "#status", "revision 2");
    assert!((point(&film.current(), "A")[1] - point(&film.first, "A")[1] - 1.0).abs() < 0.011);
    browser.click("#undo");
    shows(&browser, "#status", "revision 3");

    browser.reload();
    assert_eq!(browser.text(SNA), dragged);
    browser.click("#patient");
    browser.type_into("[name=patient_name]", "<b>Test Patient</b>\n");
    shows(&browser, "#patient-name", "<b>Test Patient</b>");
    browser.click("#approve");
    browser.wait("document.querySelector('#approval-dialog').open");
    browser.type_into("[name=by]", "Test Clinician\n");
    shows(&browser, "#status", "Approved by Test Clinician");
    browser.wait("!document.querySelector('#unlock').hidden");
    browser.drag("mouse", &[[mark(&browser, "S"), [x, y]]]);
    browser.click("#downloads summary");
    browser.click("[data-file='report.pdf']");
    assert!(browser.download("report.pdf").starts_with(b"%PDF"));
    assert_eq!(film.current()["revision"], 4, "an approved tracing is locked");
    assert_eq!(browser.errors(), [""; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_refused_film_is_traced_and_calibrated_by_touch_with_a_key() {
    let (server, browser, folder) = (Server::start(), Browser::start(), tempfile::tempdir().unwrap());
    let key = server.key(&["create", "--role", "clinic", "--name", "clinic-a"]);
    browser.resize(820, 1100);
    browser.open(&server.url);
    browser.type_into("[name=key]", &format!("{key}\n"));
    std::fs::write(folder.path().join("blank.png"), blank_png()).unwrap();
    choose(&browser, folder.path().join("blank.png"));
    browser.click("[data-name='Trace by hand']");
    shows(&browser, "#prompt-title", "Place Sella");
    let [x, y] = browser.centre("#stage");
    tap(&browser, [x - 80.0, y - 80.0]);
    tap(&browser, [x + 80.0, y - 80.0]);
    browser.click("#skip");
    browser.click("#skip");
    tap(&browser, [x + 80.0, y + 80.0]);
    shows(&browser, SNA, "90.0°");
    shows(&browser, "#status", "revision");

    browser.click("#calibrate");
    browser.click("#mark-ruler");
    tap(&browser, mark(&browser, "S"));
    tap(&browser, mark(&browser, "N"));
    browser.wait("document.querySelector('#distance-dialog').open");
    browser.type_into("[name=distance_mm]", "60,5\n");
    shows(&browser, "#scale", "ruler");
    let film = open_film(&browser, &server.with_key(&key));
    let pixels = point(&film.first, "N")[0] - point(&film.first, "S")[0];
    assert!((pixels * film.first["image"]["spacing_mm"]["x"].as_f64().unwrap() - 60.5).abs() < 0.1);

    browser.drag("touch", &[[[x - 40.0, y], [x - 80.0, y]], [[x + 40.0, y], [x + 80.0, y]]]);
    let gap = || mark(&browser, "N")[0] - mark(&browser, "S")[0];
    assert!((gap() - 320.0).abs() < 2.0, "a pinch zooms");
    browser.type_into("#stage", "-");
    assert!(gap() < 300.0, "a key zooms");
    assert_eq!(film.current(), film.first);
}

#[test]
#[ignore = "needs Chromium"]
fn flagged_points_are_stepped_through_and_a_stale_edit_is_not_saved() {
    let (server, browser) = (Server::start(), Browser::start());
    let film = doubtful_film(&server);
    browser.open(&format!("{}/#film={}", server.url, film.id));
    let order: Vec<_> = film.first["review_order"].as_array().unwrap().iter().flat_map(|it| it.as_str()).collect();
    assert!(
        order.len() == film.first["landmarks"].as_array().unwrap().len() && order[..3] != ["S", "N", "Or"],
        "{order:?}"
    );
    shows(&browser, "#notices", &format!("check: {}", order.join(", ")));
    browser.click("[data-name='Go to next']");
    browser.click("#confirm");
    shows(&browser, "#prompt-title", sella::landmarks::catalog::by_symbol(order[1]).unwrap().name);
    shows(&browser, "#status", "revision 1");
    shows(&browser, "#notices", &format!("check: {}", order[1..].join(", ")));

    let theirs = film.place("N", 200.0, 60.0);
    browser.type_into("#stage", "\u{e014}");
    shows(&browser, "#toast", "Someone else has changed or approved this film");
    assert_eq!(film.current(), theirs);
}

#[test]
#[ignore = "needs Chromium"]
fn an_allowed_site_frames_a_link() {
    let (site, browser) = (Server::start(), Browser::start());
    let server = Server::with(&[("SELLA_ALLOWED_ORIGINS", &site.url)]);
    let link: Value = Film::upload(&server, &traced_form()).post("/links", json!({})).json(201);
    browser.open(&format!("{}/docs/", site.url));
    let source = format!("{}{}", server.url, link["editor"].as_str().unwrap());
    let frame =
        format!("Object.assign(document.createElement('iframe'), {{src: {source:?}, width: 1200, height: 700}})");
    browser.post("/frame", json!({"id": browser.eval(&format!("document.body.appendChild({frame})"))}));
    shows(&browser, SNA, "°");
    assert_eq!(browser.eval("['#back', '#approve', '#unlock'].every(id => document.querySelector(id).hidden)"), true);
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_confirms_a_patient_keeps_off_an_approval_that_it_has_not_seen_and_withdraws_it() {
    let server = Server::start();
    let browser = Browser::start();
    let film = Film::upload(&server, &crate::identity::form(&[("patient_id", "A-1"), ("spacing_mm", "0.2")]));
    browser.open(&format!("{}/#film={}", server.url, film.id));
    shows(&browser, "#notices", "another patient id");
    browser.click("#notices button");
    browser.click("#whose-film input");
    browser.click("#patient-dialog .primary");
    shows(&browser, "#status", "revision 1");
    assert!(!crate::warns(&film.current(), "other_patient"));

    film.approve(1).json(200);
    let [x, y] = mark(&browser, "A");
    browser.drag("mouse", &[[[x, y], [x + 20.0, y]]]);
    shows(&browser, "#toast", "changed or approved");
    shows(&browser, "#status", "Approved by Test Clinician");
    browser.click("#withdraw");
    browser.click("#withdraw-dialog .danger");
    shows(&browser, "#status", "Draft · revision 2");
    assert_eq!(point(&film.current(), "A"), point(&film.first, "A"));
}

#[test]
#[ignore = "needs Chromium"]
fn an_outline_is_dragged_by_a_mouse_and_by_a_finger_that_has_chosen_it() {
    let (server, browser) = (Server::start(), Browser::start());
    let film = Film::upload(&server, &film_form());
    browser.open(&format!("{}/#film={}", server.url, film.id));
    let on_jaw = || {
        let path = "document.querySelector('[data-outline=mandible] path')";
        let place =
            "(path => path.getPointAtLength(0.42 * path.getTotalLength()).matrixTransform(path.getScreenCTM()))";
        browser.wait(path);
        ["x", "y"].map(|axis| browser.eval(&format!("{place}({path}).{axis}")).as_f64().unwrap())
    };
    let drag = |kind, [x, y]: [f64; 2]| browser.drag(kind, &[[[x, y], [x, y + 20.0]]]);
    drag("mouse", on_jaw());
    shows(&browser, "#status", "revision 1");
    assert_ne!(film.current()["outlines"][2], film.first["outlines"][2]);
    assert_eq!(film.current()["landmarks"], film.first["landmarks"]);

    // The first drag only pans.
    drag("touch", on_jaw());
    tap(&browser, on_jaw());
    shows(&browser, "#prompt-title", "Outline: mandible");
    drag("touch", on_jaw());
    shows(&browser, "#status", "revision 2");
    assert_eq!((film.current()["revision"].take(), browser.errors()), (json!(2), vec![]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_sets_the_practice_the_population_and_the_note_and_shows_the_servers_words() {
    let server = Server::start();
    let browser = Browser::start();
    let opened = |dialog: &str| browser.wait(&format!("document.querySelector('#{dialog}-dialog').open"));
    browser.open(&server.url);
    browser.click("#more summary");
    browser.click("#practice");
    opened("practice");
    browser.type_into("#logo", std::fs::canonicalize(FILM).unwrap().to_str().unwrap());
    browser.click("#practice-dialog option[value=malay]");
    browser.click("#practice-dialog .choices [value=Wits]");
    browser.type_into("#practice-dialog [name=name]", "Test Practice\n");
    browser.wait("!document.querySelector('#practice-dialog').open");
    let practice = server.get("/v1/practice").json(200);
    assert!(practice["has_logo"] == true && practice["analyses"] == json!(["Steiner", "Wits"]), "{practice}");

    let film = Film::upload(&server, &traced_form());
    browser.open(&format!("{}/#film={}", server.url, film.id));
    shows(&browser, "[data-topic=sagittal]", film.first["summary"][0]["finding"].as_str().unwrap());
    shows(&browser, "[data-id=SNA]", "83.7 ± 2.8");
    browser.click("#patient");
    opened("patient");
    browser.click("#patient-dialog option[value=british]");
    browser.click("#patient-dialog .primary");
    shows(&browser, "[data-id=SNA]", "81.0 ± 3.0");
    browser.click("[data-name=note]");
    browser.type_into("#note-dialog textarea", "<i>Two</i>\nlines");
    browser.click("#note-dialog .primary");
    shows(&browser, "#note", "<i>Two</i>\nlines");
    browser.click("#downloads summary");
    browser.click("#compose-report");
    browser.click("#report-dialog [name=true_size]");
    browser.click("#report-dialog .primary");
    assert!(browser.download("report.pdf").starts_with(b"%PDF"));
    assert_eq!(browser.errors(), [""; 0]);
}
