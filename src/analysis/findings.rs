//! Applying the analyses to one tracing.

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::library::{Analysis, LinkedRow};
use super::measurement::Measurer;
use super::row::{self, Reading};
use super::{
    Analyses, AnalysisRow, Enlargement, Finding, Measurement, PopulationInfo, Sex, TracedPoint, isbi, summary,
};
use crate::geometry::{Point, Spacing};

impl Analyses {
    /// Each point comes with its label, and one that is no known landmark is passed over. `aspect` is a pixel's height
    /// over its width.
    pub fn apply<'a>(
        &self,
        points: impl IntoIterator<Item = (&'a str, TracedPoint)>,
        spacing: Option<Spacing>,
        aspect: f64,
        subject: &Subject,
    ) -> Findings {
        let measurer = Measurer::new(&self.landmarks, points, spacing, aspect, subject);
        let all: Vec<_> =
            self.measurements.iter().map(|(id, (name, formula))| measurer.measure(id, name, formula)).collect();
        // The challenge's eight are always the first.
        let classes = isbi::MEASURES.iter().zip(&all);
        let isbi_classes = classes.filter_map(|(isbi, m)| Some((m.id.clone(), isbi.class(m.value?)))).collect();
        let read = |linked: &LinkedRow| {
            let norms = match linked.shares_norms {
                true => self.shared_norms(linked.measurement, subject),
                false => (&linked.row.norms[..], false),
            };
            (linked.measurement, row::read(&linked.row, &linked.words, norms, &all[linked.measurement], subject))
        };
        let readings: Vec<Vec<_>> = self.analyses.iter().map(|it| it.rows.iter().map(read).collect()).collect();
        let summary = summary::summarise(&self.rules, |index| {
            let first = readings.iter().flatten().find(|(own, reading)| *own == index && reading.row.level.is_some());
            first.map(|(_, reading)| (&all[index], reading))
        });
        let influence = self.influence(&measurer, &all, &readings);

        let population = self.populations[subject.population].info.clone();
        let result = |(analysis, readings)| self.result(analysis, readings, &all, &measurer, &population);
        let mut analyses: Vec<_> = self.analyses.iter().zip(readings).map(result).collect();
        let kept = all.into_iter().enumerate().filter(|(index, measurement)| !self.leaves_out(*index, measurement));
        let mut measurements: Vec<_> = kept.map(|(_, measurement)| measurement).collect();
        add_texts(&mut measurements, &mut analyses);
        Findings { measurements, analyses, summary, population, isbi_classes, influence }
    }

    fn leaves_out(&self, index: usize, measurement: &Measurement) -> bool {
        self.optional.contains(&index) && measurement.missing_landmarks().next().is_some()
    }

    fn result(
        &self,
        analysis: &Analysis,
        readings: Vec<(usize, Reading)>,
        all: &[Measurement],
        measurer: &Measurer,
        population: &PopulationInfo,
    ) -> AnalysisResult {
        let to_image = measurer.frame.upright.inverse();
        let ends = |&[from, to]: &[Point; 2]| [from.x, from.y, to.x, to.y].map(|value| (value * 100.0).round() / 100.0);
        let lines = analysis.lines.iter().map(|line| ends(&line.ends(&measurer.head).map(|end| to_image.apply(end))));
        let (left_out, kept): (Vec<_>, Vec<_>) =
            readings.into_iter().partition(|(index, _)| self.leaves_out(*index, &all[*index]));
        let further: IndexSet<_> = left_out.iter().flat_map(|(index, _)| all[*index].missing_landmarks()).collect();
        AnalysisResult {
            name: analysis.name.clone(),
            source: analysis.source.clone(),
            population: analysis.population.as_ref().unwrap_or(&population.name).clone(),
            enlargement: kept.iter().map(|(_, reading)| reading.enlargement).fold(analysis.enlargement, f64::max),
            note: analysis.note.clone(),
            rows: kept.into_iter().map(|(_, reading)| reading.row).collect(),
            further_landmarks: further.into_iter().cloned().collect(),
            lines: lines.filter(|line| line.iter().all(|value| value.is_finite())).collect(),
        }
    }

    fn influence(
        &self,
        measurer: &Measurer,
        measurements: &[Measurement],
        readings: &[Vec<(usize, Reading)>],
    ) -> Vec<f64> {
        let mut most = vec![0.0f64; self.landmarks.all().len()];
        for (index, reading) in readings.iter().flatten().filter(|(index, _)| measurements[*index].review) {
            let Some((value, reach)) = measurements[*index].value.zip(reading.row.reach()) else { continue };
            for (landmark, variance) in measurer.variances(&self.measurements[*index].1, value) {
                most[landmark] = most[landmark].max(variance.sqrt() / reach);
            }
        }
        most
    }
}

/// Writes out each number as people are shown it, so that the page and the report can't round it differently.
pub fn add_texts(measurements: &mut [Measurement], analyses: &mut [AnalysisResult]) {
    for measurement in measurements.iter_mut() {
        let unit = measurement.unit;
        measurement.value_text = measurement.value.map(|value| unit.text(value));
        measurement.sd_text = measurement.sd.map(|sd| format!("±{}", unit.number(sd)));
    }
    for row in analyses.iter_mut().flat_map(|analysis| &mut analysis.rows) {
        let Some(&Measurement { unit, .. }) = measurements.iter().find(|it| it.id == row.id) else { continue };
        let spread = row.norm.zip(row.norm_sd).map(|(mean, sd)| format!("{} ± {}", unit.number(mean), unit.number(sd)));
        row.norm_text = spread.or(row.norm_range.map(|ends| unit.range(ends)));
        row.goal_text = row.goal.map(|ends| unit.range(ends));
    }
}

/// What picks the norms.
#[derive(Clone, Copy, Default)]
pub struct Subject {
    pub sex: Option<Sex>,
    /// Whole years on the film's date.
    pub age: Option<u8>,
    /// The months beyond those years.
    pub months: u8,
    /// From [`Analyses::population_index`].
    pub population: usize,
    pub enlargement: Enlargement,
}

#[derive(Clone, Debug)]
pub struct Findings {
    pub measurements: Vec<Measurement>,
    pub analyses: Vec<AnalysisResult>,
    pub summary: Vec<Finding>,
    pub population: PopulationInfo,
    pub isbi_classes: IndexMap<String, u8>,
    /// For each known landmark, the most that its error moves a doubtful reading, in SDs of that reading's norm.
    pub influence: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AnalysisResult {
    pub name: String,
    /// Where the analysis comes from. Each row names the source of its norm.
    pub source: String,
    pub population: String,
    /// The most by which the films behind its norms were enlarged.
    pub enlargement: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    pub rows: Vec<AnalysisRow>,
    /// The symbols of the landmarks that would add rows if they were placed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub further_landmarks: Vec<String>,
    /// The lines to draw, each as `[x1, y1, x2, y2]` in the image's pixels.
    pub lines: Vec<[f64; 4]>,
}
