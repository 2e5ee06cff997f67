use jiff::Timestamp;
use maud::{Markup, html};

use super::page;
use crate::challenge::{Counts, Phase, State, Visibility};
use crate::store::challenges::Challenge;

pub fn index_page(challenges: &[Challenge]) -> String {
    let body = html! {
        h1 { "Challenges" }
        @if challenges.is_empty() { p.notice { "This server has no challenge yet." } }
        ul { @for challenge in challenges { li { (link(challenge)) } } }
    };
    page("Challenges", body)
}

pub fn challenge_page(challenge: &Challenge, phases: &[Phase]) -> String {
    let body = html! {
        nav { a href="/challenges" { "Challenges" } }
        h1 { (challenge.title) }
        @if let Some(description) = &challenge.description { p.description { (description) } }
        @if !challenge.pooled_phases.0.is_empty() {
            p { a href={ "/v1/challenges/" (challenge.slug) "/leaderboard?format=html" } { "Pooled leaderboard" } }
        }
        @if phases.is_empty() { p.notice { "This challenge has no phase yet." } }
        @for phase in phases { (rules(phase)) }
    };
    page(&challenge.title, body)
}

pub(super) fn link(challenge: &Challenge) -> Markup {
    html! { a href={ "/challenges/" (challenge.slug) } { (challenge.title) } }
}

pub(super) fn time(time: Timestamp) -> Markup {
    html! { time datetime=(format!("{time:.0}")) { (time.strftime("%Y-%m-%d %H:%M")) } }
}

pub(super) fn counted(phase: &Phase) -> &'static str {
    match phase.rules.counts {
        Counts::Best => "best",
        Counts::Latest => "latest",
    }
}

fn rules(phase: &Phase) -> Markup {
    let rules = &phase.rules;
    let state = match phase.state(Timestamp::now()) {
        State::Upcoming => "Not open yet",
        State::Open => "Open",
        State::Closed => "Closed",
    };
    let limit = |limit: Option<u32>| limit.map_or("any number".into(), |limit| limit.to_string());
    html! {
        h2 { (phase.title()) }
        @if let Some(description) = &rules.description { p.description { (description) } }
        dl {
            dt { "State" } dd { (state) @if rules.teams.is_some() { ", for chosen teams" } }
            @if let Some(opens) = rules.opens_at { dt { "Opens" } dd { (time(opens)) " UTC" } }
            @if let Some(closes) = rules.closes_at { dt { "Closes" } dd { (time(closes)) " UTC" } }
            dt { "Images" } dd { (phase.images) }
            dt { "Landmarks" } dd { (phase.landmarks.join(", ")) }
            dt { "Submissions" } dd { (limit(rules.daily_limit)) " a day, " (limit(rules.total_limit)) " in all" }
            dt { "Ranked by" } dd { "The " (rules.metric.in_words()) " of each team's " (counted(phase)) " submission" }
            dt { "Board" }
            dd {
                @match rules.board {
                    Visibility::Public => a href={ (phase.path()) "/leaderboard?format=html" } { "Leaderboard" },
                    Visibility::Hidden => "Hidden until the organiser reveals it",
                }
            }
        }
    }
}
