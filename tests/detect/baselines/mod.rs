//! The five methods of 2014, from one rerun of the challenge on warped copies of the example film.

mod commands;
mod films;
mod model_files;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use sella::model::Model;
use serde_json::Value;

use crate::support::sella;
use crate::training::write_set;

const METHODS: [&str; 5] = ["ibragimov", "chu", "chen", "mirzaalian", "vandaele"];
const TRAINING: &str = "--images seen --landmarks seen.csv --spacing 0.4";
const TESTING: &str = "--test-images new --truth new.csv";

/// The folder of the rerun, and what it printed.
static RERUN: LazyLock<(PathBuf, Value)> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("baselines-test");
    if folder.exists() {
        std::fs::remove_dir_all(&folder).unwrap();
    }
    std::fs::create_dir_all(&folder).unwrap();
    write_set(&folder, "seen", 0..6, |seed, points| points[4] = points[4].filter(|_| seed > 0));
    write_set(&folder, "new", 20..23, |_, _| {});
    let printed = run_in(&folder, &format!("rerun {TRAINING} {TESTING} --threads 3 --methods {}", METHODS.join(",")));
    (folder, printed.unwrap())
});

/// What a command printed, or else its standard error.
fn run_in(folder: &Path, arguments: &str) -> Result<Value, String> {
    let output = sella().current_dir(folder).args(arguments.split(' ')).output().unwrap();
    match output.status.success() {
        true => Ok(serde_json::from_slice(&output.stdout).unwrap()),
        false => Err(String::from_utf8(output.stderr).unwrap()),
    }
}

fn run(arguments: &str) -> Result<Value, String> {
    run_in(&RERUN.0, arguments)
}

fn read(path: &str) -> Vec<u8> {
    std::fs::read(RERUN.0.join(path)).unwrap()
}

fn model_file(method: &str) -> Vec<u8> {
    read(&format!("rerun/{method}.sella"))
}

fn model(method: &str) -> Model {
    Model::from_bytes(method, &model_file(method)).unwrap()
}
