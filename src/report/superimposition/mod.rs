//! The PDF of a superimposition, and its pictures.

mod colours;
mod picture;
mod series;
mod tracings;

use maud::html;

pub use self::colours::Show;
use self::picture::Picture;
pub use self::picture::{overlay_png, overlay_svg};
pub use self::tracings::tracings_svg;
use super::{Practice, ReportDetails, parts};
use crate::error::Result;
use crate::imaging::Pyramid;
use crate::render::pages::{AMBER, Cell, Column, INK, Letterhead, MUTED, Report, Style, Table, WIDTH};
use crate::render::svg::short;
use crate::render::text;
use crate::superimpose::{Horizontal, LandmarkMovement, Layer, MeasurementChange, Superimposition, Visit};
use crate::tracing::{Approval, Patient};

/// A superimposition, with the films' tracings in order of time.
pub struct Comparison {
    /// After [`Superimposition::add_texts`].
    pub result: Superimposition,
    /// Empty for one that 0.1.0 made.
    pub layers: Vec<Layer>,
    pub visits: Vec<Visit>,
    pub details: Vec<ReportDetails>,
    pub approval: Option<Approval>,
    pub practice: Practice,
}

/// `films` are the first and the last.
pub fn report_pdf(comparison: &Comparison, films: [&Pyramid; 2]) -> Result<Vec<u8>> {
    let Comparison { result, layers, visits, details, approval, practice } = comparison;
    let undated = |visit: &Visit| Patient { taken_at: None, ..visit.patient.clone() };
    let patient = visits.iter().map(undated).try_fold(Patient::default(), |earlier, later| later.or(earlier))?;
    let own = ReportDetails { approval: approval.clone(), practice: practice.clone(), ..ReportDetails::default() };
    let head = parts::letterhead("Superimposition", &patient, &own);
    let mut report = Report::new(Letterhead { details: parts::identity(&patient), ..head });
    parts::add_warnings(&mut report, &result.warnings, &patient, &own);
    if !layers.is_empty() {
        series::add(&mut report, visits, layers);
        report.reserve(600.0);
    }
    for (index, (visit, details)) in visits.iter().zip(details).enumerate() {
        let label = match (visits.len(), index) {
            (2, 0) => "Earlier film".into(),
            (2, _) => "Later film".into(),
            _ => format!("Film {}", index + 1),
        };
        report.fact(&label, &describe(visit, details), INK);
    }
    report.fact("Aligned", &alignment(result), INK);
    add_picture(&mut report, &Picture::new(comparison), films)?;

    let rows = result.landmarks.iter().map(movement).collect();
    let notes = vec![directions(result).into()];
    report.table(Table { title: "Movement of the landmarks", columns: &MOVEMENT_COLUMNS, rows, notes });
    report.heading("How to read this report");
    report.paragraph(&uncertainty(result), Style { size: 7.5, ..Style::BODY });
    let rows = result.measurements.iter().map(change).collect();
    let notes = vec![carrying(result)];
    report.table(Table { title: "Change in the measurements", columns: &CHANGE_COLUMNS, rows, notes });
    report.finish()
}

fn describe(visit: &Visit, details: &ReportDetails) -> String {
    let approval = details.approval.as_ref().map(|approval| format!("Tracing approved {}", parts::signature(approval)));
    let facts = parts::joined([
        Some(parts::occasion(&visit.patient)),
        details.film_label.as_ref().map(|label| text::fit(label, Style::BODY.size, false, 400.0)),
        details.revision.map(|revision| format!("Revision {revision}")),
        approval.or_else(|| Some("Tracing not approved".into())),
    ]);
    format!("{facts}. Landmarks: {} Scale: {}", parts::origin(&visit.detection), parts::scale(&visit.detection.image))
}

fn alignment(result: &Superimposition) -> String {
    let quality = result.fit.map(|fit| format!(" {:.0}% of the dotted region's image matches.", 100.0 * fit.agreement));
    format!(
        "On {}, by a turn and a shift alone. From here on, the last film is compared with the first.{}",
        result.on.words(),
        quality.unwrap_or_default()
    )
}

/// Fills the rest of the page.
fn add_picture(report: &mut Report, picture: &Picture, films: [&Pyramid; 2]) -> Result<()> {
    report.gap(4.0);
    report.reserve(400.0);
    let scale = (WIDTH / picture.size.x).min((report.room() - 30.0) / picture.size.y);
    let place = format!("translate({} 0) scale({scale})", short((WIDTH - scale * picture.size.x) / 2.0));
    report.block(scale * picture.size.y + 5.0, html! { g transform=(place) { (picture.markup(films, Show::Both)?) } });
    let caption = "Grey where the films agree, orange where only the earlier has bone, blue where only the later has. \
                   A question mark follows a doubtful point. Upright, facing right, and not printed to scale.";
    report.paragraph(caption, Style::SMALL);
    Ok(())
}

fn directions(result: &Superimposition) -> &'static str {
    match result.horizontal {
        Horizontal::Frankfort => "Forward is along the earlier film's Frankfort plane. Negative is backward, or up.",
        Horizontal::Film => "Forward is along the edge of the earlier film. Negative is backward, or up.",
    }
}

fn carrying(result: &Superimposition) -> String {
    match &result.carried[..] {
        [] => "Each film is measured from its own landmarks.".into(),
        carried => format!(
            "{} are carried over from the first film by the image of the cranial base, so a later value may differ a \
             little from that film's own report.",
            carried.join(", ")
        ),
    }
}

fn uncertainty(result: &Superimposition) -> String {
    format!(
        "Errors of the landmarks and of the alignment stay within the uncertainty 95 times in 100, so a smaller change \
         may be error alone; a larger one is in bold. A point that a person placed or confirmed is given an SD of {} mm along each axis. \
         The uncertainty leaves out errors of the films' scales, a head that was tipped sideways or turned, and a jaw that was held differently.",
        result.placed_sd_mm
    )
}

const MOVEMENT_COLUMNS: [Column; 7] = columns(["Landmark", "Forward", "Down", "Distance"]);
const CHANGE_COLUMNS: [Column; 7] = columns(["Measurement", "Earlier", "Later", "Change"]);

const fn columns([name, first, second, result]: [&'static str; 4]) -> [Column; 7] {
    [
        Column::left(name, 146.0),
        Column::right(first, 50.0),
        Column::right(second, 50.0),
        Column::right(result, 54.0),
        Column::right("Uncertainty", 54.0),
        Column::left("", 96.0),
        Column::left("", 61.0),
    ]
}

fn movement(point: &LandmarkMovement) -> Vec<Cell> {
    row(format!("{} ({})", point.name, point.symbol), &point.texts, point.within_uncertainty, point.review)
}

fn change(change: &MeasurementChange) -> Vec<Cell> {
    row(change.name.clone(), &change.texts, change.within_uncertainty, change.review)
}

fn row(name: String, texts: &Option<[String; 4]>, within: bool, review: bool) -> Vec<Cell> {
    let [first, second, result, limit] = texts.clone().unwrap_or_default();
    let muted = Style { colour: MUTED, ..Style::BODY };
    vec![
        Cell::new(name, Style::BODY),
        Cell::new(first, Style::BODY),
        Cell::new(second, Style::BODY),
        Cell::new(result, if within { muted } else { Style { bold: true, ..Style::BODY } }),
        Cell::new(limit, muted),
        Cell::new(if within { "Within the uncertainty" } else { "" }, muted),
        Cell::new(if review { "Check its points" } else { "" }, Style { colour: AMBER, ..Style::SMALL }),
    ]
}
