//! What a model finds on a film, as plain facts. `tracing` makes the record of them, and words the warnings.

mod baseline;
mod refusals;
mod skew;

pub use self::baseline::without_shape;
pub use self::refusals::possible_aspect;
use super::{Method, Model};
use crate::detect::{Calibration, Detector, Fingerprint, Head, Scanner, ScoreMap, Verdict};
use crate::error::Result;
use crate::geometry::{Covariance, Point, Spacing};
use crate::imaging::{self, Film, MOST_STRETCH, Scale};
use crate::simd::Simd;

/// Scores that are so many times wider than usual make a weak match, and are of no head at all. Another machine's films
/// seldom pass the first, and other radiographs start at about 2.3.
const VAGUE: f64 = 1.5;
const TOO_VAGUE: f64 = 2.1;

/// Refuses an image that is too small or too coarse, that shows no head or several, that is skewed, or whose spacing is impossible.
pub fn find(model: &Model, film: &Film, options: &DetectOptions, simd: Simd) -> Result<Findings> {
    refusals::enough_pixels(film.pyramid.size())?;
    let scanner = Scanner { film: &film.pyramid, simd, fold: None };
    let aspect = refusals::aspect(film, options.spacing)?;
    let labels = &model.contents.labels;
    let located = match &model.contents.method {
        Method::Sella(detector, calibration) => locate(detector, calibration, scanner, aspect)?,
        Method::Baseline(framing, baseline) => baseline::locate(framing, baseline, labels, scanner, aspect)?,
    };
    let head = located.head;
    let nasion = labels.iter().position(|label| label == "N").map(|index| located.points[index].at);
    // A ruler measures one direction only, so it is read only where the pixels' shape is known.
    let is_even = (located.head_aspect / aspect).ln().abs() <= MOST_STRETCH;
    let ruler_frame =
        nasion.filter(|_| is_even).map(|nasion| head.with_aspect(aspect).taking(Point::default(), nasion));
    let scale = imaging::choose_scale(film, options.spacing, options.ruler_pitch_mm, ruler_frame.as_ref());
    refusals::head_size(&head, &scale)?;
    let print = Fingerprint::of(&film.pyramid, &head);
    let training_film = model.contents.training_films.iter().any(|known| known.matches(&print));
    Ok(Findings { located, scale, training_film })
}

#[derive(Clone, Debug, Default)]
pub struct DetectOptions {
    pub spacing: Option<Spacing>,
    /// The distance between the marks of a ruler that doesn't show it.
    pub ruler_pitch_mm: Option<f64>,
}

pub struct Findings {
    pub located: Located,
    pub scale: Scale,
    /// The model was trained on this film.
    pub training_film: bool,
}

/// What each method gives.
pub struct Located {
    /// One for each of the model's labels.
    pub points: Vec<FoundPoint>,
    pub head: Head,
    /// The pixel's height over its width that would give the head ordinary proportions.
    pub head_aspect: f64,
    /// The head is unlike those that the model knows.
    pub weak_match: bool,
    /// The labels that a method of 2014 puts over [`DISPUTED_MM`] from where the built-in model roughly does.
    pub disputed: Vec<String>,
    /// The scores behind each point. The methods of 2014 give none.
    pub maps: Vec<ScoreMap>,
}

/// Well past the error of the head search's rough landmarks.
pub const DISPUTED_MM: f64 = 12.0;

/// In the film's pixels.
pub struct FoundPoint {
    pub at: Point,
    /// The covariance of its error, and the radius that holds the true point 95 times in 100.
    pub spread: Option<(Covariance, f64)>,
    /// The point itself is doubtful. Doubts about the whole film are not counted here.
    pub review: bool,
}

fn locate(detector: &Detector, calibration: &Calibration, scanner: Scanner, aspect: f64) -> Result<Located> {
    let layout = refusals::only_head(detector, scanner, aspect)?;
    let (head, observations) = detector.refine(scanner, &layout, aspect).ok_or_else(refusals::no_head)?;
    let vagueness = calibration.vagueness(scanner, &head, &observations);
    if vagueness.is_some_and(|vagueness| vagueness > TOO_VAGUE) {
        return Err(refusals::no_head());
    }
    let judge = |(landmark, observation)| calibration.judge(scanner, &head, landmark, observation);
    let verdicts: Vec<_> = observations.iter().enumerate().map(judge).collect();
    let places: Vec<_> = verdicts.iter().map(|verdict| verdict.unadapted).collect();
    let point = |verdict: &Verdict| FoundPoint {
        at: verdict.estimate.point,
        spread: Some((verdict.estimate.spread, verdict.radius95)),
        review: verdict.review,
    };
    let head = head.refit(detector.shape.mean(), &places, aspect).unwrap_or(head);
    Ok(Located {
        points: verdicts.iter().map(point).collect(),
        head,
        head_aspect: head.ordinary_aspect(&detector.shape, &places),
        weak_match: vagueness.map_or(!layout.is_convincing(), |vagueness| vagueness > VAGUE),
        disputed: Vec::new(),
        maps: observations.into_iter().map(|observation| observation.map).collect(),
    })
}
