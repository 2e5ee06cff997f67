//! Tables that open in a spreadsheet as they were meant: every CSV file and workbook is written here.

use std::borrow::Cow;
use std::io::{Cursor, Write};

use maud::html;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::error::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cell<'a> {
    #[default]
    Blank,
    /// It stays text, whatever it starts with.
    Text(Cow<'a, str>),
    /// Written with no decimal point if it is whole.
    Number(f64),
    /// Keeps its decimal point even if it is whole, so that programs take its column for one of decimals.
    Decimal(f64),
    /// A number that is spelled already.
    Digits(String),
}

/// Excel reads a CSV file as UTF-8 only after this mark, which plain ASCII is better off without.
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A spreadsheet would run text that starts with one of these, so in CSV it gets an apostrophe first.
pub const FORMULA_STARTS: [char; 7] = ['=', '+', '-', '@', '\t', '\r', '\''];

pub const CSV_TYPE: &str = "text/csv; charset=utf-8";
pub const XLSX_TYPE: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Csv,
    Xlsx,
}

impl Kind {
    /// `title` names a workbook's sheet.
    pub fn write<'a>(self, title: &str, rows: impl IntoIterator<Item = Vec<Cell<'a>>>) -> Result<Vec<u8>> {
        match self {
            Self::Csv => csv(rows),
            Self::Xlsx => xlsx(title, rows),
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Csv => CSV_TYPE,
            Self::Xlsx => XLSX_TYPE,
        }
    }
}

/// A whole CSV file.
pub fn csv<'a>(rows: impl IntoIterator<Item = Vec<Cell<'a>>>) -> Result<Vec<u8>> {
    csv_rows(rows).map(finish_csv)
}

/// A whole file, from all its [`csv_rows`].
pub fn finish_csv(mut rows: Vec<u8>) -> Vec<u8> {
    if !rows.is_ascii() {
        rows.splice(..0, BYTE_ORDER_MARK.iter().copied());
    }
    rows
}

/// A part of a CSV file, with no [`BYTE_ORDER_MARK`].
pub fn csv_rows<'a>(rows: impl IntoIterator<Item = Vec<Cell<'a>>>) -> Result<Vec<u8>> {
    let mut writer = CsvWriter::default();
    rows.into_iter().try_for_each(|row| writer.row(row))?;
    writer.into_rows()
}

/// Writes [`csv_rows`] one at a time.
pub struct CsvWriter {
    writer: csv::Writer<Vec<u8>>,
    /// A whole row is written much faster than its fields are.
    row: csv::ByteRecord,
}

impl Default for CsvWriter {
    fn default() -> Self {
        Self { writer: csv::WriterBuilder::new().flexible(true).from_writer(Vec::new()), row: csv::ByteRecord::new() }
    }
}

impl CsvWriter {
    pub fn row<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> Result<()> {
        self.row.clear();
        let mut push = |text: &str| self.row.push_field(text.as_bytes());
        cells.into_iter().for_each(|cell| match cell {
            Cell::Blank => push(""),
            Cell::Text(text) if text.starts_with(FORMULA_STARTS) => push(&format!("'{text}")),
            Cell::Text(text) => push(&text),
            Cell::Number(number) => push(&number.to_string()),
            Cell::Decimal(number) => push(zmij::Buffer::new().format(number)),
            Cell::Digits(digits) => push(&digits),
        });
        self.writer.write_byte_record(&self.row).map_err(Error::internal)
    }

    pub fn into_rows(self) -> Result<Vec<u8>> {
        self.writer.into_inner().map_err(Error::internal)
    }
}

/// The least that Office Open XML asks for. An inline string is never run as a formula.
pub fn xlsx<'a>(title: &str, rows: impl IntoIterator<Item = Vec<Cell<'a>>>) -> Result<Vec<u8>> {
    const SCHEMAS: &str = "http://schemas.openxmlformats.org";
    const TYPES: &str = "application/vnd.openxmlformats";
    let main = format!("{SCHEMAS}/spreadsheetml/2006/main");
    let links = format!("{SCHEMAS}/officeDocument/2006/relationships");
    let link = |kind: &str, target: &str| {
        html! { Relationships xmlns={ (SCHEMAS) "/package/2006/relationships" } {
            Relationship Id="rId1" Type={ (links) "/" (kind) } Target=(target) {}
        } }
    };
    let types = html! { Types xmlns={ (SCHEMAS) "/package/2006/content-types" } {
        Default Extension="rels" ContentType={ (TYPES) "-package.relationships+xml" } {}
        Override PartName="/xl/workbook.xml" ContentType={ (TYPES) "-officedocument.spreadsheetml.sheet.main+xml" } {}
        Override PartName="/xl/sheet.xml" ContentType={ (TYPES) "-officedocument.spreadsheetml.worksheet+xml" } {}
    } };
    let book = html! { workbook xmlns=(main) xmlns:r=(links) {
        sheets { sheet name=(title) sheetId="1" r:id="rId1" {} }
    } };
    let not_in_xml = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let sheet = html! { worksheet xmlns=(main) { sheetData {
        @for cells in rows {
            row {
                @for cell in cells {
                    @match cell {
                        Cell::Blank => c {},
                        Cell::Text(text) => c t="inlineStr" { is { t { (text.replace(not_in_xml, " ")) } } },
                        Cell::Number(number) | Cell::Decimal(number) => c { v { (number.to_string()) } },
                        Cell::Digits(digits) => c { v { (digits) } },
                    }
                }
            }
        }
    } } };
    let parts = [
        ("[Content_Types].xml", types),
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", book),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "sheet.xml")),
        ("xl/sheet.xml", sheet),
    ];
    zip(parts.into_iter().map(|(name, xml)| Ok((name.into(), xml.into_string().into()))))
}

/// An archive of these names and bytes.
pub fn zip(files: impl Iterator<Item = Result<(String, Vec<u8>)>>) -> Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for file in files {
        let (name, bytes) = file?;
        archive.start_file(name, SimpleFileOptions::default()).map_err(Error::internal)?;
        archive.write_all(&bytes).map_err(Error::internal)?;
    }
    Ok(archive.finish().map_err(Error::internal)?.into_inner())
}

/// A row of text, such as a header.
pub fn texts<'a>(texts: impl IntoIterator<Item = impl Into<Cow<'a, str>>>) -> Vec<Cell<'a>> {
    texts.into_iter().map(|text| Cell::Text(text.into())).collect()
}

impl Cell<'_> {
    pub fn decimal(number: Option<f64>) -> Self {
        number.map_or(Self::Blank, Self::Decimal)
    }

    /// `true` or `false`.
    pub fn flag(flag: bool) -> Self {
        Self::Text(if flag { "true" } else { "false" }.into())
    }
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        if text.is_empty() { Self::Blank } else { Self::Text(text.into()) }
    }
}

impl From<String> for Cell<'_> {
    fn from(text: String) -> Self {
        if text.is_empty() { Self::Blank } else { Self::Text(text.into()) }
    }
}

impl From<f64> for Cell<'_> {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Cell<'_> {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Blank, Into::into)
    }
}
