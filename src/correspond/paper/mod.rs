//! The four methods that Economopoulos, Asvestas and Matsopoulos compare (Journal of Digital Imaging, 2009).

pub mod csm;
pub mod icp;
mod pose;
pub mod som;
pub mod tm;

use super::Params;
use super::pixels::{Plane, Template};
use crate::geometry::{Affine, Point};
use crate::imaging::Grey;

/// The factor that reduces an image to about the paper's 512 x 512 pixels, unless it is smaller.
pub fn paper_reduction(image: &Grey) -> f64 {
    ((image.pixels().len() as f64).sqrt() / 512.0).max(1.0)
}

/// What the three methods that correlate templates work on.
pub struct Scene<'a> {
    pub reference: &'a Plane,
    pub moving: &'a Plane,
    pub params: &'a Params,
    pub seed: u64,
}

impl Scene<'_> {
    /// The correlation of the template at `point` with the moving image under `transform`.
    pub fn score(&self, point: Point, transform: &Affine) -> f64 {
        let place = Affine::translation(point);
        let template = Template::cut(self.reference, &place, self.params.template_size / 2, 1);
        template.map_or(0.0, |template| template.correlation(self.moving, &place.then(transform)).into())
    }
}
