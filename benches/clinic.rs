//! What a clinic waits for once the landmarks are found: on a real film of 1935 x 2400, and with ten times as much.

#[allow(dead_code, reason = "the tests of images use the rest")]
#[path = "../tests/films/dicom_file.rs"]
mod dicom_file;
#[path = "../tests/support/mod.rs"]
mod support;

use dicom_dictionary_std::tags;
use sella::analysis::Analyses;
use sella::geometry::{Affine, Spacing};
use sella::imaging::{self, Grey};
use sella::model::Model;
use sella::tracing::{self, DetectOptions, Patient};
use serde_json::{Value, json};
use support::server::{Client, Form, Server};

const PATIENT: [(&str, &str); 4] =
    [("patient_name", "Test Patient"), ("sex", "f"), ("birth_date", "1990-01-01"), ("taken_at", "2020-01-01")];

fn main() {
    let usual = std::fs::read(support::reference("data/isbi2015/train/001.jpg")).unwrap();
    let grey = imaging::decode(&usual).unwrap().into_grey();
    let zoom = 10f64.sqrt();
    let [width, height] = grey.size().map(|side| (side as f64 * zoom) as usize);
    let large = grey.warp(&Affine::scaling(1.0 / zoom, 1.0 / zoom), width, height);
    let films = [
        Film { jpeg: usual, grey, spacing: 0.1, rounds: 11 },
        Film { jpeg: imaging::encode_jpeg(&large, 75).unwrap(), grey: large, spacing: 0.1 / zoom, rounds: 3 },
    ];
    let server = Server::start();
    let client = server.client("clinic", "clinic-a");
    let cases = films.each_ref().map(|film| Case::upload(&client, &film.jpeg, film.spacing));

    println!("| Work | Median ms | Target ms | Ten times as many | Median ms |\n|---|---|---|---|---|");
    measuring(&films[0]);
    for (name, target) in [
        ("image.png", ""),
        ("overlay.png", "33"),
        ("overlay.svg", ""),
        ("report.pdf", "40"),
        ("report.pdf?print=all&true_size=true", ""),
    ] {
        let times = [0, 1].map(|size| time(films[size].rounds, || cases[size].fetch(name)));
        print(&format!("HTTP: `{name}`"), target, "pixels", times);
    }
    dicom_objects(&client, &films);
    commands(&films);
    corrections(&cases[0]);
}

struct Film {
    jpeg: Vec<u8>,
    grey: Grey,
    spacing: f64,
    rounds: usize,
}

/// With norms, errors and the summary. The larger set has each built-in row ten times.
fn measuring(film: &Film) {
    let folder = tempfile::tempdir().unwrap();
    let built_in = Analyses::load(None).unwrap();
    for (index, name) in built_in.names().enumerate() {
        let rows: String = built_in.row_ids(name).map(|id| format!("[[rows]]\nid = '{id}'\n").repeat(9)).collect();
        let file = format!("name = 'Copy {index}'\nsource = 'A copy'\nshared_norms = true\n{rows}");
        std::fs::write(folder.path().join(format!("{index}.toml")), file).unwrap();
    }
    let options = DetectOptions { spacing: Spacing::square(film.spacing).ok(), ruler_pitch_mm: None };
    let found = tracing::detect(Model::shared().unwrap(), &film.jpeg, &options).unwrap();
    let patient = Patient::default().with(PATIENT).unwrap();
    let times = [built_in, Analyses::load(Some(folder.path())).unwrap()]
        .map(|analyses| time(200, || tracing::analyse(found.clone(), &analyses, &patient)));
    print("The library: measuring", "", "rows", times);
}

fn dicom_objects(client: &Client, films: &[Film; 2]) {
    let cases = films.each_ref().map(|Film { grey, spacing, .. }| {
        let file = dicom_file::Dicom::image(dicom_file::JPEG, grey.width(), grey.height(), 8)
            .text(tags::STUDY_INSTANCE_UID, "2.25.1")
            .text(tags::SERIES_INSTANCE_UID, "2.25.2")
            .text(tags::SOP_INSTANCE_UID, "2.25.3")
            .fragments(&[&imaging::encode_jpeg(grey, 75).unwrap()]);
        let case = Case::upload(client, &file.file(), *spacing);
        client
            .json("POST", &format!("{}/approval", case.path), &json!({"revision": 0, "by": "Test Clinician"}))
            .json(200);
        case
    });
    for name in ["report.dcm", "measurements.dcm"] {
        let times = [0, 1].map(|size| time(films[size].rounds, || cases[size].fetch(name)));
        print(&format!("HTTP: `{name}`"), "", "pixels", times);
    }
}

