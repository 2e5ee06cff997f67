use std::borrow::Cow;
use std::sync::OnceLock;

use super::Grey;
use super::decode::Scan;
use crate::geometry::{Affine, Point};
use crate::simd::Simd;

/// No halving has a shorter side.
const LEAST_SIDE: usize = 4;

/// An image at full size and at each halving of it, so that it can be sampled at any scale without aliasing.
/// A level is made when it is first asked for.
#[derive(Clone)]
pub struct Pyramid<'a> {
    size: [usize; 2],
    /// The level that it was made from, and that level's number. Coarser ones are halved from it.
    first: (Cow<'a, Grey>, usize),
    /// What finer levels than that are decoded from.
    jpeg: Option<Scan>,
    others: Vec<OnceLock<Grey>>,
}

impl<'a> Pyramid<'a> {
    pub fn new(image: &'a Grey) -> Self {
        Self::starting_at(0, Cow::Borrowed(image), image.size())
    }

    pub fn owning(image: Grey) -> Self {
        let size = image.size();
        Self::starting_at(0, Cow::Owned(image), size)
    }

    /// `image` is what the scan gives at `level`, which shows that its data are whole.
    pub(super) fn of_jpeg(scan: Scan, level: usize, image: Grey) -> Self {
        let pyramid = Self::starting_at(level, Cow::Owned(image), scan.size);
        Self { jpeg: Some(scan), ..pyramid }
    }

    fn starting_at(level: usize, image: Cow<'a, Grey>, size: [usize; 2]) -> Self {
        let halvings = (size[0].min(size[1]) / LEAST_SIDE).checked_ilog2().unwrap_or(0) as usize;
        Self { size, first: (image, level), jpeg: None, others: vec![OnceLock::new(); halvings.max(level) + 1] }
    }

    /// The width and height at full size.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// How far inside the image a point lies, in full-size pixels; negative outside it.
    pub fn depth(&self, point: Point) -> f64 {
        super::grey::depth(self.size, point)
    }

    /// At full size.
    pub fn image(&self) -> &Grey {
        self.level(0)
    }

    pub fn into_image(mut self) -> Grey {
        match self.first {
            (image, 0) => image.into_owned(),
            _ => self.others[0].take().unwrap_or_else(|| self.make(0)),
        }
    }

    /// The level whose pixels are nearest to `step` full-size pixels wide, and the way from full-size coordinates to it.
    pub fn level_for(&self, step: f64) -> (&Grey, Affine) {
        let level = (step.log2().round() as usize).min(self.others.len() - 1);
        let shrink = 0.5f64.powi(level as i32);
        let corner = Point::new(-0.5, -0.5);
        (self.level(level), Affine::scaling(shrink, shrink).taking(corner, corner))
    }

    fn level(&self, level: usize) -> &Grey {
        if level == self.first.1 { &self.first.0 } else { self.others[level].get_or_init(|| self.make(level)) }
    }

    fn make(&self, level: usize) -> Grey {
        match &self.jpeg {
            Some(scan) if level < self.first.1 => scan.decode(level).expect("the data are whole"),
            _ => halve(self.level(level - 1)),
        }
    }
}

impl std::fmt::Debug for Pyramid<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Pyramid({} x {})", self.size[0], self.size[1])
    }
}

fn halve(image: &Grey) -> Grey {
    let [width, height] = image.size().map(|side| side / 2);
    let mut pixels = vec![0; width * height];
    Simd::best().run(
        #[inline(always)]
        || {
            for (y, row) in pixels.chunks_exact_mut(width).enumerate() {
                let (above, below) = (image.row(2 * y).as_chunks().0, image.row(2 * y + 1).as_chunks().0);
                for ((pixel, &above), &below) in row.iter_mut().zip(above).zip(below) {
                    let (above, below) = (u16::from_le_bytes(above), u16::from_le_bytes(below));
                    *pixel = (((above & 255) + (above >> 8) + (below & 255) + (below >> 8) + 2) >> 2) as u8;
                }
            }
        },
    );
    Grey::new(width, height, pixels)
}
