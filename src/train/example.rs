//! Traced films, and the mean shape that aligns them.

use crate::detect::Head;
use crate::error::{Code, Error, Result};
use crate::geometry::{Affine, Point, Spacing};
use crate::imaging::Pyramid;
use crate::landmarks::Faults;

/// No anatomy is this far from the mean shape; swapped or mistyped points are.
const MOST_MISFIT_MM: f64 = 40.0;

/// A film that is kept no larger than training needs, with its tracing.
pub struct Example {
    pub name: String,
    /// Which of the training sets it is from.
    pub set: usize,
    pub film: Pyramid<'static>,
    pub points: Vec<Option<Point>>,
    /// From pixels to millimetres.
    pub to_mm: Affine,
    /// From the head frame to pixels; set by [`align`].
    pub frame: Affine,
    pub fold: usize,
}

impl Example {
    /// `finest_mm` is the side of the smallest cell that will be cut from it.
    pub fn new(
        name: String,
        set: usize,
        film: &Pyramid,
        points: &[Option<Point>],
        spacing: Spacing,
        finest_mm: f64,
    ) -> Self {
        let to_mm = Affine::scaling(spacing.x(), spacing.y());
        let (level, to_level) = film.level_for(finest_mm / 2.0 / to_mm.scale());
        let points = points.iter().map(|point| point.map(|point| to_level.apply(point))).collect();
        let film = Pyramid::owning(level.clone());
        let to_mm = to_level.inverse().then(&to_mm);
        Self { name, set, film, points, to_mm, frame: Affine::IDENTITY, fold: 0 }
    }

    pub fn head(&self) -> Head {
        Head { frame: self.frame, negative: false }
    }

    /// The height of a pixel over its width.
    pub fn aspect(&self) -> f64 {
        self.to_mm.y.y / self.to_mm.x.x
    }

    pub fn in_head_frame(&self) -> Vec<Option<Point>> {
        let to_head = self.frame.inverse();
        self.points.iter().map(|point| point.map(|point| to_head.apply(point))).collect()
    }

    /// The similarity, mirrored if that fits better, from the known points of a shape to this film's millimetres.
    fn fit(&self, shape: &[Option<Point>]) -> Option<Affine> {
        let known =
            || shape.iter().zip(&self.points).filter_map(|(from, to)| Some(((*from)?, self.to_mm.apply((*to)?))));
        let fit = |mirror: Affine| {
            let fit = mirror.then(&Affine::fit_similarity(known().map(|(from, to)| (mirror.apply(from), to, 1.0)))?);
            Some((fit, known().map(|(from, to)| fit.apply(from).distance(to)).sum::<f64>()))
        };
        let plain = fit(Head::mirror(false))?;
        let mirrored = fit(Head::mirror(true))?;
        Some(if mirrored.1 < plain.1 / 2.0 { mirrored.0 } else { plain.0 }).filter(|fit| fit.scale() > 1e-6)
    }
}

/// Procrustes analysis: sets each film's frame, and returns the mean shape, which lies as most of the films do.
pub fn align(examples: &mut [Example]) -> Result<Vec<Point>> {
    let refuse = |detail: &str| Error::new(Code::InvalidTrainingSet, detail);
    let fullest = examples.iter().rev().max_by_key(|example| example.points.iter().flatten().count());
    let mut mean = fullest.ok_or_else(|| refuse("there are no films"))?.points.clone();
    for _ in 0..8 {
        let fits: Vec<_> = examples.iter().filter_map(|example| Some((example, example.fit(&mean)?))).collect();
        let usual = usual_pose(fits.iter().map(|(_, fit)| *fit).collect());
        let usual = usual.ok_or_else(|| refuse("the tracings have too few distinct points"))?;
        let place = |landmark: usize| {
            let aligned = |(example, fit): &(&Example, Affine)| {
                Some(usual.apply(fit.inverse().apply(example.to_mm.apply(example.points[landmark]?))))
            };
            Some(Point::mean(fits.iter().filter_map(aligned))).filter(|point| point.is_finite())
        };
        mean = (0..mean.len()).map(place).collect();
        let centre = Point::mean(mean.iter().flatten().copied());
        mean.iter_mut().flatten().for_each(|point| *point = *point - centre);
    }
    for example in examples {
        let fit = example.fit(&mean).ok_or_else(|| refuse("its points coincide").about(&example.name))?;
        example.frame = fit.then(&example.to_mm.inverse());
    }
    mean.into_iter().collect::<Option<_>>().ok_or_else(|| refuse("a landmark is never traced beside the others"))
}

/// Refuses what would train for minutes and give a useless model.
pub fn check(examples: &[Example], mean: &[Point], folds: usize) -> Result<()> {
    let mut faults = Faults::default();
    if examples.len() < 2 * folds {
        faults.add(format_args!("there are {} films, and {folds} folds need at least {}", examples.len(), 2 * folds));
    }
    let radius = mean.iter().map(|point| point.length()).fold(0.0, f64::max);
    if !(5.0..=200.0).contains(&radius) {
        faults.add(format_args!("the landmarks lie up to {radius:.0} mm from their centre: check the spacing"));
    }
    for example in examples {
        let size = example.frame.then(&example.to_mm).scale();
        let misfits =
            example.in_head_frame().into_iter().zip(mean).filter_map(|(point, &mean)| Some(point?.distance(mean)));
        let misfit = misfits.fold(0.0, f64::max);
        if !(0.5..=2.0).contains(&size) {
            faults.add(format_args!("{}: its head is {size:.1} times the mean size: check its spacing", example.name));
        } else if misfit > MOST_MISFIT_MM {
            let name = &example.name;
            faults.add(format_args!(
                "{name}: a point lies {misfit:.0} mm from its usual place: correct it or leave it empty"
            ));
        }
    }
    faults.finish(Code::InvalidTrainingSet, "these tracings can't be trained on")
}

/// The mean turn and size of the films that face the way that most do.
fn usual_pose(mut fits: Vec<Affine>) -> Option<Affine> {
    let mirrored = 2 * fits.iter().filter(|fit| fit.determinant() < 0.0).count() > fits.len();
    fits.retain(|fit| (fit.determinant() < 0.0) == mirrored);
    let size = fits.iter().map(Affine::scale).sum::<f64>() / fits.len() as f64;
    let down = Point::mean(fits.iter().map(|fit| fit.y / fit.scale()));
    down.is_finite().then(|| Head::mirror(mirrored).then(&Affine::similarity(size, (-down.x).atan2(down.y))))
}
