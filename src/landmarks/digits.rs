//! Numbers as people type them, with either decimal mark and with thousands separators.

/// Without its unit, and without the marks that can only group digits.
pub fn tidy(cell: &str) -> String {
    let grouping = |c: &char| "\u{a0}\u{202f}'’".contains(*c);
    cell.trim_end_matches("px")
        .trim()
        .chars()
        .filter(|c| !grouping(c))
        .map(|c| if c == '−' { '-' } else { c })
        .collect()
}

pub fn last_mark(digits: &str) -> Option<char> {
    digits.chars().rfind(|c| ".,".contains(*c))
}

/// `1,234` and `12.345`, but not `854,471`: no film is that wide.
pub fn may_be_thousands(digits: &str) -> bool {
    matches!(
        digits.strip_prefix('-').unwrap_or(digits).as_bytes(),
        [b'1'..=b'9', b'.' | b',', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9']
            | [b'1'..=b'9', b'0'..=b'9', b'.' | b',', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9']
    )
}

pub fn parse(digits: &str, decimal_mark: Option<char>) -> Option<f64> {
    let (whole, fraction) = decimal_mark.and_then(|mark| digits.split_once(mark)).unwrap_or((digits, ""));
    let mut groups = whole.split(['.', ',', ' ']);
    let lead = groups.next()?;
    let rest: Option<String> = groups.map(|group| (group.len() == 3).then_some(group)).collect();
    format!("{lead}{}{}{fraction}", rest?, if fraction.is_empty() { "" } else { "." }).parse().ok()
}

/// Whether a cell holds a number, whichever its decimal mark.
pub fn is_number(cell: &str) -> bool {
    let digits = tidy(cell);
    parse(&digits, last_mark(&digits)).is_some()
}
