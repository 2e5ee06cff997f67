use serde_json::json;

use crate::*;

const SCORES: &str = "/v1/scores?wait=60";

fn form(submission: &str, truth: &str) -> Form {
    Form::new().file("submission", "found.csv", submission).file("truth", "truth.csv", truth)
}

#[test]
fn a_job_gives_what_the_command_gives_and_keeps_each_error() {
    let (server, folder) = (Server::start(), tempfile::tempdir().unwrap());
    let files = [table(1100, |image| image as f64 / 70.0), table(1100, |_| 0.0), table(1100, |_| 2.0)];
    let form = form(&files[0], &files[1]).file("truth", "second.csv", &files[2]).text("spacing_mm", "0.1");
    let job = server.post(SCORES, &form).json(200);
    for (name, file) in ["found.csv", "truth.csv", "second.csv"].into_iter().zip(&files) {
        std::fs::write(folder.path().join(name), file).unwrap();
    }
    let arguments = "score --submission found.csv --truth truth.csv second.csv --spacing 0.1 --format json";
    let output = support::sella().current_dir(&folder).args(arguments.split(' ')).output().unwrap();
    assert_eq!(job["result"], serde_json::from_slice::<Value>(&output.stdout).unwrap());

    let path = format!("/v1/scores/{}/errors.csv", id(&job));
    let stored = server.get(&path).body;
    let rows: Vec<(String, String, f64)> = csv::Reader::from_reader(&stored[..]).deserialize().flatten().collect();
    assert_eq!(rows.len(), 2200);
    for (index, (image, landmark, mm)) in rows.into_iter().enumerate() {
        assert_eq!((image, &*landmark), (format!("{}.png", index / 2), ["tip", "base"][index % 2]));
        assert!((mm - ((index / 2) as f64 / 70.0 - 1.0).abs()).abs() < 1e-9);
    }
    assert_eq!(server.delete(&format!("/v1/jobs/{}", id(&job))).status, 204);
    server.get(&path).problem(404, "not_found");
}

#[test]
fn the_options_and_faults_are_those_of_the_command() {
    let server = Server::start();
    let partial = || form(&table(1, |_| 1.0), &table(2, |_| 0.0));
    server.post(SCORES, &partial()).problem(422, "spacing_required");
    server.post("/v1/scores", &partial().text("spacing_mm", "300")).problem(422, "invalid_spacing");
    server.post(SCORES, &Form::new().file("submission", "a.csv", off_by(0.0))).problem(400, "missing_field");
    let spaced = || partial().file("spacing_mm", "spacings.csv", "image;spacing_mm\n0;0,3\n1;0,1\n");
    assert_eq!(server.post(SCORES, &spaced()).json(422)["faults"], json!(["image 1.png is missing"]));
    for (missing, rate) in [("miss", 50.0), ("skip", 100.0)] {
        let job = server.post(SCORES, &spaced().text("missing", missing).text("limits_mm", "2,3")).json(200);
        assert_eq!(job["result"]["sdr"], json!({"2.0": 0.0, "3.0": rate}));
    }
}

#[test]
fn films_get_pictures_that_only_their_owner_sees() {
    let server = Server::start();
    let (clinic, other) = (server.client("clinic", "clinic-a"), server.client("clinic", "clinic-b"));
    let film = std::fs::read("examples/average.jpg").unwrap();
    let points = || form(&table(3, |image| image as f64), &table(3, |_| 0.0)).text("spacing_mm", "0.2");
    let job = clinic.post(SCORES, &points().file("images", "000.jpg", &film).file("images", "1.jpg", &film)).json(200);
    assert_eq!(job["result"]["pictures"], json!(["1.png", "0.png"]));

    let rings = format!("/v1/scores/{}/rings.png", id(&job));
    let [default, worst, best] =
        ["", "?image=1", "?image=0.png"].map(|query| clinic.get(&format!("{rings}{query}")).body);
    assert!(default == worst && worst != best);
    assert!(
        image::load_from_memory(&best).unwrap().to_rgb8().pixels().any(|pixel| pixel[0] > pixel[2].saturating_add(99))
    );
    clinic.get(&format!("{rings}?image=2")).problem(404, "not_found");
    other.get(&rings).problem(404, "not_found");
    other.get(&rings.replace("rings.png", "errors.csv")).problem(404, "not_found");

    clinic.post(SCORES, &points().file("images", "7.jpg", &film)).problem(422, "invalid_field");
    clinic.post(SCORES, &points().file("images", "1.jpg", "words")).problem(415, "not_an_image");
}
