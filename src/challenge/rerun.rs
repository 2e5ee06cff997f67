//! A challenge among models, held with no server: its boards, its timings, and what each shape model is worth.

use jiff::Timestamp;
use serde::Serialize;

use super::board::{self, Board};
use super::{Phase, Rules, Tally};
use crate::challenge::trial::Trial;
use crate::error::{Error, Result};
use crate::geometry::round;
use crate::landmarks::LandmarkSet;
use crate::score::{Figures, Missing, ScoreOptions, Truth};
use crate::store::challenges::scores::Counted;

#[derive(Serialize)]
pub struct Rerun {
    pub methods: Vec<Entrant>,
    /// The first is against the truth, and any others against single raters.
    pub boards: Vec<Standings>,
}

#[derive(Serialize)]
pub struct Entrant {
    pub method: String,
    pub version: String,
    pub model_bytes: u64,
    /// Null for a model that was trained elsewhere.
    pub training_seconds: Option<f64>,
    pub milliseconds_a_film: f64,
    pub refused_films: usize,
    /// Test films that it was trained on.
    pub seen_films: usize,
}

#[derive(Serialize)]
pub struct Standings {
    pub truth: String,
    #[serde(flatten)]
    pub board: Board,
    pub shape_models: Vec<ShapeModel>,
}

#[derive(Serialize)]
pub struct ShapeModel {
    pub method: String,
    pub with: Figures,
    pub without: Figures,
}

impl Entrant {
    pub fn new(method: &str, version: &str, model_bytes: u64, training_seconds: Option<f64>, trial: &Trial) -> Self {
        Self {
            method: method.into(),
            version: version.into(),
            model_bytes,
            training_seconds,
            milliseconds_a_film: round(trial.milliseconds, 1),
            refused_films: trial.refusals.len(),
            seen_films: trial.seen_films,
        }
    }
}

impl Standings {
    /// Ranks the methods as a server would, under a phase's default rules. A refused film's points count as misses.
    pub fn new(name: &str, truth: &Truth, trials: &[(String, Trial)]) -> Result<Self> {
        let options = ScoreOptions { missing: Missing::Miss, ignore_extra: true, ..Default::default() };
        let errors = |found: &LandmarkSet| Ok::<_, Error>(truth.compare(found.clone(), &options)?.errors());
        let phase = Phase {
            id: String::new(),
            challenge: "rerun".into(),
            slug: "test".into(),
            rules: Rules::default(),
            images: truth.set().images.len(),
            landmarks: truth.set().labels.clone(),
            edition: 0,
            revision: 0,
        };
        let mut counted = Vec::new();
        let mut shape_models = Vec::new();
        let metric = phase.rules.metric;
        let created_at = Timestamp::now().as_millisecond();
        for (method, trial) in trials {
            let with = errors(&trial.found)?;
            let row = Tally::row(&with, &phase, String::new())?;
            let ranked = row.metrics.into_iter().filter(|own| own.name == metric.to_string());
            let shares = ranked.flat_map(|own| own.shares).collect();
            counted.push(Counted { team: method.clone(), created_at, tally: row.tally, shares });
            if let Some(without) = &trial.without_shape {
                let [with, without] = [with, errors(without)?].map(|own| Figures::new(own.all(), &options.limits_mm));
                shape_models.push(ShapeModel { method: method.clone(), with, without });
            }
        }
        let entries = board::rank(std::slice::from_ref(&phase), vec![counted])?.into();
        let Phase { challenge, slug, images, .. } = phase;
        let board = Board { challenge, phases: vec![slug], images, metric, rescoring: 0, entries, unranked: [].into() };
        Ok(Self { truth: name.into(), board, shape_models })
    }
}
