//! The manual's way from a folder of films to an agreement table, and the tables on that way.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use calamine::{Data, Reader, Xlsx};
use sella::geometry::Affine;
use sella::imaging::{decode, encode_png};
use sella::landmarks::{self, LandmarkSet, Tracing};

use crate::support::forms::Traced;
use crate::support::sella;
use crate::support::server::{Form, Server};
use crate::{csv, heads, support};

const PAGE: &str = include_str!("../../docs/researcher/agreement-study.md");

fn block(language: &str) -> &'static str {
    PAGE.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap()
}

/// The example film, sheared so that each copy has other angles, with its tracings and the page's table.
fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("films")).unwrap();
    let tracings = [("001.png", -0.08), ("002.png", 0.0), ("003.png", 0.08)].map(|(name, shear)| {
        let copy = Traced::example().whole(Affine::from_rows([[1.0, shear, 0.0], [0.0, 1.0, 0.0]]));
        std::fs::write(folder.path().join("films").join(name), encode_png(&copy.film).unwrap()).unwrap();
        Tracing::new(name, copy.points[..19].iter().copied().map(Some).collect())
    });
    std::fs::write(folder.path().join("traced.csv"), csv(&LandmarkSet::standard(tracings.into()))).unwrap();
    std::fs::write(folder.path().join("details.csv"), block("csv")).unwrap();
    folder
}

fn rows(table: &[u8]) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(table).deserialize().map(Result::unwrap).collect()
}

fn column(rows: &[HashMap<String, String>], name: &str) -> String {
    rows.iter().map(|row| &*row[name]).collect::<Vec<_>>().join("|")
}

#[test]
fn the_commands_of_the_recipe_give_an_agreement_table() {
    let folder = folder();
    let binaries = Path::new(env!("CARGO_BIN_EXE_sella")).parent().unwrap();
    let output =
        Command::new("/bin/sh").env("PATH", binaries).current_dir(&folder).args(["-ec", block("sh")]).output().unwrap();
    assert!(output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("warning"), "{output:?}");
    let read = |name: &str| std::fs::read(folder.path().join(name)).unwrap();

    let found = rows(&read("found.csv"));
    assert_eq!(
        ["patient_id", "sex", "age"].map(|name| column(&found, name)),
        ["P-01|P-02|", "female|male|", "13.08||"]
    );
    let sheet = Xlsx::new(std::io::Cursor::new(read("traced.xlsx"))).unwrap().worksheet_range("Results").unwrap();
    let sna = sheet.headers().unwrap().iter().position(|name| name == "SNA (deg)").unwrap();
    let differences = found.iter().zip(sheet.rows().skip(1)).map(|(found, traced)| {
        let Data::Float(traced) = traced[sna] else { panic!("{traced:?}") };
        found["SNA (deg)"].parse::<f64>().unwrap() - traced
    });
    let bias = differences.sum::<f64>() / 3.0;

    let agreement = rows(&read("agreement.csv"));
    let figure = |name: &str| agreement.iter().find(|row| row["id"] == "SNA").unwrap()[name].parse::<f64>().unwrap();
    assert!(figure("n") == 3.0 && (figure("bias") - bias).abs() < 1e-3 && figure("icc") > 0.9, "{agreement:?}");
    assert_eq!(decode(&read("plots/ANB-bland-altman.png")).unwrap().grey().width(), 1440);
    assert_eq!(folder.path().join("plots").read_dir().unwrap().count(), 3);

    let own_spacing =
        "score --submission found.csv --truth traced.csv --spacing found.csv --ignore-extra --format agreement.csv";
    assert_eq!(
        sella().current_dir(&folder).args(own_spacing.split(' ')).output().unwrap().stdout,
        read("agreement.csv")
    );
}

