use std::fs;
use std::path::Path;

use sella::imaging::{decode, encode_png};
use sella::report::correspondence::{Picture, picture};
use serde_json::Value;

use super::*;

fn sella(folder: &Path, arguments: &str) -> (Option<Value>, String) {
    let output = support::sella().current_dir(folder).args(arguments.split(' ')).output().unwrap();
    let result = output.status.success().then(|| serde_json::from_slice(&output.stdout).unwrap());
    (result, String::from_utf8(output.stderr).unwrap())
}

/// A folder `in` with a pair that is shifted by (7, -4), and its truth.
fn folder() -> tempfile::TempDir {
    let (folder, image) = (tempfile::tempdir().unwrap(), texture(140, 120, 1));
    let write = |name: &str, bytes: &[u8]| fs::write(folder.path().join("in").join(name), bytes).unwrap();
    fs::create_dir(folder.path().join("in")).unwrap();
    write("p_1.png", &encode_png(&image).unwrap());
    write("p_2.png", &encode_png(&moved(&image, Affine::translation(Point::new(7.0, -4.0)), 140, 120)).unwrap());
    write("p.csv", b"x1,y1,x2,y2\n50,60,57,56\n90,30,97,26\n80,90,87,86\n");
    folder
}

#[test]
fn match_prints_the_result_and_draws_what_a_stored_result_draws() {
    let folder = folder();
    let line = "match in/p_1.png in/p_2.png --truth in/p.csv --registered r.png --difference d.png --edges e.png";
    let result = sella(folder.path(), line).0.unwrap();
    assert_eq!((&result["method"], &result["points"][1]["reference"]), (&"auto".into(), &vec![90.0, 30.0].into()));
    assert!(result["merit"]["rms_distance_px"].as_f64().unwrap() < 0.1);

    let read = |name: &str| fs::read(folder.path().join(name)).unwrap();
    let [original, registered, difference] =
        ["in/p_1.png", "r.png", "d.png"].map(|name| decode(&read(name)).unwrap().into_grey());
    assert!((20..100).all(|at| registered.at(at, at).abs_diff(original.at(at, at)) <= 2 && difference.at(at, at) <= 3));
    let stored = serde_json::from_value(result).unwrap();
    assert_eq!(picture(&read("in/p_1.png"), &read("in/p_2.png"), &stored, Picture::Edges).unwrap(), read("e.png"));
}

#[test]
fn match_names_the_file_at_fault() {
    let (result, message) = sella(folder().path(), "match in/p_1.png in/p.csv");
    assert!(result.is_none() && message.contains("not_an_image") && message.contains("moving image"), "{message}");
}

#[test]
fn study_writes_tables_charts_and_pictures() {
    let folder = folder();
    for (name, seed) in [("=a.png", 2), ("b.png", 3)] {
        fs::write(folder.path().join("in").join(name), encode_png(&texture(110, 100, seed)).unwrap()).unwrap();
    }
    fs::write(folder.path().join("in/notes.md"), "not an image").unwrap();
    let (result, message) = sella(folder.path(), r#"study in --methods auto,icp --params {"point_count":30}"#);
    assert!(message.contains("left out") && message.contains("notes.md"), "{message}");
    let result = result.unwrap();
    // Two methods on a pair, two transformations of two images and eight spoiled copies; then one sweep.
    assert_eq!(result["trials"].as_array().unwrap().len(), 2 * (1 + 4 + 8) + 6);
    assert_eq!(result["comparisons"][0]["methods"], Value::from(vec!["auto", "icp"]));
    assert!(result["means"][1]["mean"].as_f64().unwrap() < 0.3, "{}", result["means"]);

    let out = folder.path().join("study");
    assert!(fs::read_to_string(out.join("report.md")).unwrap().contains("| auto / icp |"));
    assert!(fs::read_to_string(out.join("trials.csv")).unwrap().contains("\naffine,'=a.png,,,icp,true,"));
    for file in [
        "charts/noise.svg",
        "charts/icp_iterations-time.svg",
        "pictures/affine/b.png-icp.png",
        "pictures/pairs/p-auto-edges.png",
    ] {
        assert!(out.join(file).exists(), "{file}");
    }
}
