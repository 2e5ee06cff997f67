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
    pub network: Option<NetworkPlan>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StagePlan {
    #[serde(flatten)]
    pub views: Views,
    pub trees: usize,
    pub patches: usize,
    pub shrinkage: f32,
    pub reach: f64,
    #[serde(default)]
    pub weight: f32,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NetworkPlan {
    #[serde(flatten)]
    pub views: Views,
    pub steps: usize,
    pub rate: f32,
    pub decay: f32,
    pub weight: f32,
}

/// How a stage's training patches are cut, and what they should score.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Views {
    pub cell_mm: f64,
    pub sigma_mm: f64,
    #[serde(default)]
    pub absent: f64,
    #[serde(default)]
    pub overlaid: f64,
    pub turn: f64,
    pub size: f64,
}

impl Plan {
    pub fn parse(text: &str) -> Result<Self> {
        let refuse = |cause: String| Error::new(Code::InvalidSettings, format!("the training plan is wrong: {cause}"));
        let plan: Self = toml::from_str(text).map_err(|cause| refuse(cause.to_string()))?;
        match plan.limits().into_iter().find(|(_, value, low, high)| !(low..=high).contains(&value)) {
            Some((name, value, low, high)) => Err(refuse(format!("{name} is {value}, but must be {low} to {high}"))),
            None => Ok(plan),
        }
    }

    pub fn all_views(&self) -> impl Iterator<Item = Views> {
        self.forests().map(|stage| stage.views).chain(self.network.map(|network| network.views))
    }

    fn forests(&self) -> impl Iterator<Item = &StagePlan> {
        [&self.head, &self.layout].into_iter().chain(&self.stages)
    }

    /// Each value with its name and bounds.
    fn limits(&self) -> Vec<(&'static str, f64, f64, f64)> {
        let Boosting { damping, questions, probes, single } = self.boosting;
        let mut limits = vec![
            ("trees_per_round", self.trees_per_round as f64, 1.0, 1e3),
            ("damping", damping.into(), 0.01, 1e3),
            ("questions", questions as f64, 1.0, 1e3),
            ("probes", probes as f64, 2.0, 200.0),
            ("single", single, 0.0, 1.0),
            ("the head's cell_mm", self.head.views.cell_mm, 2.0, 20.0),
            ("the number of stages", self.stages.len() as f64, 1.0, 8.0),
        ];
        for stage in self.forests() {
            limits.extend([
                ("trees", stage.trees as f64, 1.0, 1e4),
                ("patches", stage.patches as f64, 10.0, 5e4),
                ("shrinkage", stage.shrinkage.into(), 0.01, 0.5),
                ("reach", stage.reach, 1.0, 20.0),
            ]);
        }
        for views in self.all_views() {
            limits.extend([
                ("cell_mm", views.cell_mm, 0.1, 20.0),
                ("sigma_mm", views.sigma_mm, views.cell_mm / 4.0, views.cell_mm * 4.0),
                ("absent", views.absent, 0.0, 0.9),
                ("overlaid", views.overlaid, 0.0, 1.0),
                ("turn", views.turn, 0.0, 1.0),
                ("size", views.size, 0.0, 0.5),
            ]);
        }
        limits.extend(self.stages.iter().map(|stage| ("weight", stage.weight.into(), 0.01, 10.0)));
        if let Some(network) = self.network {
            limits.extend([
                ("steps", network.steps as f64, 1.0, 1e6),
                ("rate", network.rate.into(), 1e-5, 0.02),
                ("decay", network.decay.into(), 0.0, 1.0),
                ("weight", network.weight.into(), 0.01, 10.0),
                ("the network's absent", network.views.absent, 0.0, 0.0),
            ]);
        }
        limits
    }
}

impl Default for Plan {
    fn default() -> Self {
        Self::parse(include_str!("../../config/training.toml")).expect("the built-in plan is valid")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelt_or_impossible_value_is_refused_by_name() {
        for (right, wrong, cause) in [
            ("\noverlaid =", "\noverlayed =", "overlayed"),
            ("\nsteps =", "\ntrees = 1\nsteps =", "trees"),
            ("\nrate = ", "\nrate = 1", "rate is"),
            ("\nturn = ", "\nturn = 5", "turn is"),
        ] {
            let text = include_str!("../../config/training.toml").replace(right, wrong);
            assert!(Plan::parse(&text).unwrap_err().detail.contains(cause), "{wrong}");
        }
    }
}
