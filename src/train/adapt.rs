//! Adapts a model to a clinic's habits: each landmark moves by how far that clinic's tracings usually put it.

use std::path::Path;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Set;
use crate::detect::Habit;
use crate::error::{Code, Error, Result};
use crate::geometry::{Affine, Covariance, Point, Spacing, round};
use crate::imaging::Film;
use crate::landmarks::Faults;
use crate::model::find::{DetectOptions, FoundPoint, find};
use crate::model::{Contents, Method, Model};
use crate::simd::Simd;
use crate::stats::{median, median_point};

/// Fewer films can't tell a habit from chance. A landmark that fewer of them trace stays as it is.
pub const LEAST_FILMS: usize = 10;
const FOLDS: usize = 10;

/// No habit puts most of a tracing this far from the model's points.
const MOST_MISS_MM: f64 = 8.0;

/// How one tracing differs from what the model finds on its film.
pub struct Comparison {
    /// For each of the model's landmarks, the traced point less the found one, and the model's spread, in the head frame.
    misses: Vec<Option<(Point, Covariance)>>,
    /// From the head frame to true millimetres, if the film has a spacing.
    to_mm: Option<Affine>,
    /// The tracing's labels that the model doesn't find.
    unknown: Vec<String>,
}

/// What adapting did. Errors are against the tracings, each tested by habits that were learned without its film.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Adaptation {
    pub films: usize,
    /// On these, errors are millimetres on a head of mean size.
    pub films_without_spacing: usize,
    pub before_mm: f64,
    pub after_mm: f64,
    /// Near zero or below it, the model already follows these tracings.
    pub gain_mm: f64,
    #[schema(value_type = std::collections::BTreeMap<String, AdaptedLandmark>)]
    pub per_landmark: IndexMap<String, AdaptedLandmark>,
    /// Traced landmarks that the model doesn't find, or that too few films have.
    pub not_adapted: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AdaptedLandmark {
    pub films: usize,
    /// How far the landmark moves: x and y on an upright head that faces as the model's training films do.
    pub shift_mm: [f64; 2],
    pub before_mm: f64,
    pub after_mm: f64,
}

/// Adapts to a folder of films and their tracings.
pub fn to_set(model: &Model, set: &Set) -> Result<(Contents, Adaptation)> {
    adaptable(model)?;
    let tracings = set.tracings(Path::new(""))?;
    enough_films(tracings.images.len())?;
    // The set finds a user's own label in any letter case, so it is given the model's spelling.
    let mut labels = tracings.labels.clone();
    for (column, label) in tracings.columns(&model.contents.labels).into_iter().zip(&model.contents.labels) {
        column.into_iter().for_each(|column| labels[column].clone_from(label));
    }
    let mut faults = Faults::default();
    let films = set.each_film(Path::new(""), &tracings, &mut faults, |_, film, points, spacing| {
        let traced = labels.iter().zip(points).filter_map(|(label, point)| Some((label.clone(), (*point)?)));
        compare(model, film, &Vec::from_iter(traced), spacing)
    })?;
    faults.finish(Code::InvalidTrainingSet, "some films can't be adapted to")?;
    adapt(model, &films)
}

/// Finds the landmarks on a traced film. `spacing` overrules the film's own.
pub fn compare(
    model: &Model,
    film: &Film,
    tracing: &[(String, Point)],
    spacing: Option<Spacing>,
) -> Result<Comparison> {
    adaptable(model)?;
    let found = find(model, film, &DetectOptions { spacing, ruler_pitch_mm: None }, Simd::best())?;
    let frame = found.located.head.frame;
    let to_head = frame.inverse();
    let labels = &model.contents.labels;
    let miss = |(label, found): (&String, &FoundPoint)| {
        let (_, traced) = tracing.iter().find(|(own, _)| own == label)?;
        let seen = film.pyramid.depth(found.at).min(film.pyramid.depth(*traced)) >= 0.0;
        Some((to_head.apply_to_vector(*traced - found.at), found.spread?.0.through(&to_head))).filter(|_| seen)
    };
    let misses: Vec<_> = labels.iter().zip(&found.located.points).map(miss).collect();
    match median(misses.iter().flatten().map(|(miss, _)| miss.length())) {
        None => Err(refusal("the film shows no traced landmark that the model finds")),
        Some(mm) if mm > MOST_MISS_MM => Err(refusal(format!(
            "its points lie about {mm:.0} mm from those found: check that the tracing is of this film, and in its pixels"
        ))),
        Some(_) => Ok(Comparison {
            misses,
            to_mm: found.scale.spacing.map(|spacing| frame.then(&Affine::scaling(spacing.x(), spacing.y()))),
            unknown: tracing.iter().map(|(label, _)| label).filter(|label| !labels.contains(label)).cloned().collect(),
        }),
    }
}

