//! Gathers the points that a format's reader finds, and makes the checks that all formats share.

use std::fmt::{self, Display};

use indexmap::{IndexMap, IndexSet};

use super::archive::Budget;
use crate::error::{Code, Error, Result};
use crate::geometry::{Point, Spacing};
use crate::landmarks::catalog::DETECTED;
use crate::landmarks::labels::{self, Key};
use crate::landmarks::{Faults, LandmarkSet, Tracing, names, schematic};
use crate::stats::median;

pub const MAX_LANDMARKS: usize = 1000;
pub const MAX_IMAGES: usize = 1_000_000;
const MAX_NAME_BYTES: usize = 1000;
/// Far past any film, and small enough that no sum overflows.
const MAX_COORDINATE: f64 = 1e6;

#[derive(Default)]
pub struct Builder {
    labels: IndexSet<String>,
    /// The columns of the labels 1, 2, 3 and so on, as far as they have been asked for.
    numbered: Vec<usize>,
    images: Vec<Tracing>,
    /// For each image, how many points it lists with no label.
    listed: Vec<usize>,
    /// For each image, the key of its name, and the file that gave it.
    known: IndexMap<String, usize>,
    file: usize,
    /// The image that this file named last. A long table names it again on most rows.
    latest: Option<usize>,
    /// Images times landmarks.
    max_points: usize,
    faults: Faults,
    too_large: bool,
    pub budget: Budget,
}

/// Where a fault is: a file, and perhaps a row or the like in it.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub file: &'a str,
    part: Option<(&'static str, usize)>,
}

impl<'a> Place<'a> {
    pub fn file(file: &'a str) -> Self {
        Self { file, part: None }
    }

    pub fn at(self, unit: &'static str, number: usize) -> Self {
        Self { part: Some((unit, number)), ..self }
    }
}

impl Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.file)?;
        self.part.map_or(Ok(()), |(unit, number)| write!(f, ", {unit} {number}"))
    }
}

/// A coordinate as its file has it: a number, unlabelled, or the cause of a fault.
pub type Coordinate = Result<Option<f64>, String>;

impl Builder {
    pub fn new(max_points: usize) -> Self {
        Self { max_points, ..Self::default() }
    }

    pub fn start_file(&mut self) {
        self.file += 1;
        self.latest = None;
    }

    pub fn fault(&mut self, place: Place, cause: impl Display) {
        self.faults.add(format_args!("{place}: {cause}"));
    }

    /// An image whose points all come together, so that a second mention is a fault.
    pub fn new_image(&mut self, place: Place, name: &str) -> Option<usize> {
        self.find_image(place, name, false)
    }

    /// An image whose points come one by one, all in one file.
    pub fn image(&mut self, place: Place, name: &str) -> Option<usize> {
        if self.latest.is_none_or(|latest| self.images[latest].name != name) {
            self.latest = self.find_image(place, name, true);
        }
        self.check_size().and(self.latest)
    }

    fn find_image(&mut self, place: Place, name: &str, again: bool) -> Option<usize> {
        if name.trim().is_empty() || name.len() > MAX_NAME_BYTES {
            self.fault(place, format_args!("the image needs a name of 1 to {MAX_NAME_BYTES} bytes"));
            return None;
        }
        self.check_size()?;
        let entry = self.known.entry(names::key(name));
        let index = entry.index();
        let file = *entry.or_insert(self.file);
        if index == self.images.len() {
            self.images.push(Tracing::new(name, vec![None; self.labels.len()]));
            self.listed.push(0);
        } else if !again || file != self.file {
            let first = self.images[index].name.clone();
            let other = if first == name { String::new() } else { format!(" (it is also there as {first})") };
            self.fault(place, format_args!("image {name} is repeated{other}"));
            return None;
        }
        Some(index)
    }

