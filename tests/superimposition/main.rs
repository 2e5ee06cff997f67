//! Superimposition, through the task and the real binary, on films with a known change.

mod follow_up;
mod page;
mod real;
mod refusals;
mod routes;
mod series;
mod structure;
#[path = "../support/mod.rs"]
mod support;
mod tracings;

use std::sync::LazyLock;

use fastrand::Rng;
use follow_up::{FollowUp, JAW, superimpose, visit};
use sella::analysis::Analyses;
use sella::correspond::pixels::Plane;
use sella::error::Result;
use sella::imaging::encode_png;
use sella::superimpose::{Base, LandmarkMovement, Superimposition, Visit};
use support::forms::Traced;
use support::server::{Client, Form};

/// The example is a mean of many heads, with no fine structure. The seed gives it one patient's.
fn patient(seed: u64) -> Traced {
    let (example, mut random) = (Traced::example(), Rng::with_seed(seed));
    let bone = Plane::from_fn(example.film.width(), example.film.height(), |_, _| random.f32() - 0.5).blurred(2.5);
    Traced {
        film: bone.with(&Plane::of(&example.film, 1.0), |bone, mean| 20.0 + 0.8 * mean + 200.0 * bone).to_grey(),
        ..example
    }
}

fn pair() -> &'static (Traced, FollowUp) {
    static PAIR: LazyLock<(Traced, FollowUp)> =
        LazyLock::new(|| (patient(1), FollowUp::of(&patient(1), &mut Rng::with_seed(1))));
    &PAIR
}

/// The pair's true tracings.
fn visits() -> [Visit; 2] {
    [&pair().0, &pair().1.after].map(|traced| visit(traced, 0.0, &mut Rng::with_seed(0)))
}

fn on_sn(visits: &[Visit; 2]) -> Result<Superimposition> {
    superimpose(visits, None, Base::Sn, &Analyses::load(None)?)
}

/// With tracings that are 1 mm out along each axis.
fn on_image(on: Base, pair: [&Traced; 2], random: &mut Rng) -> Result<Superimposition> {
    let (visits, films) = (pair.map(|traced| visit(traced, 1.0, random)), pair.map(|traced| &traced.film));
    superimpose(&visits, Some(films), on, &Analyses::load(None)?)
}

fn landmark<'a>(result: &'a Superimposition, symbol: &str) -> &'a LandmarkMovement {
    result.landmarks.iter().find(|landmark| landmark.symbol == symbol).unwrap()
}

fn warnings(result: &Superimposition) -> Vec<&str> {
    result.warnings.iter().map(|warning| warning.code.as_str()).collect()
}

/// Uploads a film with its true tracing, and returns the detection's id.
fn upload(client: &Client, traced: &Traced, fields: &[(&str, &str)]) -> String {
    let rows: String = (1..).zip(&traced.points).map(|(number, at)| format!("{number},{},{}\n", at.x, at.y)).collect();
    let form = Form::new().file("image", "film.png", encode_png(&traced.film).unwrap()).text("spacing_mm", "0.2");
    let form = form.file("landmarks", "film.csv", format!("landmark,x,y\n{rows}"));
    let form = fields.iter().fold(form, |form, (field, value)| form.text(field, value));
    client.post("/v1/detections?wait=60", &form).json(200)["id"].as_str().unwrap().into()
}

const NAME: &str = "<b>Test & Patient</b>";

fn upload_pair(client: &Client) -> [String; 2] {
    [(&pair().0, "2020-03-01"), (&pair().1.after, "2022-09-15")].map(|(traced, date)| {
        upload(client, traced, &[("patient_id", "P-1"), ("patient_name", NAME), ("taken_at", date)])
    })
}
