//! The PDF for a patient's record. Its first page stands alone.

mod figure;
mod summary;
mod tables;

use maud::html;

use self::figure::Figure;
use super::Practice;
use super::overlay::drawn_analyses;
use super::parts::{add_warnings, letterhead, origin, scale};
use crate::analysis::{AnalysisResult, KnownLandmark};
use crate::error::Result;
use crate::geometry::Point;
use crate::imaging::{Pyramid, SpacingSource};
use crate::render::pages::{AMBER, Report, Style, WIDTH};
use crate::tracing::{Approval, ImageInfo, Measured, Patient};

/// `patient` must be the one that the result was measured with.
pub fn report_pdf(
    measured: &Measured,
    film: Option<&Pyramid>,
    patient: &Patient,
    details: &ReportDetails,
) -> Result<Vec<u8>> {
    let layout = &details.layout;
    let printed = layout.printed(measured)?;
    let lines = layout.lines.as_deref().or(printed.first().map(|first| first.name.as_str()));
    let figure = Figure::new(measured, film.filter(|_| !layout.without_film), lines)?;
    let mut report = Report::new(letterhead("Cephalometric analysis", patient, details));
    if !measured.review_order.is_empty() {
        report.fact("Check", &format!("Doubtful landmarks: {}.", measured.review_order.join(", ")), AMBER);
    }
    add_warnings(&mut report, &measured.detection.warnings, patient, details);

    let add_rest = |report: &mut Report| {
        if let Some(first) = printed.first() {
            tables::add_analysis(report, measured, first);
        }
        summary::add_note(report, details.note.as_deref());
        small_print(measured).iter().for_each(|words| report.paragraph(words, Style::SMALL));
    };
    let room = report.room() - Report::column(WIDTH, add_rest).0 - TABLE_MARGIN;
    add_overview(&mut report, measured, &figure, room)?;
    add_rest(&mut report);

    if layout.true_size {
        figure.add_at_true_size(&mut report)?;
    }
    printed.iter().skip(1).for_each(|analysis| tables::add_analysis(&mut report, measured, analysis));
    if printed.len() > 1 && printed.len() == measured.analyses.len() {
        tables::add_landmarks(&mut report, &measured.detection, &details.known_landmarks);
    }
    report.finish()
}

#[derive(Clone, Default)]
pub struct ReportDetails {
    /// The film's file name or reference.
    pub film_label: Option<String>,
    pub revision: Option<u32>,
    /// Of this revision. Without it the report is a draft.
    pub approval: Option<Approval>,
    /// The clinician's.
    pub note: Option<String>,
    pub practice: Practice,
    pub layout: Layout,
    /// For the definitions of the clinic's own landmarks.
    pub known_landmarks: Vec<KnownLandmark>,
}

/// What a report holds.
#[derive(Clone, Default)]
pub struct Layout {
    /// The names of the analyses to print, or `all`. The first is on page one. By default, just the first that there is.
    pub analyses: Vec<String>,
    /// Whose lines the tracing shows: see [`overlay`](super::overlay()). That analysis is also printed, and comes first.
    pub lines: Option<String>,
    /// Adds a page with the tracing at the size that it measures.
    pub true_size: bool,
    /// The tracing stands on white paper.
    pub without_film: bool,
}

impl Layout {
    fn printed<'a>(&self, measured: &'a Measured) -> Result<Vec<&'a AnalysisResult>> {
        let mut printed: Vec<&AnalysisResult> = Vec::new();
        for name in self.lines.iter().chain(&self.analyses) {
            for analysis in drawn_analyses(measured, Some(name))? {
                if !printed.iter().any(|earlier| earlier.name == analysis.name) {
                    printed.push(analysis);
                }
            }
        }
        if printed.is_empty() && self.analyses.is_empty() {
            printed.extend(measured.analyses.first());
        }
        Ok(printed)
    }
}

/// A table asks for a little more room than it takes.
const TABLE_MARGIN: f64 = 10.0;
const FIGURE_HEIGHTS: [f64; 2] = [230.0, 400.0];
const SUMMARY_WIDTH: f64 = 205.0;
const GUTTER: f64 = 14.0;

/// The tracing, with the summary beside it. It takes the `room` that the rest of the page leaves, within reason.
fn add_overview(report: &mut Report, measured: &Measured, figure: &Figure, room: f64) -> Result<()> {
    let (summary_height, findings) = Report::column(SUMMARY_WIDTH, |column| summary::add_findings(column, measured));
    let width = if measured.summary.is_empty() { WIDTH } else { WIDTH - SUMMARY_WIDTH - GUTTER };
    let (caption_height, caption) = Report::column(width, |column| figure.add_caption(column, "Not to scale."));
    let [least, most] = FIGURE_HEIGHTS;
    let height = (room - caption_height).clamp(least, most).max((summary_height - caption_height).min(most));
    let drawing = html! {
        (figure.fitted(Point::new(width, height))?)
        g transform={ "translate(0 " (height) ")" } { (caption) }
        g transform={ "translate(" (width + GUTTER) " 0)" } { (findings) }
    };
    report.block((height + caption_height).max(summary_height), drawing);
    Ok(())
}

fn small_print(measured: &Measured) -> [String; 2] {
    let detection = &measured.detection;
    let people = match measured.placed_sd_mm {
        Some(sd) => format!("a person's counts as {sd} mm"),
        None => "a person's counts as exact".into(),
    };
    [
        format!(
            "Green is the normal band: the norm ± 1 SD, or its range. A value's SD, the whisker, comes from its \
             landmarks' errors ({people}), and leaves out the scale's. * Borderline: within its error of another \
             reading. The built-in norms are quoted second-hand, mostly from small samples."
        ),
        format!("Landmarks: {} Scale: {} {}", origin(detection), scale(&detection.image), norms(&detection.image)),
    ]
}

fn norms(image: &ImageInfo) -> &'static str {
    match image.spacing_source {
        Some(SpacingSource::Dicom | SpacingSource::Ruler) => {
            "Lengths are life size, so norms from enlarged films are reduced to match."
        }
        Some(SpacingSource::DicomDetector) => "Lengths are magnified, and norms are as published.",
        _ if image.spacing_mm.is_none() => "",
        _ => "Whether that is life size is not known, so norms are as published.",
    }
}
