//! Detection by a method of 2014. These answer for any image, so the built-in detector first checks that it shows a
//! head, and tells where that lies if the film is framed unlike the training films.

use super::{DISPUTED_MM, FoundPoint, Located, refusals};
use crate::baselines::{Baseline, Framed, Framing};
use crate::detect::{Layout, Scanner};
use crate::error::{Code, Error, Result};
use crate::geometry::Point;
use crate::imaging::Pyramid;
use crate::model::{Method, Model};
use crate::simd::Simd;

pub fn locate(
    framing: &Framing,
    baseline: &Baseline,
    labels: &[String],
    scanner: Scanner,
    aspect: f64,
) -> Result<Located> {
    let (finder, known) = Model::head_finder()?;
    let layout = lay_out(scanner, aspect)?;
    let film = scanner.film;
    let head = layout.head;
    let (integral, to_film) = framing.integral_image(&Framed { film, aspect, head });
    let points: Vec<_> = baseline.locate(&integral).into_iter().map(|point| to_film.apply(point)).collect();
    if !points.iter().all(|point| point.is_finite()) {
        let detail = "the model's method finds no place for a landmark on this film: use the default model";
        return Err(Error::new(Code::UnlikeTrainingFilms, detail));
    }
    let far = |(label, point): (&String, &Point)| {
        let rough = layout.points[known.iter().position(|own| own == label)?];
        (point.distance(rough) > DISPUTED_MM * head.frame.scale()).then(|| label.clone())
    };
    Ok(Located {
        disputed: labels.iter().zip(&points).filter_map(far).collect(),
        points: points.iter().map(|&at| FoundPoint { at, spread: None, review: true }).collect(),
        head,
        head_aspect: head.ordinary_aspect(&finder.shape, &layout.points),
        weak_match: !layout.is_convincing(),
        maps: Vec::new(),
    })
}

/// The landmarks from appearance alone. `None` unless the model is a method of 2014 with a shape model to leave out.
pub fn without_shape(model: &Model, film: &Pyramid, aspect: f64) -> Option<Vec<Point>> {
    let Method::Baseline(framing, baseline) = &model.contents.method else { return None };
    let scanner = Scanner { film, simd: Simd::best(), fold: None };
    let head = lay_out(scanner, aspect).ok()?.head;
    let (integral, to_film) = framing.integral_image(&Framed { film, aspect, head });
    Some(baseline.locate_without_shape(&integral)?.into_iter().map(|point| to_film.apply(point)).collect())
}

/// No later stage makes up for a rough frame here, so all the forests place the head.
fn lay_out(scanner: Scanner, aspect: f64) -> Result<Layout> {
    let (finder, _) = Model::head_finder()?;
    finder.sharpened(scanner, &refusals::only_head(finder, scanner, aspect)?, aspect).ok_or_else(refusals::no_head)
}