fn commands(films: &[Film; 2]) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("film.jpg");
    for kind in ["pdf", "png"] {
        let times = films.each_ref().map(|film| {
            std::fs::write(&path, &film.jpeg).unwrap();
            let mut command = support::sella();
            command.arg("detect").arg(&path).args(["--spacing", &film.spacing.to_string(), "--write", kind, "--out"]);
            command.arg(folder.path());
            time(3, || assert!(command.output().unwrap().status.success()))
        });
        print(&format!("`sella detect --write {kind}`"), "", "pixels", times);
    }
}

fn corrections(case: &Case) {
    let correct = |query: &str| {
        case.edit(query, &json!({"landmarks": [{"symbol": "S", "x": 830.0 + 10.0 * fastrand::f64(), "y": 996}]}))
    };
    let corrections_and_history = || [time(50, || correct("")), time(3, || case.fetch("revisions"))];
    let early = corrections_and_history();
    (0..450).for_each(|_| correct(""));
    let late = corrections_and_history();
    print("HTTP: a correction", "20", "revisions", [early[0], late[0]]);
    print("HTTP: the history of 50 revisions", "", "revisions", [early[1], late[1]]);
    println!("| HTTP: a preview while dragging | {:.1} | 20 | | |", time(50, || correct("?preview=true")));

    // Two reports would hold both of tokio's threads, if they ran there.
    let busy = std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| (0..16).for_each(|_| case.fetch("report.pdf")));
        }
        time(30, || correct(""))
    });
    println!("| HTTP: a correction, while two reports are drawn | {busy:.1} | 20 | | |");

    let outlines = case.result["outlines"].as_array().unwrap();
    let profile = outlines.iter().find(|outline| outline["name"] == "upper_profile").unwrap();
    let points: Vec<[f64; 2]> = serde_json::from_value(profile["points"].clone()).unwrap();
    let times = [1, 10].map(|parts| {
        let between = |ends: &[[f64; 2]], part: u8| {
            [0, 1].map(|axis| ends[0][axis] + (ends[1][axis] - ends[0][axis]) * f64::from(part) / f64::from(parts))
        };
        let mut points =
            Vec::from_iter(points.windows(2).flat_map(|ends| (0..parts).map(move |part| between(ends, part))));
        time(20, || {
            points[5][0] += 1.0;
            case.edit("", &json!({"outlines": [{"name": "upper_profile", "points": points}]}));
        })
    });
    print("HTTP: redrawing an outline", "20", "points", times);
}

/// Its requests take what a client waits for: the key's check, the film's decoding and the disk's sync too.
struct Case<'a> {
    client: &'a Client,
    path: String,
    result: Value,
}

impl<'a> Case<'a> {
    fn upload(client: &'a Client, file: &[u8], spacing: f64) -> Self {
        let form = Form::new().file("image", "film", file).text("spacing_mm", &spacing.to_string());
        let form = PATIENT.iter().fold(form, |form, (field, value)| form.text(field, value));
        let mut job = client.post("/v1/detections?wait=60", &form).json(200);
        Self { client, path: format!("/v1/detections/{}", job["id"].as_str().unwrap()), result: job["result"].take() }
    }

    fn fetch(&self, name: &str) {
        assert_eq!(self.client.get(&format!("{}/{name}", self.path)).status, 200);
    }

    fn edit(&self, query: &str, edits: &Value) {
        assert_eq!(self.client.json("PATCH", &format!("{}/landmarks{query}", self.path), edits).status, 200);
    }
}

fn time<T>(rounds: usize, mut work: impl FnMut() -> T) -> f64 {
    support::median((0..rounds).map(|_| support::timed(|| std::hint::black_box(work())).1).collect())
}

fn print(work: &str, target: &str, what_grows: &str, [usual, large]: [f64; 2]) {
    println!("| {work} | {usual:.1} | {target} | {what_grows} | {large:.1} |");
}
