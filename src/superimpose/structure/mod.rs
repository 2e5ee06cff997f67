//! Aligning two films on the image of one region. The landmarks say only where to look: a search over turns and
//! shifts gives a few starts, and from each, small patches are placed one by one and vote for a transform.

mod search;
mod strips;
mod vote;

use self::strips::Strips;
use self::vote::Vote;
use super::{Base, UprightTracing};
use crate::correspond::Stop;
use crate::error::{Code, Error, Result};
use crate::geometry::Affine;
use crate::imaging::{MAX_DISAGREEMENT, Pyramid};

/// A rigid alignment that the images bear out.
#[derive(Clone, Debug)]
pub struct Fit {
    /// From the later film's frame to the earlier one's.
    pub to_before: Affine,
    /// `to_before`, moved by one SD of each independent part of its error.
    pub variants: [Affine; 4],
    /// The share of the region's patches that lie where the fit puts them.
    pub agreement: f64,
    /// The structure's size on the later film over that on the earlier. Measured as a check, and never applied.
    pub scale: f64,
    pub scale_sd: f64,
    /// At the middle of the region.
    pub sd_mm: f64,
    pub sd_deg: f64,
}

/// The least [`Vote::strength`]. Only two patients who look much alike come near it.
const CREDIBLE: f64 = 0.15;
/// The least agreement of the finer patches. Two patients may share outlines, but hardly the texture within them.
const CREDIBLE_FINE: f64 = 0.3;
/// A turn of this much about the cranial base moves the chin by a millimetre.
const MAX_SD_DEG: f64 = 0.5;

/// Why two images give no fit.
#[derive(Clone, Copy, Debug)]
pub enum Mismatch {
    Unlike,
    TwoWays,
    /// With [`Fit::scale`].
    Scaled(f64),
    Vague,
}

impl Mismatch {
    pub fn error(self, base: Base) -> Error {
        let [back, front] = base.ends();
        let cause = match self {
            Self::Unlike => format!(
                "doesn't match between the films: check both spacings, {back} and {front}, and that the films are one \
                 patient's; or use S-N"
            ),
            Self::TwoWays => "fits in two ways, as if a part of it had moved: superimpose on something else".into(),
            Self::Scaled(scale) => format!(
                "is {:.1}% of its earlier size on the later film: bone doesn't stretch, so check both spacings",
                100.0 * scale
            ),
            Self::Vague => "has too little in common to fix the turn: use sharper films, or S-N".into(),
        };
        Error::new(Code::NotComparable, format!("the image of {} {cause}", base.words()))
    }
}

/// The same whichever film is called the earlier. The region is cut from the film on which it is smaller, and so lies
/// within both bones; if that gives no fit, from the other.
pub fn fit(
    base: Base,
    films: [&Pyramid; 2],
    tracings: &[UprightTracing; 2],
    stop: Stop,
) -> Result<Result<Fit, Mismatch>> {
    let [first, second] = [tracings[0].line(base)?, tracings[1].line(base)?].map(|[back, front]| back.distance(front));
    // Any rule that doesn't depend on the films' order will do for a tie.
    let reduced = |film: usize| films[film].level_for(8.0).0.pixels();
    let order = first.total_cmp(&second).then_with(|| reduced(0).cmp(reduced(1)));
    let cut_from = |later: bool| {
        if !later {
            return one_way(base, films, tracings.each_ref(), stop);
        }
        Ok(match one_way(base, [films[1], films[0]], [&tracings[1], &tracings[0]], stop)? {
            Ok(fit) => {
                let variants = fit.variants.map(|variant| variant.inverse());
                Ok(Fit { to_before: fit.to_before.inverse(), variants, scale: 1.0 / fit.scale, ..fit })
            }
            Err(Mismatch::Scaled(scale)) => Err(Mismatch::Scaled(1.0 / scale)),
            Err(other) => Err(other),
        })
    };
    match cut_from(order.is_gt())? {
        // A rival fit or a wrong scale is evidence, which a second try must not overrule.
        Err(Mismatch::Unlike) => cut_from(order.is_le()),
        Err(Mismatch::Vague) => Ok(cut_from(order.is_le())?.map_err(|_| Mismatch::Vague)),
        outcome => Ok(outcome),
    }
}

fn one_way(
    base: Base,
    films: [&Pyramid; 2],
    tracings: [&UprightTracing; 2],
    stop: Stop,
) -> Result<Result<Fit, Mismatch>> {
    let strips = Strips::cut(base, films, tracings)?;
    let Some(Match { best, finer, others }) = best_match(&strips, stop)? else { return Ok(Err(Mismatch::Unlike)) };
    if others.iter().any(|other| other.rivals(&best)) {
        return Ok(Err(Mismatch::TwoWays));
    }
    let agreement = best.agreement();
    let vote = if finer.sd_deg() < best.sd_deg() { finer } else { best };
    let scale = vote.transform.scale();
    if scale.ln().abs() > MAX_DISAGREEMENT {
        return Ok(Err(Mismatch::Scaled(scale)));
    }
    if vote.sd_deg() > MAX_SD_DEG {
        return Ok(Err(Mismatch::Vague));
    }
    let to_before = |rigid: Affine| strips.axes[1].inverse().then(&rigid.inverse()).then(&strips.axes[0]);
    Ok(Ok(Fit {
        to_before: to_before(vote.rigid()),
        variants: vote.variants().map(to_before),
        agreement,
        scale,
        scale_sd: vote.scale_sd(),
        sd_mm: vote.sd_mm(),
        sd_deg: vote.sd_deg(),
    }))
}

struct Match {
    best: Vote,
    /// The best one again, by smaller patches.
    finer: Vote,
    others: Vec<Vote>,
}

/// `None` if no match is credible.
fn best_match(strips: &Strips, stop: Stop) -> Result<Option<Match>> {
    let mut votes = Vec::new();
    for negative in [false, true] {
        stop.check()?;
        let starts = search::starts(strips, negative);
        let level = strips.level(2, negative);
        votes.extend(starts.into_iter().filter_map(|start| Some((Vote::settled(&level, start)?, negative))));
        // Then the other polarity has no chance.
        if votes.iter().any(|(vote, _)| vote.agreement() > 0.6) {
            break;
        }
    }
    votes.sort_by(|a, b| a.0.strength().total_cmp(&b.0.strength()));
    let credible = votes.pop().filter(|(vote, _)| vote.strength() >= CREDIBLE).and_then(|(best, negative)| {
        let finer = Vote::settled(&strips.level(1, negative), best.transform)?;
        (finer.agreement() >= CREDIBLE_FINE).then_some((best, finer))
    });
    Ok(credible.map(|(best, finer)| Match { best, finer, others: votes.into_iter().map(|(vote, _)| vote).collect() }))
}
