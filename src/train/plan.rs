use serde::Deserialize;

use crate::error::{Code, Error, Result};
use crate::forest::Boosting;

/// How a detector is grown; `config/training.toml` explains each value.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    pub trees_per_round: usize,
    pub boosting: Boosting,
    pub head: StagePlan,
    pub layout: StagePlan,
    pub stages: Vec<StagePlan>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StagePlan {
    pub cell_mm: f64,
    pub trees: usize,
    pub patches: usize,
    pub shrinkage: f32,
    pub sigma_mm: f64,
    pub reach: f64,
    #[serde(default)]
    pub absent: f64,
    #[serde(default)]
    pub overlaid: f64,
    pub turn: f64,
    pub size: f64,
    #[serde(default)]
    pub weight: f32,
    pub network: Option<NetworkPlan>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NetworkPlan {
    pub steps: usize,
    pub rate: f32,
    pub decay: f32,
    pub sigma_mm: f64,
    pub weight: f32,
}

impl Plan {
    pub fn parse(text: &str) -> Result<Self> {
        let refuse = |cause: String| Error::new(Code::InvalidSettings, format!("the training plan is wrong: {cause}"));
        let plan: Self = toml::from_str(text).map_err(|cause| refuse(cause.to_string()))?;
        let Boosting { damping, questions, probes, single } = plan.boosting;
        let mut limits = vec![
            ("trees_per_round", plan.trees_per_round as f64, 1.0, 1e3),
            ("damping", damping.into(), 0.01, 1e3),
            ("questions", questions as f64, 1.0, 1e3),
            ("probes", probes as f64, 2.0, 200.0),
            ("single", single, 0.0, 1.0),
            ("the head's cell_mm", plan.head.cell_mm, 2.0, 20.0),
            ("the number of stages", plan.stages.len() as f64, 1.0, 8.0),
        ];
        for stage in [&plan.head, &plan.layout].into_iter().chain(&plan.stages) {
            limits.extend([
                ("cell_mm", stage.cell_mm, 0.1, 20.0),
                ("trees", stage.trees as f64, 1.0, 1e4),
                ("patches", stage.patches as f64, 10.0, 5e4),
                ("shrinkage", stage.shrinkage.into(), 0.01, 0.5),
                ("sigma_mm", stage.sigma_mm, stage.cell_mm / 4.0, stage.cell_mm * 4.0),
                ("reach", stage.reach, 1.0, 20.0),
                ("absent", stage.absent, 0.0, 0.9),
                ("overlaid", stage.overlaid, 0.0, 1.0),
                ("turn", stage.turn, 0.0, 1.0),
                ("size", stage.size, 0.0, 0.5),
            ]);
            if let Some(network) = stage.network {
                limits.extend([
                    ("a network's steps", network.steps as f64, 1.0, 1e6),
                    ("a network's rate", network.rate.into(), 1e-5, 0.02),
                    ("a network's decay", network.decay.into(), 0.01, 1.0),
                    ("a network's sigma_mm", network.sigma_mm, stage.cell_mm / 4.0, stage.cell_mm * 4.0),
                    ("a network's weight", network.weight.into(), 0.01, 10.0),
                ]);
            }
        }
        if [&plan.head, &plan.layout].into_iter().chain(plan.stages.first()).any(|stage| stage.network.is_some()) {
            return Err(refuse("only a stage after the first can have a network".into()));
        }
        limits.extend(plan.stages.iter().map(|stage| ("weight", stage.weight.into(), 0.01, 10.0)));
        match limits.into_iter().find(|(_, value, low, high)| !(low..=high).contains(&value)) {
            Some((name, value, low, high)) => Err(refuse(format!("{name} is {value}, but must be {low} to {high}"))),
            None => Ok(plan),
        }
    }
}

impl Default for Plan {
    fn default() -> Self {
        Self::parse(include_str!("../../config/training.toml")).expect("the built-in plan is valid")
    }
}
