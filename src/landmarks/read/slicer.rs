//! 3D Slicer's coordinates, and its `.fcsv` table.

use super::builder::Coordinate;
use super::{Builder, Place};
use crate::landmarks::catalog::fold;
use crate::landmarks::table::{self, Table};

pub fn is_fcsv(text: &str) -> bool {
    text.lines().take(10).any(|line| fold(line.get(..30).unwrap_or(line)).starts_with("markupsfiducialfile"))
}

pub fn read_fcsv(builder: &mut Builder, name: &str, text: &str) {
    let file = Place::file(name);
    let mut markups = Markups::new(builder, file);
    // Slicer reads by position too: since version 5, rows have more cells than the header has names.
    const LABEL: usize = 11;
    let mut readings = Table::readings(text);
    let Some(table) = readings.find(|table| table.find(|cells| (cells.len() > LABEL).then_some(())).is_some()) else {
        return builder.fault(file, "it has no rows of id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label");
    };
    for (row, cells) in table.rows() {
        let (place, first) = (file.at("row", row), table::cell(&cells, 0));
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
            markups.add(builder, place, table::name(&cells, LABEL), position);
        }
    }
}

/// The points of one file, which is one image.
pub struct Markups {
    image: Option<usize>,
    /// Old files that don't say are RAS.
    ras: bool,
    plane: Option<f64>,
}

impl Markups {
    pub fn new(builder: &mut Builder, place: Place) -> Self {
        Self { image: builder.new_image(place, place.file), ras: true, plane: None }
    }

    pub fn set_system(&mut self, system: &str) -> Result<(), String> {
        self.ras = match fold(system).as_str() {
            "ras" | "0" => true,
            "lps" | "1" => false,
            _ => return Err(format!("the coordinate system {system:.40} is unknown: save the points as LPS or RAS")),
        };
        Ok(())
    }

    pub fn add(&mut self, builder: &mut Builder, place: Place, label: &str, [x, y, z]: [Coordinate; 3]) {
        // Slicer takes an image to be one unit thick.
        if let Ok(Some(z)) = z
            && (z - *self.plane.get_or_insert(z)).abs() > 1.0
        {
            return builder.fault(place, "its z differs from the first point's: the points must lie on one flat image");
        }
        let in_image = |axis: Coordinate| Ok(axis?.map(|value| if self.ras { 0.0 - value } else { value }));
        let column = builder.column(place, label);
        builder.point(place, self.image, column, [x, y].map(in_image));
    }
}