    pub fn spacing(&mut self, place: Place, image: Option<usize>, spacing: Result<Spacing>) {
        let Some(image) = image else { return };
        match spacing.map(|spacing| self.images[image].spacing.replace(spacing).is_some_and(|old| old != spacing)) {
            Ok(false) => {}
            Ok(true) => self.fault(place, "its spacing differs from the one given before for this image"),
            Err(error) => self.fault(place, error),
        }
    }

    /// Sets something else that the file says of an image.
    pub fn describe(&mut self, image: Option<usize>, change: impl FnOnce(&mut Tracing)) {
        if let Some(image) = image {
            change(&mut self.images[image]);
        }
    }

    pub fn column(&mut self, place: Place, label: &str) -> Option<usize> {
        let label = label.trim();
        if label.is_empty() || label.len() > MAX_NAME_BYTES {
            self.fault(place, format_args!("a landmark needs a number or a name of up to {MAX_NAME_BYTES} bytes"));
            return None;
        }
        self.check_size()?;
        Some(self.labels.get_index_of(label).unwrap_or_else(|| self.labels.insert_full(label.into()).0))
    }

    /// The column of an image's next point that has only its position. Large files ask for this millions of times.
    pub fn next_column(&mut self, place: Place, image: Option<usize>) -> Option<usize> {
        let listed = &mut self.listed[image?];
        *listed += 1;
        let number = *listed;
        if let Some(&column) = self.numbered.get(number - 1) {
            return Some(column);
        }
        let column = self.column(place, &number.to_string())?;
        self.numbered.push(column);
        Some(column)
    }

    /// Takes the image and the column as the methods above give them: `None` has had its fault already.
    #[inline(always)]
    pub fn point(&mut self, place: Place, image: Option<usize>, column: Option<usize>, point: [Coordinate; 2]) {
        let (Some(image), Some(column)) = (image, column) else { return };
        // Nearly every point is two plain numbers, for a place that is ready.
        match (point, self.images[image].points.get_mut(column)) {
            ([Ok(Some(x)), Ok(Some(y))], Some(slot @ None))
                if x.abs() + y.abs() <= MAX_COORDINATE && !is_stand_in(x, y) =>
            {
                *slot = Some(Point::new(x, y));
            }
            (point, _) => self.check_point(place, image, column, point),
        }
    }

    fn check_point(&mut self, place: Place, image: usize, column: usize, [x, y]: [Coordinate; 2]) {
        let points = &mut self.images[image].points;
        if points.len() <= column {
            points.resize(column + 1, None);
        }
        let cause = match (x.and_then(finite), y.and_then(finite)) {
            (Ok(None), Ok(None)) => return,
            (Ok(Some(x)), Ok(Some(y))) if is_stand_in(x, y) => return,
            (Ok(Some(x)), Ok(Some(y))) => match points[column].replace(Point::new(x, y)) {
                None => return,
                Some(_) => "it is repeated".into(),
            },
            (Err(x), Err(y)) if x != y => format!("{x}, and {y}"),
            (Err(cause), _) | (_, Err(cause)) => cause,
            _ => "it has only one of x and y".into(),
        };
        let name = &self.images[image].name;
        let label = &self.labels[column];
        self.faults.add(format_args!("{place}: image {name}, landmark {label}: {cause}"));
    }

    fn check_size(&mut self) -> Option<()> {
        let images = self.images.len();
        let labels = self.labels.len();
        self.too_large |= images > MAX_IMAGES || labels > MAX_LANDMARKS || images * labels > self.max_points;
        (!self.too_large).then_some(())
    }

    /// A point that was dropped from a list would give each later one its neighbour's meaning.
    fn check_lists(&mut self, name: &str) {
        let lists = self.images.iter().zip(&self.listed).filter(|(_, count)| **count > 0);
        let usual = median(lists.clone().map(|(_, &count)| count as f64)).unwrap_or_default() as usize;
        for (image, count) in lists.filter(|(_, count)| **count != usual) {
            self.faults.add(format_args!(
                "{name}: image {} lists {count} points where others list {usual}: \
                 keep the place of a missing point with NA,NA or null",
                image.name
            ));
        }
    }

