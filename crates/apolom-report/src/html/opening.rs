//! How every page begins.

use maud::{Markup, html};

use super::page::{badge, date_of_page, dropped, link};
use crate::summary::{Fact, Omission, Summary};

const CONCERNS_LISTED: usize = 60;
/// Of the facts with one label, such as a run's logs, the rest are folded away.
const FACTS_UNFOLDED: usize = 4;
const MOST_FACTS: usize = 500;
const MOST_NAMES: usize = 2000;
/// A list of more names is folded away.
const NAMES_UNFOLDED: usize = 12;

pub fn opening(summary: &Summary) -> Markup {
    let concerns = summary.concerns_by_urgency();
    let written = format!("{}, by Apolom {}", date_of_page().unwrap_or_default(), env!("CARGO_PKG_VERSION"));
    html! {
        section #summary {
            p.headline { (badge(summary.standing)) " " span { (summary.headline) } }
            h2 { "Needs attention" }
            @if concerns.is_empty() { p.soft { "Nothing." } }
            ul #attention .concerns {
                @for concern in concerns.iter().take(CONCERNS_LISTED) {
                    li {
                        (badge(concern.standing))
                        span { (link(&concern.anchor, &concern.subject)) " " span.reason { (concern.reason) } }
                    }
                }
            }
            @if concerns.len() > CONCERNS_LISTED {
                (dropped(&format!("{} more are in the tables below, and in the JSON.", concerns.len() - CONCERNS_LISTED)))
            }
            h2 { "Left out" }
            @if summary.left_out.is_empty() { p.soft { "Nothing." } }
            ul #left-out { @for omission in &summary.left_out { li { (omitted(omission)) } } }
            h2 { "What was judged" }
            dl #judged .facts { (fact_entries(&summary.judged)) dt { "Written" } dd { (written) } }
        }
    }
}

fn omitted(omission: &Omission) -> Markup {
    let Omission { what, names } = omission;
    html! {
        @if names.len() <= NAMES_UNFOLDED {
            (omission.in_brief())
        } @else {
            (what)
            details {
                summary { "Which" }
                (names[..names.len().min(MOST_NAMES)].join(", "))
                @if names.len() > MOST_NAMES { ", and " (names.len() - MOST_NAMES) " more that the JSON has" }
            }
        }
    }
}

pub(super) fn fact_entries(facts: &[Fact]) -> Markup {
    let line = |fact: &Fact| {
        html! { div { (fact.text) @if let Some(sha256) = &fact.sha256 { " " code.hash title="SHA-256" { (sha256) } } } }
    };
    html! {
        @for group in facts.chunk_by(|left, right| left.label == right.label) {
            @let (shown, folded) = group.split_at(if group.len() > FACTS_UNFOLDED + 1 { FACTS_UNFOLDED } else { group.len() });
            dt { (group[0].label) }
            dd {
                @for fact in shown { (line(fact)) }
                @if !folded.is_empty() {
                    details {
                        summary { (folded.len()) " more" }
                        @for fact in folded.iter().take(MOST_FACTS) { (line(fact)) }
                        @if folded.len() > MOST_FACTS { (dropped("The JSON has the rest.")) }
                    }
                }
            }
        }
    }
}
