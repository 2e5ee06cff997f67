//! Leaderboards through HTTP, on made-up points. With `--large`, also a board of ten times the size.

#[path = "../tests/support/mod.rs"]
mod support;

use std::fmt::Write;

use serde_json::json;
use support::server::{Client, Form, Server};
use support::{median, timed};

const PHASE: &str = "/v1/challenges/bench/phases/test";
const SUBMISSIONS_A_TEAM: usize = 25;

fn main() {
    println!("| Work, through HTTP | Measured | Target |\n|---|---|---|");
    board(200, "50 ms");
    if std::env::args().any(|argument| argument == "--large") {
        board(2000, "");
    }
}

fn board(teams: usize, target: &str) {
    let server = Server::with(&[("SELLA_LOG_LEVEL", "warn")]);
    let admin = server.client("admin", "organiser");
    admin.json("POST", "/v1/challenges", &json!({"slug": "bench", "title": "Benchmark"})).json(201);
    let phase = Form::new().text("slug", "test").text("spacing_mm", "0.1").text("daily_limit", "none");
    admin.post("/v1/challenges/bench/phases", &phase.file("truth", "truth.csv", table(150, 0))).json(201);
    let team = |number| {
        let team = admin.json("POST", "/v1/challenges/bench/teams", &json!({"name": format!("team-{number}")}));
        server.with_key(team.json(201)["key"].as_str().unwrap())
    };
    let clients: Vec<_> = (0..teams).map(team).collect();
    let submit = |team: &Client, seed: usize| {
        let form = Form::new().file("submission", "found.csv", table(150, seed as u64 + 1));
        team.post(&format!("{PHASE}/submissions?wait=60"), &form).json(200);
    };
    let (submissions, senders) = (teams * SUBMISSIONS_A_TEAM, 8);
    let send =
        |first: usize| (first..submissions).step_by(senders).for_each(|seed| submit(&clients[seed % teams], seed));
    let ((), filling) = timed(|| {
        std::thread::scope(|scope| (0..senders).for_each(|first| drop(scope.spawn(move || send(first)))));
    });
    let size = format!("{teams} teams and {submissions} submissions");
    println!("| Take and score them: {size} | {:.0} a second | |", submissions as f64 / filling * 1000.0);

    let read =
        |format: &str| timed(|| assert_eq!(server.get(&format!("{PHASE}/leaderboard?format={format}")).status, 200)).1;
    let after_submission = |seed| {
        submit(&clients[seed], submissions + seed);
        read("json")
    };
    println!(
        "| Their board, just after a submission | {:.1} ms | {target} |",
        median((0..11).map(after_submission).collect())
    );
    for format in ["json", "csv", "html"] {
        println!("| Their board as {format} | {:.1} ms | {target} |", median((0..21).map(|_| read(format)).collect()));
    }
    let board = server.get(&format!("{PHASE}/leaderboard")).json(200);
    assert_eq!(board["entries"].as_array().unwrap().len(), teams);
    println!("| The server's peak memory with them | {:.0} MB | |", server.peak_memory_mb());
}

/// Nineteen points on each image. Seed 0 is the truth, and the others stray from it by different amounts.
fn table(images: usize, seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let spread = if seed == 0 { 1 } else { random.u32(2000..9000) };
    let mut table = (1..=19).fold("image".to_owned(), |header, number| format!("{header},{number}_x,{number}_y"));
    for image in 0..images {
        write!(table, "\n{image}.jpg").unwrap();
        for column in 0..38 {
            let hundredths = 50_000 + 17_000 * (column % 4) + 2000 * column + random.u32(..spread);
            write!(table, ",{}.{:02}", hundredths / 100, hundredths % 100).unwrap();
        }
    }
    table
}
