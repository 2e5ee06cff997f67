//! Reads every format, recognised by its content.

mod archive;
mod builder;
mod delimited;
mod foreign;
mod json;
mod layout;
mod slicer;
mod totals;

use std::io::Read;
use std::path::Path;

pub use archive::has_more_entries;
pub(super) use archive::{is_zip, sheets};
use builder::{Builder, Place};

use super::table::{self, Table};
use super::{LandmarkSet, files};
use crate::error::{Code, Error, Result};

/// Limits of a set's [size](LandmarkSet::size). A small file can name many images and landmarks, and leave them empty.
const MAX_POINTS: usize = 20_000_000;
const MAX_UPLOADED_POINTS: usize = 6_000_000;

/// Reads an uploaded file, or a zip of files. `name` appears in faults, and names the image of a format that doesn't.
pub fn read(name: &str, bytes: &[u8]) -> Result<LandmarkSet> {
    read_file(Builder::new(MAX_UPLOADED_POINTS), name, bytes)
}

fn read_file(mut builder: Builder, name: &str, bytes: &[u8]) -> Result<LandmarkSet> {
    if is_zip(bytes) {
        archive::read(&mut builder, name, bytes).map_err(|error| error.about(name))?;
    } else {
        read_text(&mut builder, name, bytes);
    }
    builder.finish(name)
}

/// Reads a file, a zip, or the landmark files anywhere under a folder.
pub fn read_path(path: &Path) -> Result<LandmarkSet> {
    let mut builder = Builder::new(MAX_POINTS);
    if !path.is_dir() {
        return read_file(builder, &path.to_string_lossy(), &file_bytes(path)?);
    }
    for file in files::walk(path)? {
        let name = file.strip_prefix(path).unwrap_or(&file).to_string_lossy();
        if files::holds_landmarks(&name) {
            read_member(&mut builder, &name, &file_bytes(&file)?)?;
        }
    }
    builder.finish(&path.to_string_lossy())
}

const MAX_FILE_BYTES: u64 = 1 << 30;

pub fn file_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| Error::file(path, cause))? as u64 > MAX_FILE_BYTES {
        return Err(Error::new(Code::TooLarge, "a landmark file may have 1 GB: split it").about(path.display()));
    }
    Ok(bytes)
}

/// One of the files of a folder or an archive. The only zip among them is a workbook.
fn read_member(builder: &mut Builder, name: &str, bytes: &[u8]) -> Result<()> {
    if is_zip(bytes) {
        return archive::read_workbook(builder, name, bytes).map_err(|error| error.about(name));
    }
    read_text(builder, name, bytes);
    Ok(())
}

fn read_text(builder: &mut Builder, name: &str, bytes: &[u8]) {
    builder.start_file();
    let text = match table::exact_text(bytes) {
        Ok(text) => text,
        Err(cause) => return builder.fault(Place::file(name), cause),
    };
    if text.trim().is_empty() {
        builder.fault(Place::file(name), "the file is empty");
    } else if let Some(cause) = foreign::recognise(&text) {
        builder.fault(Place::file(name), cause);
    } else if json::is_json(&text) {
        json::read(builder, name, &text);
    } else if slicer::is_fcsv(&text) {
        slicer::read_fcsv(builder, name, &text);
    } else {
        let readings: Vec<_> = Table::readings(&text).collect();
        if !readings.iter().any(|table| slicer::read_table(builder, name, table)) {
            delimited::read(builder, name, &readings);
        }
    }
}
