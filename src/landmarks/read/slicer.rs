//! 3D Slicer's coordinates, and its two kinds of table.

use super::builder::{Coordinate, MAX_LANDMARKS};
use super::{Builder, Place};
use crate::geometry::round;
use crate::landmarks::catalog::fold;
use crate::landmarks::table::{self, Header, Table};
use crate::landmarks::write::PIXEL_NOTE;

pub fn is_fcsv(text: &str) -> bool {
    text.lines().take(10).any(|line| fold(line.get(..30).unwrap_or(line)).starts_with("markupsfiducialfile"))
}

pub fn read_fcsv(builder: &mut Builder, name: &str, text: &str) {
    let file = Place::file(name);
    let mut markups = Markups::default();
    // Slicer reads by position too: since version 5, rows have more cells than the header has names.
    const LABEL: usize = 11;
    let mut readings = Table::readings(text);
    let Some(table) = readings.find(|table| table.find(|cells| (cells.len() > LABEL).then_some(())).is_some()) else {
        return builder.fault(file, "it has no rows of id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label");
    };
    for (row, cells) in table.rows() {
        let place = file.at("row", row);
        let first = table::cell(&cells, 0);
        if first.starts_with('#') {
            let line = fold(cells.as_slice());
            if let Some(Err(cause)) = line.strip_prefix("coordinatesystem").map(|system| markups.set_system(system)) {
                builder.fault(place, cause);
            }
        } else if let Some(cause) = table.shortfall(&cells, LABEL + 1) {
            builder.fault(place, cause);
        } else {
            // The fifteenth cell is the position's status, of which 2 is "defined".
            let placed = matches!(table::cell(&cells, 14), "" | "2");
            let position =
                [1, 2, 3].map(|axis| if placed { table.number(table::cell(&cells, axis)) } else { Ok(None) });
            let added = markups.add(place, table::name(&cells, LABEL), table::cell(&cells, LABEL + 1), position);
            added.unwrap_or_else(|cause| builder.fault(place, cause));
        }
    }
    markups.finish(builder, file);
}

/// Reads a table of control points, `label,l,p,s,...` or `label,r,a,s,...`, if this is one.
pub fn read_table(builder: &mut Builder, name: &str, table: &Table) -> bool {
    let columns = |cells: &csv::StringRecord| {
        let header = Header::new(cells);
        let axes =
            |names: [&str; 3]| Some([header.find(&names[..1])?, header.find(&names[1..2])?, header.find(&names[2..])?]);
        let label = header.find(&["label"])?;
        let (ras, axes) =
            axes(["l", "p", "s"]).map(|axes| (false, axes)).or(axes(["r", "a", "s"]).map(|axes| (true, axes)))?;
        Some((ras, axes, label, ["defined", "description"].map(|name| header.find(&[name]))))
    };
    let Some((header_row, (ras, axes, label, others))) = table.find(columns) else { return false };
    let mut markups = Markups { ras, ..Markups::default() };
    let is_point = |cells: &_| !table::is_units(cells, label) && !table::is_total(cells, Some(label));
    for (row, cells) in table.rows().filter(|(row, cells)| *row > header_row && is_point(cells)) {
        let place = Place::file(name).at("row", row);
        let [defined, description] = others.map(|column| column.map_or("", |column| table::cell(&cells, column)));
        let position = axes.map(|axis| if defined == "0" { Ok(None) } else { table.number(table::cell(&cells, axis)) });
        let added = markups.add(place, table::name(&cells, label), description, position);
        added.unwrap_or_else(|cause| builder.fault(place, cause));
    }
    markups.finish(builder, Place::file(name));
    true
}

/// The points of one file, which is one image.
pub struct Markups<'a> {
    ras: bool,
    plane: Option<f64>,
    /// The size of a pixel, where sella wrote the file and left a note of it.
    pixel_mm: Option<[f64; 2]>,
    /// In LPS millimetres.
    points: Vec<(Place<'a>, String, [Coordinate; 2])>,
}

impl Default for Markups<'_> {
    fn default() -> Self {
        // Old files that don't say are RAS.
        Self { ras: true, plane: None, pixel_mm: None, points: Vec::new() }
    }
}

impl<'a> Markups<'a> {
    pub fn set_system(&mut self, system: &str) -> Result<(), String> {
        self.ras = match fold(system).as_str() {
            "ras" | "0" => true,
            "lps" | "1" => false,
            _ => return Err(format!("the coordinate system {system:.40} is unknown: save the points as LPS or RAS")),
        };
        Ok(())
    }

    pub fn add(
        &mut self,
        place: Place<'a>,
        label: &str,
        description: &str,
        [x, y, z]: [Coordinate; 3],
    ) -> Result<(), String> {
        // Slicer takes an image to be one unit thick.
        if let Ok(Some(z)) = z
            && (z - *self.plane.get_or_insert(z)).abs() > 1.0
        {
            return Err("its z differs from the first point's: the points must lie on one flat image".into());
        }
        if self.points.len() == MAX_LANDMARKS {
            return Err(format!("an image may have {MAX_LANDMARKS} points"));
        }
        self.pixel_mm = self.pixel_mm.or_else(|| noted_pixel(description));
        let in_lps = |axis: Coordinate| Ok(axis?.map(|value| if self.ras { 0.0 - value } else { value }));
        let position = [x, y].map(in_lps);
        self.points.push((place, label.into(), position));
        Ok(())
    }

    pub fn finish(self, builder: &mut Builder, file: Place) {
        let image = builder.new_image(file, file.file);
        builder.describe(image, |image| image.in_slicer_mm = self.pixel_mm.is_none());
        // Points that nobody renamed are called after their list: F_1-1, F_1-2 and so on.
        let list = self.points.first().and_then(|(_, label, _)| Some(label[..=label.rfind('-')?].to_owned()));
        let is_numbered =
            |list: &str, label: &str| label.strip_prefix(list).is_some_and(|rest| rest.parse::<usize>().is_ok());
        let list =
            list.filter(|list| self.points.iter().all(|(_, label, _)| is_numbered(list, label))).unwrap_or_default();
        let [width, height] = self.pixel_mm.unwrap_or([1.0; 2]);
        // Multiplying and dividing by a pixel's size leaves an error in the last digits.
        let pixels = |mm: Coordinate, side: f64| Ok(mm?.map(|mm| if side == 1.0 { mm } else { round(mm / side, 8) }));
        for (place, label, [x, y]) in self.points {
            let column = builder.column(place, &label[list.len()..]);
            builder.point(place, image, column, [pixels(x, width), pixels(y, height)]);
        }
    }
}

fn noted_pixel(description: &str) -> Option<[f64; 2]> {
    let (width, height) = description.strip_prefix(PIXEL_NOTE)?.split_once(" x ")?;
    Some([width.parse().ok()?, height.parse().ok()?]).filter(|sides| sides.iter().all(|&side: &f64| side > 0.0))
}
