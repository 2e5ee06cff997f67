//! Wide and long tables, and ISBI's lines of `x,y`.

use csv::StringRecord;

use super::builder::Coordinate;
use super::layout::{IN_MILLIMETRES, Layout, Points};
use super::totals::ColumnTotals;
use super::{Builder, Place};
use crate::landmarks::catalog::{self, fold};
use crate::landmarks::table::{self, POINT_COMMENT, Table};
use crate::landmarks::{is_number_label, without_extension};

const NO_HEADER: &str = "no header was found: a table needs image_path,1_x,1_y,... or image,landmark,x,y";

/// Reads a text through the first of its readings that makes sense.
pub fn read(builder: &mut Builder, name: &str, readings: &[Table]) {
    let first = |layout: fn(&Table) -> Option<Body>| readings.iter().find_map(|table| Some((table, layout(table)?)));
    match first(below_header).or_else(|| first(without_header)) {
        Some((table, body)) => read_rows(builder, Place::file(name), name, table, body),
        None => builder.fault(Place::file(name), NO_HEADER),
    }
}

/// Reads every sheet that has landmarks; the others are notes.
pub fn read_sheets(builder: &mut Builder, name: &str, sheets: &[(String, Table)]) {
    let mut found = false;
    for (sheet, table) in sheets {
        if let Some(body) = below_header(table).or_else(|| without_header(table).filter(|_| sheets.len() == 1)) {
            builder.start_file();
            read_rows(builder, Place::file(&format!("{name}, sheet {sheet}")), name, table, body);
            found = true;
        }
    }
    if !found {
        builder.fault(Place::file(name), NO_HEADER);
    }
}

struct Body {
    layout: Layout,
    header_row: Option<usize>,
    first_row: usize,
}

fn below_header(table: &Table) -> Option<Body> {
    let (header_row, (mut layout, header_width)) =
        table.find(|cells| Some((Layout::from_header(cells)?, cells.len())))?;
    let mut first_row = header_row + 1;
    let mut rows = table.rows().skip_while(|(row, _)| *row <= header_row).peekable();
    if let Some((row, cells)) = rows.peek() {
        let all_in =
            |units: &[&str]| layout.axes().iter().all(|&axis| units.contains(&fold(table::cell(cells, axis)).as_str()));
        let in_millimetres = all_in(&["mm"]);
        let is_nameless = layout.names().is_some_and(|column| table::is_units(cells, column));
        if in_millimetres || is_nameless || all_in(&["px", "pixel", "pixels"]) {
            layout.faults.extend(in_millimetres.then(|| IN_MILLIMETRES.into()));
            first_row = row + 1;
            rows.next();
        }
    }
    let [first, second] = [rows.next(), rows.next()].map(|row| row.map(|(_, cells)| cells));
    // The column of row numbers has no name, in ImageJ's table as in a data frame's, and may have been moved last.
    let is_last = |cells: &Option<StringRecord>, number: usize| {
        cells.as_ref().is_some_and(|cells| table::cell(cells, layout.width) == number.to_string())
    };
    if header_width > layout.width && (0..2).any(|number| is_last(&first, number) && is_last(&second, number + 1)) {
        layout.width += 1;
    }
    // ImageJ's "Label" is the image. A column of landmarks can't hold one value twice, if there is only one image.
    if let (None, Points::Long { landmark, .. }) = (layout.image, &mut layout.points)
        && let (Some(column), Some(first), Some(second)) = (*landmark, first, second)
        && image_name(&first, column) == image_name(&second, column)
        && !is_number_label(image_name(&first, column))
        && catalog::by_name(image_name(&first, column)).is_none()
    {
        layout.image = landmark.take();
    }
    Some(Body { layout, header_row: Some(header_row), first_row })
}

/// Without the name of the selection, which ImageJ puts after the file's: `151.jpg:0123-0456`.
fn image_name(cells: &StringRecord, column: usize) -> &str {
    let name = table::name(cells, column);
    name.split_once(':').map(|(file, _)| file).filter(|file| without_extension(file) != *file).unwrap_or(name)
}

fn without_header(table: &Table) -> Option<Body> {
    // A row above a wide table may be a header in some other order, so only lines of points may have a title.
    let (top, cells) = table.rows().next()?;
    let (first_row, layout) = Layout::from_wide_row(&cells).map(|wide| (top, wide)).or_else(|| {
        let (first, layout) = table.find(Layout::from_point_row)?;
        // A faulty or unlabelled first point is no title: passing over it would renumber the rest.
        let like_point = |cells: &StringRecord| {
            let value = |cell: &str| !cell.contains(char::is_alphabetic) || table.number(cell.trim()).is_ok();
            let pair = cells.len() > 1 && (table::is_number(&cells[1]) || value(&cells[0]));
            is_formula_error(&cells[0]) || (pair && !cells[0].starts_with('#'))
        };
        let above = table.rows().take_while(|(row, _)| *row < first).find(|(_, cells)| like_point(cells));
        Some((above.map_or(first, |(row, _)| row), layout))
    })?;
    Some(Body { layout, header_row: None, first_row })
}

