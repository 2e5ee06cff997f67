//! DICOM's network: films come in by C-STORE, and their approved reports go back the same way.

mod association;
mod command;
mod listener;
mod sender;

pub use self::command::Status;
pub use self::listener::{accept, listen};
pub use self::sender::send_reports;

/// An error of the network library, with its causes.
fn describe(error: &dicom_ul::association::Error) -> String {
    format!("{:.200}", crate::error::causes(error).map(ToString::to_string).collect::<Vec<_>>().join(": "))
}
