//! The queue and its workers. It knows no kind of job: each implements [`Kind`], and is handed to [`Queue::start`].

mod any_kind;
mod attempt;
mod context;
mod control;
pub mod drawing;
mod intake;
mod kind;
mod pool;
#[cfg(test)]
mod tests;
mod upkeep;
mod waiters;
mod worker;

pub use any_kind::AnyKind;
pub use context::Context;
pub use control::Queue;
pub use intake::{Intake, NewJob};
pub use kind::{Kind, StopFlag};
pub use pool::Pool;
pub use waiters::Outcome;

/// Records the time that one stage of a job took.
pub fn stage_ended(stage: &'static str, started: std::time::Instant) {
    metrics::histogram!("sella_stage_seconds", "stage" => stage).record(started.elapsed());
}
