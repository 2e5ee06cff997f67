//! One state of a film's record.

use std::collections::BTreeSet;

use super::measure::subject;
use super::warnings::{Warning, warnings};
use super::{Detection, Ellipse, FoundLandmark, ImageInfo, ModelInfo, Origin, Patient, Pose};
use crate::analysis::{Analyses, Frame, HeadSize, KnownLandmarks};
use crate::geometry::{Point, Spacing};
use crate::imaging::{DicomIds, Film, FilmScales, SpacingSource, Tags};
use crate::landmarks::catalog;
use crate::outline::Outline;

/// It holds facts alone. Whatever follows from them, such as a warning or a measurement, is not kept here.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub film: FilmFacts,
    pub detector: DetectorNotes,
    pub points: Vec<RecordedPoint>,
    /// The symbols of the derived points that a person has removed. They stay away until they are placed again.
    pub removed: BTreeSet<String>,
    /// As they were traced or drawn. Callers see them following any landmark that has moved since.
    pub outlines: Vec<Outline>,
    /// The spacing that lengths follow.
    pub scale: Option<(Spacing, SpacingSource)>,
    pub patient: Patient,
    /// The details as they stood when a person confirmed that the film is that patient's, whatever its tags say.
    pub confirmed_patient: Option<Patient>,
    /// The id of the population whose norms hold, unless it is the default.
    pub population: Option<String>,
    /// The clinician's, for the report.
    pub note: Option<String>,
}

/// What the film itself says. No correction changes it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FilmFacts {
    /// Width and height; 0 where they are unknown.
    pub size: [usize; 2],
    /// A pixel's height over its width, where the file says that they differ.
    pub pixel_aspect: Option<f64>,
    pub scales: FilmScales,
    /// From its DICOM tags.
    pub patient: Patient,
    pub ids: DicomIds,
}

