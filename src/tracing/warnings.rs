//! Every warning about a record, worked out from its state. None is stored, so none can go stale or be lost.

use std::fmt;

use super::identity::Detail;
use super::{Doubt, Origin, Record, RecordedPoint, WarningView};
use crate::analysis::{Analyses, HeadSize};
use crate::geometry::Spacing;
use crate::imaging::{MAX_DISAGREEMENT, MOST_STRETCH, SpacingSource, SpacingTag, spacing_excess};
use crate::landmarks::catalog;
use crate::model::find::DISPUTED_MM;

pub(super) fn warnings(record: &Record, analyses: Option<&Analyses>) -> Vec<Warning> {
    let image = record.image();
    let mut all = Vec::new();
    let mut warn = |warning: Option<Warning>| all.extend(warning);
    let listed = |symbols: Vec<String>| Some(symbols).filter(|symbols| !symbols.is_empty());
    let points = |chosen: &dyn Fn(&RecordedPoint) -> bool| {
        listed(record.points.iter().filter(|point| chosen(point)).map(|point| point.symbol.clone()).collect())
    };

    warn(Some(record.unconfirmed_details()).filter(|details| !details.is_empty()).map(Warning::OtherPatient));
    let imported = record.points.iter().filter(|point| point.origin == Origin::Imported).count();
    let mostly_imported = 2 * imported > record.points.iter().filter(|point| point.origin != Origin::Derived).count();
    for doubt in &record.detector.doubts {
        warn(match doubt {
            Doubt::Refused(cause) => Some(Warning::DetectorRefused(cause.clone())),
            Doubt::NoUncertainty => Some(Warning::NoUncertainty),
            Doubt::Disputed(labels) => {
                points(&|point| point.origin == Origin::Found && labels.contains(&point.symbol)).map(Warning::Disputed)
            }
            Doubt::Coarse(pixel_mm) => Some(Warning::LowResolution(*pixel_mm)),
            Doubt::WeakMatch => Some(Warning::WeakMatch),
            Doubt::StretchedAt(aspect) => same_shape(image.aspect(), *aspect).then_some(Warning::Stretched),
            Doubt::TrainingFilm => Some(Warning::TrainingFilm),
            Doubt::OtherImageNamed => mostly_imported.then_some(Warning::OtherImageNamed),
            Doubt::Misplaced(mm) => mostly_imported.then_some(Warning::Misplaced(*mm)),
        });
    }
    let stretch = record.detector.head_aspect.map(|ordinary| (image.aspect() / ordinary).ln());
    warn(stretch.filter(|stretch| stretch.abs() > MOST_STRETCH).map(|_| Warning::Stretched));

    let ruler_sought = record.detector.model.is_some();
    let unreadable = record.film.scales.unreadable;
    warn(record.scale.is_none().then_some(Warning::NoSpacing { ruler_sought, unreadable }));
    warn(disagreement(record));
    let reshaped = image.pixel_aspect.filter(|&own| !same_shape(image.aspect(), own));
    warn(reshaped.map(|own| Warning::SpacingShape { own, used: image.aspect() }));
    warn((image.spacing_source == Some(SpacingSource::DicomDetector)).then_some(Warning::MagnifiedLengths));
    warn((image.spacing_source == Some(SpacingSource::DicomUnspecified)).then_some(Warning::UnknownMagnification));
    let is_misshapen = record.frame().misfit > MAX_MISFIT;
    // Points in the wrong order give a head an odd size too, which is worth a word only if it withholds the lengths.
    let size = record.head_size().filter(|size| size.warning().is_some() && !(is_misshapen && size.is_possible()));
    warn(size.map(Warning::ImplausibleSize));
    warn(is_misshapen.then_some(Warning::ImplausibleShape));

    warn(points(&|point| shares_its_place(record, point)).map(Warning::SamePlace));
    warn(points(&|point| record.film.excludes(point.at)).map(Warning::OutsideImage));
    let missing = catalog::STANDARD.iter().filter(|known| record.point(known.symbol).is_none());
    warn(listed(missing.map(|known| known.symbol.into()).collect()).map(Warning::Incomplete));
    let declared = |symbol: &str| analyses.is_some_and(|all| all.landmarks.find(symbol).is_some());
    let known = |symbol: &str| catalog::by_symbol(symbol).is_some() || declared(symbol);
    warn(points(&|point| point.origin == Origin::Imported && !known(&point.symbol)).map(Warning::UnknownLandmarks));
    all
}

