//! Second clicks, second tabs, small screens and a failing server must not change the record.

use super::*;
use crate::{entry, value};

#[test]
#[ignore = "needs Chromium"]
fn a_second_click_changes_nothing() {
    let (server, browser) = (Server::start(), Browser::start());
    let film = doubtful_film(&server);
    let doubtful = || film.current()["review_order"].as_array().unwrap().len();
    let before = doubtful();
    open(&browser, &film);
    browser.click("[data-name='Go to next']");
    browser.double_click("#confirm");
    shows(&browser, "#status", "revision 1");
    assert_eq!(doubtful(), before - 1);

    let result = film.current();
    let all_but_one = result["review_order"].as_array().unwrap()[1..].iter().map(|symbol| {
        let [x, y] = point(&result, symbol.as_str().unwrap());
        json!({"symbol": symbol, "x": x, "y": y})
    });
    film.patch("/landmarks", json!({"landmarks": Value::from_iter(all_but_one)})).json(200);
    browser.reload();
    browser.click("[data-name='Go to next']");
    browser.double_click("#confirm");
    shows(&browser, "#status", "revision 3");
    assert_eq!(
        entry(&film.current()["landmarks"], "symbol", result["review_order"][0].as_str().unwrap())["origin"],
        "confirmed"
    );

    let [x, y] = point(&film.first, "A");
    film.place("A", x + 3.0, y + 4.0);
    browser.reload();
    browser.click("[data-tab=history]");
    shows(&browser, "#history .row", "A moved ");
    browser.double_click("[data-name='restore 2']");
    shows(&browser, "#history .row", "Restored revision 2");
    shows(&browser, "#status", "revision 5");
    assert_eq!(film.current()["revision"], 5);
}

#[test]
#[ignore = "needs Chromium"]
fn the_prompt_asks_for_the_point_that_the_next_tap_or_key_places() {
    let (server, browser) = (Server::start(), Browser::start());
    let refused =
        server.post("/v1/detections?wait=60", &crate::Form::new().file("image", "a.png", blank_png())).json(422);
    let id = refused["instance"].as_str().unwrap().replace("/v1/jobs/", "");
    let film = Film { client: server.clone(), id, first: Value::Null };
    open(&browser, &film);
    browser.click("[data-name='Trace by hand']");
    shows(&browser, "#prompt-title", "Place Sella");
    let [x, y] = browser.centre("#stage");
    browser.tap_twice("touch", [x - 80.0, y - 80.0]);
    shows(&browser, "#status", "revision 1");
    shows(&browser, "#prompt-title", "Place Nasion");
    browser.click("#undo");
    shows(&browser, "#prompt-title", "Place Sella");
    shows(&browser, "#status", "revision 2");

    browser.network(Network::Down);
    tap(&browser, [x - 120.0, y]);
    shows(&browser, "#toast", "can't be reached");
    shows(&browser, "#prompt-title", "Place Sella");
    browser.network(Network::Up);
    // Enter shows the cursor, places, and then finds the spot taken. Shift and the right arrow move on by 20 pixels.
    browser.type_into("#stage", "\u{e007}\u{e007}\u{e007}\u{e008}\u{e014}\u{e000}\u{e007}");
    shows(&browser, "#status", "revision 4");
    assert_eq!(film.current()["landmarks"].as_array().unwrap().len(), 2);
    assert!((mark(&browser, "S")[0] - x).abs() < 1.0 && (mark(&browser, "N")[0] - x - 20.0).abs() < 1.0);
    assert!(!browser.is_shown("#toast"), "a success ends the error");

    browser.click("#calibrate");
    browser.click("#mark-ruler");
    browser.type_into("#stage", &format!("\u{e015}\u{e007}\u{e008}{}\u{e000}\u{e007}", "\u{e015}".repeat(10)));
    browser.type_into("[name=distance_mm]", "40\n");
    shows(&browser, "#scale", "ruler");

    let [x, y] = point(&film.current(), "S");
    assert!(crate::warns(&film.place("N", x, y), "same_place"));
}

