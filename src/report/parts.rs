//! What every report about a patient says in the same way.

use super::ReportDetails;
use crate::analysis::Sex;
use crate::imaging::SpacingSource;
use crate::render::pages::{AMBER, Letterhead, Report, Style};
use crate::render::text;
use crate::tracing::{Approval, Detection, ImageInfo, ModelInfo, Origin, Patient, WarningView};

pub fn letterhead(title: &str, patient: &Patient, details: &ReportDetails) -> Letterhead {
    let footer = [
        Some(concat!("sella ", env!("CARGO_PKG_VERSION")).to_owned()),
        details.revision.map(|revision| format!("Revision {revision}")),
        Some("An aid to a clinician's judgement, not a diagnosis".into()),
        details.film_label.clone(),
    ];
    Letterhead {
        practice: details.practice.name.clone(),
        logo: details.practice.logo.clone(),
        title: title.into(),
        patient: patient.patient_name.clone().unwrap_or_else(|| "Name not recorded".into()),
        details: joined([Some(identity(patient)), Some(occasion(patient))]),
        approval: details.approval.as_ref().map(signature),
        footer: joined(footer),
    }
}

/// The details that hold for every film.
pub fn identity(patient: &Patient) -> String {
    let sex = |sex| match sex {
        Sex::Female => "Female",
        Sex::Male => "Male",
        Sex::Other => "Sex other",
    };
    joined([
        patient.patient_id.as_ref().map(|id| format!("ID {}", text::isolated(id))),
        patient.sex.map(|known| sex(known).to_owned()),
        patient.birth_date.map(|date| format!("Born {date}")),
    ])
}

/// The film's date, and the age then.
pub fn occasion(patient: &Patient) -> String {
    joined([
        Some(patient.taken_at.map_or("Film date not recorded".into(), |date| format!("Film of {date}"))),
        match patient.age_in_months() {
            Some(months) => Some(format!("Age {} y {} m", months / 12, months % 12)),
            None => patient.stated_age.map(|years| format!("Age {years} y")),
        },
    ])
}

pub fn signature(approval: &Approval) -> String {
    let by = text::isolated(&text::fit(&approval.by, Style::SMALL.size, false, 900.0));
    format!("by {by}, {}", approval.at.strftime("%Y-%m-%d %H:%M UTC"))
}

pub fn joined(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

pub fn add_warnings(report: &mut Report, warnings: &[WarningView], patient: &Patient, details: &ReportDetails) {
    for warning in warnings {
        report.fact("Warning", &format!("{}.", capitalised(warning.detail.trim_end_matches('.'))), AMBER);
    }
    let typed =
        [&patient.patient_name, &patient.patient_id, &details.note, &details.practice.name].into_iter().flatten();
    if !typed.chain(details.approval.iter().map(|approval| &approval.by)).all(|words| text::printable(words)) {
        let cause =
            "Some characters are printed as boxes, since the machine that made this report has no font for them.";
        report.fact("Warning", cause, AMBER);
    }
}

pub fn origin(detection: &Detection) -> String {
    let count = |origin| detection.landmarks.iter().filter(|landmark| landmark.origin == origin).count();
    let found = count(Origin::Found) + count(Origin::Confirmed);
    let some = |origin, words: &str| (count(origin) > 0).then(|| format!("{} {words}", count(origin)));
    let by_model =
        |model: &ModelInfo| format!("{found} found by the model \"{}\", version {}", model.name, model.version);
    let parts = [
        detection.model.as_ref().map(by_model),
        some(Origin::Confirmed, "of them confirmed by a person"),
        some(Origin::Derived, "read off the skin's outline"),
        some(Origin::Imported, "from a tracing"),
        some(Origin::Placed, "placed or moved by hand"),
        detection.model.is_none().then(|| "no model was used".into()),
    ];
    format!("{}.", parts.into_iter().flatten().collect::<Vec<_>>().join("; "))
}

pub fn scale(image: &ImageInfo) -> String {
    let Some(spacing) = image.spacing_mm else { return "Unknown, so no lengths are given.".into() };
    let rounded = |mm: f64| (mm * 1e4).round() / 1e4;
    let size = match (rounded(spacing.x()), rounded(spacing.y())) {
        (x, y) if x == y => x.to_string(),
        (x, y) => format!("{x} by {y}"),
    };
    let source = match image.spacing_source {
        Some(SpacingSource::Dicom) => "from the DICOM file's calibration",
        Some(SpacingSource::Ruler) => "from the ruler in the film",
        Some(SpacingSource::DicomDetector) => "from the DICOM file, at the detector",
        Some(SpacingSource::DicomUnspecified) => "from the DICOM file",
        Some(SpacingSource::Request) | None => "as given by the user",
    };
    format!("{size} mm per pixel, {source}.")
}

pub fn capitalised(words: &str) -> String {
    let (first, rest) = words.split_at(words.ceil_char_boundary(1));
    format!("{}{rest}", first.to_uppercase())
}
