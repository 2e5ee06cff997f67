use dicom_dictionary_std::tags;
use serde_json::{Value, json};

use crate::support::server::{Form, Server};
use crate::{FILM, Film, TRACING, blank_png, film_form, moving, point, result, traced_form, value, warns};

#[allow(dead_code, reason = "the tests of images use the rest")]
#[path = "../films/dicom_file.rs"]
mod dicom_file;

#[test]
fn an_uploaded_tracing_gives_what_the_command_gives() {
    let server = Server::start();
    let film = Film::upload(&server, &traced_form());
    let output = crate::support::sella().args(["measure", TRACING, "--spacing", "0.2", "--images", FILM]).output();
    let expected: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
    for (field, value) in expected.as_object().unwrap().iter().filter(|(field, _)| *field != "file") {
        assert_eq!(&film.first[field], value, "{field}");
    }
}

#[test]
fn of_several_tracings_the_films_own_is_taken() {
    let server = Server::start();
    let table = |name: &str| format!("image,landmark,x,y\nother.jpg,S,1,2\n{name},S,300,230\n");
    let form = |name| film_form().file("landmarks", "all.csv", table(name));
    assert_eq!(point(&Film::upload(&server, &form("AVERAGE.bmp")).first, "S"), [300.0, 230.0]);
    server.post("/v1/detections", &form("third.jpg")).problem(422, "invalid_landmarks");
    server.post("/v1/detections", &film_form().file("landmarks", "x", [0, 1, 2])).problem(422, "invalid_landmarks");
    server.post("/v1/detections", &traced_form().text("model", "default")).problem(422, "invalid_field");
    server.post("/v1/detections", &film_form().text("birth_date", "01/02/2010")).problem(422, "invalid_field");
}

#[test]
fn a_dicom_film_supplies_the_details_that_the_caller_leaves_out() {
    let server = Server::start();
    let grey = sella::imaging::decode(&std::fs::read(FILM).unwrap()).unwrap().grey;
    // A DICOM value has an even length.
    let height = grey.height() / 2 * 2;
    let pixels = &grey.pixels()[..grey.width() * height];
    let dicom = dicom_file::Dicom::image(dicom_file::EXPLICIT, grey.width(), height, 8)
        .text(tags::PATIENT_ID, "P-1")
        .text(tags::PATIENT_SEX, "F")
        .text(tags::PATIENT_BIRTH_DATE, "19900825")
        .text(tags::STUDY_DATE, "20200102")
        .raw(tags::PIXEL_DATA, "OB", pixels.len() as u32, pixels);
    let form = Form::new().file("image", "film", dicom.file());
    let film = Film::upload(&server, &form.clone().text("sex", "male"));
    let expected = json!({"patient_id": "P-1", "patient_name": null, "sex": "male", "birth_date": "1990-08-25", "taken_at": "2020-01-02"});
    assert_eq!((&film.first["patient"], warns(&film.first, "other_patient")), (&expected, false));
    assert_eq!(server.get("/v1/jobs?patient_id=P-1").json(200)["jobs"][0]["id"], film.id);

    let mixed_up = Film::upload(&server, &form.text("patient_id", "P-2"));
    assert!(warns(&mixed_up.place("S", 300.0, 230.0), "other_patient"));
    assert!(!warns(&result(mixed_up.patch("/patient", json!({"patient_id": "P-1"}))), "other_patient"));
}

#[test]
fn a_refused_film_can_be_traced_by_hand() {
    let server = Server::start();
    let form = Form::new().file("image", "blank.png", blank_png()).text("spacing_mm", "0.2").text("patient_id", "P-1");
    let refusal = server.post("/v1/detections?wait=60", &form);
    refusal.problem(422, "not_lateral_skull");
    let id = refusal.header("location").rsplit('/').next().unwrap().into();
    let film = Film { client: server.clone(), id, first: Value::Null };
    assert_eq!(film.get("/image.png").body, blank_png());
    film.get("/report.pdf").problem(409, "conflict");
    film.patch("/landmarks", moving("Q", 1.0, 1.0)).problem(422, "invalid_landmarks");
    assert_eq!(film.get("").json(200)["status"], "failed");

    film.place("S", 300.0, 200.0);
    film.place("N", 600.0, 200.0);
    let traced = film.place("A", 600.0, 470.0);
    assert_eq!((value(&traced, "SNA"), &traced["patient"]["patient_id"]), (Some(90.0), &json!("P-1")));
    assert!(warns(&traced, "detector_refused") && traced["model"].is_null());
    assert_eq!(result(film.post("/revisions/0/restore", json!({})))["landmarks"], json!([]));
    film.approve(4).problem(409, "conflict");
}

#[test]
fn a_waiting_film_is_listed_by_its_patient_and_cant_be_changed() {
    let server = Server::with(&[("SELLA_WORKERS", "0")]);
    let id = server.post("/v1/detections", &film_form().text("patient_id", "P-1")).json(202)["id"].take();
    assert_eq!(server.get("/v1/jobs?patient_id=P-1").json(200)["jobs"][0]["id"], id);
    let path = format!("/v1/detections/{}/landmarks", id.as_str().unwrap());
    server.json("PATCH", &path, &moving("S", 1.0, 1.0)).problem(409, "conflict");
}
