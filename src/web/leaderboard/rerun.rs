use maud::{Markup, html};

use super::board::{cell, standings};
use super::page;
use crate::challenge::Rounded;
use crate::challenge::rerun::{Entrant, Rerun, Standings};

/// One file that needs no server.
pub fn rerun_page(rerun: &Rerun) -> String {
    let title = "The 2014 challenge, rerun";
    let body = html! {
        h1 { (title) }
        @for (index, against) in rerun.boards.iter().enumerate() {
            h2 { "Against " (against.truth) }
            p { "Ranked by the " (against.board.metric.in_words()) " on " (against.board.images) " images." }
            (standings(&against.board))
            (shape_models(against))
            @if index == 0 { (costs(&rerun.methods)) }
        }
    };
    page(title, body)
}

fn shape_models(against: &Standings) -> Markup {
    html! { @if !against.shape_models.is_empty() {
        h2 { "With and without the shape model" }
        div.scroll tabindex="0" { table {
            thead { tr {
                th.team { "Method" } th.team { "Shape model" } th { "MRE (mm)" } th { "SD (mm)" }
                @for limit in against.board.limits() { th { "SDR " (limit) " mm (%)" } }
            } }
            tbody { @for own in &against.shape_models {
                @for (shape, figures) in [("without", &own.without), ("with", &own.with)] { tr {
                    th.team scope="row" { (own.method) } td.team { (shape) }
                    @for figure in [figures.mre_mm, figures.sd_mm] { (cell(figure.map(Rounded::new))) }
                    @for &rate in figures.sdr.values() { td { (Rounded::new(rate)) } }
                } }
            } }
        } }
    } }
}

fn costs(methods: &[Entrant]) -> Markup {
    html! {
        h2 { "Timings" }
        div.scroll tabindex="0" { table {
            thead { tr {
                th.team { "Method" } th { "A film (ms)" } th { "Training (s)" } th { "Model (MB)" }
                th { "Films refused" } th { "Films seen in training" }
            } }
            tbody { @for own in methods { tr {
                th.team scope="row" { (own.method) }
                td { (format!("{:.0}", own.milliseconds_a_film)) }
                td { (own.training_seconds.map_or("–".into(), |seconds| format!("{seconds:.0}"))) }
                td { (format!("{:.1}", own.model_bytes as f64 / 1e6)) }
                td { (own.refused_films) } td { (own.seen_films) }
            } } }
        } }
        p.note {
            "A film's time is the median from its file to its landmarks, on one thread. "
            "A refused film's points are misses in SDR, and are left out of MRE."
        }
    }
}
