use sella::imaging::decode;
use sella::landmarks::{self, Format};
use serde_json::json;

use crate::support::server::Server;
use crate::{FILM, Film, film_form, point, traced_form};

#[test]
fn pictures_show_the_film_and_follow_the_revision() {
    let server = Server::start();
    let film = Film::upload(&server, &traced_form());
    let original = decode(&std::fs::read(FILM).unwrap()).unwrap().into_grey();
    assert!(decode(&film.get("/image.png").body).unwrap().grey().pixels() == original.pixels());
    assert_eq!(decode(&film.get("/overlay.png").body).unwrap().grey().width(), original.width());

    let files = [("overlay.png", "image/png"), ("overlay.svg", "image/svg+xml"), ("measurements.csv", "text/csv")];
    let before = files.map(|(name, _)| film.get(&format!("/{name}")).body);
    film.place("S", 310.0, 240.0);
    for ((name, media_type), before) in files.into_iter().zip(before) {
        let now = film.get(&format!("/{name}"));
        assert!(now.header("content-type").starts_with(media_type) && now.body != before, "{name}");
        assert!(film.get(&format!("/{name}?revision=0")).body == before, "{name}");
    }
    assert!(film.get("/overlay.svg?analysis=none").body.len() < film.get("/overlay.svg?analysis=all").body.len());
    assert!(film.get("/report.pdf?analysis=nobody").problem(422, "invalid_field").contains("Steiner"));
}

#[test]
#[ignore = "needs pdftotext"]
fn the_report_is_a_draft_unless_its_revision_is_approved() {
    let server = Server::start();
    let film = Film::upload(&server, &film_form().text("patient_name", "Тест Δοκιμή").text("taken_at", "2020-01-02"));
    let words = |query: &str| {
        let text = film.report_text(query);
        assert!(text.contains("Тест Δοκιμή") && text.contains("2020-01-02"), "{text}");
        [text.contains("DRAFT"), text.contains("Test Clinician")]
    };
    assert_eq!(words(""), [true, false]);
    film.approve(0).json(200);
    assert_eq!(words(""), [false, true]);
    film.place("S", 300.0, 230.0);
    assert_eq!([words(""), words("?revision=0")], [[true, false]; 2]);
}

#[test]
fn landmarks_come_back_from_every_format() {
    let server = Server::start();
    let film = Film::upload(&server, &film_form());
    let corrected = film.place("N", 590.25, 191.5);
    for format in <Format as clap::ValueEnum>::value_variants() {
        let set = landmarks::read("file", &film.get(&format!("/landmarks?format={format}")).body).unwrap();
        for (label, read) in set.labels.iter().zip(&set.images[0].points) {
            assert_eq!(read.map(|at| [at.x, at.y]), Some(point(&corrected, label)), "{format}");
        }
        let all = corrected["landmarks"].as_array().unwrap().len();
        let held = match format {
            Format::Isbi => 19,
            Format::PlainJson => 29,
            _ => all,
        };
        assert_eq!(set.labels.len(), held, "{format}");
    }
    film.get("/landmarks?format=doc").problem(422, "invalid_field");
}

#[test]
fn a_clinic_can_train_on_its_corrected_films() {
    let server = Server::start();
    let (clinic, other) = (server.client("clinic", "clinic-a"), server.client("clinic", "clinic-b"));
    let detected =
        || Film::upload(&clinic, &film_form().text("spacing_mm", "0.2").text("patient_name", "Test Patient"));
    let untouched = detected();
    clinic.get("/v1/training-set.zip").problem(404, "not_found");
    let films = [(); 4].map(|()| detected());
    films[0].approve(0).json(200);
    films[1].place("S", 296.0, 229.0);
    films[2].place("N", 594.0, 191.0);
    films[3].place("Pn", 715.0, 400.0);
    let unscaled = Film::upload(&clinic, &film_form());
    unscaled.place("S", 296.0, 229.0);
    untouched.patch("/patient", json!({"sex": "f"})).json(200);
    Film::upload(&other, &traced_form());

    let unpacked = |query: &str| {
        let (folder, zip) = (tempfile::tempdir().unwrap(), clinic.get(&format!("/v1/training-set.zip{query}")).body);
        assert!(!String::from_utf8_lossy(&zip).contains("Test Patient"));
        zip::ZipArchive::new(std::io::Cursor::new(zip)).unwrap().extract(&folder).unwrap();
        (folder.path().join("images").read_dir().unwrap().count(), folder)
    };
    let ((approved, _), (count, folder)) = (unpacked("?approved=true"), unpacked(""));
    assert_eq!((approved, count), (1, 4));
    let left_out = std::fs::read_to_string(folder.path().join("left-out.txt")).unwrap();
    assert!(left_out.contains(&format!("{}: it has no spacing", unscaled.id)), "{left_out}");

    std::fs::write(folder.path().join("plan.toml"), include_str!("../detect/small-plan.toml")).unwrap();
    let train = "train --images images --landmarks landmarks.csv --spacing spacing.csv --out own.sella --folds 2 --plan plan.toml";
    let output = crate::support::sella().args(train.split(' ')).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
