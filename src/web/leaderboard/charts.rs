//! The charts of the ISBI challenge's paper, for the leading teams. They are drawn from the rounded figures.

use maud::{Markup, PreEscaped, html};

use crate::challenge::Rounded;
use crate::challenge::board::{Board, Entry};
use crate::render::chart::{Chart, Series};

/// More would leave no room for their names.
const TEAMS: usize = 6;

pub fn all(board: &Board) -> Markup {
    let leaders = &board.entries[..board.entries.len().min(TEAMS)];
    let names: Vec<_> = leaders.iter().map(|entry| &entry.team).collect();
    let by_team = |name: &str, figure: &dyn Fn(&Entry) -> Option<Rounded>| series(name, leaders.iter().map(figure));

    let rate = |limit: &str| by_team(&format!("{limit} mm"), &|entry| entry.figures.sdr.get(limit).copied());
    let rates = Chart { title: "SDR by team", x_label: "Team", y_label: "SDR (%)", y_range: Some([0.0, 100.0]) }
        .bars(&names, &Vec::from_iter(board.limits().into_iter().map(rate)));

    let errors = [by_team("MRE", &|entry| Some(entry.figures.mre_mm)), by_team("SD", &|entry| entry.figures.sd_mm)];
    let errors =
        Chart { title: "MRE and SD by team", x_label: "Team", y_label: "mm", y_range: None }.bars(&names, &errors);

    let team = |entry: &Entry| series(&entry.team, entry.per_landmark.iter().map(|landmark| landmark.mre_mm));
    let landmarks = leaders[0].per_landmark.iter().any(|landmark| landmark.mre_mm.is_some()).then(|| {
        Chart { title: "MRE by landmark", x_label: "Landmark", y_label: "MRE (mm)", y_range: None }
            .bars(&board.landmarks(), &Vec::from_iter(leaders.iter().map(team)))
    });
    html! {
        h2 { @if board.entries.len() > TEAMS { "The first " (TEAMS) " teams" } @else { "Charts" } }
        div.charts { @for svg in [rates, errors].into_iter().chain(landmarks) { figure { (PreEscaped(svg)) } } }
    }
}

fn series(name: &str, figures: impl Iterator<Item = Option<Rounded>>) -> Series<f64> {
    Series { name: name.into(), values: figures.map(|figure| figure.map_or(f64::NAN, Rounded::value)).collect() }
}
