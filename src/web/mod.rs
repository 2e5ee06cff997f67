//! The web pages. They are compiled in, and fetch nothing from outside.

pub mod editor;
pub mod leaderboard;
