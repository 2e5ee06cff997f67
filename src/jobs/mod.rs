//! The queue and its workers. A new kind of job is one file that implements [`Kind`], and one line in `KINDS`.

mod attempt;
pub mod batch;
mod context;
pub mod correspondence;
pub mod detection;
pub mod drawing;
mod intake;
mod kind;
mod pool;
mod queue;
pub mod scoring;
pub mod submission;
pub mod superimposition;
#[cfg(test)]
mod tests;
mod upkeep;
mod worker;

pub use context::Context;
pub use intake::Submission;
pub use kind::{Kind, StopFlag, result};
pub use pool::Pool;
pub use queue::Queue;

use kind::Entry;

const KINDS: &[Entry] = &[
    Entry::of::<detection::Detect>(),
    Entry::of::<scoring::Scoring>(),
    Entry::of::<submission::ScoreSubmission>(),
    Entry::of::<correspondence::Correspond>(),
    Entry::of::<superimposition::Superimpose>(),
];

pub fn kind_names() -> Vec<&'static str> {
    KINDS.iter().map(|entry| entry.name).collect()
}

/// Records the time that one stage of a job took.
fn stage_ended(stage: &'static str, started: std::time::Instant) {
    metrics::histogram!("sella_stage_seconds", "stage" => stage).record(started.elapsed());
}
