//! The summary: a few sentences on each topic, from the rows' readings, by the rules in the analysis files.

use std::ops::RangeInclusive;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::file::Words;
use super::row::Reading;
use super::{Level, Measurement};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Finding {
    /// `sagittal`, `vertical`, `incisors` or `profile`, or one of the clinic's own.
    pub topic: String,
    /// In words.
    pub finding: String,
    /// The ids of the measurements behind it.
    pub based_on: Vec<String>,
    /// Their names and values, as the page and the report show them.
    pub evidence: String,
    /// Of its least certain sentence.
    pub certainty: Certainty,
    /// It rests on a doubtful landmark.
    pub review: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Certainty {
    /// It holds all along the leading measurement's error bar, and no other measurement rules it out.
    Clear,
    /// That error bar reaches another reading.
    Borderline,
    /// The measurements disagree by more than their error bars.
    Conflicting,
}

/// Gives one sentence.
#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub topic: String,
    pub subject: String,
    pub words: Words,
    /// Says so when the whole error bar is beyond [`MARKED_SDS`].
    pub graded: bool,
    /// The indices of its measurements. The first that has a reading leads.
    pub evidence: Vec<usize>,
}

const MARKED_SDS: f64 = 2.0;

/// `find` gives the measurement at an index, with a row that reads it. A topic on which nothing is read is left out.
pub(super) fn summarise<'a>(
    rules: &[Rule],
    find: impl Fn(usize) -> Option<(&'a Measurement, &'a Reading)>,
) -> Vec<Finding> {
    let mut topics: IndexMap<&str, Vec<(Sentence, Vec<Evidence>)>> = IndexMap::new();
    for rule in rules {
        let mut evidence: Vec<_> = rule.evidence.iter().filter_map(|&index| Evidence::of(find(index)?)).collect();
        // Another population's norm would only seem to disagree with the patient's own.
        if evidence.first().is_some_and(|lead| !lead.reading.other_population) {
            evidence.retain(|it| !it.reading.other_population);
        }
        if let Some((lead, others)) = evidence.split_first() {
            topics.entry(&rule.topic).or_default().push((rule.sentence(lead, others), evidence));
        }
    }
    topics.into_iter().map(|(topic, parts)| finding(topic, &parts)).collect()
}

fn finding(topic: &str, parts: &[(Sentence, Vec<Evidence>)]) -> Finding {
    let all = parts.iter().flat_map(|(_, evidence)| evidence);
    let used: IndexMap<_, _> = all.map(|it| (&it.measurement.id, it)).collect();
    let borrows = used.values().any(|it| it.reading.other_population);
    let footnote = if borrows { ". † Read by the default population's norm" } else { "" };
    Finding {
        topic: topic.to_owned(),
        finding: parts.iter().map(|(sentence, _)| sentence.text.as_str()).collect::<Vec<_>>().join(" "),
        based_on: used.keys().map(|id| id.to_string()).collect(),
        evidence: used.values().map(|it| it.quoted()).collect::<Vec<_>>().join(", ") + footnote,
        certainty: parts.iter().map(|(sentence, _)| sentence.certainty).max().unwrap_or(Certainty::Clear),
        review: used.values().any(|it| it.measurement.review),
    }
}

struct Sentence {
    text: String,
    certainty: Certainty,
}

struct Evidence<'a> {
    measurement: &'a Measurement,
    reading: &'a Reading,
    value: f64,
    level: Level,
    positions: [f64; 2],
}

impl<'a> Evidence<'a> {
    fn of((measurement, reading): (&'a Measurement, &'a Reading)) -> Option<Self> {
        let value = measurement.value?;
        Some(Self { measurement, reading, value, level: reading.row.level?, positions: reading.positions? })
    }

    fn quoted(&self) -> String {
        let Measurement { name, unit, .. } = self.measurement;
        format!("{name} {}{}", unit.text(self.value), if self.reading.other_population { " †" } else { "" })
    }

    /// The levels that its error bar touches.
    fn levels(&self) -> RangeInclusive<Level> {
        Level::at(self.positions[0])..=Level::at(self.positions[1])
    }

    fn rules_out(&self, other: &Self) -> bool {
        self.levels().end() < other.levels().start() || other.levels().end() < self.levels().start()
    }

    fn is_marked(&self) -> bool {
        self.reading.row.norm_sd.is_some() && (self.positions[0] > MARKED_SDS || self.positions[1] < -MARKED_SDS)
    }
}

impl Rule {
    fn sentence(&self, lead: &Evidence, others: &[Evidence]) -> Sentence {
        let said = |it: &Evidence| self.words.at(it.level, it.value);
        let own = said(lead);
        let error = lead.measurement.sd.unwrap_or_default();
        let lowest = self.words.at(*lead.levels().start(), lead.value - error);
        let highest = self.words.at(*lead.levels().end(), lead.value + error);
        let (rest, certainty) = match others.iter().find(|other| other.rules_out(lead)) {
            Some(other) => {
                let [first, second] = [lead, other].map(|it| format!("{} by {}", said(it), it.measurement.name));
                (format!("{first}, but {second}: the measures disagree"), Certainty::Conflicting)
            }
            None if lowest != own && highest != own => {
                (format!("{own}, but anywhere from {lowest} to {highest} within the error"), Certainty::Borderline)
            }
            None if lowest != highest => {
                let neighbour = if lowest == own { highest } else { lowest };
                match neighbour == self.words.at(Level::Normal, lead.value) {
                    true => (format!("{own}, borderline"), Certainty::Borderline),
                    false => (format!("{own}, bordering on {neighbour}"), Certainty::Borderline),
                }
            }
            None if self.graded && lead.is_marked() && others.iter().all(|other| other.level == lead.level) => {
                (format!("{own}, marked"), Certainty::Clear)
            }
            None => (own.to_owned(), Certainty::Clear),
        };
        Sentence { text: format!("{} {rest}.", self.subject), certainty }
    }
}
