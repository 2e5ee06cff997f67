//! The five methods of 2014 and our own, trained on ISBI films 001-150 and scored on Test1.
//!
//! `RERUN_DIR` names a folder whose models are reused. Without it, all six are trained afresh.

#[path = "../tests/support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::Stdio;

use sella::imaging::encode_jpeg;
use serde_json::Value;
use support::server::{Form, Server};
use support::{films, median, peak_memory_mb, reference, sella, timed};

const TARGETS: [(&str, &str); 6] = [
    ("sella", ""),
    ("ibragimov", "1.82 mm, 72.7% within 2 mm"),
    ("chu", "80% within 4 mm"),
    ("chen", "80% within 4 mm"),
    ("mirzaalian", "80% within 4 mm"),
    ("vandaele", "70% within 2 mm, 88.5% within 4 mm"),
];

fn main() {
    let fresh = tempfile::tempdir().unwrap();
    let folder = std::env::var_os("RERUN_DIR").map_or(fresh.path().into(), PathBuf::from);
    let (rerun, peak_mb) = rerun(&folder);
    for labels in ["mean", "mean-unseen", "senior"] {
        println!(
            "\n| Against test1-{labels} | MRE ± SD, mm | 2 mm | 2.5 mm | 3 mm | 4 mm | Target |\n|---|---|---|---|---|---|---|"
        );
        for (method, target) in TARGETS {
            println!(
                "| {method} | {} | {} |",
                figures(&score(&folder, method, labels)),
                if labels == "mean" { target } else { "" }
            );
        }
    }
    println!("\n| Shape model | MRE ± SD, mm | 2 mm | 2.5 mm | 3 mm | 4 mm |\n|---|---|---|---|---|---|");
    for own in rerun["boards"][0]["shape_models"].as_array().unwrap() {
        ["without", "with"]
            .iter()
            .for_each(|&shape| println!("| {}, {shape} | {} |", text(&own["method"]), figures(&own[shape])));
    }
    println!("\n| Method | Films refused | Model, MB | Training, s (target: under 900) |\n|---|---|---|---|");
    for own in rerun["methods"].as_array().unwrap() {
        let (method, megabytes) = (text(&own["method"]), number(&own["model_bytes"]) / 1e6);
        println!("| {method} | {} | {megabytes:.1} | {} |", own["refused_films"], own["training_seconds"]);
    }
    println!("\nPeak memory of the whole rerun: {peak_mb:.0} MB (target: under 8,000)");
    speed(&folder, &rerun);
}

/// What the command printed, and its peak memory.
fn rerun(folder: &Path) -> (Value, f64) {
    let arguments = "rerun --images train --landmarks train-mean.csv --test-images test1 --spacing 0.1 \
                     --truth test1-senior.csv test1-junior.csv --out";
    let mut command = sella();
    command
        .current_dir(reference("data/isbi2015"))
        .args(arguments.split(' '))
        .arg(std::path::absolute(folder).unwrap());
    let child = command.stdout(Stdio::piped()).spawn().unwrap();
    let process = child.id();
    let watcher = std::thread::spawn(move || {
        let readings = std::iter::from_fn(|| peak_memory_mb(process));
        readings.inspect(|_| std::thread::sleep(std::time::Duration::from_millis(200))).fold(0.0, f64::max)
    });
    (serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap(), watcher.join().unwrap())
}

fn score(folder: &Path, method: &str, labels: &str) -> Value {
    let mut command = sella();
    command.args("score --spacing 0.1 --missing miss --ignore-extra --format json --truth".split(' '));
    command.arg(reference(&format!("data/isbi2015/test1-{labels}.csv")));
    command.arg("--submission").arg(folder.join(method).with_extension("csv"));
    serde_json::from_slice(&command.output().unwrap().stdout).unwrap()
}

fn speed(folder: &Path, rerun: &Value) {
    let (films, mut server) = (films::test1("mean"), Server::start());
    let models = server.data_dir().join("models");
    std::fs::create_dir_all(&models).unwrap();
    for file in TARGETS.map(|(method, _)| format!("{method}.sella")) {
        std::fs::copy(folder.join(&file), models.join(&file)).unwrap();
    }
    server.restart(&[("SELLA_WORKERS", "1")]);
    let large = server.data_dir().join("large.jpg");
    std::fs::write(&large, encode_jpeg(&films[0].load().resized(7600.0, 1.0).film, 90).unwrap()).unwrap();
    println!(
        "\n| A film on one thread, ms (target: under 1,000) | Library | Command | Command, ten times the pixels | HTTP |"
    );
    println!("|---|---|---|---|---|");
    for own in rerun["methods"].as_array().unwrap() {
        let method = text(&own["method"]);
        let command = |film: &Path| {
            let mut command = sella();
            command
                .args(["detect", "--threads", "1", "--model"])
                .arg(models.join(method).with_extension("sella"))
                .arg(film);
            timed(|| assert!(command.output().unwrap().status.success())).1
        };
        let post = |film: &Path| {
            let form = Form::new().file("image", "film", std::fs::read(film).unwrap()).text("model", method);
            timed(|| server.post("/v1/detections?wait=60", &form).json(200)).1
        };
        let usual = |time: &dyn Fn(&Path) -> f64| median(films[..7].iter().map(|film| time(&film.path)).collect());
        let times = [number(&own["milliseconds_a_film"]), usual(&command), command(&large), usual(&post)];
        println!("| {method} | {} |", times.map(|ms| format!("{ms:.0}")).join(" | "));
    }
}

fn figures(score: &Value) -> String {
    let rates = ["2.0", "2.5", "3.0", "4.0"].map(|limit| format!("{:.1}%", number(&score["sdr"][limit])));
    format!("{:.2} ± {:.2} | {}", number(&score["mre_mm"]), number(&score["sd_mm"]), rates.join(" | "))
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
