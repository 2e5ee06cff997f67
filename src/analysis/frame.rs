//! Which way a head lies, judged from its landmarks alone.

use std::f64::consts::FRAC_PI_2;

use crate::geometry::{Affine, Moments, Point, Spacing};
use crate::landmarks::SCHEMATIC_HEAD;

/// The frame in which formulas are written: y down, the face to the right, square pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// From the image's pixels, by mirroring and quarter turns alone. It gives millimetres if the spacing is known.
    pub upright: Affine,
    /// False if the points are too few, or too near one line, to tell the face from the back of the head.
    pub facing_known: bool,
    /// The size of the head in the frame's unit, as a multiple of [`SCHEMATIC_HEAD`].
    pub size: f64,
    /// The root-mean-square distance from the fitted schematic head, in that head's millimetres.
    pub misfit: f64,
}

impl Frame {
    /// `points` are in the catalogue's order.
    pub fn of(points: &[Option<Point>], spacing: Option<Spacing>) -> Self {
        Self::with_aspect(points, spacing, 1.0)
    }

    /// `aspect` is a pixel's height over its width, which keeps angles true where the spacing is unknown.
    pub fn with_aspect(points: &[Option<Point>], spacing: Option<Spacing>, aspect: f64) -> Self {
        let square = spacing.map_or(Affine::scaling(1.0, aspect), |spacing| Affine::scaling(spacing.x(), spacing.y()));
        let known = points.iter().zip(SCHEMATIC_HEAD).filter_map(|(point, model)| Some((model, (*point)?)));
        let moments = Moments::of(known.clone().map(|(model, point)| (model, square.apply(point), 1.0)));
        let (_, breadth, _) = moments.spread().axes();
        let facing_known = breadth >= MIN_BREADTH_MM;
        let mirror = Affine::scaling(if facing_known && moments.is_mirrored() { -1.0 } else { 1.0 }, 1.0);
        let Some(fit) = moments.then(&mirror).similarity() else {
            return Self { upright: square, facing_known: false, size: f64::NAN, misfit: 0.0 };
        };
        let flip = square.then(&mirror);
        let misses = known.map(|(model, point)| fit.apply(model) - flip.apply(point));
        let (squares, count) = misses.fold((0.0, 0.0), |(sum, count), miss| (sum + miss.dot(miss), count + 1.0));
        let error = f64::sqrt(squares / count);
        let back = Affine::similarity(1.0, -(fit.radians() / FRAC_PI_2).round() * FRAC_PI_2);
        let exact = |unit: Point| Point::new(unit.x.round(), unit.y.round());
        let upright = flip.then(&Affine { x: exact(back.x), y: exact(back.y), ..back });
        Self { upright, facing_known, size: fit.scale(), misfit: error / fit.scale() }
    }

    /// A point in this frame. A missing one is not a number, and so is any value built on it.
    pub(super) fn place(&self, point: Option<Point>) -> Point {
        self.upright.apply(point.unwrap_or(Point::new(f64::NAN, f64::NAN)))
    }
}

/// Points that spread less than this about their best line can lie on either side of it in a real head.
const MIN_BREADTH_MM: f64 = 7.0;