#[test]
#[ignore = "needs Chromium"]
fn two_tabs_keep_each_others_details() {
    let (server, browser) = (Server::start(), Browser::start());
    let film = Film::upload(&server, &traced_form());
    open(&browser, &film);
    browser.click("#patient");
    let first_tab = browser.new_tab();
    open(&browser, &film);
    browser.click("#patient");
    browser.eval("document.querySelector('[name=birth_date]').value = '2010-05-06'");
    browser.type_into("[name=patient_id]", "P-1");
    browser.type_into("[name=patient_name]", "Test Patient\n");
    shows(&browser, "#status", "revision 1");

    browser.switch_to(&first_tab);
    let save_with_date = |date: &str| {
        browser.eval(&format!("document.querySelector('[name=taken_at]').value = '{date}'"));
        browser.click("#patient-dialog .primary");
    };
    save_with_date("2999-01-01");
    assert_eq!(browser.eval("document.querySelector('[name=taken_at]').validity.rangeOverflow"), true);
    assert!(film.patch("/patient", json!({"taken_at": "2199-01-01"})).problem(422, "invalid_field").contains("future"));
    save_with_date("2009-01-01");
    shows(&browser, "#patient-dialog .error", "Someone else");
    assert_eq!(browser.eval("document.querySelector('[name=patient_name]').value"), "Test Patient");
    browser.click("#patient-dialog .primary");
    shows(&browser, "#patient-dialog .error", "The birth date is after the film's date");
    save_with_date("2022-03-04");
    shows(&browser, "#status", "revision 2");
    let details = &film.current()["patient"];
    let kept = ["patient_name", "patient_id", "birth_date", "taken_at"].map(|field| details[field].as_str().unwrap());
    assert_eq!(kept, ["Test Patient", "P-1", "2010-05-06", "2022-03-04"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_point_is_saved_where_the_finger_left_it_on_any_screen() {
    let (server, browser) = (Server::start(), Browser::start());
    let film =
        Film::upload(&server, &traced_form().text("patient_name", "A Name That Is Too Long For One Line Of A Phone"));
    open(&browser, &film);
    let stage = || browser.eval("document.querySelector('#stage').getBoundingClientRect().toJSON()");
    for (revision, [width, height]) in
        (1..).zip([[320, 568], [390, 720], [600, 900], [820, 1100], [568, 320], [844, 390]])
    {
        browser.resize(width, height);
        browser.reload();
        let [x, y] = mark(&browser, "S");
        let before = stage();
        browser.drag("touch", &[[[x, y], [x - 9.0, y + 9.0]]]);
        shows(&browser, "#status", &format!("revision {revision}"));
        let [to_x, to_y] = mark(&browser, "S");
        assert!((to_x - x + 9.0).abs() < 1.5 && (to_y - y - 9.0).abs() < 1.5, "{width}: {x},{y} to {to_x},{to_y}");
        assert!(stage() == before && before["height"].as_f64() > Some(200.0), "{width}: {before}");
        assert_eq!(browser.off_screen("#editor > header button, #tools button, #prompt button"), [""; 0], "{width}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn an_edit_outlasts_a_server_that_hangs_and_the_next_film_starts_afresh() {
    let (server, browser) = (Server::start(), Browser::start());
    let [film, next] = [(); 2].map(|()| Film::upload(&server, &traced_form()));
    open(&browser, &film);
    let fitted = mark(&browser, "A");
    browser.type_into("#brightness", "\u{e014}\u{e014}");
    browser.click("#zoom-in");
    for (revision, network) in [(1, Network::Hung), (2, Network::AnswersLost)] {
        let [x, y] = mark(&browser, "A");
        browser.network(network);
        browser.drag("mouse", &[[[x, y], [x + 20.0, y]]]);
        assert!(browser.warns_on_leaving());
        browser.click("#back");
        shows(&browser, ".unsaved", "not saved yet");
        shows(&browser, "#waiting", "try again");
        assert!(browser.warns_on_leaving() && browser.is_shown("#try-again"));
        browser.network(Network::Up);
        browser.wait("!document.querySelector('.unsaved')");
        browser.shown("#film-rows a");
        assert!(!browser.warns_on_leaving() && !browser.is_shown("#toast") && !browser.is_shown("#offline"));
        assert_eq!(film.current()["revision"], revision);
        open(&browser, &film);
    }
    assert!(value(&film.current(), "SNA") > value(&film.first, "SNA"));

    browser.type_into("#brightness", "\u{e014}\u{e014}");
    browser.click("#zoom-in");
    open(&browser, &next);
    assert_eq!(
        (mark(&browser, "A"), browser.eval("document.querySelector('#brightness').value")),
        (fitted, json!("0"))
    );

    let link = next.post("/links", json!({})).json(201);
    assert_eq!(next.client.delete(&next.path("/links")).status, 204);
    for address in ["editor", "report_pdf"] {
        browser.open(&format!("{}{}", server.url, link[address].as_str().unwrap()));
        shows(&browser, "main", "This link has expired");
    }
    browser.open(&format!("{}/#film=unknown", server.url));
    shows(&browser, "#waiting", "may have been deleted");
}

#[test]
#[ignore = "needs Chromium"]
fn a_sideways_film_downloads_upright() {
    let (server, browser) = (Server::start(), Browser::start());
    let grey = sella::imaging::decode(&std::fs::read(FILM).unwrap()).unwrap().into_grey();
    let turned = sella::imaging::Grey::from_fn(grey.height(), grey.width(), |x, y| grey.at(y, grey.height() - 1 - x));
    let form = crate::Form::new().file("image", "a.png", sella::imaging::encode_png(&turned).unwrap());
    open(&browser, &Film::upload(&server, &form));
    browser.click("#downloads summary");
    browser.click("[data-file='overlay.png']");
    let saved = sella::imaging::decode(&browser.download("overlay.png")).unwrap().into_grey();
    let same = saved.pixels().iter().zip(grey.pixels()).filter(|(a, b)| a.abs_diff(**b) < 3).count();
    assert!(saved.width() == grey.width() && same * 10 > grey.pixels().len() * 8, "{same}");
}
