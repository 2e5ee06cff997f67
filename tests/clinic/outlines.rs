use serde_json::{Value, json};

use crate::support::server::Server;
use crate::{Film, entry, example_rows, film_form, point, result, traced_form};

fn outline<'a>(result: &'a Value, name: &str) -> &'a Value {
    entry(&result["outlines"], "name", name)
}

fn has(result: &Value, symbol: &str) -> bool {
    result["landmarks"].as_array().unwrap().iter().any(|landmark| landmark["symbol"] == symbol)
}

#[test]
fn a_redrawn_outline_is_a_revision_and_moves_the_points_that_are_read_off_it() {
    let server = Server::start();
    let film = Film::upload(&server, &film_form());
    let first = outline(&film.first, "lower_profile");
    assert_eq!(result(film.patch("/landmarks", json!({"outlines": film.first["outlines"]})))["revision"], 0);

    let [_, chin] = point(&film.first, "Pog'");
    let mut points: Vec<[f64; 2]> = serde_json::from_value(first["points"].clone()).unwrap();
    points.iter_mut().filter(|at| at[1] > chin + 30.0).for_each(|at| at[1] += 10.0);
    let redrawn = result(film.patch("/landmarks", json!({"outlines": [{"name": "lower_profile", "points": points}]})));
    assert_eq!(redrawn["revision"], 1);
    assert!((point(&redrawn, "Me'")[1] - point(&film.first, "Me'")[1] - 10.0).abs() < 1.0);
    assert_eq!(film.current()["outlines"], redrawn["outlines"]);
    let again = Film::upload(&server, &film_form().file("landmarks", "average.json", redrawn.to_string()));
    assert_eq!(again.first["outlines"], redrawn["outlines"]);
    assert!(film.get("/revisions").text().contains("Edited the outline lower_profile"));
    let restored = result(film.post("/revisions/0/restore", json!({})));
    assert_eq!([&restored["outlines"], &restored["landmarks"]], [&film.first["outlines"], &film.first["landmarks"]]);

    for (name, points, cause) in [
        ("jaw", json!([[1, 1], [2, 2]]), "use one of upper_profile"),
        ("orbit", json!([[1, 1]]), "2 to 2000 points"),
        ("orbit", json!([[1, 1], [1e9, 2]]), "far outside"),
    ] {
        let reply = film.patch("/landmarks", json!({"outlines": [{"name": name, "points": points}]}));
        assert!(reply.problem(422, "invalid_landmarks").contains(cause));
    }
}

#[test]
fn a_derived_point_can_be_moved_confirmed_and_removed() {
    let server = Server::start();
    let film = Film::upload(&server, &film_form());
    let origin = |result: &Value, symbol| entry(&result["landmarks"], "symbol", symbol)["origin"].clone();
    assert_eq!(origin(&film.first, "B'"), "derived");
    let [x, y] = point(&film.first, "B'");
    let moved = film.place("B'", x - 8.0, y);
    assert_eq!(origin(&moved, "B'"), "placed");
    assert_ne!(outline(&moved, "lower_profile"), outline(&film.first, "lower_profile"));
    let [x, y] = point(&film.first, "Cm");
    assert_eq!(origin(&film.place("Cm", x, y), "Cm"), "confirmed");

    let removed = result(film.patch("/landmarks", json!({"remove": ["G'", "B'"]})));
    assert_eq!(outline(&removed, "upper_profile")["unseen"], outline(&film.first, "upper_profile")["unseen"]);
    let later = film.place("S", 200.0, 200.0);
    assert!(!has(&later, "G'") && !has(&later, "B'") && has(&later, "Me'"));
}

#[test]
fn a_removed_derived_point_stays_away_until_it_is_placed_or_restored() {
    let server = Server::start();
    let film = Film::upload(&server, &film_form());
    let derived = ["G'", "Cm", "A'", "B'", "Stms", "Stmi", "Me'"];
    let count = |result: &Value| derived.iter().filter(|symbol| has(result, symbol)).count();
    let nudge = |film: &Film| {
        let [x, y] = point(&film.current(), "Ls");
        film.place("Ls", x + 2.0, y)
    };
    assert_eq!(count(&film.first), 7);
    for (done, symbol) in derived.into_iter().enumerate() {
        assert_eq!(count(&result(film.patch("/landmarks", json!({"remove": [symbol]})))), 6 - done, "{symbol}");
    }
    let without = nudge(&film);
    assert_eq!(count(&without), 0);
    let again = Film::upload(&server, &film_form().file("landmarks", "average.json", without.to_string()));
    assert_eq!((count(&again.first), count(&nudge(&again))), (0, 0));

    let [x, y] = point(&film.first, "Stms");
    assert_eq!(count(&film.place("Stms", x, y)), 1);
    result(film.post("/revisions/2/restore", json!({})));
    assert_eq!(count(&nudge(&film)), 5);
}

#[test]
fn imported_tracings_and_those_made_by_hand_get_outlines() {
    let server = Server::start();
    let whole = Film::upload(&server, &traced_form()).first;
    assert_eq!((whole["outlines"].as_array().unwrap().len(), has(&whole, "Stms")), (12, true));

    let rows: Vec<_> = example_rows("", 0.0).lines().map(|row| format!("{row}\n")).collect();
    let upload = |count: usize| {
        let table = format!("landmark,x,y\n{}", rows[..count].concat());
        Film::upload(&server, &film_form().file("landmarks", "average.csv", table))
    };
    let short = upload(19).first;
    assert_eq!(["outlines", "landmarks"].map(|list| short[list].as_array().unwrap().len()), [12, 19]);
    // Nobody has placed the incisor's apex, so the tooth is only a guess.
    let tooth = outline(&short, "U1");
    assert_eq!(tooth["unseen"], json!([[0, tooth["points"].as_array().unwrap().len() - 1]]));

    // The detector refuses a film with two heads, which a person may still trace.
    let example = crate::support::forms::Traced::example();
    let two = sella::imaging::encode_png(&example.beside(&example, 1.0)).unwrap();
    let refusal = server.post("/v1/detections?wait=60", &crate::Form::new().file("image", "two.png", two)).json(422);
    let id = refusal["instance"].as_str().unwrap().rsplit('/').next().unwrap();
    let film = Film { client: server.clone(), id: id.into(), first: Value::Null };
    let landmarks = whole["landmarks"].as_array().unwrap();
    assert_eq!(result(film.patch("/landmarks", json!({"landmarks": landmarks[..18]})))["outlines"], json!([]));
    let traced = result(film.patch("/landmarks", json!({"landmarks": landmarks[18..19]})));
    assert!(outline(&traced, "mandible")["points"].as_array().unwrap().len() > 150);
}
