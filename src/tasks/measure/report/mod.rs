//! The PDF for a patient's record.

mod figure;
mod tables;

use super::{Approval, Measured, Patient};
use crate::analysis::Sex;
use crate::error::Result;
use crate::imaging::{Grey, SpacingSource};
use crate::render::report::{AMBER, INK, Letterhead, Report, Style};
use crate::render::text;
use crate::tasks::detect::{Detection, ImageInfo};

/// `patient` must be the one that the result was measured with. Without a film the tracing stands on black.
pub fn report_pdf(
    measured: &Measured,
    film: Option<&Grey>,
    patient: &Patient,
    details: &ReportDetails,
) -> Result<Vec<u8>> {
    let detection = &measured.detection;
    let mut report = Report::new(letterhead("Cephalometric analysis", patient, details));
    if let Some(label) = &details.film_label {
        report.fact("Film", &text::fit(label, Style::BODY.size, false, 1200.0), INK);
    }
    report.fact("Landmarks", &origin(detection), INK);
    report.fact("Scale", &scale(&detection.image), INK);
    let doubtful = detection.landmarks.iter().filter(|landmark| landmark.review || landmark.outside);
    let doubtful: Vec<_> = doubtful.map(|landmark| landmark.symbol.as_str()).collect();
    if !doubtful.is_empty() {
        report.fact("Check", &format!("Doubtful landmarks: {}.", doubtful.join(", ")), AMBER);
    }
    for warning in &detection.warnings {
        let (first, rest) = warning.detail.split_at(warning.detail.ceil_char_boundary(1));
        report.fact("Warning", &format!("{}{}.", first.to_uppercase(), rest.trim_end_matches('.')), AMBER);
    }
    let names = [&patient.patient_name, &patient.patient_id].into_iter().flatten();
    if !names.chain(details.approval.iter().map(|approval| &approval.by)).all(|name| text::printable(name)) {
        report.fact("Warning", "The header has characters that this report's font can't print.", AMBER);
    }
    figure::add(&mut report, measured, film, details.analysis.as_deref())?;

    measured.analyses.iter().for_each(|analysis| tables::add_analysis(&mut report, measured, analysis));
    report.heading("How to read this report");
    NOTES.iter().for_each(|note| report.paragraph(note, Style { size: 7.5, ..Style::BODY }));
    tables::add_landmarks(&mut report, detection);
    report.finish()
}

#[derive(Clone, Default)]
pub struct ReportDetails {
    /// The film's file name or reference.
    pub film_label: Option<String>,
    pub revision: Option<u32>,
    /// Of this revision. Without it the report is a draft.
    pub approval: Option<Approval>,
    /// Whose lines the tracing shows: see [`overlay`](super::overlay).
    pub analysis: Option<String>,
}

/// The header and footer of any report about a patient.
pub fn letterhead(title: &str, patient: &Patient, details: &ReportDetails) -> Letterhead {
    let sex = |sex| match sex {
        Sex::Female => "Female",
        Sex::Male => "Male",
        Sex::Other => "Sex other",
    };
    let facts = [
        patient.patient_id.as_ref().map(|id| format!("ID {id}")),
        patient.sex.map(|known| sex(known).to_owned()),
        patient.birth_date.map(|date| format!("Born {date}")),
        Some(patient.taken_at.map_or("Film date not recorded".into(), |date| format!("Film of {date}"))),
        patient.age_in_months().map(|months| format!("Age {} y {} m", months / 12, months % 12)),
    ];
    let footer = [
        Some(concat!("sella ", env!("CARGO_PKG_VERSION")).to_owned()),
        details.revision.map(|revision| format!("Revision {revision}")),
        Some("An aid to a clinician's judgement, not a diagnosis".into()),
        details.film_label.clone(),
    ];
    let approval = |approval: &Approval| {
        let by = text::fit(&approval.by, Style::SMALL.size, false, 900.0);
        format!("by {by}, {}", approval.at.strftime("%Y-%m-%d %H:%M UTC"))
    };
    let joined = |parts: &[Option<String>]| parts.iter().flatten().cloned().collect::<Vec<_>>().join(" · ");
    Letterhead {
        title: title.into(),
        patient: patient.patient_name.clone().unwrap_or_else(|| "Name not recorded".into()),
        details: joined(&facts),
        approval: details.approval.as_ref().map(approval),
        footer: joined(&footer),
    }
}

const NOTES: [&str; 3] = [
    "The bar shows each value from 3 SDs below its norm to 3 above; the green band, 1 SD each way, is read as normal. \
     \"Could be\" marks a borderline reading: the value lies within its own SD of that band's edge.",
    "A value's SD, the whisker on its bar, comes from the uncertainty of the landmarks that the model found, taken as \
     independent. It leaves out the error of points placed by hand, the error of the scale, and differences between \
     raters: placing Porion 4.5 mm lower moves FMA by almost 4°. The definitions below are the ones intended.",
    "The built-in norms are quoted second-hand, and most come from small samples of one population. Where a norm \
     depends on age or sex and none fits the patient, the value has no reading.",
];

fn origin(detection: &Detection) -> String {
    let placed = detection.landmarks.iter().filter(|landmark| landmark.is_placed()).count();
    match &detection.model {
        None => format!("{placed} from a tracing; no model was used."),
        Some(model) => {
            let (found, name, version) = (detection.landmarks.len() - placed, &model.name, &model.version);
            let by_hand = if placed > 0 { format!("; {placed} placed or moved by hand") } else { String::new() };
            format!("{found} found by the model \"{name}\", version {version}{by_hand}.")
        }
    }
}

fn scale(image: &ImageInfo) -> String {
    let Some(spacing) = image.spacing_mm else { return "Unknown, so no lengths are given.".into() };
    let rounded = |mm: f64| (mm * 1e4).round() / 1e4;
    let size = match (rounded(spacing.x()), rounded(spacing.y())) {
        (x, y) if x == y => x.to_string(),
        (x, y) => format!("{x} by {y}"),
    };
    let reduced = "Lengths are life size, so norms from enlarged films are reduced to match.";
    let (source, meaning) = match image.spacing_source {
        Some(SpacingSource::Dicom) => ("from the DICOM file's calibration", reduced),
        Some(SpacingSource::Ruler) => ("from the ruler in the film", reduced),
        Some(SpacingSource::DicomDetector) => (
            "from the DICOM file, at the detector",
            "Lengths are magnified, as the norms' were, so norms are as published.",
        ),
        Some(SpacingSource::Request) | None => {
            ("as given by the user", "Whether that is life size is not known, so norms are as published.")
        }
    };
    format!("{size} mm per pixel, {source}. {meaning}")
}