/// The comparisons must be with this model.
pub fn adapt(model: &Model, films: &[Comparison]) -> Result<(Contents, Adaptation)> {
    adaptable(model)?;
    enough_films(films.len())?;
    let mut contents = model.contents.clone();
    let Method::Sella(_, calibration) = &mut contents.method else { unreachable!("it is adaptable") };
    let mut not_adapted: indexmap::IndexSet<_> = films.iter().flat_map(|film| film.unknown.clone()).collect();
    let mut per_landmark = IndexMap::new();
    let mut all_errors = Vec::new();
    for (landmark, (label, habit)) in contents.labels.iter().zip(&mut calibration.habits).enumerate() {
        let traced: Vec<_> = films.iter().filter_map(|film| Some((film.misses[landmark]?, film.to_mm))).collect();
        if traced.len() < LEAST_FILMS {
            not_adapted.extend((!traced.is_empty()).then(|| label.clone()));
            continue;
        }
        let shift_without = |fold: usize| {
            let kept = traced.iter().enumerate().filter(|(index, _)| index % FOLDS != fold);
            shift(&Vec::from_iter(kept.map(|(_, ((miss, _), _))| *miss)))
        };
        let shifts: Vec<_> = (0..=FOLDS).map(shift_without).collect();
        let mut errors = Vec::new();
        let mut left = Vec::new();
        for (index, &((miss, spread), to_mm)) in traced.iter().enumerate() {
            let rest = miss - shifts[index % FOLDS];
            errors.push([miss, rest].map(|miss| to_mm.map_or(miss, |to_mm| to_mm.apply_to_vector(miss)).length()));
            left.push((rest, spread));
        }
        *habit = Habit { shift: habit.shift + shifts[FOLDS], sd_mm: habit.sd_mm.hypot(further_sd(&left)) };
        let [before_mm, after_mm] = means(&errors);
        let Point { x, y } = shifts[FOLDS].rounded(2);
        per_landmark
            .insert(label.clone(), AdaptedLandmark { films: traced.len(), shift_mm: [x, y], before_mm, after_mm });
        all_errors.extend(errors);
    }
    if per_landmark.is_empty() {
        return Err(refusal(format!("none of the model's landmarks is traced on {LEAST_FILMS} films: trace more")));
    }
    let [before_mm, after_mm] = means(&all_errors);
    let report = Adaptation {
        films: films.len(),
        films_without_spacing: films.iter().filter(|film| film.to_mm.is_none()).count(),
        before_mm,
        after_mm,
        gain_mm: round(before_mm - after_mm, 3),
        per_landmark,
        not_adapted: not_adapted.into_iter().collect(),
    };
    Ok((contents, report))
}

pub fn enough_films(count: usize) -> Result<()> {
    match count {
        LEAST_FILMS.. => Ok(()),
        _ => Err(refusal(format!("adapting needs at least {LEAST_FILMS} traced films, and there are {count}"))),
    }
}

pub fn adaptable(model: &Model) -> Result<()> {
    match model.contents.method {
        Method::Sella(..) => Ok(()),
        Method::Baseline(..) => Err(Error::new(Code::InvalidModel, "a method of 2014 can't be adapted: train it anew")),
    }
}

/// Huber's estimate of the centre, which a slip of the hand barely moves, shrunk by how much of it could be chance.
fn shift(misses: &[Point]) -> Point {
    let start = median_point(misses).unwrap_or_default();
    let bound = 1.5 * median(misses.iter().map(|miss| miss.distance(start))).unwrap_or(0.0) + 1e-6;
    let clipped =
        |centre: Point| misses.iter().map(move |&miss| (miss - centre) / (miss.distance(centre) / bound).max(1.0));
    let centre = (0..20).fold(start, |centre, _| centre + Point::mean(clipped(centre)));
    let count = misses.len() as f64;
    let chance = clipped(centre).map(|rest| rest.dot(rest)).sum::<f64>() / (count * (count - 1.0));
    centre * (centre.dot(centre) / (centre.dot(centre) + chance + 1e-12))
}

/// The standard deviation to add on each axis where a clinic's points scatter more than the model's error bars allow,
/// as they do when it traces another structure.
fn further_sd(left: &[(Point, Covariance)]) -> f64 {
    // Half of a Gaussian's points lie within 1.18 standard deviations. The rest of the bound allows for chance.
    let bound = 1.18 * (1.0 + 1.0 / (left.len() as f64).sqrt());
    let fits = |sd: &f64| {
        let lengths = left.iter().map(|&(rest, spread)| (spread + Covariance::round(*sd)).mahalanobis(rest));
        median(lengths).is_none_or(|length| length <= bound)
    };
    (0..200).map(|tenths| f64::from(tenths) / 10.0).find(fits).unwrap_or(20.0)
}

fn means(errors: &[[f64; 2]]) -> [f64; 2] {
    [0, 1].map(|which| round(errors.iter().map(|pair| pair[which]).sum::<f64>() / errors.len() as f64, 3))
}

fn refusal(detail: impl Into<String>) -> Error {
    Error::new(Code::InvalidTrainingSet, detail)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::random::gaussian_point;

    #[test]
    fn a_habit_is_found_despite_a_slip_and_chance_is_not_taken_for_one() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut mean_error = |habit: Point| {
            let error = |_| {
                let mut misses: Vec<_> = (0..10).map(|_| habit + gaussian_point(&mut random) * 0.8).collect();
                misses[0].x += 30.0;
                shift(&misses).distance(habit)
            };
            (0..300).map(error).sum::<f64>() / 300.0
        };
        // The plain mean of nine such points is off by 0.33 mm.
        assert!(mean_error(Point::new(3.0, -2.0)) < 0.42);
        assert!(mean_error(Point::default()) < 0.27);
        assert_eq!(shift(&[Point::default(); 10]), Point::default());
    }

    #[test]
    fn error_bars_widen_only_where_the_tracings_scatter_more() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut further = |sd: f64| {
            further_sd(&Vec::from_iter((0..400).map(|_| (gaussian_point(&mut random) * sd, Covariance::round(1.0)))))
        };
        assert_eq!(further(0.9), 0.0);
        assert!((further(3.0) - 8f64.sqrt()).abs() < 0.35);
    }
}
