use serde::{Deserialize, Serialize};

use super::catalog::{self, Landmark};
use super::labels::Key;
use super::{Match, match_names};
use crate::error::{Code, Error, Result};
use crate::geometry::{Point, Spacing};

/// The same landmarks on some images. Every format is read into this, and written from it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LandmarkSet {
    /// A landmark of the catalog is spelled as its symbol; any other keeps the number or name that its file gave it.
    pub labels: Vec<String>,
    pub images: Vec<Tracing>,
}

/// One image's points.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tracing {
    pub name: String,
    /// One for each of the set's labels; `None` is unlabelled.
    pub points: Vec<Option<Point>>,
    /// Where the file states it.
    pub spacing: Option<Spacing>,
    /// Width and height, where the file states them.
    pub size: Option<[usize; 2]>,
    /// Where the file is sella's own result, that as JSON: it has the flags and the source of the scale.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<String>,
    /// The number by which COCO's results refer to the image. A result has no other name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coco_id: Option<String>,
    /// The points are 3D Slicer's millimetres, which only the film can turn into pixels: see [`Self::on_film`].
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_slicer_mm: bool,
    /// The film's `nominal_pixel_mm`, for writing Slicer's formats.
    #[serde(skip)]
    pub nominal_pixel_mm: Option<[f64; 2]>,
}

impl Tracing {
    pub fn new(name: impl Into<String>, points: Vec<Option<Point>>) -> Self {
        Self { name: name.into(), points, ..Self::default() }
    }

    /// The points in the pixels of the film that was traced, given its size and its `nominal_pixel_mm`.
    pub fn on_film(&self, [width, height]: [usize; 2], nominal_pixel_mm: Option<[f64; 2]>) -> Vec<Option<Point>> {
        let Some([x, y]) = nominal_pixel_mm.filter(|_| self.in_slicer_mm) else { return self.points.clone() };
        let pixels: Vec<_> = self.points.iter().map(|point| point.map(|mm| Point::new(mm.x / x, mm.y / y))).collect();
        // Someone who set the volume's spacing to 1 has pixels already, which as millimetres would lie far outside.
        let inside = pixels.iter().flatten().filter(|at| at.x < width as f64 && at.y < height as f64).count();
        if 2 * inside > pixels.iter().flatten().count() { pixels } else { self.points.clone() }
    }
}

impl LandmarkSet {
    /// A set of the 19 standard landmarks.
    pub fn standard(images: Vec<Tracing>) -> Self {
        Self { labels: catalog::STANDARD.iter().map(|landmark| landmark.symbol.into()).collect(), images }
    }

    /// Images times landmarks. An unlabelled point takes as much memory as any other.
    pub fn size(&self) -> usize {
        self.images.len() * self.labels.len()
    }

    pub fn names(&self) -> Vec<&str> {
        self.images.iter().map(|image| image.name.as_str()).collect()
    }

    /// For each of this set's images, which of `other`'s is the same.
    pub fn match_images(&self, other: &Self) -> Vec<Match> {
        let are_results = other.images.iter().all(|image| image.coco_id.as_ref() == Some(&image.name));
        let ids: Option<Vec<_>> = self.images.iter().map(|image| image.coco_id.as_deref()).collect();
        let wanted = ids.filter(|_| are_results).unwrap_or_else(|| self.names());
        let offered = other.names();
        // Most files were made from the same list of images, and a reader lets no two names of a set mean one image.
        if wanted == offered {
            return (0..wanted.len()).map(Match::Found).collect();
        }
        match_names(&wanted, &offered)
    }

    /// Refuses a set from which nothing could be measured.
    pub fn check_known(&self) -> Result<()> {
        if (0..self.labels.len()).any(|column| self.landmark(column).is_some()) {
            return Ok(());
        }
        let numbers: Option<Vec<usize>> = self.labels.iter().map(|label| label.parse().ok()).collect();
        let cause = match numbers.as_deref() {
            Some([first, .., last]) => format!(
                "the points are numbered {first} to {last}, a protocol that sella doesn't know: name them by symbol, \
                 such as S or N, or keep only those that are ISBI's 1 to 19"
            ),
            _ => "no point is a known landmark: label them by symbol or name, such as S or Sella".into(),
        };
        Err(Error::new(Code::InvalidLandmarks, cause))
    }