/// What the detector said of the film as a whole.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DetectorNotes {
    pub model: Option<ModelInfo>,
    pub pose: Option<Pose>,
    /// The pixel's height over its width that would give the head ordinary proportions.
    pub head_aspect: Option<f64>,
    pub doubts: Vec<Doubt>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Doubt {
    /// With the cause. A person traced the film afterwards.
    Refused(String),
    NoUncertainty,
    /// The labels of the points that the built-in model puts elsewhere.
    Disputed(Vec<String>),
    /// With the millimetres of head in a pixel.
    Coarse(f64),
    WeakMatch,
    /// The head looked stretched with pixels of this aspect. For a result that has no `head_aspect`.
    StretchedAt(f64),
    TrainingFilm,
    /// An imported tracing names another image, though it fits this one.
    OtherImageNamed,
    /// An imported tracing lies this many millimetres from where the model finds the landmarks.
    Misplaced(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct RecordedPoint {
    pub number: usize,
    /// Any label, whether or not the catalogue has it.
    pub symbol: String,
    pub name: String,
    pub at: Point,
    pub origin: Origin,
    pub radius95_px: Option<f64>,
    pub ellipse95: Option<Ellipse>,
    /// The model doubts this point in particular.
    pub review: bool,
}

impl Record {
    /// The record as callers see it. `analyses` may declare landmarks that the catalogue lacks.
    pub fn detection(&self, analyses: Option<&Analyses>) -> Detection {
        let warnings = warnings(self, analyses);
        let all_doubtful = warnings.iter().any(Warning::doubts_every_point);
        let shown = |point: &RecordedPoint| {
            let outside = self.film.excludes(point.at);
            FoundLandmark {
                number: point.number,
                symbol: point.symbol.clone(),
                name: point.name.clone(),
                x: point.at.x,
                y: point.at.y,
                origin: point.origin,
                radius95_px: point.radius95_px,
                ellipse95: point.ellipse95,
                review: point.review || outside || (all_doubtful && !point.origin.is_by_person()),
                outside,
            }
        };
        let scales = &self.film.scales;
        let unused =
            |spacing: Option<Spacing>, source| spacing.filter(|&spacing| self.scale != Some((spacing, source)));
        Detection {
            model: self.detector.model.clone(),
            image: self.image(),
            dicom: Some(self.film.ids.clone()).filter(|ids| *ids != DicomIds::default()),
            ruler_spacing_mm: unused(scales.ruler, SpacingSource::Ruler),
            dicom_spacing_mm: unused(scales.calibrated.or(scales.estimated), SpacingSource::Dicom),
            detector_spacing_mm: unused(scales.detector, SpacingSource::DicomDetector),
            unspecified_spacing_mm: unused(scales.unspecified, SpacingSource::DicomUnspecified),
            pose: self.detector.pose,
            head_aspect: self.detector.head_aspect,
            landmarks: self.points.iter().map(shown).collect(),
            outlines: self.shown_outlines().iter().map(Into::into).collect(),
            warnings: warnings.iter().map(Warning::view).collect(),
        }
    }

    pub fn point(&self, symbol: &str) -> Option<&RecordedPoint> {
        self.points.iter().find(|point| point.symbol == symbol)
    }

    pub(super) fn image(&self) -> ImageInfo {
        let [width, height] = self.film.size;
        let (spacing_mm, spacing_source) = self.scale.unzip();
        ImageInfo { width, height, spacing_mm, spacing_source, pixel_aspect: self.film.pixel_aspect }
    }

    pub(super) fn frame(&self) -> Frame {
        self.image().frame(|symbol| self.point(symbol).map(|point| point.at))
    }

    /// `None` without a spacing, or with too few points to judge by.
    pub fn head_size(&self) -> Option<HeadSize> {
        let points: Vec<_> = catalog::UNDERIVED.iter().map(|known| Some(self.point(known.symbol)?.at)).collect();
        HeadSize::of(&points, self.scale?.0, &subject(&self.image(), &self.patient))
    }

    /// Gives each point that the clinic has declared its declared symbol, name and number.
    pub fn use_known_names(&mut self, known: &KnownLandmarks) {
        for index in 0..self.points.len() {
            let label = &self.points[index].symbol;
            let declared = known.find(label).filter(|found| found.number > catalog::ALL.len());
            if let Some(found) = declared.filter(|found| found.symbol == *label || self.point(&found.symbol).is_none())
            {
                let point = &mut self.points[index];
                point.number = found.number;
                point.symbol.clone_from(&found.symbol);
                point.name.clone_from(&found.name);
            }
        }
    }

    /// One that the catalogue lacks is numbered after all the others.
    pub(super) fn new_point(&self, symbol: &str, at: Point, origin: Origin) -> RecordedPoint {
        let last = self.points.iter().map(|point| point.number).fold(catalog::ALL.len(), usize::max);
        RecordedPoint::new(symbol, last + 1, at, origin)
    }

    pub(super) fn sort_points(&mut self) {
        self.points.sort_by(|a, b| (a.number, &a.symbol).cmp(&(b.number, &b.symbol)));
    }
}

impl RecordedPoint {
    /// With no error, and under the catalogue's number and name. `own_number` is for a symbol that the catalogue lacks.
    pub(super) fn new(symbol: &str, own_number: usize, at: Point, origin: Origin) -> Self {
        let known = catalog::by_symbol(symbol);
        Self {
            number: known.map_or(own_number, |known| known.number),
            symbol: symbol.into(),
            name: known.map_or(symbol, |known| known.name).into(),
            at,
            origin,
            radius95_px: None,
            ellipse95: None,
            review: false,
        }
    }
}

impl FilmFacts {
    pub fn of(film: &Film) -> Self {
        Self { size: film.pyramid.size(), ..film.tags().into() }
    }

    /// Whether a place lies outside the image.
    pub(super) fn excludes(&self, at: Point) -> bool {
        let [width, height] = self.size;
        let within = |value: f64, size: usize| (-0.5..=size as f64 - 0.5).contains(&value);
        width > 0 && !(within(at.x, width) && within(at.y, height))
    }
}

impl From<Tags> for FilmFacts {
    fn from(tags: Tags) -> Self {
        Self {
            size: [0, 0],
            pixel_aspect: tags.pixel_aspect.filter(|&aspect| aspect != 1.0),
            scales: tags.spacing_tags.scales(),
            patient: tags.patient.into(),
            ids: tags.ids,
        }
    }
}