#[test]
fn a_batch_and_the_command_give_one_table_whatever_fails_or_is_left_out() {
    let folder = folder();
    let films = folder.path().join("films");
    std::fs::write(films.join("Müller.png"), "no image").unwrap();
    let names = ["001.png", "002.png", "003.png", "Müller.png"];
    let details = block("csv").replace("003.png", "004.png");
    std::fs::write(folder.path().join("details.csv"), &details).unwrap();
    let arguments = "detect --details ../details.csv --format results.csv".split(' ').chain(names);
    let output = sella().current_dir(&films).args(arguments).output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("own: 003.png, Müller.png"));
    let printed = rows(&output.stdout);
    assert_eq!(column(&printed, "error"), "|||not_an_image");
    assert!(printed[2]["warnings"].contains("no_spacing") && output.stdout.starts_with("\u{feff}file,".as_bytes()));

    let server = Server::start();
    let files = names.map(|name| std::fs::read(films.join(name)).unwrap());
    let zip = support::zip(&Vec::from_iter(names.into_iter().zip(files.iter().map(Vec::as_slice))));
    for field in ["details", "spacing_mm"] {
        let form = Form::new().file("films", "films.zip", zip.clone()).file(field, "details.csv", &*details);
        let reply = server.post("/v1/batches?wait=60", &form);
        assert_eq!(reply.json(200)["warnings"][0]["code"], "not_in_table");
        let table = server.get(&format!("{}/results.csv", reply.header("location"))).body;
        let mut served = rows(&table);
        served.iter_mut().for_each(|row| row.get_mut("job").unwrap().clear());
        assert!(served == printed && table[..200] == output.stdout[..200], "{served:?}");
        let workbook = server.get(&format!("{}/results.xlsx", reply.header("location"))).body;
        assert_eq!(landmarks::read("book", &workbook).unwrap(), landmarks::read("table", &table).unwrap());
    }
}

#[test]
fn every_table_with_accents_starts_with_one_byte_order_mark() {
    let folder = tempfile::tempdir().unwrap();
    let mut set = heads(2, 0);
    set.images[1].name = "Müller.jpg".into();
    std::fs::write(folder.path().join("a.csv"), csv(&set)).unwrap();
    let printed = [
        "measure a.csv --format results.csv",
        "measure a.csv --format csv --out . --write csv",
        "score --submission a.csv --truth a.csv --format csv",
    ]
    .map(|command| {
        sella().current_dir(&folder).args(command.split(' ')).args(["--spacing", "0.1"]).output().unwrap().stdout
    });
    let written = std::fs::read(folder.path().join("Müller-measurements.csv")).unwrap();

    let server = Server::start();
    let form =
        Form::new().file("submission", "a.csv", csv(&set)).file("truth", "a.csv", csv(&set)).text("spacing_mm", "0.1");
    let job = server.post("/v1/scores?wait=60", &form).json(200);
    let served = server.get(&format!("/v1/scores/{}/errors.csv", job["id"].as_str().unwrap())).body;
    for table in printed.into_iter().chain([written, served]) {
        let text = String::from_utf8(table).unwrap();
        assert!(text.rfind('\u{feff}') == Some(0) && text.contains("Müller.jpg"), "{text}");
    }
}

#[test]
fn a_score_job_gives_its_agreement_and_plots_to_its_owner_alone() {
    let server = Server::start();
    let [owner, other] = ["clinic-a", "clinic-b"].map(|name| server.client("clinic", name));
    let form = Form::new().file("submission", "a.csv", csv(&heads(9, 1))).file("truth", "b.csv", csv(&heads(9, 0)));
    let job = owner.post("/v1/scores?wait=60", &form.text("spacing_mm", "0.1")).json(200);
    let path = |rest: &str| format!("/v1/scores/{}/{rest}", job["id"].as_str().unwrap());
    let first = &job["result"]["per_measurement"][0];
    let row = &rows(&owner.get(&path("agreement.csv")).body)[0];
    assert!(
        first["id"] == row["id"]
            && (row["limit_low"].parse::<f64>().unwrap() - first["limits"][0].as_f64().unwrap()).abs() < 1e-4
    );
    let [anb, sna] = ["ANB", "SNA"].map(|id| owner.get(&path(&format!("bland-altman.png?measurement={id}"))).body);
    assert!(decode(&anb).is_ok() && anb != sna);
    owner.get(&path("bland-altman.png?measurement=other")).problem(404, "not_found");
    for rest in ["agreement.csv", "bland-altman.png?measurement=ANB"] {
        other.get(&path(rest)).problem(404, "not_found");
    }
}
