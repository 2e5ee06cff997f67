//! How one revision differs from the one before, in words. No patient's detail is quoted, since a link may read them.

use crate::geometry::Spacing;
use crate::tracing::{Origin, Record, RecordedPoint};

pub fn differences(before: &Record, after: &Record) -> Vec<String> {
    // A derived point only follows the skin's outline.
    let own = after.points.iter().filter(|point| point.origin != Origin::Derived);
    let mut all: Vec<_> = own.filter_map(|point| of_point(before, after, point)).collect();
    let removed = before.points.iter().filter(|point| after.point(&point.symbol).is_none());
    all.extend(removed.map(|point| format!("{} removed", point.symbol)));
    let redrawn = after.outlines.iter().filter(|outline| !before.outlines.contains(outline));
    all.extend(redrawn.map(|outline| format!("Outline {} redrawn", outline.name)));
    if before.scale != after.scale {
        let [from, to] = [before, after].map(|record| scale(record.scale.map(|(spacing, _)| spacing)));
        all.push(format!("Scale from {from} to {to}"));
    }
    let old = &before.patient;
    let new = &after.patient;
    let details = [
        ("Name", old.patient_name != new.patient_name),
        ("Patient ID", old.patient_id != new.patient_id),
        ("Sex", old.sex != new.sex),
        ("Birth date", old.birth_date != new.birth_date),
        ("Film date", old.taken_at != new.taken_at),
        ("Population", before.population != after.population),
        ("Note", before.note != after.note),
    ];
    all.extend(details.into_iter().filter(|(_, changed)| *changed).map(|(name, _)| format!("{name} changed")));
    all
}

fn of_point(before: &Record, after: &Record, point: &RecordedPoint) -> Option<String> {
    let symbol = &point.symbol;
    let Some(old) = before.point(symbol) else { return Some(format!("{symbol} placed")) };
    if old.at == point.at {
        let state = if point.origin == Origin::Confirmed { "confirmed" } else { "no longer confirmed" };
        return (old.origin != point.origin).then(|| format!("{symbol} {state}"));
    }
    Some(match after.scale {
        Some((spacing, _)) => format!("{symbol} moved {:.1} mm", spacing.length(point.at - old.at).0),
        None => format!("{symbol} moved {:.1} pixels", point.at.distance(old.at)),
    })
}

fn scale(spacing: Option<Spacing>) -> String {
    match spacing {
        None => "none".into(),
        Some(spacing) if spacing.x() == spacing.y() => format!("{:.4} mm per pixel", spacing.x()),
        Some(spacing) => format!("{:.4} × {:.4} mm per pixel", spacing.x(), spacing.y()),
    }
}
