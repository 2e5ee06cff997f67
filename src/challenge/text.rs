//! The names and words that organisers give.

use crate::error::{Code, Error, Result};

pub fn slug(text: &str) -> Result<String> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    if !(1..=64).contains(&text.len()) || !text.chars().all(allowed) {
        return Err(invalid("give 1 to 64 letters, digits, hyphens or underscores, such as test-1").about("slug"));
    }
    Ok(text.into())
}

/// One trimmed line. Invisible and direction-changing characters are refused, since they let one name pose as another.
pub fn line(text: &str, most: usize) -> Result<String> {
    let unseen = |c: char| {
        c.is_control() || matches!(c, '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
    };
    let text = text.trim();
    if !(1..=most).contains(&text.chars().count()) || text.contains(unseen) {
        return Err(invalid(format!("give one line of 1 to {most} visible characters")));
    }
    Ok(text.into())
}

pub fn title(text: &str) -> Result<String> {
    line(text, 200)
}

/// Text of several lines.
pub fn description(text: &str) -> Result<String> {
    if text.chars().count() > 10_000 || text.contains(|c: char| c.is_control() && !c.is_whitespace()) {
        return Err(invalid("give plain text of up to 10,000 characters"));
    }
    Ok(text.trim().into())
}

pub fn invalid(detail: impl Into<String>) -> Error {
    Error::new(Code::InvalidField, detail)
}
