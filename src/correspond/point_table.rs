//! Reads a user's table of `x,y` or `x1,y1,x2,y2` rows.

use csv::StringRecord;

use super::Params;
use crate::error::{Code, Error, Result};
use crate::geometry::Point;
use crate::landmarks::Faults;
use crate::landmarks::table::{self, Header, Table};

/// The first point of each row, and the second if the rows have two.
pub fn read(bytes: &[u8], field: &str) -> Result<(Vec<Point>, Option<Vec<Point>>)> {
    let too_large = || {
        let detail = format!("{field}: the limit is {} points and 2 MB: match them in parts", Params::MAX_POINTS);
        Error::new(Code::TooLarge, detail)
    };
    if bytes.len() > 2_000_000 {
        return Err(too_large());
    }
    let text = table::text(bytes);
    let tables: Vec<_> = Table::readings(&text).collect();
    let headed = tables.iter().find_map(|table| table.find(named).map(|(row, layout)| (table, row + 1, layout)));
    let first_row_is_data = headed.is_none();
    let Some((table, first_row, layout)) = headed.or_else(|| tables.iter().find_map(bare)) else {
        return Err(Error::new(
            Code::InvalidField,
            format!("{field} is not a table of points: give a CSV file with the header x,y and a row for each"),
        ));
    };
    if first_row_is_data && layout.width == 4 && field != "truth" {
        return Err(Error::new(
            Code::InvalidField,
            format!("{field} has four numbers a row, which could be decimal commas: add a header such as x,y"),
        ));
    }
    let mut columns = vec![Vec::new(); layout.pairs.len()];
    let mut faults = Faults::default();
    for (count, (row, cells)) in
        table.rows().filter(|(row, cells)| *row >= first_row && !table::is_total(cells, None)).enumerate()
    {
        if count == Params::MAX_POINTS {
            return Err(too_large());
        }
        let number = |column| {
            let value = table.number(table::cell(&cells, column))?;
            value.filter(|value| value.abs() < 1e6).ok_or_else(|| "a coordinate is missing or impossible".to_owned())
        };
        let points = match table::overflow(&cells, layout.width) {
            Some(cause) => Err(cause),
            None => {
                layout.pairs.iter().map(|&[x, y]| Ok(Point::new(number(x)?, number(y)?))).collect::<Result<Vec<_>, _>>()
            }
        };
        match points {
            Ok(points) => columns.iter_mut().zip(points).for_each(|(column, point)| column.push(point)),
            Err(cause) => faults.add(format_args!("row {row}: {cause}")),
        }
    }
    faults.finish(Code::InvalidField, format_args!("{field} can't be read"))?;
    let first = columns.remove(0);
    if first.is_empty() {
        return Err(Error::new(Code::InvalidField, format!("{field} has a header but no points: add a row for each")));
    }
    Ok((first, columns.pop()))
}

/// Which columns hold x and y, once or twice over.
struct Layout {
    pairs: Vec<[usize; 2]>,
    width: usize,
}

fn named(cells: &StringRecord) -> Option<Layout> {
    let header = Header::new(cells);
    let pair = |patterns: &[&str]| {
        let column = |axis: &str, pattern: &str| header.find(&[&pattern.replace('#', axis)]);
        patterns.iter().find_map(|pattern| Some([column("x", pattern)?, column("y", pattern)?]))
    };
    let first = pair(&["#", "#px", "#1", "reference#"])?;
    Some(Layout { pairs: [Some(first), pair(&["#2", "moving#"])].into_iter().flatten().collect(), width: cells.len() })
}

/// A table with no header starts at its first row, unless that is a title with no digits.
fn bare<'a, 'b>(table: &'a Table<'b>) -> Option<(&'a Table<'b>, usize, Layout)> {
    let (row, cells) =
        table.find(|cells| cells.as_slice().contains(|c: char| c.is_ascii_digit()).then(|| cells.clone()))?;
    let width = cells.iter().take_while(|cell| table::is_number(cell.trim())).count();
    let pairs = (0..width / 2).map(|pair| [2 * pair, 2 * pair + 1]).collect();
    // Words above the numbers may name the columns in an order that we can't read, such as row,column.
    let titled =
        table.rows().take_while(|(above, _)| *above < row).any(|(_, cells)| !table::cell(&cells, 1).is_empty());
    (matches!(width, 2 | 4) && !titled).then_some((table, row, Layout { pairs, width }))
}
