//! Scoring made-up submissions: in the library, through HTTP and on the command line. Also the statistics of a leaderboard.

#[path = "../tests/support/mod.rs"]
mod support;

use std::process::Command;

use sella::analysis::Analyses;
use sella::geometry::Point;
use sella::landmarks::{self, Format, LandmarkSet, Spacings, Tracing};
use sella::score::{self, Intervals, Metric, NamedBytes, ScoreOptions, Truth};
use sella::stats::{Bootstrap, paired_p_value};
use support::server::{Form, Server};
use support::{median, timed};

fn main() {
    let spacings = Spacings::from_argument("0.1").unwrap();
    if let [_, flag, submission, truth] = &std::env::args().collect::<Vec<_>>()[..]
        && flag == "--files"
    {
        return score_files(submission, truth, &spacings);
    }
    println!("| Work | Measured | Target |\n|---|---|---|");
    through_http();
    in_library();
    statistics(&spacings);
    agreement_study();
}

fn through_http() {
    for (images, target) in [(150, "10 ms"), (10_000, ""), (100_000, "2,000 ms, 500 MB")] {
        let sets = [1, 0].map(|seed| rounded(set(images, seed)));
        // No measurement is built on landmarks of the user's own.
        let own_labels: Vec<_> = (1..=19).map(|number| format!("mark {number}")).collect();
        for (work, labels, resamples) in [
            ("errors alone", &own_labels, 0),
            ("with measurements and classes", &sets[0].labels, 0),
            ("with intervals too", &sets[0].labels, 1000),
        ] {
            let table = |set: &LandmarkSet| LandmarkSet { labels: labels.clone(), images: set.images.clone() };
            let [found, truth] = sets.each_ref().map(|set| landmarks::write(&table(set), Format::Csv).unwrap());
            let form = Form::new().file("submission", "found.csv", found).file("truth", "truth.csv", truth);
            let path = format!("/v1/scores?spacing_mm=0.1&resamples={resamples}&wait=60");
            let server = Server::start();
            let time = repeated(|| assert_eq!(server.post(&path, &form).status, 200));
            println!("| HTTP, {images} images, {work} | {time:.1} ms, {:.0} MB | {target} |", server.peak_memory_mb());
        }
    }
}