/// Lists are of landmarks' symbols.
#[derive(Clone, Debug, PartialEq)]
pub enum Warning {
    OtherPatient(Vec<Detail>),
    DetectorRefused(String),
    NoUncertainty,
    Disputed(Vec<String>),
    LowResolution(f64),
    WeakMatch,
    Stretched,
    TrainingFilm,
    OtherImageNamed,
    Misplaced(f64),
    NoSpacing { ruler_sought: bool, unreadable: Option<SpacingTag> },
    RulerDisagrees { ruler: Spacing, other: (Spacing, SpacingSource), ruler_used: bool },
    DicomOverruled { own: Spacing, given: Spacing },
    SpacingShape { own: f64, used: f64 },
    MagnifiedLengths,
    UnknownMagnification,
    ImplausibleSize(HeadSize),
    ImplausibleShape,
    SamePlace(Vec<String>),
    OutsideImage(Vec<String>),
    Incomplete(Vec<String>),
    UnknownLandmarks(Vec<String>),
}

/// The public tracings reach 9.
const MAX_MISFIT: f64 = 14.0;

/// A stretch of 1% changes an angle by up to 0.6 degrees.
fn same_shape(aspect: f64, other: f64) -> bool {
    (aspect / other - 1.0).abs() <= 0.01
}

/// Whether a standard landmark lies on another, other than one that it may truly touch.
fn shares_its_place(record: &Record, point: &RecordedPoint) -> bool {
    const MAY_TOUCH: [&[&str]; 3] = [&["U1", "L1"], &["Ls", "Li"], &["Pog", "Gn", "Me"]];
    // About a third of a millimetre.
    let reach = (record.film.size[0] as f64).hypot(record.film.size[1] as f64) / 1000.0;
    let is_standard = |point: &RecordedPoint| catalog::STANDARD.iter().any(|known| known.symbol == point.symbol);
    let clashes = |other: &RecordedPoint| {
        let may_touch = |group: &&[&str]| group.contains(&&*point.symbol) && group.contains(&&*other.symbol);
        other.at.distance(point.at) <= reach && other.symbol != point.symbol && !MAY_TOUCH.iter().any(may_touch)
    };
    record.points.iter().any(|other| clashes(other) && is_standard(other) && is_standard(point))
}

/// The ruler is held against the best other source, and the chosen spacing against a life-size one in the tags.
fn disagreement(record: &Record) -> Option<Warning> {
    let chosen @ (given, _) = record.scale?;
    let scales = &record.film.scales;
    let differ = |spacing, base| spacing_excess(spacing, base).abs() > MAX_DISAGREEMENT;
    let ruler_used = scales.ruler.is_some_and(|ruler| chosen == (ruler, SpacingSource::Ruler));
    let other = if ruler_used { scales.tagged() } else { Some(chosen) };
    if let Some((ruler, other)) = scales.ruler.zip(other)
        && differ(other.0, ruler)
    {
        return Some(Warning::RulerDisagrees { ruler, other, ruler_used });
    }
    let own = scales.calibrated.or(scales.estimated)?;
    differ(given, own).then_some(Warning::DicomOverruled { own, given })
}

impl Warning {
    pub fn code(&self) -> &'static str {
        match self {
            Self::OtherPatient(_) => "other_patient",
            Self::DetectorRefused(_) => "detector_refused",
            Self::NoUncertainty => "no_uncertainty",
            Self::Disputed(_) => "disputed",
            Self::LowResolution(_) => "low_resolution",
            Self::WeakMatch => "weak_match",
            Self::Stretched => "stretched",
            Self::TrainingFilm => "training_film",
            Self::OtherImageNamed | Self::Misplaced(_) => "other_film",
            Self::NoSpacing { .. } => "no_spacing",
            Self::RulerDisagrees { .. } | Self::DicomOverruled { .. } => "spacing_disagreement",
            Self::SpacingShape { .. } => "spacing_shape",
            Self::MagnifiedLengths => "magnified_lengths",
            Self::UnknownMagnification => "unknown_magnification",
            Self::ImplausibleSize(_) => "implausible_size",
            Self::ImplausibleShape => "implausible_shape",
            Self::SamePlace(_) => "same_place",
            Self::OutsideImage(_) => "outside_image",
            Self::Incomplete(_) => "incomplete",
            Self::UnknownLandmarks(_) => "unknown_landmarks",
        }
    }

    pub(super) fn view(&self) -> WarningView {
        WarningView::new(self.code(), self.to_string())
    }

    /// While it holds, every point that is not a person's is marked for review.
    pub(super) fn doubts_every_point(&self) -> bool {
        matches!(self, Self::NoUncertainty | Self::LowResolution(_) | Self::WeakMatch | Self::Stretched)
    }
}

