//! Ranking resamples every team's errors, so each board is kept until one of its phases changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use tokio::sync::Mutex;

use crate::api::App;
use crate::challenge::Phase;
use crate::challenge::board::{self, Board, Entry, Unranked};
use crate::error::Result;
use crate::store::challenges::scores;

pub async fn board(app: &App, phases: &[Phase]) -> Result<Board> {
    let metric = board::ranking(phases)?;
    let mut rescoring = 0;
    for phase in phases {
        rescoring += scores::rescoring(&app.store, &phase.id).await? as usize;
    }
    // Half-way through rescoring, the ranks would be false, and would show files that never led for their team.
    let Cached { entries, unranked, .. } = if rescoring > 0 { Cached::default() } else { ranked(app, phases).await? };
    Ok(Board {
        challenge: phases[0].challenge.clone(),
        phases: phases.iter().map(|phase| phase.slug.clone()).collect(),
        images: phases.iter().map(|phase| phase.images).sum(),
        metric,
        rescoring,
        entries,
        unranked,
    })
}

#[derive(Clone, Default)]
struct Cached {
    revisions: Vec<i64>,
    entries: Arc<[Entry]>,
    unranked: Arc<[Unranked]>,
}

async fn ranked(app: &App, phases: &[Phase]) -> Result<Cached> {
    /// By the ids of a board's phases.
    static BOARDS: Mutex<BTreeMap<Vec<String>, Arc<Mutex<Cached>>>> = Mutex::const_new(BTreeMap::new());
    let (ids, revisions): (_, Vec<_>) = phases.iter().map(|phase| (phase.id.clone(), phase.revision)).unzip();
    let slot = BOARDS.lock().await.entry(ids).or_default().clone();
    // Held while ranking, so that a crowd of readers costs one ranking.
    let mut cached = slot.lock().await;
    if cached.revisions != revisions {
        let counted = board::counted(&app.store, phases).await?;
        let unranked = board::unranked(phases, &counted).into();
        let phases = phases.to_vec();
        let entries = app.interactive.run(move || board::rank(&phases, counted)).await?.into();
        *cached = Cached { revisions, entries, unranked };
    }
    Ok(cached.clone())
}
