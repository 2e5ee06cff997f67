//! The fuzz targets. `.ci/fuzz/run` builds this with libFuzzer. Built plainly, it runs a target on some files, such as one
//! that a run has found: `cargo run --example fuzz -- TARGET FILE...`
#![allow(unexpected_cfgs, reason = "`.ci/fuzz/run` sets `fuzzing`")]
#![cfg_attr(fuzzing, allow(unused))]

// Compiled into this program, so that our own code is instrumented and no library is built again.
#[cfg(fuzzing)]
include!("../../src/lib.rs");

#[allow(dead_code, reason = "the tests use more of it")]
#[path = "../../tests/films/dicom_file.rs"]
mod dicom_file;
mod films;
mod targets;

#[cfg(not(fuzzing))]
use sella::*;

type Target = fn(&[u8]);

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (name, rest) = arguments.split_first().expect("name a target");
    let (target, seeds): (Target, _) = match name.as_str() {
        "dicom" => (films::dicom, films::dicom_seeds()),
        "jpeg" => (films::jpeg, films::jpeg_seeds()),
        "jpeg-ls" => (films::jpeg_ls, films::jpeg_ls_seeds()),
        "lossless-jpeg" => (films::lossless_jpeg, films::lossless_jpeg_seeds()),
        "model" => (targets::model, Vec::new()),
        "landmarks" => (targets::landmarks, Vec::new()),
        "analysis" => (targets::analysis, Vec::new()),
        _ => panic!("there is no target {name}"),
    };
    targets::abort_on_our_panics();
    run(target, &seeds, rest);
}

#[cfg(not(fuzzing))]
fn run(target: Target, seeds: &[Vec<u8>], files: &[String]) {
    seeds.iter().for_each(|seed| target(seed));
    files.iter().for_each(|file| target(&std::fs::read(file).unwrap()));
}

/// The arguments are the corpus's folder, and then libFuzzer's options.
#[cfg(fuzzing)]
#[allow(unsafe_code, reason = "libFuzzer is called through C")]
fn run(target: Target, seeds: &[Vec<u8>], arguments: &[String]) {
    use std::ffi::{CString, c_char, c_int};

    type Callback = extern "C" fn(*const u8, usize) -> c_int;
    unsafe extern "C" {
        fn LLVMFuzzerRunDriver(count: &mut c_int, arguments: &mut *const *mut c_char, callback: Callback) -> c_int;
    }
    static TARGET: std::sync::OnceLock<Target> = std::sync::OnceLock::new();
    extern "C" fn callback(start: *const u8, length: usize) -> c_int {
        // SAFETY: libFuzzer gives a buffer of this length, which lasts until the call returns.
        TARGET.wait()(unsafe { std::slice::from_raw_parts(start, length) });
        0
    }

    TARGET.get_or_init(|| target);
    for (number, seed) in seeds.iter().enumerate() {
        std::fs::write(std::path::Path::new(&arguments[0]).join(format!("seed-{number}")), seed).unwrap();
    }
    let words = std::iter::once("fuzz").chain(arguments.iter().map(String::as_str));
    let words: Vec<_> = words.map(|word| CString::new(word).unwrap().into_raw()).collect();
    // SAFETY: the list has this many strings, which are never freed.
    std::process::exit(unsafe { LLVMFuzzerRunDriver(&mut (words.len() as c_int), &mut words.as_ptr(), callback) });
}
