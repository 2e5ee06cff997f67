use super::{Affine, Covariance, Point};

/// All that a least-squares fit needs to know of pairs of points: their weighted means, and sums of products about them.
#[derive(Clone, Copy, Default)]
pub struct Moments {
    weight: f64,
    from: Point,
    to: Point,
    from_by_from: Covariance,
    to_by_x: Point,
    to_by_y: Point,
}

impl Moments {
    /// Over `(from, to, weight)`.
    pub fn of(pairs: impl IntoIterator<Item = (Point, Point, f64)> + Clone) -> Self {
        let mut m = Self::default();
        for (from, to, weight) in pairs.clone() {
            m.weight += weight;
            (m.from, m.to) = (m.from + from * weight, m.to + to * weight);
        }
        (m.from, m.to) = (m.from / m.weight, m.to / m.weight);
        for (from, to, weight) in pairs {
            let from = from - m.from;
            let to = to - m.to;
            m.from_by_from.xx += weight * from.x * from.x;
            m.from_by_from.xy += weight * from.x * from.y;
            m.from_by_from.yy += weight * from.y * from.y;
            m.to_by_x = m.to_by_x + to * (weight * from.x);
            m.to_by_y = m.to_by_y + to * (weight * from.y);
        }
        m
    }

    /// `None` if the `from` points coincide.
    pub fn similarity(&self) -> Option<Affine> {
        let squares = self.from_by_from.trace();
        let x = Point::new(self.to_by_x.x + self.to_by_y.y, self.to_by_x.y - self.to_by_y.x) / squares;
        (squares > 1e-12).then(|| Affine { x, y: Point::new(-x.y, x.x), ..Affine::IDENTITY }.taking(self.from, self.to))
    }

    /// `None` if the `from` points lie on a line.
    pub fn affine(&self) -> Option<Affine> {
        let Covariance { xx, xy, yy } = self.from_by_from;
        let determinant = xx * yy - xy * xy;
        let x = (self.to_by_x * yy - self.to_by_y * xy) / determinant;
        let y = (self.to_by_y * xx - self.to_by_x * xy) / determinant;
        (determinant > 1e-12 * (xx + yy).powi(2))
            .then(|| Affine { x, y, ..Affine::IDENTITY }.taking(self.from, self.to))
    }

    /// Of the `from` points.
    pub fn spread(&self) -> Covariance {
        self.from_by_from * self.weight.recip()
    }

    /// Whether a similarity fits better once the `to` points are mirrored: the two sums of squared misses differ by a
    /// positive multiple of this determinant.
    pub fn is_mirrored(&self) -> bool {
        self.to_by_x.cross(self.to_by_y) < 0.0
    }

    /// As if a transform had been applied to each `to` point.
    pub fn then(self, next: &Affine) -> Self {
        let [to_by_x, to_by_y] = [self.to_by_x, self.to_by_y].map(|sum| next.apply_to_vector(sum));
        Self { to: next.apply(self.to), to_by_x, to_by_y, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::random::gaussian_point;

    #[test]
    fn mirroring_the_moments_is_mirroring_the_points() {
        let mut random = fastrand::Rng::with_seed(1);
        let mirror = Affine::scaling(-1.0, 1.0);
        for _ in 0..200 {
            let pairs = [(); 5].map(|()| (gaussian_point(&mut random), gaussian_point(&mut random), 1.0));
            let mirrored = pairs.map(|(from, to, weight)| (from, mirror.apply(to), weight));
            let misses = |pairs: [(Point, Point, f64); 5]| -> f64 {
                let fit = Affine::fit_similarity(pairs).unwrap();
                pairs.iter().map(|&(from, to, _)| fit.apply(from).distance(to).powi(2)).sum()
            };
            assert_eq!(Moments::of(pairs).is_mirrored(), misses(mirrored) < misses(pairs));
            assert_eq!(Moments::of(pairs).then(&mirror).similarity(), Affine::fit_similarity(mirrored));
        }
    }
}
