//! An analysis file as it is written, and the place of a fault in it.

use std::fmt::Display;
use std::ops::Range;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, de};
use toml::Spanned;

use super::norm::Norm;
use crate::error::{Code, Error, Result};
use crate::text;

pub struct Source {
    /// As errors name it.
    pub path: String,
    pub text: String,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// Built in, unless the clinic has a file of its name.
    Replaceable,
    /// Built in, whatever files the clinic has.
    Common,
    Clinic,
}

impl Source {
    pub fn parse(&self) -> Result<File> {
        toml::from_str(&self.text).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let cause = error
                .message()
                .replace("expected f64", "expected a number")
                .replace("expected u8", "expected whole years");
            // The parser's words seldom name a curly quote or a stray line, but the line itself shows it.
            let line = text::clean(self.text.lines().nth(self.line_index(&span)).unwrap_or_default());
            self.fault(span, format!("{cause}, in: {line:.80}"))
        })
    }

    pub fn fault(&self, span: Range<usize>, cause: impl Display) -> Error {
        Error::new(Code::InvalidSettings, format!("{}, line {}: {cause}", self.path, self.line_index(&span) + 1))
    }

    fn line_index(&self, span: &Range<usize>) -> usize {
        self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count()
    }
}

/// Text for people to read. A blank one counts as left out, so that it can't blank a name or a reading.
pub fn unless_blank<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    Ok(Some(String::deserialize(input)?).filter(|text| !text.trim().is_empty()))
}

fn not_blank<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    unless_blank(input)?.ok_or_else(|| de::Error::custom("this text must not be empty"))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    pub name: Option<Spanned<String>>,
    #[serde(default, deserialize_with = "unless_blank")]
    pub source: Option<String>,
    #[serde(default, deserialize_with = "unless_blank")]
    pub population: Option<String>,
    pub enlargement: Option<Spanned<f64>>,
    #[serde(default, deserialize_with = "unless_blank")]
    pub note: Option<String>,
    /// A row with no norms of its own takes those of the patient's population.
    #[serde(default)]
    pub shared_norms: bool,
    #[serde(default)]
    pub landmarks: Vec<Spanned<Declaration>>,
    #[serde(default)]
    pub measurements: Vec<Definition>,
    #[serde(default)]
    pub rows: Vec<Spanned<Row>>,
    #[serde(default)]
    pub populations: Vec<PopulationNorms>,
    /// By the id of their measurement, for the rows that take shared norms.
    #[serde(default)]
    pub readings: IndexMap<String, Spanned<Words>>,
    #[serde(default)]
    pub summary: Vec<Spanned<SummaryRule>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Declaration {
    pub symbol: String,
    #[serde(default, deserialize_with = "unless_blank")]
    pub name: Option<String>,
    #[serde(default, deserialize_with = "unless_blank")]
    pub definition: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    pub id: Spanned<String>,
    #[serde(default, deserialize_with = "unless_blank")]
    pub name: Option<String>,
    pub formula: Spanned<String>,
    /// It is left out, with its rows, while the tracing lacks one of its landmarks.
    #[serde(default)]
    pub optional: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    pub id: String,
    #[serde(default, deserialize_with = "unless_blank")]
    pub name: Option<String>,
    /// The first that fits the patient is used.
    #[serde(default)]
    pub norms: Vec<Norm>,
    pub goal: Option<Goal>,
    #[serde(default, deserialize_with = "unless_blank")]
    pub low: Option<String>,
    #[serde(default, deserialize_with = "unless_blank")]
    pub normal: Option<String>,
    #[serde(default, deserialize_with = "unless_blank")]
    pub high: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged, expecting = "a goal is a number, or [low, high]")]
pub enum Goal {
    Value(f64),
    Range([f64; 2]),
}

impl Goal {
    pub fn ends(self) -> [f64; 2] {
        match self {
            Self::Value(value) => [value; 2],
            Self::Range(ends) => ends,
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Words {
    /// In place of `low`, for a value under zero.
    #[serde(default, deserialize_with = "unless_blank")]
    pub negative: Option<String>,
    #[serde(default, deserialize_with = "unless_blank")]
    pub low: Option<String>,
    #[serde(default, deserialize_with = "unless_blank")]
    pub normal: Option<String>,
    #[serde(default, deserialize_with = "unless_blank")]
    pub high: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PopulationNorms {
    pub id: Spanned<String>,
    #[serde(deserialize_with = "not_blank")]
    pub name: String,
    /// For its norms that name none, as is `enlargement`.
    #[serde(default, deserialize_with = "unless_blank")]
    pub source: Option<String>,
    pub enlargement: Option<f64>,
    pub min_age: Option<u8>,
    /// By the id of their measurement.
    pub norms: IndexMap<String, Spanned<Vec<Norm>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SummaryRule {
    #[serde(deserialize_with = "not_blank")]
    pub topic: String,
    #[serde(deserialize_with = "not_blank")]
    pub subject: String,
    pub evidence: Vec<String>,
    #[serde(default, deserialize_with = "unless_blank")]
    pub negative: Option<String>,
    #[serde(deserialize_with = "not_blank")]
    pub low: String,
    #[serde(deserialize_with = "not_blank")]
    pub normal: String,
    #[serde(deserialize_with = "not_blank")]
    pub high: String,
    #[serde(default)]
    pub graded: bool,
}
