//! What makes two films unfit to compare, and what a reader should know of those that are. No message quotes a patient.

use super::structure::Fit;
use super::visit::ORDER;
use super::{Base, Options, UprightTracing, Visit};
use crate::error::{Code, Error, Result};
use crate::geometry::{Affine, Point};
use crate::imaging::SpacingSource;
use crate::tracing::{FoundLandmark, Origin, WarningView};

/// Refuses all that can be refused without the pixels.
pub(super) fn check(visits: [&Visit; 2], options: Options) -> Result<[UprightTracing; 2]> {
    if !(0.05..=3.0).contains(&options.placed_sd_mm) {
        return Err(Error::new(Code::InvalidField, "placed_sd_mm: give millimetres from 0.05 to 3"));
    }
    let refuse = |detail: &str| Err(Error::new(Code::NotComparable, detail));
    let [before, after] = visits.map(|visit| &visit.patient);
    if differ(&before.patient_id, &after.patient_id) {
        return refuse("the films have two different patient ids: choose one patient's films, or correct an id");
    }
    if before.taken_at.zip(after.taken_at).is_some_and(|(before, after)| before > after) {
        return refuse("the dates are reversed: `before` was taken later than `after`: swap them, or correct a date");
    }
    let tracing = |film: usize| {
        let tracing = visits[film]
            .upright(visits[1 - film], options.placed_sd_mm)
            .and_then(|tracing| tracing.check(options.on).map(|()| tracing));
        tracing.map_err(|error| error.about(format_args!("the {} film", ORDER[film])))
    };
    let tracings = [tracing(0)?, tracing(1)?];
    // A spacing that the user gave may be either, and a wrong guess would show as 10% of growth.
    let magnified = sources(visits).map(|source| source == Some(SpacingSource::DicomDetector));
    if magnified[0] != magnified[1] {
        return refuse(&format!(
            "only the {} film's spacing is magnified, by about 10% at the detector, which would look like growth: \
             set its true scale, on its ruler or from the machine's magnification",
            ORDER[usize::from(magnified[1])]
        ));
    }
    Ok(tracings)
}

/// Whether the two upper faces, which treatment hardly moves, are too alike to be two people's.
pub(super) fn alike([before, after]: &[UprightTracing; 2]) -> bool {
    let pairs: Option<Vec<_>> =
        UPPER_FACE.iter().map(|symbol| Some((after.at(symbol)?, before.at(symbol)?, 1.0))).collect();
    let Some((fit, pairs)) = pairs.and_then(|pairs| Some((Affine::fit_similarity(pairs.clone())?, pairs))) else {
        return false;
    };
    let middle = Point::mean(pairs.iter().map(|pair| pair.0));
    let rigid = Affine::similarity(1.0, fit.radians()).taking(middle, fit.apply(middle));
    let squares: f64 = pairs.iter().map(|&(from, to, _)| rigid.apply(from).distance(to).powi(2)).sum();
    (squares / pairs.len() as f64).sqrt() < ALIKE_MM
}

const UPPER_FACE: [&str; 7] = ["S", "N", "Or", "Po", "PNS", "ANS", "Ar"];
/// Of the pairs of ISBI's training films, 999 in 1,000 differ by more, as a root mean square after a rigid fit.
const ALIKE_MM: f64 = 1.2;

/// Under this agreement, much of the region has changed or can't be seen.
const WEAK: f64 = 0.7;
/// This much is over a millimetre across a face.
const NOTABLE_SCALE: f64 = 0.01;
/// Errors of the landmarks alone rarely make a head this much smaller.
const SHRUNKEN: f64 = 0.97;

