//! Rows of cells, from delimited text or a worksheet, as people save them.

use std::borrow::Cow;
use std::cell::OnceCell;

use csv::StringRecord;

pub use super::digits::is_number;
use super::digits::{last_mark, may_be_thousands, parse, tidy};
pub use super::header::Header;
use crate::geometry::Spacing;
use crate::spreadsheet::FORMULA_STARTS;

pub struct Table<'a> {
    /// The text and its delimiter; `None` for a worksheet.
    text: Option<(&'a str, u8)>,
    /// All of a worksheet's rows, or the first of a text's, among which a header is sought again and again.
    kept: Vec<Row>,
    decimal_mark: OnceCell<Option<char>>,
}

/// A row's number as an editor shows it, and its cells.
pub type Row = (usize, StringRecord);

/// A header may have this many rows above it.
const TITLE_ROWS: usize = 50;

/// UTF-8, or UTF-16 with its byte-order mark.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    unwrapped(encoding_rs::UTF_8.decode(bytes).0)
}

/// Like [`text`], for a file whose names matter. The error is the cause, in words.
pub fn exact_text(bytes: &[u8]) -> Result<Cow<'_, str>, &'static str> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, ..) if has(&text, 0) => Err("this is not a text file: save it as CSV, xlsx or JSON"),
        (.., true) => Err("its encoding is not UTF-8, but perhaps Windows-1252: save it as \"CSV UTF-8\", or as xlsx"),
        (text, ..) => Ok(unwrapped(text)),
    }
}

/// Without the code fence and the `//` comments that a text has about it when it is copied from a page.
/// Their lines stay, so that a fault's row is still the editor's.
fn unwrapped(text: Cow<'_, str>) -> Cow<'_, str> {
    const FENCE: &str = "```";
    let is_wrapping = |line: &&str| line.trim().is_empty() || [FENCE, "// "].iter().any(|mark| line.starts_with(mark));
    let (above, rest) = text.split_at(text.split_inclusive('\n').take_while(is_wrapping).map(str::len).sum());
    let inside = rest.trim_end().strip_suffix(FENCE).unwrap_or(rest);
    if above.trim().is_empty() { text } else { (above.replace(|c| c != '\n', "") + inside).into() }
}

impl<'a> Table<'a> {
    /// The text split at each delimiter in turn. The right one is the first that shows a header.
    pub fn readings(text: &'a str) -> impl Iterator<Item = Self> {
        b"\t;|, ".iter().filter(|&&delimiter| has(text, delimiter)).map(move |&delimiter| {
            let kept = split(text, delimiter).take(TITLE_ROWS).collect();
            Self { text: Some((text, delimiter)), kept, decimal_mark: OnceCell::new() }
        })
    }

    pub fn sheet(mut rows: Vec<Row>) -> Self {
        rows.retain(is_filled);
        Self { text: None, kept: rows, decimal_mark: OnceCell::new() }
    }

    /// The rows that aren't blank.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        let longer = self.text.filter(|_| self.kept.len() == TITLE_ROWS).into_iter();
        self.kept.iter().cloned().chain(longer.flat_map(|(text, delimiter)| split(text, delimiter).skip(TITLE_ROWS)))
    }

    /// The first row near the top that `recognise` knows, with its number.
    pub fn find<T>(&self, recognise: impl Fn(&StringRecord) -> Option<T>) -> Option<(usize, T)> {
        let mut narrow = self.kept.iter().take(TITLE_ROWS).filter(|(_, cells)| cells.len() <= MAX_COLUMNS);
        narrow.find_map(|(row, cells)| Some((*row, recognise(cells)?)))
    }

    /// The fault of a row that stops before its header does. A worksheet doesn't store its empty cells.
    pub fn shortfall(&self, cells: &StringRecord, width: usize) -> Option<String> {
        let short = cells.len() < width && self.text.is_some();
        short.then(|| format!("it has {} of {width} cells: is a value missing, or the file cut off?", cells.len()))
    }

    /// A cell's number, with a decimal point or comma; `None` if it is unlabelled.
    #[inline(always)]
    pub fn number(&self, cell: &str) -> Result<Option<f64>, String> {
        match cell.parse() {
            Ok(value) if !may_be_thousands(cell) => Ok(Some(value)),
            _ => self.typed_number(cell),
        }
    }

    /// A number that is not written as programs write them, or that may not be.
    #[cold]
    fn typed_number(&self, cell: &str) -> Result<Option<f64>, String> {
        if is_blank(cell) {
            return Ok(None);
        }
        let digits = tidy(cell);
        let mark = if may_be_thousands(&digits) {
            let doubt = || format!("\"{cell}\" could be thousands or decimals: save it with no thousands separator");
            Some(self.decimal_mark.get_or_init(|| self.find_decimal_mark()).ok_or_else(doubt)?)
        } else {
            last_mark(&digits)
        };
        parse(&digits, mark).map(Some).ok_or_else(|| format!("\"{cell:.40}\" is not a number"))
    }

    /// The mark of the first cell that leaves no doubt.
    fn find_decimal_mark(&self) -> Option<char> {
        let clear = |cell: &str| {
            let digits = tidy(cell);
            last_mark(&digits).filter(|&mark| !may_be_thousands(&digits) && parse(&digits, Some(mark)).is_some())
        };
        let shown = self.rows().find_map(|(_, cells)| cells.iter().find_map(clear));
        let commas = || self.rows().any(|(_, cells)| cells.as_slice().contains(','));
        shown.or_else(|| (matches!(self.text, Some((_, b',')) | None) && !commas()).then_some('.'))
    }
}

