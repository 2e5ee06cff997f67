//! From each team's counted submissions to its rank, and how sure that is.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexSet;
use rayon::prelude::*;

use super::{Entry, LandmarkFigure, Unranked, ranking};
use crate::challenge::{Phase, Ranking, Tally};
use crate::error::{Error, Result};
use crate::stats::{Bootstrap, Share, paired_p_value};
use crate::store::challenges::scores::Counted;
use crate::store::json::from_json;
use crate::store::time;

const SIGNIFICANCE: f64 = 0.05;
/// Fixed, so that asking again gives nothing new.
const SEED: u64 = 0;

/// Takes what [`super::counted`] gives. A team needs a submission in every phase.
pub fn rank(phases: &[Phase], counted: Vec<Vec<Counted>>) -> Result<Vec<Entry>> {
    let ranking = ranking(phases)?;
    let mut by_team: HashMap<String, Vec<Counted>> = HashMap::new();
    for submission in counted.into_iter().flatten() {
        by_team.entry(submission.team.clone()).or_default().push(submission);
    }
    let complete: Vec<_> = by_team.into_values().filter(|parts| parts.len() == phases.len()).collect();
    let mut teams = complete.par_iter().map(|parts| Standing::pool(parts, ranking)).collect::<Result<Vec<_>>>()?;
    teams.sort_by(|a, b| (a.cost, a.submitted_at, &a.team).cmp(&(b.cost, b.submitted_at, &b.team)));

    // Resampled figures are rounded too, and equal figures always tie. Otherwise the board would tell which of two
    // near-equal files is closer to the truth.
    let shares: Vec<_> = teams.iter().map(|team| &team.shares).collect();
    let bootstrap = Bootstrap::new(&shares, Bootstrap::RESAMPLES, SEED);
    let intervals = bootstrap.map_means(|mean| ranking.cost(mean) as f64).rank_intervals(true);
    let alike = |a: &Standing, b: &Standing| {
        a.cost == b.cost || paired_p_value(&a.shares, &b.shares, Bootstrap::RESAMPLES, SEED) >= SIGNIFICANCE
    };

    let shown = phases.iter().all(|phase| phase.rules.per_landmark);
    let landmarks: IndexSet<_> = phases.iter().filter(|_| shown).flat_map(|phase| &phase.landmarks).collect();
    let entry = |(place, (team, [best, worst])): (usize, (&Standing, [usize; 2]))| {
        let rank = teams.partition_point(|other| other.cost < team.cost) + 1;
        let landmark =
            |&symbol: &&String| LandmarkFigure { symbol: symbol.clone(), mre_mm: team.tally.landmark_mre(symbol) };
        Entry {
            rank,
            team: team.team.clone(),
            figures: team.tally.figures(),
            rank_interval: (team.shares.len() > 1).then_some([best.min(rank), worst.max(rank)]),
            tied_with_next: teams.get(place + 1).is_some_and(|next| alike(team, next)),
            submitted_at: time(team.submitted_at),
            per_landmark: landmarks.iter().map(landmark).collect(),
        }
    };
    Ok(teams.par_iter().zip(intervals).enumerate().map(entry).collect())
}

/// The teams that [`rank`] leaves out, by name.
pub fn unranked(phases: &[Phase], counted: &[Vec<Counted>]) -> Vec<Unranked> {
    let ranked: Vec<BTreeSet<_>> = counted.iter().map(|own| own.iter().map(|own| &own.team).collect()).collect();
    let unranked = |&team: &&String| {
        let missed = phases.iter().zip(&ranked).filter(|(_, teams)| !teams.contains(team));
        let missing: Vec<_> = missed.map(|(phase, _)| phase.slug.clone()).collect();
        (!missing.is_empty()).then(|| Unranked { team: team.clone(), missing })
    };
    BTreeSet::from_iter(ranked.iter().flatten().copied()).iter().filter_map(unranked).collect()
}

struct Standing {
    team: String,
    submitted_at: i64,
    tally: Tally,
    /// Of the ranking metric, on the images of every phase.
    shares: Vec<Share>,
    cost: i64,
}

impl Standing {
    fn pool(parts: &[Counted], ranking: Ranking) -> Result<Self> {
        let mut tally: Tally = from_json(&parts[0].tally)?;
        for part in &parts[1..] {
            tally.add(from_json(&part.tally)?);
        }
        let shares = parts.iter().map(|part| postcard::from_bytes::<Vec<Share>>(&part.shares));
        let shares = shares.collect::<Result<Vec<_>, _>>().map_err(Error::internal)?.concat();
        let submitted_at = parts.iter().map(|part| part.created_at).max().unwrap_or_default();
        let cost = ranking.cost(Share::total(&shares).mean());
        Ok(Self { team: parts[0].team.clone(), submitted_at, tally, shares, cost })
    }
}
