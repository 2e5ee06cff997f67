//! A clinic's work, on the real binary: from a film to an approved report.

mod approvals;
mod corrections;
#[allow(dead_code, reason = "the tests of images use the rest")]
#[path = "../films/dicom_file.rs"]
mod dicom_file;
mod downloads;
mod identity;
mod links;
mod models;
mod outlines;
mod own_points;
mod page;
mod practice;
mod records;
mod scales;
mod search;
#[path = "../support/mod.rs"]
mod support;
mod uploads;

use serde_json::{Value, json};
use support::server::{Client, Form, Reply};

const FILM: &str = "examples/average.jpg";
const TRACING: &str = "examples/average.csv";

fn film_form() -> Form {
    Form::new().file("image", "average.jpg", std::fs::read(FILM).unwrap())
}

/// The example with its true points, so that values don't depend on the model.
fn traced_form() -> Form {
    film_form().file("landmarks", "average.csv", std::fs::read(TRACING).unwrap()).text("spacing_mm", "0.2")
}

/// The example's points as rows of `landmark,x,y`, each after a prefix, and so many pixels to the left.
fn example_rows(prefix: &str, shift: f64) -> String {
    let set = sella::landmarks::read_path(TRACING.as_ref()).unwrap();
    let points = set.labels.iter().zip(set.images[0].points.iter().flatten());
    points.map(|(label, at)| format!("{prefix}{label},{},{}\n", at.x - shift, at.y)).collect()
}

/// The example as DICOM, with no tags but those of its pixels.
fn example_dicom() -> dicom_file::Dicom {
    dicom_of(&sella::imaging::decode(&std::fs::read(FILM).unwrap()).unwrap().into_grey(), dicom_file::EXPLICIT)
}

fn dicom_of(grey: &sella::imaging::Grey, syntax: &'static str) -> dicom_file::Dicom {
    // A DICOM value has an even length.
    let height = grey.height() / 2 * 2;
    let pixels = &grey.pixels()[..grey.width() * height];
    let image = dicom_file::Dicom::image(syntax, grey.width(), height, 8);
    image.raw(dicom_dictionary_std::tags::PIXEL_DATA, "OB", pixels.len() as u32, pixels)
}

/// A picture that shows no skull.
fn blank_png() -> Vec<u8> {
    sella::imaging::encode_png(&sella::imaging::Grey::from_fn(865, 925, |x, _| (x / 4) as u8)).unwrap()
}

/// A detection job, and the client that made it.
struct Film {
    client: Client,
    id: String,
    /// Of revision 0.
    first: Value,
}

impl Film {
    fn upload(client: &Client, form: &Form) -> Self {
        let mut job = client.post("/v1/detections?wait=60", form).json(200);
        Self { client: client.clone(), id: job["id"].as_str().unwrap().into(), first: job["result"].take() }
    }

    fn path(&self, rest: &str) -> String {
        format!("/v1/detections/{}{rest}", self.id)
    }

    fn get(&self, rest: &str) -> Reply {
        self.client.get(&self.path(rest))
    }

    fn patch(&self, rest: &str, body: Value) -> Reply {
        self.client.json("PATCH", &self.path(rest), &body)
    }

    fn post(&self, rest: &str, body: Value) -> Reply {
        self.client.json("POST", &self.path(rest), &body)
    }

    fn current(&self) -> Value {
        result(self.client.get(&format!("/v1/jobs/{}", self.id)))
    }

    #[track_caller]
    fn place(&self, symbol: &str, x: f64, y: f64) -> Value {
        result(self.patch("/landmarks", moving(symbol, x, y)))
    }

    /// By pdftotext.
    fn report_text(&self, query: &str) -> String {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, self.get(&format!("/report.pdf{query}")).body).unwrap();
        let output = std::process::Command::new("pdftotext").arg(file.path()).arg("-").output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    }

    fn approve(&self, revision: u32) -> Reply {
        self.post("/approval", json!({"revision": revision, "by": "Test Clinician"}))
    }
}

fn moving(symbol: &str, x: f64, y: f64) -> Value {
    json!({"landmarks": [{"symbol": symbol, "x": x, "y": y}]})
}

#[track_caller]
fn result(reply: Reply) -> Value {
    reply.json(200)["result"].take()
}

#[track_caller]
fn entry<'a>(list: &'a Value, field: &str, wanted: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|entry| entry[field] == wanted).unwrap()
}

#[track_caller]
fn point(result: &Value, symbol: &str) -> [f64; 2] {
    ["x", "y"].map(|axis| entry(&result["landmarks"], "symbol", symbol)[axis].as_f64().unwrap())
}

#[track_caller]
fn value(result: &Value, id: &str) -> Option<f64> {
    entry(&result["measurements"], "id", id)["value"].as_f64()
}

fn warns(result: &Value, code: &str) -> bool {
    result["warnings"].as_array().unwrap().iter().any(|warning| warning["code"] == code)
}
