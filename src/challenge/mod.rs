//! Challenges: who may do what, a phase's rules and quota, and the leaderboard. See `docs/organiser/challenges.md`.
//!
//! The true points are read only by [`HiddenTruth`]. A team's file is checked against the [`Template`], which has none
//! of them, and whatever a team or the public is told of a score is made of [`Rounded`] figures.

pub mod board;
mod figures;
pub mod organise;
mod phase;
mod quota;
mod ranking;
pub mod rerun;
mod rules;
pub mod scoring;
pub mod submission;
mod tally;
pub mod teams;
mod template;
mod text;
pub mod trial;
mod truth;
mod upgrade;
mod viewer;

pub use figures::{PublicFigures, Rounded, TeamResult};
pub use phase::{Phase, State};
pub use quota::Quota;
pub use ranking::Ranking;
pub use rules::{Changes, Counts, Rules, Visibility};
pub use tally::Tally;
pub use template::Template;
pub use text::line;
pub use truth::{HiddenTruth, NewTruth};
pub use upgrade::upgrade;
pub use viewer::Viewer;
