use maud::{Markup, html};

use super::overview::{counted, link, time};
use super::{charts, page};
use crate::challenge::board::{Board, Entry};
use crate::challenge::{Phase, Rounded};
use crate::store::challenges::Challenge;

/// With no board, the page says that it is hidden.
pub fn board_page(challenge: &Challenge, phases: &[Phase], board: Option<&Board>) -> String {
    let title = format!("Leaderboard: {}", phases.iter().map(Phase::title).collect::<Vec<_>>().join(" + "));
    let body = html! {
        nav { a href="/challenges" { "Challenges" } " / " (link(challenge)) }
        h1 { (title) }
        @match board {
            None => p.notice { "This board is hidden until the organiser reveals it." },
            Some(board) if board.rescoring > 0 => p.notice {
                "The truth or the limits were changed. The board returns when every submission is scored again: "
                (board.rescoring) " to go."
            },
            Some(board) if board.entries.is_empty() => p.notice { "No team has a scored submission yet." },
            Some(board) => (results(board, phases)),
        }
    };
    page(&format!("{title} | {}", challenge.title), body)
}

fn results(board: &Board, phases: &[Phase]) -> Markup {
    html! {
        p {
            "Ranked by the " (board.metric.in_words()) " on " (board.images) " images, of each team's "
            @if let [phase] = phases { (counted(phase)) " submission. " } @else { "ranked submission to each phase. " }
            "Also as " a href="?format=csv" download="leaderboard.csv" { "CSV" } " and " a href="?format=json" { "JSON" } "."
        }
        (standings(board))
    }
}

/// The ranks, the charts, and the figures by landmark.
pub fn standings(board: &Board) -> Markup {
    let ranked = board.metric.to_string();
    let rates: Vec<_> = board.limits().into_iter().map(|limit| (limit, ranked == format!("sdr_{limit}"))).collect();
    let by_mre = rates.iter().all(|(_, ranked)| !ranked);
    html! {
        div.scroll tabindex="0" { table #ranks {
            thead { tr {
                th { "Rank" } th { "95% interval" } th.team { "Team" } th.ranked[by_mre] { "MRE (mm)" } th { "SD (mm)" }
                @for (limit, ranked) in &rates { th.ranked[*ranked] { "SDR " (limit) " mm (%)" } }
                th { "Submitted (UTC)" }
            } }
            tbody { @for entry in board.entries.iter() {
                tr.tied[entry.tied_with_next] {
                    (standing(entry))
                    td.ranked[by_mre] { (entry.figures.mre_mm) }
                    (cell(entry.figures.sd_mm))
                    @for (rate, (_, ranked)) in entry.figures.sdr.values().zip(&rates) { td.ranked[*ranked] { (rate) } }
                    td { (time(entry.submitted_at)) }
                }
            } }
        } }
        p.note {
            "MRE is the mean distance from found to true point, and SDR the share of points within a limit. "
            "The interval holds the team's rank in 95% of resamples of the images. "
            span.tie { "≈" } " marks a team that a paired test can't tell from the next, at the 5% level."
        }
        (charts::all(board))
        @if !board.landmarks().is_empty() { (by_landmark(board)) }
    }
}

fn standing(entry: &Entry) -> Markup {
    html! {
        td {
            @if entry.tied_with_next { abbr.tie title="Can't be told from the next team" { "≈" } " " }
            (entry.rank)
        }
        td {
            @match entry.rank_interval {
                Some([best, worst]) if best < worst => { (best) "–" (worst) }
                Some([only, _]) => (only),
                None => "–",
            }
        }
        (team(entry))
    }
}

fn by_landmark(board: &Board) -> Markup {
    html! { details {
        summary { "Every team's MRE by landmark (mm)" }
        div.scroll tabindex="0" { table #landmarks {
            thead { tr { th.team { "Team" } @for symbol in board.landmarks() { th { (symbol) } } } }
            tbody { @for entry in board.entries.iter() {
                tr { (team(entry)) @for landmark in &entry.per_landmark { (cell(landmark.mre_mm)) } }
            } }
        } }
    } }
}

fn team(entry: &Entry) -> Markup {
    html! { th.team scope="row" { bdi { (entry.team) } } }
}

pub fn cell(figure: Option<Rounded>) -> Markup {
    html! { td { @if let Some(figure) = figure { (figure) } @else { "–" } } }
}
