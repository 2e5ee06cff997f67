//! The record behind a result. The result may come from a user's file, so nothing in it is taken on trust.

use serde_json::Value;

use super::import::MAX_COORDINATE;
use super::{Detection, DetectorNotes, Doubt, FilmFacts, FoundLandmark, Origin, Record, RecordedPoint, WarningView};
use crate::geometry::Spacing;
use crate::imaging::{FilmScales, SpacingSource};

impl From<Detection> for Record {
    fn from(result: Detection) -> Self {
        let image = &result.image;
        let checked = |spacing: Option<Spacing>| spacing.and_then(|mm| Spacing::new(mm.x(), mm.y()).ok());
        let possible = |aspect: &f64| Spacing::ASPECTS.contains(aspect);
        let scale = checked(image.spacing_mm).map(|mm| (mm, image.spacing_source.unwrap_or(SpacingSource::Request)));
        let of =
            |source, overruled| checked(overruled).or(scale.filter(|scale| scale.1 == source).map(|scale| scale.0));
        let scales = FilmScales {
            calibrated: of(SpacingSource::Dicom, result.dicom_spacing_mm).or_else(|| quoted_spacing(&result.warnings)),
            ruler: of(SpacingSource::Ruler, result.ruler_spacing_mm),
            estimated: None,
            detector: of(SpacingSource::DicomDetector, result.detector_spacing_mm),
            unspecified: of(SpacingSource::DicomUnspecified, result.unspecified_spacing_mm),
            unreadable: None,
        };
        let ids = result.dicom.unwrap_or_default();
        let size = [image.width, image.height];
        let film =
            FilmFacts { size, pixel_aspect: image.pixel_aspect.filter(possible), scales, ids, ..FilmFacts::default() };
        let head_aspect = result.head_aspect.filter(possible);
        let mut doubts = Doubt::behind(&result.warnings, image.aspect());
        doubts.retain(|doubt| head_aspect.is_none() || !matches!(doubt, Doubt::StretchedAt(_)));
        let detector = DetectorNotes { model: result.model, pose: result.pose, head_aspect, doubts };
        let points = result.landmarks.into_iter().map(point).collect();
        let record = Self { film, detector, points, scale, ..Self::default() };
        Self { outlines: record.outlines_from(&result.outlines), ..record }
    }
}

/// `None` if the JSON is not a result after all. The first release wrote no origins.
pub(super) fn parse(json: &str) -> Option<Detection> {
    let mut result: Value = serde_json::from_str(json).ok()?;
    let by_model = result["model"].is_object();
    for landmark in result.get_mut("landmarks")?.as_array_mut()? {
        let flag = |name: &str| landmark[name] == true;
        let origin = Origin::guess(by_model, !landmark["ellipse95"].is_null(), flag("review"), flag("outside"));
        landmark.as_object_mut()?.entry("origin").or_insert(serde_json::to_value(origin).ok()?);
    }
    serde_json::from_value(result).ok()
}

impl Origin {
    /// For a point of the first release, where a model's had an ellipse, or else lay inside and was marked for review.
    pub fn guess(by_model: bool, has_ellipse: bool, review: bool, outside: bool) -> Self {
        match (has_ellipse || review != outside, by_model) {
            (true, _) => Self::Found,
            (false, true) => Self::Placed,
            (false, false) => Self::Imported,
        }
    }
}

impl Doubt {
    /// What the detector must have said for a result to have these warnings, with pixels of this aspect.
    pub fn behind(warnings: &[WarningView], aspect: f64) -> Vec<Self> {
        let doubt = |WarningView { code, detail }: &WarningView| {
            let last_part = detail.rsplit(": ").next().unwrap_or_default();
            Some(match code.as_str() {
                "detector_refused" => Self::Refused(last_part.into()),
                "no_uncertainty" => Self::NoUncertainty,
                "disputed" => Self::Disputed(last_part.split(", ").map(Into::into).collect()),
                "low_resolution" => Self::Coarse(numbers(detail).next()?),
                "weak_match" => Self::WeakMatch,
                "stretched" => Self::StretchedAt(aspect),
                "training_film" => Self::TrainingFilm,
                "other_film" => numbers(detail).next().map_or(Self::OtherImageNamed, Self::Misplaced),
                _ => return None,
            })
        };
        warnings.iter().take(MAX_WARNINGS).filter_map(doubt).collect()
    }
}

/// More than there are codes, so only a file that we didn't write loses any.
const MAX_WARNINGS: usize = 50;

/// The first release gave an overruled DICOM spacing only in the words of its warning.
fn quoted_spacing(warnings: &[WarningView]) -> Option<Spacing> {
    let rest = warnings.iter().find_map(|warning| warning.detail.strip_prefix("the film itself gives "))?;
    let mut sides = numbers(rest);
    Spacing::new(sides.next()?, sides.next()?).ok()
}

fn numbers(text: &str) -> impl Iterator<Item = f64> {
    text.split(' ').filter_map(|word| word.parse().ok()).filter(|number: &f64| number.is_finite())
}

fn point(landmark: FoundLandmark) -> RecordedPoint {
    let possible = |pixels: f64| (0.0..MAX_COORDINATE).contains(&pixels);
    RecordedPoint {
        at: landmark.at(),
        number: landmark.number.min(MAX_COORDINATE as usize),
        symbol: landmark.symbol,
        name: landmark.name,
        origin: landmark.origin,
        radius95_px: landmark.radius95_px.filter(|&radius| possible(radius)),
        ellipse95: landmark.ellipse95.filter(|shape| possible(shape.semi_major_px) && possible(shape.semi_minor_px)),
        review: landmark.review,
    }
}
