//! What the tests and the benchmarks share.
#![allow(dead_code, reason = "each test and benchmark uses its own part")]

use std::path::{Path, PathBuf};

pub mod browser;
pub mod crashes;
pub mod films;
pub mod forms;
pub mod judged;
pub mod large_score;
pub mod outlines;
pub mod relay;
pub mod server;
pub mod storage;

/// A path under the folder of public data and peers, which `docs/researcher/data.md` describes.
pub fn reference(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("REFERENCE_DIR").expect("set REFERENCE_DIR: see docs/researcher/data.md")).join(path)
}

/// The real binary, untouched by the caller's `SELLA_*` variables.
pub fn sella() -> std::process::Command {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_sella"));
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("SELLA_")) {
        command.env_remove(name);
    }
    command
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The result of some work, and the milliseconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = std::time::Instant::now();
    (work(), start.elapsed().as_secs_f64() * 1000.0)
}

/// Runs one of the programs that a user would run instead of sella.
pub fn peer(name: &str) -> serde_json::Value {
    let output = std::process::Command::new("python3").arg(reference("peers/peers.py")).arg(name).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The percentage of the items for which something holds.
pub fn percent(holds: impl IntoIterator<Item = bool>) -> f64 {
    mean(&holds.into_iter().map(|holds| if holds { 100.0 } else { 0.0 }).collect::<Vec<_>>())
}

/// The most memory that a running process has held, on Linux.
pub fn peak_memory_mb(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(peak.trim_end_matches("kB").trim().parse::<f64>().ok()? / 1024.0)
}

#[track_caller]
pub fn eventually(mut condition: impl FnMut() -> bool) {
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(60);
    while !condition() {
        assert!(std::time::Instant::now() < deadline, "it never happened");
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
}

/// An archive of these names and bytes.
pub fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut archive, bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