fn in_library() {
    for (images, format, target) in [
        (150, Format::Csv, "10 ms"),
        (150, Format::PlainJson, "10 ms"),
        (150, Format::Isbi, "10 ms"),
        (10_000, Format::Csv, ""),
        (100_000, Format::Csv, "2,000 ms, 500 MB"),
        (100_000, Format::PlainJson, "2,000 ms, 500 MB"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["submission", "truth"].map(|name| folder.path().join(name));
        std::fs::write(&paths[0], landmarks::write(&set(images, 1), format).unwrap()).unwrap();
        std::fs::write(&paths[1], landmarks::write(&set(images, 0), Format::Csv).unwrap()).unwrap();
        // A process of its own, so that its peak memory is the scoring's alone.
        let output = Command::new(std::env::current_exe().unwrap()).arg("--files").args(paths).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        println!(
            "| Read and score {images} images ({format}) | {} | {target} |",
            String::from_utf8_lossy(&output.stdout)
        );
    }
}

fn statistics(spacings: &Spacings) {
    let options = ScoreOptions::default();
    for images in [150, 100_000] {
        let truth = Truth::new(set(images, 0), Some(spacings)).unwrap();
        let errors = truth.compare(set(images, 1), &options).unwrap().errors();
        let time = repeated(|| Intervals::new(&errors, &options).unwrap());
        println!("| Intervals for {images} images, {} resamples | {time:.1} ms | |", options.resamples);
    }
    let truth = Truth::new(set(150, 0), Some(spacings)).unwrap();
    let team = |seed| truth.compare(set(150, seed), &options).unwrap().errors().shares(Metric::Mre);
    let teams: Vec<_> = (1..=200).map(team).collect();
    let time = repeated(|| Bootstrap::new(&teams, Bootstrap::RESAMPLES, 0).rank_intervals(true));
    println!("| Rank intervals of 200 teams on 150 images | {time:.1} ms | |");
    let test = |two: &[Vec<_>]| paired_p_value(&two[0], &two[1], Bootstrap::RESAMPLES, 0);
    let time = repeated(|| teams.windows(2).map(test).sum::<f64>());
    println!("| Paired tests of their 199 neighbours | {time:.1} ms | |");
}

/// Two raters, a workbook and a table of each film's details, at the usual size and ten times it.
fn agreement_study() {
    let server = Server::start();
    for images in [150, 1500] {
        let row = |number| format!("\n{number}.jpg,0.1,P{number},f,2010-03-14,2024-05-16");
        let details = "image,spacing_mm,patient_id,sex,birth_date,taken_at".to_owned()
            + &String::from_iter((1..=images).map(row));
        let table = |seed, format| landmarks::write(&rounded(set(images, seed)), format).unwrap();
        let files = [
            ("submission", "found.xlsx", table(1, Format::Xlsx)),
            ("truth", "first.csv", table(0, Format::Csv)),
            ("truth", "second.csv", table(2, Format::Csv)),
            ("spacing_mm", "details.csv", details.into()),
        ];
        let form = files.iter().fold(Form::new(), |form, (field, name, bytes)| form.file(field, name, bytes));
        let post = || server.post("/v1/scores?wait=60", &form);
        println!("| A study of {images} films, HTTP: scoring | {:.1} ms | |", repeated(post));
        let id = post().json(200)["id"].as_str().unwrap().to_owned();
        for file in ["agreement.csv", "errors.csv", "bland-altman.png?measurement=SNA"] {
            let time = repeated(|| assert_eq!(server.get(&format!("/v1/scores/{id}/{file}")).status, 200));
            println!("| A study of {images} films, HTTP: `{file}` | {time:.1} ms | |");
        }

        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(_, name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
        for command in [
            "score --submission found.xlsx --truth first.csv second.csv --spacing details.csv --format agreement.xlsx",
            "score --submission second.csv --truth first.csv --spacing 0.1 --out plots",
            "measure first.csv --details details.csv --format results.xlsx",
        ] {
            let run = || support::sella().current_dir(&folder).args(command.split(' ')).output().unwrap();
            let time = repeated(|| assert!(run().status.success(), "{command}"));
            println!("| A study of {images} films: `sella {command}` | {time:.1} ms | |");
        }
    }
}

/// From both files' bytes to the result's JSON, without intervals.
fn score_files(submission: &str, truth: &str, spacings: &Spacings) {
    let [found, true_bytes] = [submission, truth].map(|path| std::fs::read(path).unwrap());
    let (submission, truth) =
        (NamedBytes { name: submission, bytes: &found }, NamedBytes { name: truth, bytes: &true_bytes });
    let options = ScoreOptions { resamples: 0, ..Default::default() };
    let analyses = Analyses::load(None).unwrap();
    let work = || {
        serde_json::to_vec(&score::score(submission, &[truth], Some(spacings), &options, &analyses).unwrap()).unwrap()
    };
    let first = timed(work).1;
    let peak = support::peak_memory_mb(std::process::id()).map_or("memory unknown".into(), |mb| format!("{mb:.0} MB"));
    print!("{:.1} ms (first run {first:.1}), {peak}", repeated(work));
}

/// The median milliseconds of at least three runs, and of more where they are quick.
fn repeated<T>(work: impl Fn() -> T) -> f64 {
    let mut times = Vec::new();
    while times.len() < 3 || times.iter().sum::<f64>() < 300.0 {
        times.push(timed(|| std::hint::black_box(work())).1);
    }
    median(times)
}

/// Seed 0 is a truth, in half pixels. The others have every digit of a network's output, which is slower to read.
fn set(images: usize, seed: u64) -> LandmarkSet {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut near = |value: f64| value + if seed == 0 { f64::from(random.u8(..60)) / 2.0 } else { random.f64() * 30.0 };
    let image = |number| {
        let point =
            |index: u8| Point::new(near(600.0 + f64::from(index % 2) * 680.0), near(1000.0 + f64::from(index) * 55.0));
        Tracing::new(format!("{number}.jpg"), (0..19).map(point).map(Some).collect())
    };
    LandmarkSet::standard((1..=images).map(image).collect())
}

/// To hundredths of a pixel, as `sella detect` writes points.
fn rounded(mut set: LandmarkSet) -> LandmarkSet {
    set.images.iter_mut().flat_map(|image| &mut image.points).flatten().for_each(|point| *point = point.rounded(2));
    set
}