    pub fn finish(mut self, name: &str) -> Result<LandmarkSet> {
        if self.check_size().is_none() {
            let limits =
                format!("{MAX_IMAGES} images, {MAX_LANDMARKS} landmarks and {} points in all", self.max_points);
            return Err(Error::new(Code::TooLarge, format!("{name}: a set may have {limits}: split it")));
        }
        self.check_lists(name);
        let (labels, targets) = merge(labels::resolve(&Vec::from_iter(self.labels)));
        let mut given = Vec::new();
        for image in &mut self.images {
            // Each image keeps its memory: new memory for every one would scatter a large set.
            given.clone_from(&image.points);
            image.points.clear();
            image.points.reserve_exact(labels.len());
            image.points.resize(labels.len(), None);
            for (&point, &target) in given.iter().zip(&targets).filter(|(point, _)| point.is_some()) {
                if std::mem::replace(&mut image.points[target], point).is_some() {
                    let label = &labels[target];
                    self.faults.add(format_args!("{name}: image {} has landmark {label} under two names", image.name));
                }
            }
            drop_zeros(&mut image.points);
        }
        self.faults.finish(Code::InvalidLandmarks, format_args!("{name} can't be read"))?;
        if !self.images.iter().any(|image| image.points.iter().any(Option::is_some)) {
            let cure = "give a table, JSON or text file with x and y filled in, or a folder or zip of such files";
            return Err(Error::new(Code::InvalidLandmarks, format!("{name} holds no points: {cure}")));
        }
        let mut set = LandmarkSet { labels, images: self.images };
        // Other protocols have 29 points too, so only their places can tell that these are ours.
        if set.labels.len() == DETECTED.len() && set.is_numbered() && schematic::in_catalog_order(&set) {
            set.labels = DETECTED.iter().map(|landmark| landmark.symbol.into()).collect();
        }
        Ok(set)
    }
}

/// What programs write for a point that they lack: -1,-1, -999,-999, 9999,9999 and the like.
fn is_stand_in(x: f64, y: f64) -> bool {
    x == y && ((x < 0.0 && x.fract() == 0.0) || [9999.0, 99_999.0, 999_999.0].contains(&x))
}

/// 0,0 stands in for a missing point too, if it lies far from five or more others. Otherwise it may be their origin.
fn drop_zeros(points: &mut [Option<Point>]) {
    const LEAST_OTHERS: usize = 5;
    let zero = Some(Point::default());
    if !points.contains(&zero) {
        return;
    }
    let others = || points.iter().filter(|&&point| point != zero).flatten();
    let farthest = others().map(|point| point.length()).fold(0.0, f64::max);
    if others().count() >= LEAST_OTHERS && others().all(|at| at.x > 0.0 && at.y > 0.0 && at.length() > farthest / 8.0) {
        points.iter_mut().filter(|point| **point == zero).for_each(|point| *point = None);
    }
}

fn finite(value: Option<f64>) -> Coordinate {
    match value {
        Some(value) if !value.is_finite() => {
            Err(format!("{value} is not a finite number (leave an unlabelled point empty)"))
        }
        Some(value) if value.abs() > MAX_COORDINATE => Err(format!("{value:e} is too large for a pixel coordinate")),
        _ => Ok(value),
    }
}

/// One label for each landmark, in order of number if all have one, and where each of the given labels went.
fn merge(labels: Vec<String>) -> (Vec<String>, Vec<usize>) {
    let keys: Vec<_> = labels.iter().map(|label| Key::of(label)).collect();
    let mut kept: Vec<_> = (0..keys.len()).filter(|&index| !keys[..index].contains(&keys[index])).collect();
    if keys.iter().all(|key| matches!(key, Key::Number(_))) {
        kept.sort_by_key(|&index| &keys[index]);
    }
    let targets = keys.iter().filter_map(|key| kept.iter().position(|&index| keys[index] == *key)).collect();
    (kept.iter().map(|&index| labels[index].clone()).collect(), targets)
}
