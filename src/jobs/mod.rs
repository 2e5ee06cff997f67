//! The queue and its workers. A new kind of job is one file that implements [`Kind`], and one line in `KINDS`.

mod attempt;
pub mod correspondence;
pub mod detection;
mod drawing;
mod kind;
mod pool;
mod queue;
pub mod scoring;
pub mod submission;
pub mod superimposition;
#[cfg(test)]
mod tests;
mod worker;

pub use kind::{Context, Kind, result};
pub use pool::Pool;
pub use queue::{Queue, Submission};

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
