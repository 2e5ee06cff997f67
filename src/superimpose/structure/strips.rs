use crate::correspond::auto::{Level, View};
use crate::correspond::pixels::Plane;
use crate::error::Result;
use crate::geometry::{Affine, Point};
use crate::imaging::Pyramid;
use crate::superimpose::upright::axes;
use crate::superimpose::{Base, UprightTracing};

/// The region's surroundings on each film, at one resolution whatever the films' own.
///
/// Each has its own frame: millimetres from the middle of the base's line, with x along it. Were the landmarks exact,
/// the two would already be aligned.
pub struct Strips {
    /// From those frames to the tracings'.
    pub axes: [Affine; 2],
    /// Each with the transform from its pixels to its frame.
    planes: [(Plane, Affine); 2],
    /// In the first frame.
    outline: Vec<Point>,
}

const PIXEL_MM: f64 = 0.2;
/// Room for a patch and its filters; on the later film, for the search too.
const MARGINS_MM: [f64; 2] = [8.0, 20.0];

impl Strips {
    pub fn cut(base: Base, films: [&Pyramid; 2], tracings: [&UprightTracing; 2]) -> Result<Self> {
        let lines = [tracings[0].line(base)?, tracings[1].line(base)?];
        let axes = lines.map(|line| axes(line, 0.5));
        let outline = base.outline(lines[0].map(|end| axes[0].inverse().apply(end)));
        let [low, high] = Point::bounds(outline.iter().copied()).unwrap_or_default();
        let planes = [0, 1].map(|film| {
            let margin = Point::new(1.0, 1.0) * MARGINS_MM[film];
            let size = (high - low + margin * 2.0) / PIXEL_MM;
            let to_frame = Affine::scaling(PIXEL_MM, PIXEL_MM).taking(Point::default(), low - margin);
            let to_film = to_frame.then(&axes[film]).then(&tracings[film].upright.inverse());
            // The nearest level to this step is the coarsest whose pixels are no larger than the strip's, give or take 1%.
            let step = to_film.x.x.hypot(to_film.y.x).min(to_film.x.y.hypot(to_film.y.y)) / 1.4;
            let (level, to_level) = films[film].level_for(step);
            (Plane::cut(level, &to_film.then(&to_level), size.x as usize, size.y as usize), to_frame)
        });
        Ok(Self { axes, planes, outline })
    }

    /// Whether a point of the first frame lies in the region.
    pub fn holds(&self, point: Point) -> bool {
        let mut sides = self.outline.iter().zip(self.outline.iter().cycle().skip(1));
        sides.all(|(&from, &to)| (to - from).cross(point - from) >= 0.0)
    }

    /// The detail of both, reduced by a factor. With `negative`, the later film's is reversed.
    pub fn views(&self, reduction: u8, negative: bool) -> [View; 2] {
        let view = |(plane, to_frame): &(Plane, Affine), sign: f32| {
            let View { detail, to_full } = View::new(&plane.reduced(reduction.into()), reduction.into());
            View { detail: detail.map(|value| sign * value), to_full: to_full.then(to_frame) }
        };
        [view(&self.planes[0], 1.0), view(&self.planes[1], if negative { -1.0 } else { 1.0 })]
    }

    /// The same, with a patch every 8 pixels of the region.
    pub fn level(&self, reduction: u8, negative: bool) -> Level {
        let [before, after] = self.views(reduction, negative);
        let count = before.detail.values.len() / 64;
        Level::new(before, after, count, |point| self.holds(point))
    }
}