/// The cause and the cure. No patient's detail is quoted.
impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OtherPatient(details) => write!(
                f,
                "the film's DICOM tags have another {}: check whose film it is, then confirm it or correct the details",
                Detail::list(details)
            ),
            Self::DetectorRefused(cause) => write!(f, "the detector refused this film: {cause}"),
            Self::NoUncertainty => {
                write!(
                    f,
                    "this model's method gives no uncertainty and can't tell when it is wrong: check every landmark"
                )
            }
            Self::Disputed(symbols) => {
                write!(
                    f,
                    "over {DISPUTED_MM} mm from where the default model roughly puts them: {}",
                    symbols.join(", ")
                )
            }
            Self::LowResolution(mm) => {
                write!(f, "a pixel covers about {mm:.1} mm of the head: send the film at its full size")
            }
            Self::WeakMatch => write!(f, "the film looks little like those that the model knows: check every landmark"),
            Self::Stretched => {
                write!(f, "the head looks stretched, which makes angles wrong: give the spacing of x and of y")
            }
            Self::TrainingFilm => {
                write!(f, "the model was trained on this film, so its accuracy here says nothing about other films")
            }
            Self::OtherImageNamed => {
                write!(f, "the tracing's file names another image, though its points fit this one: check the overlay")
            }
            Self::Misplaced(mm) => write!(
                f,
                "the points lie about {mm:.0} mm from where the model finds them: check that this film was the one traced"
            ),
            Self::NoSpacing { ruler_sought, unreadable } => write!(
                f,
                "{} and {}: give the spacing in millimetres per pixel",
                match unreadable {
                    Some(tag) =>
                        format!("the DICOM tag {} is there but can't be read as a possible spacing,", tag.keyword()),
                    None => "the file states no pixel spacing".into(),
                },
                if *ruler_sought { "no millimetre ruler could be read" } else { "a tracing's ruler is not read" }
            ),
            Self::RulerDisagrees { ruler, other: (other, source), ruler_used } => {
                let name = match source {
                    SpacingSource::Request | SpacingSource::Ruler => "the given spacing",
                    SpacingSource::Dicom | SpacingSource::DicomUnspecified => "the DICOM spacing",
                    SpacingSource::DicomDetector => "the DICOM spacing at the detector, which is magnified,",
                };
                let excess = 100.0 * spacing_excess(*other, *ruler);
                write!(
                    f,
                    "the ruler in the film shows {:.4} mm per pixel, and {name} is {:.1}% {}: lengths {} the ruler",
                    ruler.y(),
                    excess.abs(),
                    if excess > 0.0 { "larger" } else { "smaller" },
                    if *ruler_used { "follow" } else { "do not follow" }
                )
            }
            Self::DicomOverruled { own, given } => {
                let [own, given] = [own, given].map(|spacing| format!("{:.4} x {:.4}", spacing.x(), spacing.y()));
                write!(f, "the film itself gives {own} mm per pixel, and lengths follow the given {given}")
            }
            Self::SpacingShape { own, used } => write!(
                f,
                "the file says that its pixels are {own:.2} times as tall as they are wide, but angles and lengths \
                 follow the spacing, which makes that {used:.2}: give the spacing of x and of y, such as 0.1x0.12"
            ),
            Self::MagnifiedLengths => write!(
                f,
                "lengths are those at the detector, about 10% larger than life: calibrate on a ruler for true ones"
            ),
            Self::UnknownMagnification => write!(
                f,
                "the file doesn't say whether its PixelSpacing gives lengths at life size, or about 10% larger: \
                 calibrate on a ruler to be sure"
            ),
            Self::ImplausibleSize(size) => f.write_str(&size.warning().unwrap_or_default()),
            Self::ImplausibleShape => {
                write!(f, "the points do not have the shape of a head: check their order and their places")
            }
            Self::SamePlace(symbols) => write!(
                f,
                "different landmarks lie on one spot, which makes the angles between them meaningless: move {}",
                symbols.join(" or ")
            ),
            Self::OutsideImage(symbols) => {
                write!(f, "outside the image, and so inferred and not seen: {}", symbols.join(", "))
            }
            Self::Incomplete(symbols) => write!(
                f,
                "the tracing lacks {} of the {} standard landmarks, and whatever is measured from them: {}",
                symbols.len(),
                catalog::STANDARD.len(),
                symbols.join(", ")
            ),
            Self::UnknownLandmarks(symbols) => write!(
                f,
                "kept, but used in no measurement, since no known landmark has the label; check its spelling: {}",
                symbols.join(", ")
            ),
        }
    }
}
