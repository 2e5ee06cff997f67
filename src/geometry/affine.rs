use serde::{Deserialize, Serialize};

use super::{Moments, Point};

/// Takes `p` to `x * p.x + y * p.y + shift`: `x` and `y` are where the unit vectors go.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Affine {
    pub x: Point,
    pub y: Point,
    pub shift: Point,
}

impl Affine {
    pub const IDENTITY: Self = Self::scaling(1.0, 1.0);

    pub const fn scaling(x: f64, y: f64) -> Self {
        Self { x: Point::new(x, 0.0), y: Point::new(0.0, y), shift: Point::new(0.0, 0.0) }
    }

    pub const fn translation(shift: Point) -> Self {
        Self { shift, ..Self::IDENTITY }
    }

    /// Scales and turns about the origin; positive radians turn clockwise on the screen.
    pub fn similarity(scale: f64, radians: f64) -> Self {
        let x = Point::new(radians.cos(), radians.sin()) * scale;
        Self { x, y: Point::new(-x.y, x.x), shift: Point::default() }
    }

    /// The affine transform that agrees with a smooth one within a pixel of `point`.
    pub fn tangent(transform: impl Fn(Point) -> Point, point: Point) -> Self {
        let to = transform(point);
        let slope = |step: Point| transform(point + step) - to;
        Self { x: slope(Point::new(1.0, 0.0)), y: slope(Point::new(0.0, 1.0)), shift: to }.taking(point, to)
    }

    /// The same change of shape, shifted so that it takes `from` to `to`.
    pub fn taking(self, from: Point, to: Point) -> Self {
        Self { shift: to - self.apply_to_vector(from), ..self }
    }

    pub fn apply(&self, point: Point) -> Point {
        self.apply_to_vector(point) + self.shift
    }

    pub fn apply_to_vector(&self, vector: Point) -> Point {
        self.x * vector.x + self.y * vector.y
    }

    /// This transform, followed by `next`.
    pub fn then(&self, next: &Self) -> Self {
        Self { x: next.apply_to_vector(self.x), y: next.apply_to_vector(self.y), shift: next.apply(self.shift) }
    }

    /// Not finite if the transform flattens the plane.
    pub fn inverse(&self) -> Self {
        let determinant = self.determinant();
        let x = Point::new(self.y.y, -self.x.y) / determinant;
        let y = Point::new(-self.y.x, self.x.x) / determinant;
        Self { x, y, ..Self::IDENTITY }.taking(self.shift, Point::default())
    }

    /// As two rows that multiply (x, y, 1).
    pub fn rows(&self) -> [[f64; 3]; 2] {
        [[self.x.x, self.y.x, self.shift.x], [self.x.y, self.y.y, self.shift.y]]
    }

    pub fn from_rows([top, bottom]: [[f64; 3]; 2]) -> Self {
        let [x, y, shift] = [0, 1, 2].map(|column| Point::new(top[column], bottom[column]));
        Self { x, y, shift }
    }

    /// Negative if the transform mirrors.
    pub fn determinant(&self) -> f64 {
        self.x.cross(self.y)
    }

    /// The geometric mean of the scales along the two axes.
    pub fn scale(&self) -> f64 {
        self.determinant().abs().sqrt()
    }

    /// The turn of the nearest similarity, for a transform that doesn't mirror.
    pub fn radians(&self) -> f64 {
        (self.x.y - self.y.x).atan2(self.x.x + self.y.y)
    }

    /// The least-squares similarity over `(from, to, weight)`; `None` if the `from` points coincide.
    pub fn fit_similarity(pairs: impl IntoIterator<Item = (Point, Point, f64)> + Clone) -> Option<Self> {
        Moments::of(pairs).similarity()
    }

    /// The least-squares affine transform over `(from, to, weight)`; `None` if the `from` points lie on a line.
    pub fn fit(pairs: impl IntoIterator<Item = (Point, Point, f64)> + Clone) -> Option<Self> {
        Moments::of(pairs).affine()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fits_and_inverses_recover_random_transforms() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut point = || Point::new(random.f64() * 200.0 - 100.0, random.f64() * 200.0 - 100.0);
            let points = [point(), point(), point(), point(), point()];
            let similarity = Affine::similarity(2.0 + point().x / 100.0, point().x).taking(point(), point());
            let affine = Affine::scaling(-1.3, 0.8).then(&similarity);
            let pairs = |transform: Affine| points.map(|p| (p, transform.apply(p), 1.0 + p.x.abs()));
            let fitted_similarity = Affine::fit_similarity(pairs(similarity));
            let fitted = Affine::fit(pairs(affine));
            let probe = point();
            assert!(fitted_similarity.unwrap().apply(probe).distance(similarity.apply(probe)) < 1e-6);
            assert!(fitted.unwrap().apply(probe).distance(affine.apply(probe)) < 1e-6);
            assert!(affine.then(&affine.inverse()).apply(probe).distance(probe) < 1e-6);
        }
    }

    #[test]
    fn degenerate_points_have_no_fit() {
        let line = [0.0, 1.0, 2.0].map(|t| (Point::new(t, t), Point::new(t, 0.0), 1.0));
        assert_eq!(Affine::fit(line), None);
        assert_eq!(Affine::fit_similarity([line[1], line[1]]), None);
        assert_eq!(Affine::fit_similarity([]), None);
    }
}
