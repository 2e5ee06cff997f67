//! How the training films frame the head. The methods seek each landmark only where those films have it.

use serde::{Deserialize, Serialize};

use super::integral::IntegralImage;
use crate::detect::Head;
use crate::geometry::{Affine, Point};
use crate::imaging::Pyramid;

/// A head is moved if it is more standard deviations than this from the training films' in any measure. The
/// methods search to 4 of them, and a landmark strays further than the head does.
const MOST_SDS: f64 = 2.5;
/// The least standard deviation that is assumed for each measure: x, y, the log of the size, and the tilt.
const LEAST_SDS: [f64; 4] = [2.0, 2.0, 0.03, 0.03];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Framing {
    /// The training films' mean width and height, which are an integral image's.
    size_mm: Point,
    /// The mean and the standard deviation of each measure.
    usual: [(f64, f64); 4],
}

/// A film, a pixel's height over its width, and the head in it.
#[derive(Clone, Copy)]
pub struct Framed<'a> {
    pub film: &'a Pyramid<'a>,
    pub aspect: f64,
    pub head: Head,
}

impl Framing {
    pub fn learn(size_mm: Point, films: &[Framed]) -> Self {
        let blank = Self { size_mm, usual: Default::default() };
        let all: Vec<_> = films.iter().map(|film| blank.measures(film)).collect();
        let mean = |value: &dyn Fn(&[f64; 4]) -> f64| all.iter().map(value).sum::<f64>() / all.len() as f64;
        let usual = std::array::from_fn(|index| {
            let centre = mean(&|own| own[index]);
            (centre, mean(&|own| (own[index] - centre).powi(2)).sqrt().max(LEAST_SDS[index]))
        });
        Self { size_mm, usual }
    }

    pub fn is_sound(&self) -> bool {
        [self.size_mm.x, self.size_mm.y].iter().all(|side| (50.0..=600.0).contains(side))
            && self.usual.iter().all(|(mean, sd)| mean.is_finite() && sd.is_finite())
    }

    /// The integral image of the film as it lies, and the way from its coordinates to the film's pixels.
    pub fn as_it_lies(&self, film: &Pyramid, aspect: f64) -> (IntegralImage, Affine) {
        let to_film = self.to_film(film, aspect);
        (IntegralImage::new(film, &to_film, self.size_mm, false), to_film)
    }

    /// Like [`Self::as_it_lies`] for a film that is framed like the training films. The head of any other is brought to
    /// their mean place, size and tilt, facing right and with bone bright.
    pub fn integral_image(&self, framed: &Framed) -> (IntegralImage, Affine) {
        let is_usual = |(measure, (mean, sd)): (f64, (f64, f64))| (measure - mean).abs() <= MOST_SDS * sd;
        if Self::pose_fault(&framed.head).is_none() && self.measures(framed).into_iter().zip(self.usual).all(is_usual) {
            return self.as_it_lies(framed.film, framed.aspect);
        }
        let [x, y, log_size, tilt] = self.usual.map(|(mean, _)| mean);
        let usual = Affine::similarity(log_size.exp(), tilt).taking(Point::default(), Point::new(x, y));
        let to_film = usual.inverse().then(&framed.head.frame);
        (IntegralImage::new(framed.film, &to_film, self.size_mm, framed.head.negative), to_film)
    }

    /// How a head is not upright, facing right, with bone bright.
    pub fn pose_fault(head: &Head) -> Option<&'static str> {
        let turned = head.turn().abs() > std::f64::consts::FRAC_PI_4;
        let faults =
            [(turned, "the film is turned"), (head.mirrored(), "the head faces left"), (head.negative, "bone is dark")];
        faults.into_iter().find_map(|(holds, words)| holds.then_some(words))
    }

    /// The film is scaled to the integral image's height, so its spacing need not be known.
    fn to_film(&self, film: &Pyramid, aspect: f64) -> Affine {
        let [width, height] = film.size().map(|side| side as f64);
        let per_mm = height / self.size_mm.y;
        let middle = Point::new(width - 1.0, height - 1.0) / 2.0;
        Affine::scaling(per_mm * aspect, per_mm).taking(self.size_mm / 2.0, middle)
    }

    fn measures(&self, Framed { film, aspect, head }: &Framed) -> [f64; 4] {
        let frame = head.frame.then(&self.to_film(film, *aspect).inverse());
        [frame.shift.x, frame.shift.y, frame.scale().ln(), frame.radians()]
    }
}