/// `strangers` says that the films' cranial bases don't match.
pub(super) fn warnings(visits: [&Visit; 2], on: Base, fit: Option<&Fit>, strangers: bool) -> Vec<WarningView> {
    let [before, after] = visits.map(|visit| &visit.patient);
    let names = [before, after].map(|patient| patient.patient_name.as_ref().map(|name| name.to_lowercase()));
    let unsure = sources(visits)
        .map(|source| source.filter(|own| matches!(own, SpacingSource::Request | SpacingSource::DicomUnspecified)));
    let models = visits.map(|visit| visit.detection.model.as_ref().map(|model| &model.version));
    let general = [
        (
            "anatomy_differs",
            strangers,
            "the cranial base looks different on the two films, so they may be of two people: check whose each is",
        ),
        (
            "patient_unconfirmed",
            before.patient_id.is_none() || after.patient_id.is_none(),
            "a film has no patient id: check that both are one patient's",
        ),
        (
            "details_differ",
            differ(&names[0], &names[1])
                || differ(&before.birth_date, &after.birth_date)
                || differ(&before.sex, &after.sex),
            "the films differ in name, birth date or sex: check that both are one patient's",
        ),
        (
            "order_unconfirmed",
            before.taken_at.zip(after.taken_at).is_none_or(|(before, after)| before == after),
            "the films' dates are missing or equal: check which is the earlier",
        ),
        (
            "scale_unconfirmed",
            unsure[0] != unsure[1],
            "the spacings have different sources, and one was typed in or is a bare PixelSpacing: check that both are life size",
        ),
        (
            "models_differ",
            differ(&models[0], &models[1]),
            "two different models traced the films, and their habits can look like several millimetres of movement: \
             post the earlier film again",
        ),
        (
            "habits_differ",
            person_against_model(visits),
            "a person traced one film and a model the other, and their habits can look like several millimetres of \
             movement: trace both films in the same way",
        ),
        (
            "smaller_head",
            visits[1].detection.frame().size < SHRUNKEN * visits[0].detection.frame().size,
            "the head is smaller on the later film: check both spacings, and the films' order",
        ),
        (
            "doubtful_base",
            on == Base::Sn && visits.iter().any(|visit| on.ends().into_iter().any(|end| visit.doubts(end))),
            "Sella or Nasion is doubtful, and every movement rests on them: check both points on both films",
        ),
        (
            "weak_fit",
            fit.is_some_and(|fit| fit.agreement < WEAK),
            "much of the region differs between the films: check the fit on the overlay",
        ),
    ];
    let general = general.into_iter().filter(|(_, holds, _)| *holds);
    let mut warnings: Vec<_> = general.map(|(code, _, detail)| WarningView::new(code, detail)).collect();
    if let Some(fit) = fit.filter(|fit| (fit.scale - 1.0).abs() > NOTABLE_SCALE.max(2.0 * fit.scale_sd)) {
        let size = format!("the matched bone is {:.1}% of its earlier size on the later film", 100.0 * fit.scale);
        warnings.push(WarningView::new(
            "scale_differs",
            format!("{size}, which will look like growth: check both spacings"),
        ));
    }
    warnings
}

/// Whether most landmarks lie where a model put them on one film, and where a person did on the other. A few corrections
/// don't count, and neither does a confirmation, which leaves the model's point in its place.
fn person_against_model([before, after]: [&Visit; 2]) -> bool {
    let by_model = |landmark: &FoundLandmark| match landmark.origin {
        Origin::Found | Origin::Confirmed => Some(true),
        Origin::Placed | Origin::Imported => Some(false),
        Origin::Derived => None,
    };
    let is_mixed = |own: &FoundLandmark| Some(by_model(own)? != by_model(after.detection.landmark(&own.symbol)?)?);
    let shared: Vec<_> = before.detection.landmarks.iter().filter_map(is_mixed).collect();
    2 * shared.iter().filter(|&&mixed| mixed).count() > shared.len()
}

fn sources(visits: [&Visit; 2]) -> [Option<SpacingSource>; 2] {
    visits.map(|visit| visit.detection.image.spacing_source)
}

/// Only if both are known.
fn differ<T: PartialEq>(a: &Option<T>, b: &Option<T>) -> bool {
    a.is_some() && b.is_some() && a != b
}
