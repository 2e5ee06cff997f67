use crate::geometry::{Affine, Point};
use crate::imaging::Placement;
use crate::shape::Shape;

/// Real heads are this much longer or shorter than the mean for their width; any more is put down to the pixels.
const NATURAL_STRETCH: f64 = 0.09;

/// Where and how a head lies in a film.
#[derive(Clone, Copy, Debug)]
pub struct Head {
    /// From the head frame to the film's pixels.
    pub frame: Affine,
    /// Bone is dark.
    pub negative: bool,
}

impl Head {
    /// The patch with cells of this size whose centre is at a point of the film.
    pub fn patch_at(&self, centre: Point, cell_mm: f64) -> Placement {
        let to_film = Affine::scaling(cell_mm, cell_mm).then(&self.frame).taking(Point::default(), centre);
        Placement::new(to_film, self.negative)
    }

    pub fn in_both_polarities(self) -> [Self; 2] {
        [false, true].map(|negative| Self { negative, ..self })
    }

    pub fn mirrored(&self) -> bool {
        self.frame.determinant() < 0.0
    }

    /// The clockwise turn in radians that follows any mirroring.
    pub fn turn(&self) -> f64 {
        Self::mirror(self.mirrored()).then(&self.frame).radians()
    }

    pub fn mirror(mirrored: bool) -> Affine {
        Affine::scaling(if mirrored { -1.0 } else { 1.0 }, 1.0)
    }

    /// The head that best takes the mean shape to these points, given the height of a pixel over its width.
    pub fn refit(&self, mean: &[Point], points: &[Point], aspect: f64) -> Option<Self> {
        let squared = Affine::scaling(1.0, aspect);
        let pairs = || mean.iter().zip(points).map(|(&from, &to)| (from, squared.apply(to), 1.0));
        let stretch = Affine::fit(pairs()).map_or(0.0, |fit| Self::stretch_of(&fit));
        let excess = (3.0 * (stretch.abs() - NATURAL_STRETCH)).clamp(0.0, stretch.abs()).copysign(stretch);
        let evened = Affine::scaling(1.0, (-excess).exp()).then(&Self::mirror(self.mirrored()));
        let similarity = Affine::fit_similarity(pairs().map(|(from, to, weight)| (from, evened.apply(to), weight)))?;
        Some(Self { frame: similarity.then(&squared.then(&evened).inverse()), ..*self })
    }

    /// The pixel's height over its width that would give these points of the head ordinary proportions.
    pub fn ordinary_aspect(&self, shape: &Shape, points: &[Point]) -> f64 {
        (-Self::stretch_of(&self.frame) - shape.stretch(&self.frame, points).unwrap_or(0.0)).exp()
    }

    /// The frame, with no other stretch than that of pixels of this height over width.
    pub fn with_aspect(&self, aspect: f64) -> Affine {
        let excess = Self::stretch_of(&self.frame) + aspect.ln();
        self.frame.then(&Affine::scaling((excess / 2.0).exp(), (-excess / 2.0).exp()))
    }

    /// The log of how much more a transform enlarges along the film's y axis than along its x axis.
    pub fn stretch_of(frame: &Affine) -> f64 {
        (frame.x.y.hypot(frame.y.y) / frame.x.x.hypot(frame.y.x)).ln()
    }
}
