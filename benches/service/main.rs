//! The service under load and under faults. Name parts to run only those: `cargo bench --bench service -- load limits`.
//! With `TEST_STORAGE=shared`, under `.ci/with-storage`, it runs on PostgreSQL and S3.

mod limits;
mod load;
mod stored;
#[path = "../../tests/support/mod.rs"]
mod support;

use support::crashes::{Survived, survive};
use support::storage::Storage;

fn main() {
    let parts: [(&str, fn()); 6] = [
        ("waiting", load::waiting),
        ("load", load::throughput),
        ("memory", load::memory),
        ("limits", limits::refusals),
        ("stored", stored::compare),
        ("crashes", crashes),
    ];
    let named: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, run) in parts {
        if named.is_empty() || named.iter().any(|wanted| wanted == name) {
            run();
            println!();
        }
    }
}

fn crashes() {
    let (jobs, kills) = (2000, 50);
    let (Survived { cut_short, repeated }, ms) = support::timed(|| survive(&Storage::chosen(), jobs, kills));
    println!(
        "| Jobs, each finished once | Kills | Jobs cut short | Requests sent again | Seconds |\n|---|---|---|---|---|"
    );
    println!("| {jobs} | {kills} | {cut_short} | {repeated} | {:.0} |", ms / 1000.0);
}
