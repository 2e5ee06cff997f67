//! Zip files, and the workbooks that are zip files too.

use std::fmt::Display;
use std::io::{self, Cursor, Read, Write};

use calamine::{Data, Reader, Xlsx};
use csv::StringRecord;
use zip::ZipArchive;
use zip::read::ZipFile;

use super::{Builder, delimited};
use crate::error::{Code, Error, Result};
use crate::landmarks::files;
use crate::landmarks::table::{MAX_COLUMNS, Row, Table};

pub fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

/// Counts the signatures of a zip's directory, since opening it takes hundreds of bytes of memory for each entry.
pub fn has_more_entries(bytes: &[u8], most: usize) -> bool {
    bytes.windows(4).filter(|word| word == b"PK\x01\x02").nth(most).is_some()
}

/// Reads a workbook, or the landmark files of any other zip.
pub(super) fn read(builder: &mut Builder, name: &str, bytes: &[u8]) -> Result<()> {
    let mut archive = open(bytes)?;
    if archive.index_for_name("xl/workbook.xml").is_some() {
        return read_workbook(builder, name, bytes);
    }
    let names = archive.file_names().map(|name| name.map(String::from).map_err(damaged)).collect::<Result<Vec<_>>>()?;
    let mut members: Vec<_> = names.iter().zip(0..).filter(|(name, _)| files::holds_landmarks(name)).collect();
    members.sort();
    for (name, index) in members {
        let mut bytes = Vec::new();
        builder.budget.unpack(archive.by_index(index).map_err(damaged)?, &mut bytes)?;
        super::read_member(builder, name, &bytes)?;
    }
    Ok(())
}

pub(super) fn read_workbook(builder: &mut Builder, name: &str, bytes: &[u8]) -> Result<()> {
    let sheets = sheets_within(bytes, &mut builder.budget)?;
    delimited::read_sheets(builder, name, &sheets);
    Ok(())
}

pub fn sheets(bytes: &[u8]) -> Result<Vec<Table<'static>>> {
    Ok(sheets_within(bytes, &mut Budget::default())?.into_iter().map(|(_, table)| table).collect())
}

fn sheets_within(bytes: &[u8], budget: &mut Budget) -> Result<Vec<(String, Table<'static>)>> {
    // calamine sets no limit of its own, and a zip's declared sizes may be false.
    let mut archive = open(bytes)?;
    for index in 0..archive.len() {
        budget.unpack(archive.by_index(index).map_err(damaged)?, &mut io::sink())?;
    }
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut sheets = Vec::new();
    for name in workbook.sheet_names() {
        // Cell by cell, since a dense range up to one stray far cell would fill the memory.
        let mut reader = match workbook.worksheet_cells_reader(&name) {
            Err(calamine::XlsxError::NotAWorksheet(_)) => continue,
            other => other.map_err(damaged)?,
        };
        let mut rows: Vec<Row> = Vec::new();
        while let Some(cell) = reader.next_cell().map_err(damaged)? {
            let row = cell.get_position().0 as usize + 1;
            let column = cell.get_position().1 as usize;
            let text = shown(cell.get_value().clone().into());
            if text.is_empty() || column >= MAX_COLUMNS {
                continue;
            }
            let mut cells = rows.pop_if(|last| last.0 == row).map_or_else(StringRecord::new, |last| last.1);
            budget.spend((text.len() + size_of::<usize>() * column.saturating_sub(cells.len())) as u64)?;
            (cells.len()..column).for_each(|_| cells.push_field(""));
            cells.push_field(&text);
            rows.push((row, cells));
        }
        sheets.push((name, Table::sheet(rows)));
    }
    Ok(sheets)
}

/// A date is stored as a count of days, which only its cell's format tells from a number.
fn shown(value: Data) -> String {
    match value {
        Data::DateTime(date) if date.is_datetime() && (1.0..MAX_DAYS).contains(&date.as_f64()) => {
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}")
        }
        other => other.to_string(),
    }
}

/// Excel's calendar ends with the year 9999.
const MAX_DAYS: f64 = 2_958_466.0;
const MAX_ENTRIES: usize = 200_000;
const MAX_UNPACKED_MB: u64 = 256;

/// The bytes unpacked so far, over an archive and the workbooks in it.
#[derive(Default)]
pub struct Budget(u64);

impl Budget {
    /// The stated size refuses at once, and the count catches one that is false.
    fn unpack(&mut self, entry: ZipFile<'_, impl Read>, into: &mut impl Write) -> Result<()> {
        let size = entry.size();
        self.spend(size)?;
        match io::copy(&mut entry.take(size + 1), into).map_err(damaged)? {
            read if read == size => Ok(()),
            _ => Err(damaged("a stated size is wrong")),
        }
    }

    fn spend(&mut self, bytes: u64) -> Result<()> {
        self.0 = self.0.saturating_add(bytes);
        if self.0 > MAX_UNPACKED_MB << 20 {
            let detail = format!("it unpacks to more than {MAX_UNPACKED_MB} MB: send the points as one CSV file");
            return Err(Error::new(Code::TooLarge, detail));
        }
        Ok(())
    }
}

fn open(bytes: &[u8]) -> Result<ZipArchive<Cursor<&[u8]>>> {
    if has_more_entries(bytes, MAX_ENTRIES) {
        let detail = format!("it has more than {MAX_ENTRIES} entries: send the points as one CSV file");
        return Err(Error::new(Code::TooLarge, detail));
    }
    let archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    if archive.has_duplicate_names() {
        return Err(Error::new(Code::InvalidLandmarks, "two of its entries have the same name: pack it again"));
    }
    Ok(archive)
}

fn damaged(cause: impl Display) -> Error {
    Error::new(Code::InvalidLandmarks, format!("it can't be unpacked ({cause}): save it again, with no password"))
}
