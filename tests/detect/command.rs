//! `sella detect`, on the real binary.

use std::path::Path;
use std::process::Output;

use sella::imaging::{decode, encode_png};
use serde_json::Value;

use crate::support::forms::Traced;
use crate::support::sella;

fn run(folder: &Path, arguments: &str) -> Output {
    sella().current_dir(folder).args(arguments.split(' ')).output().unwrap()
}

fn folder_of_films() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("films/later")).unwrap();
    std::fs::copy("examples/average.jpg", folder.path().join("films/average.jpg")).unwrap();
    std::fs::copy("examples/average.csv", folder.path().join("films/average.csv")).unwrap();
    let mirrored = encode_png(&Traced::example().mirrored().film).unwrap();
    std::fs::write(folder.path().join("films/later/mirrored.png"), mirrored).unwrap();
    folder
}

#[test]
fn one_bad_file_does_not_stop_the_rest() {
    let folder = folder_of_films();
    std::fs::write(folder.path().join("films/broken.jpg"), "no picture").unwrap();
    let output = run(folder.path(), "detect films missing.jpg --spacing 0.2");
    let lines: Vec<Value> = serde_json::Deserializer::from_slice(&output.stdout).into_iter().flatten().collect();
    let files: Vec<_> = lines.iter().map(|line| line["file"].as_str().unwrap()).collect();
    assert_eq!(files, ["films/average.jpg", "films/broken.jpg", "films/later/mirrored.png", "missing.jpg"]);
    assert_eq!(lines[0]["landmarks"][0]["symbol"], "S");
    assert_eq!(lines[0]["image"]["spacing_source"], "request");
    assert_eq!(
        (&lines[1]["error"]["code"], &lines[3]["error"]["code"]),
        (&"not_an_image".into(), &"file_access".into())
    );
    assert_eq!(lines[2]["pose"]["mirrored"], true);
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("2 of 4 films failed"));
}

#[test]
fn what_it_writes_can_be_scored() {
    let folder = folder_of_films();
    for format in ["json", "csv", "coco"] {
        let found = run(folder.path(), &format!("detect films/average.jpg --format {format}"));
        std::fs::write(folder.path().join("found"), found.stdout).unwrap();
        let score =
            run(folder.path(), "score --submission found --truth films/average.csv --spacing 0.2 --format json");
        let score: Value = serde_json::from_slice(&score.stdout).unwrap();
        assert!(score["mre_mm"].as_f64().unwrap() < 0.7, "{format}: {score}");
    }
}

#[test]
fn a_table_gives_each_film_its_spacing_and_none_is_assumed() {
    let folder = folder_of_films();
    std::fs::write(folder.path().join("spacing.csv"), "image,spacing_mm\naverage,0.21\n").unwrap();
    let output = run(folder.path(), "detect films --spacing spacing.csv");
    let lines: Vec<Value> = serde_json::Deserializer::from_slice(&output.stdout).into_iter().flatten().collect();
    assert_eq!(lines[0]["image"]["spacing_mm"]["x"], 0.21);
    assert!(lines[1]["image"]["spacing_mm"].is_null() && lines[1]["warnings"][0]["code"] == "no_spacing");
    assert!(String::from_utf8_lossy(&output.stderr).contains("warning[not_in_table]"));
}

#[test]
fn it_writes_score_maps_and_reports() {
    let folder = folder_of_films();
    assert!(run(folder.path(), "detect films/average.jpg --score-maps out --out out --write pdf").status.success());
    let read = |name: &str| std::fs::read(folder.path().join("out").join(name)).unwrap();
    assert_eq!(decode(&read("average-scores.png")).unwrap().grey().width(), 1200);
    assert!(read("average-report.pdf").starts_with(b"%PDF"));
}
