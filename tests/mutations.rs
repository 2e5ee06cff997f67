//! The fuzz targets, on their seeds with random changes. `.ci/fuzz/run` lets coverage guide the changes, and so goes deeper.
//! With the variable `MUTATION_SECONDS`, each test goes on for that long.

#[allow(dead_code, reason = "other tests use more of it")]
#[path = "films/dicom_file.rs"]
mod dicom_file;
#[path = "../.ci/fuzz/films.rs"]
mod films;
#[allow(dead_code, reason = "two targets have no seeds here")]
#[path = "../.ci/fuzz/targets.rs"]
mod targets;

use std::time::Instant;

use sella::*;

#[test]
fn dicom() {
    mutate(films::dicom, &films::dicom_seeds(), 2000);
}

#[test]
fn jpeg() {
    mutate(films::jpeg, &films::jpeg_seeds(), 1000);
}

#[test]
fn jpeg_ls() {
    mutate(films::jpeg_ls, &films::jpeg_ls_seeds(), 1000);
}

#[test]
fn lossless_jpeg() {
    mutate(films::lossless_jpeg, &films::lossless_jpeg_seeds(), 2000);
}

/// Also from the corpus, if `.ci/fuzz/run` has made one: that has a small model of each method, in today's format.
#[test]
fn model() {
    let corpus = std::fs::read_dir("target/fuzz/model").into_iter().flatten().flatten().map(|entry| entry.path());
    let seeds = corpus.chain(["tests/detect/format-1/model.sella".into()]).map(|path| std::fs::read(path).unwrap());
    mutate(targets::model, &Vec::from_iter(seeds), 100);
}

fn mutate(target: fn(&[u8]), seeds: &[Vec<u8>], least_rounds: usize) {
    targets::abort_on_our_panics();
    let seconds = std::env::var("MUTATION_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let started = Instant::now();
    let mut random = fastrand::Rng::with_seed(1);
    let mut rounds = 0;
    while rounds < least_rounds || started.elapsed().as_secs() < seconds {
        let mut bytes = random.choice(seeds).unwrap().clone();
        for _ in 0..random.usize(1..5) {
            // Most of a file's structure is near its start.
            let reach = (bytes.len() >> random.usize(..8)).max(64).min(bytes.len());
            let at = random.usize(..reach);
            let end = bytes.len().min(at + random.usize(1..5));
            match random.u8(..8) {
                0 => bytes[at..end].fill(0),
                1 => bytes[at..end].fill(0xFF),
                2 => bytes.insert(at, random.u8(..)),
                3 => drop(bytes.drain(at..end)),
                4 | 5 => bytes[at] ^= 1 << random.u8(..8),
                _ => bytes[at] = random.u8(..),
            }
        }
        target(&bytes);
        rounds += 1;
    }
    println!("{rounds} executions");
}
