//! What the organiser decides for a phase.

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Ranking;
use super::text::{self, invalid};
use crate::error::Result;
use crate::score::{Limits, Metric};
use crate::store::{self, text_enum};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[schema(as = PhaseRules)]
pub struct Rules {
    pub title: Option<String>,
    pub description: Option<String>,
    /// Where the images are. Only the admitted teams are told, once the phase has opened.
    pub images_url: Option<String>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub opens_at: Option<Timestamp>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub closes_at: Option<Timestamp>,
    /// Submissions for each team in a day of UTC. Null is no limit.
    pub daily_limit: Option<u32>,
    /// Submissions for each team in all. Null is no limit.
    pub total_limit: Option<u32>,
    pub board: Visibility,
    /// What the board ranks by: `mre_mm`, or a rate such as `sdr_2.0`.
    #[schema(value_type = String)]
    pub metric: Ranking,
    pub counts: Counts,
    /// The limits of the success detection rate.
    #[schema(value_type = Vec<f64>)]
    pub limits_mm: Limits,
    /// Whether the board gives each landmark's MRE.
    pub per_landmark: bool,
    /// The only teams that are admitted; null admits all. Only the organiser is told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub teams: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = BoardVisibility)]
pub enum Visibility {
    Public,
    Hidden,
}

/// Which of a team's scored submissions is ranked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = CountedSubmission)]
pub enum Counts {
    Best,
    Latest,
}

/// Rules by name, with their new values as a form spells them. `none` clears one.
pub type Changes = Vec<(&'static str, String)>;

impl Default for Rules {
    fn default() -> Self {
        Self {
            title: None,
            description: None,
            images_url: None,
            opens_at: None,
            closes_at: None,
            daily_limit: Some(5),
            total_limit: Some(100),
            board: Visibility::Public,
            metric: Ranking(Metric::Mre),
            counts: Counts::Best,
            limits_mm: Limits::default(),
            per_landmark: true,
            teams: None,
        }
    }
}

impl Rules {
    pub const NAMES: [&str; 13] = [
        "title",
        "description",
        "images_url",
        "opens_at",
        "closes_at",
        "daily_limit",
        "total_limit",
        "board",
        "metric",
        "counts",
        "limits_mm",
        "per_landmark",
        "teams",
    ];

    pub fn changed(mut self, changes: &Changes) -> Result<Self> {
        for (name, value) in changes {
            self.set(name, value.trim()).map_err(|error| error.about(name))?;
        }
        if self.opens_at.zip(self.closes_at).is_some_and(|(opens, closes)| closes <= opens) {
            return Err(invalid("closes_at: give a time after opens_at"));
        }
        if !Ranking::all(&self.limits_mm).any(|metric| metric == self.metric) {
            let known: Vec<_> = Ranking::all(&self.limits_mm).map(String::from).collect();
            return Err(invalid(format!("metric: give one of {}, or change limits_mm", known.join(", "))));
        }
        Ok(self)
    }

    pub fn admits(&self, team: &str) -> bool {
        self.teams.as_ref().is_none_or(|teams| teams.iter().any(|name| name == team))
    }

    fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let given = Some(value).filter(|value| !value.eq_ignore_ascii_case("none"));
        match name {
            "title" => self.title = given.map(text::title).transpose()?,
            "description" => self.description = given.map(text::description).transpose()?,
            "images_url" => self.images_url = given.map(|url| text::line(url, 1000)).transpose()?,
            "opens_at" => self.opens_at = given.map(time).transpose()?,
            "closes_at" => self.closes_at = given.map(time).transpose()?,
            "daily_limit" => self.daily_limit = given.map(limit).transpose()?,
            "total_limit" => self.total_limit = given.map(limit).transpose()?,
            "board" => self.board = choice(value, "public or hidden")?,
            "metric" => self.metric = value.parse()?,
            "counts" => self.counts = choice(value, "best or latest")?,
            "limits_mm" => self.limits_mm = value.parse()?,
            "per_landmark" => self.per_landmark = value.parse().map_err(|_| invalid("give true or false"))?,
            "teams" => self.teams = given.map(names),
            _ => return Err(invalid("there is no such rule")),
        }
        Ok(())
    }
}

/// A time with no offset is refused: a deadline must mean the same to everyone.
fn time(text: &str) -> Result<Timestamp> {
    if text.eq_ignore_ascii_case("now") {
        return Ok(store::time(store::now()));
    }
    text.parse().map_err(|_| invalid("give a time with its offset, such as 2030-06-30T23:59:59Z, or now or none"))
}

/// Some programs take 0 for no limit and others for no submissions, so it is refused.
fn limit(text: &str) -> Result<u32> {
    text.parse().ok().filter(|&count| count > 0).ok_or_else(|| invalid("give a whole number from 1, or none"))
}

fn choice<T: DeserializeOwned>(text: &str, choices: &str) -> Result<T> {
    text_enum(text.to_lowercase()).map_err(|_| invalid(format!("give {choices}")))
}

/// A JSON list, or names between commas.
fn names(text: &str) -> Vec<String> {
    serde_json::from_str(text).unwrap_or_else(|_| text.split(',').map(|name| name.trim().into()).collect())
}