/// Starts a labelled point among lines of `x,y`: `# landmark Ba,712.5,604`.
pub const POINT_COMMENT: &str = "# landmark ";

pub const MAX_COLUMNS: usize = 4096;

fn split(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let line_end = if has(text, b'\n') { b'\n' } else { b'\r' };
    let mut line = 1;
    let mut counted = 0;
    // Valid text in memory, with rows of any length, gives the reader nothing to fail on.
    let rows = reader.into_records().flatten().map(move |cells| {
        // The reader places a row at the blank lines before it.
        let from = cells.position().map_or(counted, |position| position.byte() as usize);
        let start = from + text.as_bytes()[from..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        line += memchr::memchr_iter(line_end, &text.as_bytes()[counted..start]).count();
        counted = start;
        (line, if delimiter == b' ' { words(&cells) } else { cells })
    });
    rows.filter(is_filled)
}

fn has(text: &str, byte: u8) -> bool {
    memchr::memchr(byte, text.as_bytes()).is_some()
}

fn is_filled((_, cells): &Row) -> bool {
    !cells.as_slice().trim().is_empty()
}

/// Several spaces count as one delimiter. The `#` that NumPy puts before a header stays in the first cell.
fn words(cells: &StringRecord) -> StringRecord {
    let mut words = cells.iter().filter(|cell| !cell.is_empty()).peekable();
    let marked = words.next_if_eq(&"#").map(|mark| format!("{mark}{}", words.next().unwrap_or_default()));
    marked.as_deref().into_iter().chain(words.map(|word| word as &str)).collect()
}

#[inline]
pub fn cell(cells: &StringRecord, column: usize) -> &str {
    cells.get(column).unwrap_or_default().trim()
}

/// Whether a cell is empty, or says that there is no value.
pub fn is_blank(cell: &str) -> bool {
    ["", "-", "na", "n/a", "#n/a", "null", "none"].iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// A cell of text, without the apostrophe that keeps a spreadsheet from running it.
pub fn name(cells: &StringRecord, column: usize) -> &str {
    let text = cell(cells, column);
    text.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA_STARTS)).unwrap_or(text)
}

/// The spacing in a row's columns for x and y, which may be one column. `None` if it is blank.
pub fn spacing(cells: &StringRecord, columns: [usize; 2]) -> Option<crate::error::Result<Spacing>> {
    match columns.map(|column| cell(cells, column)) {
        [x, y] if is_blank(x) && is_blank(y) => None,
        [both, _] if columns[0] == columns[1] => Some(both.parse()),
        [x, y] => Some(format!("{x}x{y}").parse()),
    }
}

/// Whether a row holds units or the like: it has no digit, and nothing in the column that `names` its image or point.
pub fn is_units(cells: &StringRecord, names: usize) -> bool {
    cell(cells, names).is_empty() && !cells.as_slice().contains(|c: char| c.is_ascii_digit())
}

/// Whether a row is one of totals, going by its first cell or its image's.
pub fn is_total(cells: &StringRecord, image: Option<usize>) -> bool {
    let says_so = |column: usize| {
        let text = cell(cells, column).trim_end_matches(':');
        ["total", "totals", "grand total", "subtotal"].iter().any(|word| word.eq_ignore_ascii_case(text))
    };
    says_so(0) || image.is_some_and(says_so)
}

/// Whether a row has a value past so many columns.
pub fn spills(cells: &StringRecord, width: usize) -> bool {
    (width..cells.len()).any(|column| !cell(cells, column).is_empty())
}

/// The fault of a row that has values past its header's last column.
pub fn overflow(cells: &StringRecord, width: usize) -> Option<String> {
    let cure = "with decimal commas, separate the cells with semicolons";
    spills(cells, width).then(|| format!("it has {} cells where {width} belong; {cure}", cells.len()))
}
