//! A later film made from an earlier one, so that the change is known.

use fastrand::Rng;
use sella::analysis::Analyses;
use sella::correspond::Stop;
use sella::error::Result;
use sella::geometry::random::{gaussian, gaussian_point};
use sella::geometry::{Affine, Point};
use sella::imaging::{Grey, Pyramid, SpacingSource};
use sella::landmarks::catalog;
use sella::superimpose::{Base, Options, Pair, Superimposition, Visit};
use sella::tracing::{ImageInfo, Patient, from_tracing};

use crate::support::forms::Traced;

pub const JAW: [&str; 11] = ["B", "Pog", "Me", "Gn", "Go", "L1", "Li", "Pog'", "L1A", "L6", "L5"];

pub struct FollowUp {
    pub after: Traced,
    /// The mandible's movement, and where that leaves each landmark, in the earlier film's pixels.
    jaw: Affine,
    pub moved: Vec<Point>,
}

impl FollowUp {
    /// The mandible opens by 2 degrees and comes 5 mm forward; the whole head then turns by up to 8 degrees and shifts
    /// by up to 10 mm. The film gets another exposure and noise of its own. `before` must be upright and face right.
    pub fn of(before: &Traced, random: &mut Rng) -> Self {
        let (mm, film) = (1.0 / before.spacing.x(), &before.film);
        let at = |symbol| before.points[catalog::by_symbol(symbol).unwrap().number - 1];
        let jaw = Affine::similarity(1.0, 2f64.to_radians()).taking(at("Ar"), at("Ar") + Point::new(5.0, 0.0) * mm);
        let mut within = |limit: f64| (2.0 * random.f64() - 1.0) * limit;
        let shift = Point::new(within(7.0), within(7.0)) * mm;
        let head = Affine::similarity(1.0, within(8.0).to_radians()).taking(at("PNS"), at("PNS") + shift);
        let gamma = 1.5f64.powf(within(1.0));

        let pyramid = Pyramid::new(film);
        let [skull, mandible] =
            [head, jaw.then(&head)].map(|to| pyramid.warp(&to.inverse(), film.width(), film.height()));
        let [back, front] = [at("Go") * 0.6 + at("Ar") * 0.4, at("U1")].map(|end| head.apply(end));
        let tones: [f64; 256] = std::array::from_fn(|grey| 20.0 + 210.0 * (grey as f64 / 255.0).powf(gamma));
        let noise: Vec<_> = (0..4096).map(|_| gaussian(random) * 0.3 * mm + 0.5).collect();
        let film = Grey::from_fn(film.width(), film.height(), |x, y| {
            let part =
                if (front - back).cross(Point::new(x as f64, y as f64) - back) > 0.0 { &mandible } else { &skull };
            (tones[usize::from(part.at(x, y))] + noise[usize::from(random.u16(..) % 4096)]) as u8
        });
        let points = catalog::ALL.iter().zip(&before.points);
        let moved: Vec<_> =
            points.map(|(known, &p)| if JAW.contains(&known.symbol) { jaw.apply(p) } else { p }).collect();
        let points = moved.iter().map(|&point| head.apply(point)).collect();
        Self { after: Traced { film, points, spacing: before.spacing }, jaw, moved }
    }

    /// The transform's largest miss at any landmark in millimetres, and its miss of the turn in degrees.
    pub fn miss(&self, before: &Traced, result: &Superimposition) -> [f64; 2] {
        let held = if result.on == Base::Mandible { self.jaw.inverse() } else { Affine::IDENTITY };
        let found = Affine::from_rows(result.transform.matrix);
        let pairs = self.moved.iter().zip(&self.after.points).map(|(&p, &q)| (held.apply(p), found.apply(q), 1.0));
        let turn = Affine::fit_similarity(pairs.clone()).unwrap().radians().to_degrees().abs();
        [pairs.map(|(truth, found, _)| before.spacing.length(found - truth).0).fold(0.0, f64::max), turn]
    }
}

/// The film's tracing, with an error of this SD along each axis of each point.
pub fn visit(traced: &Traced, sd_mm: f64, random: &mut Rng) -> Visit {
    let Traced { film, points, spacing } = traced;
    let to_pixels = Affine::scaling(sd_mm / spacing.x(), sd_mm / spacing.y());
    let points: Vec<_> = points.iter().map(|&point| Some(point + to_pixels.apply(gaussian_point(random)))).collect();
    let image = ImageInfo {
        width: film.width(),
        height: film.height(),
        spacing_mm: Some(*spacing),
        spacing_source: Some(SpacingSource::Request),
        pixel_aspect: None,
    };
    Visit { detection: from_tracing(&points, image).unwrap(), patient: Patient::default() }
}

/// Matches only the images that a result on this base needs, or none without the films.
pub fn superimpose(
    visits: &[Visit; 2],
    films: Option<[&Grey; 2]>,
    on: Base,
    analyses: &Analyses,
) -> Result<Superimposition> {
    let mut pair = Pair::new(visits.each_ref(), Options { on, ..Options::default() })?;
    if let Some(films) = films {
        let needed = Base::STRUCTURAL.into_iter().filter(|base| [Base::CranialBase, on].contains(base));
        pair.match_images(films.map(Pyramid::new).each_ref(), &Vec::from_iter(needed), Stop::never())?;
    }
    pair.compare(analyses)
}
