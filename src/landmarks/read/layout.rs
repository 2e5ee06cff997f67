//! What a table's header says about its columns.

use csv::StringRecord;
use indexmap::IndexMap;

use crate::landmarks::catalog::{self, fold};
use crate::landmarks::is_number_label;
use crate::landmarks::table::{self, Header};

pub struct Layout {
    /// With no such column, the file is one image.
    pub image: Option<usize>,
    pub spacing: Option<[usize; 2]>,
    pub points: Points,
    pub width: usize,
    pub faults: Vec<String>,
}

pub enum Points {
    /// A row is an image: each landmark's label, and its x and y columns.
    Wide(Vec<(String, [usize; 2])>),
    /// A row is a point. With no landmark column, points are numbered in order.
    Long { landmark: Option<usize>, axes: [usize; 2] },
}

#[rustfmt::skip]
const LANDMARK: &[&str] = &[
    "landmark", "symbol", "landmarkname", "landmarkid", "landmarknumber", "label", "point", "keypoint", "number", "no",
];
pub const IN_MILLIMETRES: &str = "the coordinates are in millimetres: give them in pixels";
const MEASURED: [&str; 4] = ["(deg)", "(mm)", "(ratio)", "(percent)"];
const AXES: [&[&str]; 2] = [&["x", "xpx", "xpixel", "xpixels", "xmm"], &["y", "ypx", "ypixel", "ypixels", "ymm"]];

impl Layout {
    pub fn from_header(cells: &StringRecord) -> Option<Self> {
        cells.as_slice().find(['x', 'X'])?;
        let header = Header::new(cells);
        let mut image = header.find(Header::IMAGE);
        let mut faults = Vec::new();
        let spacing = header.spacing();
        let (points, used) = if let [Some(x), Some(y)] = AXES.map(|names| header.find(names)) {
            if AXES.iter().any(|names| header.count(names) > 1) {
                faults.push("there are several x or y columns: name each pair, as in 1_x,1_y".into());
            }
            let landmark = header.find(LANDMARK).or(header.find(&["name", "id"]));
            image = image.or(header.find(&["id", "name"]).filter(|&column| Some(column) != landmark));
            (Points::Long { landmark, axes: [x, y] }, vec![x, y])
        } else {
            let pairs = pairs(cells, spacing, &mut faults)?;
            let used: Vec<_> = pairs.iter().flat_map(|(_, axes)| *axes).collect();
            let mut others = (0..cells.len()).filter(|column| !used.contains(column) && !is_among(*column, spacing));
            let named = others.clone().find(|&column| !table::cell(cells, column).is_empty());
            // A data frame's index has no name.
            image = image.or(header.find(&["id", "name"])).or(named).or(others.next().filter(|&column| column == 0));
            (Points::Wide(pairs), used)
        };
        if used.iter().any(|&column| fold(&cells[column]).ends_with("mm")) {
            faults.push(IN_MILLIMETRES.into());
        }
        let width = (0..cells.len()).rfind(|&column| !table::cell(cells, column).is_empty())? + 1;
        Some(Self { image, spacing, points, width, faults })
    }

    /// The columns that hold coordinates.
    pub fn axes(&self) -> Vec<usize> {
        match &self.points {
            Points::Wide(pairs) => pairs.iter().flat_map(|(_, axes)| *axes).collect(),
            Points::Long { axes, .. } => axes.into(),
        }
    }

    /// The column that every row must fill: its image's, or else its landmark's.
    pub fn names(&self) -> Option<usize> {
        self.image.or(if let Points::Long { landmark, .. } = self.points { landmark } else { None })
    }

    /// A name, then x and y of at least two landmarks.
    pub fn from_wide_row(cells: &StringRecord) -> Option<Self> {
        let width = cells.len();
        let fits = width >= 5 && width % 2 == 1 && cells.iter().skip(1).all(table::is_number);
        let pairs = (1..=width / 2).map(|number| (number.to_string(), [2 * number - 1, 2 * number]));
        fits.then(|| Self {
            image: Some(0),
            spacing: None,
            points: Points::Wide(pairs.collect()),
            width,
            faults: vec![],
        })
    }

    /// ISBI's `x,y`.
    pub fn from_point_row(cells: &StringRecord) -> Option<Self> {
        let fits = cells.len() >= 2 && cells.iter().take(2).all(table::is_number) && !table::spills(cells, 2);
        let points = Points::Long { landmark: None, axes: [0, 1] };
        fits.then_some(Self { image: None, spacing: None, points, width: 2, faults: Vec::new() })
    }
}

fn is_among(column: usize, columns: Option<[usize; 2]>) -> bool {
    columns.is_some_and(|columns| columns.contains(&column))
}

fn pairs(
    cells: &StringRecord,
    spacing: Option<[usize; 2]>,
    faults: &mut Vec<String>,
) -> Option<Vec<(String, [usize; 2])>> {
    let mut found: IndexMap<String, (&str, [Option<usize>; 2])> = IndexMap::new();
    for column in (0..cells.len()).filter(|&column| !is_among(column, spacing)) {
        let cell = table::name(cells, column);
        if let Some((label, axis)) = label_and_axis(cell)
            && found.entry(fold(label)).or_insert((label, [None; 2])).1[axis].replace(column).is_some()
        {
            faults.push(format!("column {cell} is repeated"));
        }
    }
    let mut pairs = Vec::new();
    for (label, axes) in found.into_values() {
        // With no partner, `Rx` and `Bay` are words, and no columns of R and Ba.
        // Nor is a measurement such as `Y_axis (deg)` a coordinate.
        let is_word = |column: usize| {
            let name = table::name(cells, column);
            name.chars().all(char::is_alphabetic) || MEASURED.iter().any(|unit| name.ends_with(unit))
        };
        match axes {
            [Some(lone), None] | [None, Some(lone)] if is_word(lone) => {}
            [Some(x), Some(y)] => pairs.push((label.into(), [x, y])),
            [x, _] => faults.push(format!("landmark {label} has no {} column", if x.is_some() { "y" } else { "x" })),
        }
    }
    (!pairs.is_empty()).then_some(pairs)
}

/// Reads `7_x`, `Pog x (px)`, `x7`, `p7x` and `Nx`, but not `index` or `study`.
fn label_and_axis(cell: &str) -> Option<(&str, usize)> {
    const SEPARATORS: [char; 6] = ['_', ' ', '.', '-', ':', '\u{a0}'];
    let units = ["(px)", "[px]", "_px", "(pixels)", "(mm)", "[mm]", "_mm"];
    let unit = units.iter().find(|unit| cell.to_ascii_lowercase().ends_with(**unit)).map_or(0, |unit| unit.len());
    let cell = cell[..cell.len() - unit].trim();
    [['x', 'X'], ['y', 'Y']].into_iter().enumerate().find_map(|(axis, letters)| {
        [cell.strip_suffix(letters), cell.strip_prefix(letters)].into_iter().flatten().find_map(|rest| {
            let label = rest.trim_matches(SEPARATORS);
            let clear = label != rest || is_number_label(label) || catalog::by_name(label).is_some();
            (clear && !label.is_empty()).then_some((label, axis))
        })
    })
}
