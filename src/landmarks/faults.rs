use std::fmt::Display;

use crate::error::{Code, Error, Result};

/// Collects an input's faults, so that its user can mend them all in one go.
#[derive(Debug, Default)]
pub struct Faults {
    listed: Vec<String>,
    count: usize,
}

impl Faults {
    /// Faults past this many are only counted.
    pub const CAP: usize = 50;

    pub fn add(&mut self, fault: impl Display) {
        self.count += 1;
        if self.listed.len() < Self::CAP {
            // Faults quote the user's text, which must not steer a terminal.
            self.listed.push(format!("{:.600}", fault.to_string()).replace(char::is_control, " "));
        }
    }

    /// An error that opens with `summary`, if there is any fault.
    pub fn finish(self, code: Code, summary: impl Display) -> Result<()> {
        let count = match self.count {
            0 => return Ok(()),
            1 => "1 fault".into(),
            count if count > Self::CAP => format!("{count} faults, of which the first {} are listed", Self::CAP),
            count => format!("{count} faults"),
        };
        Err(Error::new(code, format!("{summary} ({count})")).with_faults(self.listed))
    }
}
