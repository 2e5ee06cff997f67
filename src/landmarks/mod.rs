//! Landmark sets, and the file formats that hold them. `docs/researcher/landmark-files.md` describes each format.

mod average;
pub mod catalog;
mod digits;
mod faults;
mod files;
mod film_table;
mod format;
mod header;
mod labels;
mod names;
mod read;
mod schematic;
mod set;
mod spacings;
pub(crate) mod table;
mod write;

pub use average::average;
pub use faults::Faults;
pub use files::{image_files, locate_images, locate_some, may_be_image};
pub use film_table::{FilmRow, FilmTable};
pub use format::Format;
pub use labels::is_number_label;
pub use names::{Match, match_names, without_extension};
pub use read::{file_bytes, has_more_entries, read, read_path};
pub use schematic::SCHEMATIC_HEAD;
pub use set::{LandmarkSet, Tracing};
pub use spacings::Spacings;
pub use write::write;
