//! A table with a row for each film: its spacing, and whatever else its reader asks for.

use std::collections::HashSet;

use csv::StringRecord;

use super::table::{self, Header, Table};
use super::{Faults, names, read};
use crate::error::{Code, Error, Result};
use crate::geometry::Spacing;

pub struct FilmTable<T> {
    pub rows: Vec<FilmRow<T>>,
    /// The names of the columns that weren't read.
    pub unused_columns: Vec<String>,
}

pub struct FilmRow<T> {
    pub image: String,
    pub spacing: Option<Spacing>,
    pub further: T,
}

impl<T> FilmTable<T> {
    /// From CSV or xlsx. `further` has the folded names that each further column may have. `parse` gets a row's cells
    /// in those columns, with an empty one for each that is blank or absent. Faults have the `code`.
    pub fn read(
        name: &str,
        bytes: &[u8],
        code: Code,
        further: &[Vec<&str>],
        parse: impl Fn(&[&str]) -> Result<T>,
    ) -> Result<Self> {
        let text;
        let tables = if read::is_zip(bytes) {
            read::sheets(bytes).map_err(|error| error.about(name))?
        } else {
            text = table::exact_text(bytes).map_err(|cause| Error::new(code, cause).about(name))?;
            Table::readings(&text).collect()
        };
        let found = tables.iter().find_map(|table| Some((table, table.find(|cells| Columns::of(cells, further))?)));
        let (table, (header_row, columns)) = found.ok_or_else(|| {
            let others = if further.is_empty() { "" } else { ",patient_id,sex,birth_date,taken_at, or some of these" };
            Error::new(code, format!("the table needs the header image,spacing_mm{others}")).about(name)
        })?;
        let mut rows = Vec::new();
        let mut seen = HashSet::new();
        let mut faults = Faults::default();
        if let Some(repeated) = &columns.repeated {
            faults.add(format_args!("{name}, row {header_row}: column {repeated} is repeated"));
        }
        for (number, cells) in table.rows().filter(|(number, _)| *number > header_row) {
            match columns.row(&cells, &parse) {
                Ok(None) => {}
                Ok(Some(row)) if seen.insert(names::key(&row.image)) => rows.push(row),
                Ok(Some(row)) => faults.add(format_args!("{name}, row {number}: image {} is repeated", row.image)),
                Err(cause) => faults.add(format_args!("{name}, row {number}: {cause}")),
            }
        }
        faults.finish(code, format_args!("{name} can't be read"))?;
        Ok(Self { rows, unused_columns: columns.unused() })
    }
}

struct Columns {
    header: StringRecord,
    image: usize,
    spacing: Option<[usize; 2]>,
    further: Vec<Option<usize>>,
    /// The name of a column that is there twice.
    repeated: Option<String>,
}

impl Columns {
    fn of(cells: &StringRecord, further: &[Vec<&str>]) -> Option<Self> {
        let header = Header::new(cells);
        let image = header.find(Header::IMAGE).or(header.find(&["id"]))?;
        let spacing = header.spacing();
        let column = |names: &Vec<&str>| header.find(names).filter(|&column| column != image);
        let further: Vec<_> = further.iter().map(column).collect();
        let used = further.iter().flatten().chain(spacing.iter().flatten());
        let repeated = used.copied().find(|&column| header.is_repeated(column)).map(|column| cells[column].into());
        let is_header = spacing.is_some() || further.iter().any(Option::is_some);
        is_header.then(|| Self { header: cells.clone(), image, spacing, further, repeated })
    }

    /// `None` for a row that is of no film. The error is the cause, in words.
    fn row<T>(&self, cells: &StringRecord, parse: impl Fn(&[&str]) -> Result<T>) -> Result<Option<FilmRow<T>>, String> {
        let image = table::name(cells, self.image);
        let is_comment = table::cell(cells, 0).starts_with('#') && !table::spills(cells, 1);
        let is_units = table::is_units(cells, self.image);
        if is_comment || is_units || *cells == self.header || table::is_total(cells, Some(self.image)) {
            return Ok(None);
        }
        if let Some(cause) = table::overflow(cells, self.header.len()) {
            return Err(cause);
        }
        if image.is_empty() {
            return Err("it names no image".into());
        }
        let value = |column: &Option<usize>| column.map(|column| table::name(cells, column));
        let values =
            self.further.iter().map(|column| value(column).filter(|text| !table::is_blank(text)).unwrap_or(""));
        let spacing = self.spacing.and_then(|columns| table::spacing(cells, columns)).transpose();
        Ok(Some(FilmRow {
            image: image.into(),
            spacing: spacing.map_err(|error| error.detail)?,
            further: parse(&Vec::from_iter(values)).map_err(|error| error.detail)?,
        }))
    }

    fn unused(&self) -> Vec<String> {
        let used = || self.further.iter().flatten().chain(self.spacing.iter().flatten()).chain([&self.image]);
        let others = (0..self.header.len()).filter(|column| !used().any(|used| used == column));
        others.map(|column| table::cell(&self.header, column).to_owned()).filter(|name| !name.is_empty()).collect()
    }
}
