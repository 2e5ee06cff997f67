use crate::correspond::Params;
use crate::geometry::{Affine, Point};

/// A similarity about a control point.
#[derive(Clone, Copy)]
pub struct Pose {
    pub shift: Point,
    pub turn: f64,
    pub scale: f64,
}

impl Pose {
    pub const IDENTITY: Self = Self { shift: Point::new(0.0, 0.0), turn: 0.0, scale: 1.0 };

    /// What a similarity of the whole image does about `point`.
    pub fn of(similarity: &Affine, point: Point) -> Self {
        Self { shift: similarity.apply(point) - point, turn: similarity.radians(), scale: similarity.scale() }
    }

    /// From offsets about `point` to the moving image.
    pub fn place(&self, point: Point) -> Affine {
        Affine::similarity(self.scale, self.turn).taking(Point::default(), point + self.shift)
    }

    /// Moves the shift by up to `pixels` along each axis, and the turn and scale by up to `radians`, within the limits.
    pub fn moved(&self, pixels: f64, radians: f64, limits: &Params, mut draw: impl FnMut() -> f64) -> Self {
        let within = |value: f64, limit: f64| value.clamp(-limit, limit);
        let mut shift = |from: f64| within(from + pixels * draw(), limits.max_displacement_px);
        Self {
            shift: Point::new(shift(self.shift.x), shift(self.shift.y)),
            turn: within(self.turn + radians * draw(), limits.max_rotation_deg.to_radians()),
            scale: 1.0 + within(self.scale - 1.0 + 0.5 * radians * draw(), limits.max_scaling_percent / 100.0),
        }
    }
}

/// Evenly spaced turns that cover the allowed range, at most `step` degrees apart.
pub fn turns(limits: &Params, step: f64) -> impl Iterator<Item = f64> + Clone {
    let each_way = (limits.max_rotation_deg / step - 0.5).ceil();
    let step = (limits.max_rotation_deg / (each_way + 0.5)).to_radians();
    (-each_way as i32..=each_way as i32).map(move |index| f64::from(index) * step)
}
