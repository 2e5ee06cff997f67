use serde_json::{Value, json};

use super::*;
use crate::support::server::{Reply, Server};

fn dated(client: &Client, traced: &Traced, date: &str) -> String {
    upload(client, traced, &[("patient_id", "P-1"), ("taken_at", date)])
}

fn start(client: &Client, body: Value) -> Reply {
    client.json("POST", "/v1/superimpositions?wait=60", &body)
}

#[test]
fn several_films_are_laid_on_the_first_and_go_with_any_of_them() {
    let server = Server::start();
    let [before, after] = upload_pair(&server);
    let again = dated(&server, &pair().0.turned(3.0), "2020-09-01");
    let stranger = dated(&server, &patient(2), "2021-06-01");
    let job = start(&server, json!({"before": before, "between": [again, stranger], "after": after})).json(200);
    let films = job["result"]["films"].as_array().unwrap();
    assert!(films.iter().map(|film| &film["stage"]).eq(["initial", "progress", "progress", "final"]));
    let structural =
        |film: &Value| Vec::from_iter(film["placements"].as_array().unwrap().iter().map(|it| it["structural"] == true));
    assert!(films.iter().map(structural).eq([[true; 3], [true; 3], [false; 3], [true; 3]]));
    let snb = |film: usize| {
        let rows = films[film]["measurements"].as_array().unwrap();
        rows.iter().find(|row| row["id"] == "SNB").unwrap()["change"].as_f64().unwrap()
    };
    assert!(snb(1).abs() < 0.1 && snb(3) > 1.0, "{} and {}", snb(1), snb(3));

    let path = format!("/v1/superimpositions/{}", job["id"].as_str().unwrap());
    let picture = server.get(&format!("{path}/tracings.svg")).text();
    for words in ["#000000", "#0046dc", "#dc1414", "Film 3: no match, so on the palatal plane at ANS", "2021-06-01"] {
        assert!(picture.contains(words), "{words}");
    }
    assert!(server.get(&format!("{path}/report.pdf")).body.starts_with(b"%PDF"));

    for (body, code, cause) in [
        (json!({"between": [stranger, again]}), "not_comparable", "films 2 and 3: the dates are reversed"),
        (json!({"between": [before]}), "invalid_field", "given twice"),
        (json!({"between": [again, again, again, again, again]}), "invalid_field", "at most 4"),
        (json!({"stages": ["initial"]}), "invalid_field", "one for each of the 2 films"),
    ] {
        let mut whole = json!({"before": before, "after": after});
        whole.as_object_mut().unwrap().extend(body.as_object().unwrap().clone());
        assert!(start(&server, whole).problem(422, code).contains(cause), "{cause}");
    }
    assert_eq!(server.delete(&format!("/v1/jobs/{again}")).status, 204);
    server.get(&format!("{path}/tracings.svg")).problem(404, "not_found");
    assert_eq!(server.get(&format!("/v1/jobs/{stranger}")).status, 200);
}

#[test]
fn an_approval_holds_until_it_is_withdrawn_or_a_film_changes() {
    let server = Server::start();
    let [before, after] = upload_pair(&server);
    let job = start(&server, json!({"before": before, "after": after})).json(200);
    let id = job["id"].as_str().unwrap();
    let path = format!("/v1/superimpositions/{id}/approval");
    let approve = |by: &str| server.json("POST", &path, &json!({"by": by}));
    let signer = || server.get(&format!("/v1/jobs/{id}")).json(200)["result"]["approval"]["by"].clone();
    assert_eq!(signer(), Value::Null);
    let signed = approve("Test Clinician").json(200);
    assert_eq!(approve("Test Clinician").json(200)["result"], signed["result"]);
    approve("Another Clinician").problem(409, "conflict");
    assert_eq!(signer(), "Test Clinician");
    assert_eq!(server.delete(&path).json(200)["result"]["approval"], Value::Null);

    approve("Another Clinician").json(200);
    let edit = json!({"landmarks": [{"symbol": "A", "x": 600, "y": 470}]});
    server.json("PATCH", &format!("/v1/detections/{after}/landmarks"), &edit).json(200);
    assert_eq!(signer(), Value::Null);
    assert!(approve("Another Clinician").problem(409, "conflict").contains("has been changed"));
    server
        .json("POST", &format!("/v1/superimpositions/{after}/approval"), &json!({"by": "x"}))
        .problem(404, "not_found");
}

#[test]
fn a_misplaced_cranial_landmark_on_the_later_film_is_no_change() {
    let analyses = Analyses::load(None).unwrap();
    let films = [&pair().0.film, &pair().1.after.film];
    let compare = |visits: &[Visit; 2], films| superimpose(visits, films, Base::Sn, &analyses).unwrap();
    let change =
        |result: &Superimposition, id: &str| result.measurements.iter().find(|row| row.id == id).unwrap().clone();
    let truth = compare(&visits(), None);
    let mut slipped = visits();
    for landmark in slipped[1].detection.landmarks.iter_mut().filter(|point| ["S", "Po"].contains(&&*point.symbol)) {
        landmark.y += 12.0;
    }
    let [alone, carried] = [None, Some(films)].map(|films| compare(&slipped, films));
    assert_eq!((alone.carried.len(), &carried.carried[..]), (0, &["S", "N", "Or", "Po"].map(String::from)[..]));
    for id in ["SNA", "SNB", "FMA"] {
        assert!((change(&alone, id).change - change(&truth, id).change).abs() > 1.0, "{id}");
        assert!((change(&carried, id).change - change(&truth, id).change).abs() < 0.1, "{id}");
        assert!(change(&carried, id).uncertainty < change(&alone, id).uncertainty, "{id}");
    }
}

#[test]
fn a_fit_is_the_same_whichever_film_is_the_earlier() {
    let analyses = Analyses::load(None).unwrap();
    let mut random = Rng::with_seed(3);
    let traced = [&pair().0, &pair().1.after];
    let [first, second] = traced.map(|traced| visit(traced, 1.0, &mut random));
    for on in Base::STRUCTURAL {
        let fit = |visits: [&Visit; 2], films: [&Traced; 2]| {
            let films = films.map(|traced| &traced.film);
            let result = superimpose(&visits.map(Visit::clone), Some(films), on, &analyses);
            sella::geometry::Affine::from_rows(result.unwrap().transform.matrix)
        };
        let round_trip = fit([&first, &second], traced).then(&fit([&second, &first], [traced[1], traced[0]]));
        assert!(traced[0].points.iter().all(|&at| round_trip.apply(at).distance(at) < 1e-6), "{on:?}");
    }
}
