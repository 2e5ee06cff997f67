//! sella among other programs, on the real binary: DICOM peers, people and the audit log.

#[allow(dead_code, reason = "the tests of images use the rest")]
#[path = "../films/dicom_file.rs"]
mod dicom_file;
mod events;
mod orthanc;
mod peer;
mod people;
mod receiving;
mod reports;
#[path = "../support/mod.rs"]
mod support;

use std::process::Command;

use dicom_dictionary_std::{tags, uids};
use dicom_file::Dicom;
use sella::imaging::{self, Grey};
use serde_json::{Value, json};
use support::server::{Client, Reply};

const FILM: &str = "examples/average.jpg";
const STUDY: &str = "2.25.100";
const CLASS: &str = uids::DIGITAL_X_RAY_IMAGE_STORAGE_FOR_PRESENTATION;

/// The example as an X-ray unit would send it.
fn film(instance_uid: &str) -> Dicom {
    image(&imaging::decode(&std::fs::read(FILM).unwrap()).unwrap().into_grey(), instance_uid)
}

/// An image that shows no skull.
fn stray(instance_uid: &str) -> Dicom {
    image(&Grey::from_fn(900, 500, |x, _| (x / 4) as u8), instance_uid)
}

/// In implicit VR, so that each attribute has the representation that the standard gives it.
fn image(grey: &Grey, instance_uid: &str) -> Dicom {
    // A DICOM value has an even length.
    let height = grey.height() / 2 * 2;
    let pixels = &grey.pixels()[..grey.width() * height];
    let image = Dicom::image(dicom_file::IMPLICIT, grey.width(), height, 8)
        .raw(tags::PIXEL_DATA, "OB", pixels.len() as u32, pixels)
        .words(tags::SAMPLES_PER_PIXEL, &[1])
        .words(tags::PIXEL_REPRESENTATION, &[0])
        .text(tags::IMAGER_PIXEL_SPACING, "0.2\\0.2")
        .text(tags::SPECIFIC_CHARACTER_SET, "ISO_IR 100")
        .text(tags::PATIENT_NAME, b"T\xE9st^Patient")
        .text(tags::PATIENT_ID, "P-4711")
        .text(tags::PATIENT_BIRTH_DATE, "20100304")
        .text(tags::PATIENT_SEX, "F")
        .text(tags::STUDY_DATE, "20240506")
        .text(tags::STUDY_TIME, "091500")
        .text(tags::STUDY_ID, "1")
        .text(tags::ACCESSION_NUMBER, "ACC-4712");
    let identifiers = [
        (tags::SOP_CLASS_UID, CLASS),
        (tags::STUDY_INSTANCE_UID, STUDY),
        (tags::SERIES_INSTANCE_UID, "2.25.200"),
        (tags::SOP_INSTANCE_UID, instance_uid),
    ];
    identifiers.into_iter().fold(image, |image, (tag, value)| with_uid(image, tag, value))
}

fn with_uid(object: Dicom, tag: dicom_core::Tag, uid: &str) -> Dicom {
    let mut padded = uid.as_bytes().to_vec();
    padded.resize(uid.len().next_multiple_of(2), 0);
    object.raw(tag, "UI", padded.len() as u32, &padded)
}

/// Posts a file, and gives the path of its case.
fn upload(client: &Client, file: &[u8]) -> String {
    path(&client.send("POST", "/v1/detections?wait=60", file).json(200))
}

fn path(job: &Value) -> String {
    format!("/v1/detections/{}", job["id"].as_str().unwrap())
}

fn id(case: &str) -> &str {
    case.rsplit('/').next().unwrap()
}

/// Oldest first, once none is waiting or running.
fn settled_jobs(client: &Client) -> Vec<Value> {
    let mut jobs = Vec::new();
    support::eventually(|| {
        jobs = client.get("/v1/jobs").json(200)["jobs"].as_array().unwrap().iter().rev().cloned().collect();
        jobs.iter().all(|job| job["finished_at"].is_string())
    });
    jobs
}

fn approve(client: &Client, case: &str, revision: u32) -> Reply {
    client.json("POST", &format!("{case}/approval"), &json!({"revision": revision, "by": "Test Clinician"}))
}

fn correct(client: &Client, case: &str, x: f64) {
    let edit = json!({"landmarks": [{"symbol": "S", "x": x, "y": 230}]});
    client.json("PATCH", &format!("{case}/landmarks"), &edit).json(200);
}

fn events(client: &Client, query: &str) -> Vec<Value> {
    client.get(&format!("/v1/events?{query}")).json(200)["events"].as_array().unwrap().clone()
}

/// Runs another program, and gives all that it printed.
#[track_caller]
fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command:?}: {printed}");
    printed
}