fn read_rows(builder: &mut Builder, file: Place, sole_image: &str, table: &Table, body: Body) {
    let Body { layout, header_row, first_row } = body;
    let top = file.at("row", header_row.unwrap_or(first_row));
    layout.faults.iter().for_each(|fault| builder.fault(top, fault));
    let header =
        table.rows().take_while(|(row, _)| *row <= header_row.unwrap_or(first_row - 1)).last().map(|(_, cells)| cells);
    let columns: Vec<_> = match &layout.points {
        Points::Wide(pairs) => pairs.iter().map(|(label, axes)| (builder.column(top, label), *axes)).collect(),
        Points::Long { .. } => Vec::new(),
    };
    let all_axes = layout.axes();
    let mut totals = ColumnTotals::default();
    for (row, cells) in table.rows().skip_while(|(row, _)| *row < first_row) {
        let place = file.at("row", row);
        if let Some(label) =
            table::cell(&cells, 0).strip_prefix(POINT_COMMENT).filter(|_| cells.len() == 3 && layout.width == 2)
        {
            let image = builder.image(place, sole_image);
            let column = builder.column(place, label);
            builder.point(place, image, column, [1, 2].map(|axis| table.number(table::cell(&cells, axis))));
            continue;
        }
        // Files that were joined repeat their header.
        if header.as_ref() == Some(&cells) || is_aside(&cells, &layout) || table::is_total(&cells, layout.image) {
            continue;
        }
        if let Some(cause) = table::overflow(&cells, layout.width).or_else(|| table.shortfall(&cells, layout.width)) {
            builder.fault(place, cause);
            continue;
        }
        let name = layout.image.map_or(sole_image, |column| image_name(&cells, column));
        let number = |column: usize| table.number(table::cell(&cells, column));
        let values = all_axes.iter().filter_map(|&column| Some((column, number(column).ok()??)));
        if layout.image.is_some() && totals.are_summed_up_by(name, values) {
            continue;
        }
        let image = match layout.points {
            Points::Wide(_) => builder.new_image(place, name),
            Points::Long { .. } => builder.image(place, name),
        };
        for &(column, axes) in &columns {
            builder.point(place, image, column, coordinates(table, &cells, axes, &mut totals));
        }
        if let Points::Long { landmark, axes } = layout.points {
            let column = match landmark {
                Some(column) => builder.column(place, table::name(&cells, column)),
                None => builder.next_column(place, image),
            };
            builder.point(place, image, column, coordinates(table, &cells, axes, &mut totals));
        }
        if let Some(spacing) = layout.spacing.and_then(|columns| table::spacing(&cells, columns)) {
            builder.spacing(place, image, spacing);
        }
    }
}

/// Reads a row's x and y, and adds them to their columns' totals.
#[inline(always)]
fn coordinates(table: &Table, cells: &StringRecord, [x, y]: [usize; 2], totals: &mut ColumnTotals) -> [Coordinate; 2] {
    let point = [table.number(table::cell(cells, x)), table.number(table::cell(cells, y))];
    for (column, coordinate) in [(x, &point[0]), (y, &point[1])] {
        if let Ok(Some(value)) = coordinate {
            totals.add(column, *value);
        }
    }
    point
}

/// A comment, or one of the class digits that follow the points in ISBI's files.
fn is_aside(cells: &StringRecord, layout: &Layout) -> bool {
    let first = table::cell(cells, 0);
    let class = layout.width == 2 && matches!(first.as_bytes(), [b'0'..=b'9']);
    // In a wider table, # may start an image's name.
    let alone = !table::spills(cells, 1);
    (class && alone) || (first.starts_with('#') && !is_formula_error(first) && (alone || layout.width == 2))
}

/// `#DIV/0!`, `#NAME?`, `#N/A` and their translations, which only look like comments.
fn is_formula_error(cell: &str) -> bool {
    let capitals = cell.starts_with('#') && !cell.contains(|c: char| c == ' ' || c.is_lowercase());
    capitals && (cell.ends_with(['!', '?']) || (cell.starts_with("#N") && cell.len() <= "#N/A".len()))
}