    /// The catalog's entry for a column, if it has one.
    pub fn landmark(&self, column: usize) -> Option<&'static Landmark> {
        catalog::by_symbol(&self.labels[column])
    }

    /// The column of a landmark of the catalog.
    pub fn column(&self, symbol: &str) -> Option<usize> {
        self.labels.iter().position(|label| label == symbol)
    }

    /// For each of `labels`, the column here that means the same landmark, by number, symbol or name.
    pub fn columns(&self, labels: &[String]) -> Vec<Option<usize>> {
        let wanted: Vec<_> = labels.iter().map(|label| Key::of(label)).collect();
        // A file with no names can only follow the order of a list of the user's own names.
        // Nineteen or 29 points with no names were read as the catalogue's.
        let is_own = |key: &Key| matches!(key, Key::Text(_));
        let by_order = match self.is_numbered() {
            true => wanted.iter().any(is_own) && self.labels.len() == labels.len(),
            false => {
                let fits = [catalog::STANDARD.len(), self.underived().len()].contains(&labels.len());
                self.is_built_in() && wanted.iter().all(is_own) && fits
            }
        };
        if by_order {
            return (0..labels.len()).map(Some).collect();
        }
        let own: Vec<_> = self.labels.iter().map(|label| Key::of(label)).collect();
        // Past the 19, another protocol's number is not the catalogue's, unless the two lists are as long.
        let is_foreign = |label: &str| label.parse().is_ok_and(|number: usize| number > catalog::STANDARD.len());
        let as_long = self.underived().len() == labels.len();
        let column = |(key, label): (&Key, &String)| {
            let column = own.iter().position(|other| other == key)?;
            (!is_foreign(label) || is_foreign(&self.labels[column]) || as_long).then_some(column)
        };
        wanted.iter().zip(labels).map(column).collect()
    }

    /// Whether a column is one that a detection has beyond the 19, which a shorter list has no use for.
    pub fn is_further_detected(&self, column: usize) -> bool {
        let in_full_list = self.labels.len() == catalog::DETECTED.len() && self.is_numbered();
        let number = self.landmark(column).map(|landmark| landmark.number).or(in_full_list.then_some(column + 1));
        number.is_some_and(|number| (catalog::STANDARD.len() + 1..=catalog::DETECTED.len()).contains(&number))
            || catalog::is_derived(&self.labels[column])
    }

    /// The labels, without the derived points that follow those of a detection.
    pub(super) fn underived(&self) -> &[String] {
        let derived = self.labels.iter().rev().take_while(|label| catalog::is_derived(label)).count();
        let rest = &self.labels[..self.labels.len() - derived];
        if rest.iter().eq(catalog::DETECTED.iter().map(|landmark| landmark.symbol)) { rest } else { &self.labels }
    }

    /// Whether the labels are 1, 2, 3 and so on.
    pub(super) fn is_numbered(&self) -> bool {
        self.labels.iter().zip(1..).all(|(label, number)| label.parse() == Ok(number))
    }

    /// Whether the columns are the 19 or the 29, in their order, with or without derived points after them.
    pub(super) fn is_built_in(&self) -> bool {
        [catalog::STANDARD, catalog::DETECTED]
            .iter()
            .any(|list| self.underived().iter().eq(list.iter().map(|l| l.symbol)))
    }

    /// Whether the first columns are the 19, in their order.
    pub(super) fn starts_standard(&self) -> bool {
        self.labels.iter().take(catalog::STANDARD.len()).eq(catalog::STANDARD.iter().map(|landmark| landmark.symbol))
    }

    /// One image's points in the order of [`catalog::ALL`], without those that aren't in it.
    pub fn in_catalog_order(&self, image: &Tracing) -> Vec<Option<Point>> {
        catalog::ALL.iter().map(|landmark| image.points[self.column(landmark.symbol)?]).collect()
    }

    /// A column as messages name it: `7 (Pog)`, or the user's own label.
    pub fn describe(&self, column: usize) -> String {
        match self.landmark(column) {
            Some(landmark) => format!("{} ({})", landmark.number, landmark.symbol),
            None => self.labels[column].clone(),
        }
    }
}
