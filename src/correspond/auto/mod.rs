//! The default method: a search over the whole of two small images, then rounds of patch correlation and robust
//! fitting at rising resolution.

mod level;
mod refine;
mod resolutions;
mod search;

pub use level::{Evidence, Level, View};

use self::refine::{Round, agreeing, refit};
use self::resolutions::Resolutions;
use self::search::{Effort, similarities};
use super::warp::{Freedom, Warp};
use super::{Found, Stop};
use crate::error::{Code, Error, Result};
use crate::geometry::Point;
use crate::imaging::Grey;

pub fn align(reference: &Grey, moving: &Grey, stop: Stop) -> Result<Alignment> {
    let candidates = Resolutions::candidates(reference, moving);
    let mut levels: Vec<Level> = candidates.iter().map(|resolutions| resolutions.level(0)).collect();
    let Some((index, mut fit)) = first_fit(&levels, stop)? else {
        return Err(Error::new(
            Code::NoMatch,
            "no alignment fits the structure of both images: check that they show the same anatomy of one patient, \
             overlap, are not blank or mirrored, and differ by less than about 35 degrees of turn and 20% of scale",
        ));
    };
    let resolutions = &candidates[index];
    let mut level = levels.swap_remove(index);
    let agreement = fit.agreement();
    for index in 1..resolutions.levels() {
        stop.check()?;
        let finer = resolutions.level(index);
        match Fit::after(&finer, &fit.warp, FINE) {
            Some(better) if better.agreement() > 0.4 * fit.agreement() => (level, fit) = (finer, better),
            // Noise or blur has left too little detail at this level.
            _ => break,
        }
    }
    Ok(Alignment { warp: fit.warp, agreement, support: fit.support, level })
}

/// A warp that enough of the images' patches agree with.
pub struct Alignment {
    pub warp: Warp,
    /// The share of the patches in the overlap, at the coarsest level, that were found where the warp puts them.
    pub agreement: f64,
    /// Where the agreeing patches of the finest level are on the reference.
    pub support: Vec<Point>,
    level: Level,
}

impl Alignment {
    /// The warp's image of a point, unless the point's own surroundings have clearly moved otherwise.
    pub fn find(&self, point: Point) -> Found {
        match self.level.probe(&self.warp, point) {
            (here, Some((at, peak))) if peak.correlation > (here + 0.3).max(0.85) && is_round(peak.sharpness) => {
                Found { at, score: peak.correlation }
            }
            (here, _) => Found { at: self.warp.apply(point), score: here },
        }
    }

    /// Whether a point of the reference's picture lands on the blank surround of the moving one.
    pub fn hides(&self, point: Point, found: Point) -> bool {
        let reference = &self.level.reference;
        let moving = &self.level.moving;
        // Wider than the rim that the detail leaves out.
        let around = moving.detail.around(moving.to_full.inverse().apply(found), 6);
        reference.detail.value(reference.to_full.inverse().apply(point)) != 0.0
            && around.values.iter().all(|&v| v == 0.0)
    }
}

/// Whether a peak is sharp in every direction, unlike that of a straight edge.
fn is_round([xx, xy, yy]: [f64; 3]) -> bool {
    xx * yy - xy * xy > 0.15 * (xx + yy).powi(2)
}

/// Most pairs are nearly upright and overlap well, so the search starts cheap.
const EFFORTS: [Effort; 2] =
    [Effort { turns: 2, patches: 150, places: 768 }, Effort { turns: 3, patches: 700, places: 6000 }];

const FREEDOM: Freedom = Freedom { quadratic: 0.02, cubic: 0.01, spline: 0.004 };
const POLYNOMIAL: Round = Round { radius: 7, grid: 0, freedom: FREEDOM, tolerances: &[3.0, 2.0, 1.5, 1.0] };
const ELASTIC: Round = Round { radius: 7, grid: 7, freedom: FREEDOM, tolerances: &[1.5, 1.0, 0.7] };
const FINE: Round = Round { radius: 4, ..ELASTIC };

/// Unrelated images from one machine share its frame, labels and holders, which bring a strength of up to about zero.
const CREDIBLE: f64 = 0.1;
/// No other start could do much better.
const CERTAIN: f64 = 0.25;

/// The strongest credible fit at any of the coarsest levels, and the index of that level.
fn first_fit(levels: &[Level], stop: Stop) -> Result<Option<(usize, Fit)>> {
    let mut best = None;
    let mut strongest = CREDIBLE;
    for effort in EFFORTS {
        for (index, level) in levels.iter().enumerate() {
            stop.check()?;
            for start in similarities(&level.reference.detail, &level.moving.detail, effort) {
                let start = level.reference.to_full.inverse().then(&start).then(&level.moving.to_full);
                if let Some(fit) = Fit::grown(level, start.into()).filter(|fit| fit.strength() > strongest) {
                    (strongest, best) = (fit.strength(), Some((index, fit)));
                }
                if strongest >= CERTAIN {
                    return Ok(best);
                }
            }
        }
    }
    Ok(best)
}

struct Fit {
    warp: Warp,
    support: Vec<Point>,
    compared: usize,
}

impl Fit {
    fn after(level: &Level, warp: &Warp, round: Round) -> Option<Self> {
        let evidence = level.compare(warp, round.radius);
        let warp = refit(&evidence, warp, round)?;
        let support = agreeing(&evidence, &warp).map(|tie| tie.from).collect();
        Some(Self { warp, support, compared: evidence.compared })
    }

    /// A start may hold in one part of the overlap only; each round carries it further.
    fn grown(level: &Level, start: Warp) -> Option<Self> {
        let mut fit = Self::after(level, &start, POLYNOMIAL).filter(|fit| fit.agreement() > 0.1)?;
        for _ in 0..3 {
            let before = fit.support.len();
            if fit.agreement() > 0.8 {
                // Little is left to find far from the fit, and a short slide costs half as much.
                return Self::after(level, &fit.warp, FINE);
            }
            fit = Self::after(level, &fit.warp, POLYNOMIAL)?;
            if fit.support.len() * 10 < before * 11 {
                break;
            }
        }
        Self::after(level, &fit.warp, ELASTIC)
    }

    fn agreement(&self) -> f64 {
        self.support.len() as f64 / self.compared as f64
    }

    /// The agreement, less what the best of many starts reaches by chance, which is much if the patches are few.
    fn strength(&self) -> f64 {
        self.agreement() - 4.0 / (self.compared as f64).sqrt()
    }
}
