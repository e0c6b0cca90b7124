//! The matrix from listed requirements to rules and cases.

use maud::{Markup, html};

use super::page::{badge, heading_row, link};
use crate::check::Verdict;
use crate::summary::{Standing, trace_anchor};
use crate::text::clipped;
use crate::trace::{Trace, TracedCase, TracedRule};

const CASES_NAMED: usize = 6;
const LONGEST_TEXT: usize = 400;

/// Gives the id of the detail of a rule, in a case if one is named.
pub type Anchors<'a> = &'a dyn Fn(&str, Option<&str>) -> Option<String>;

fn linked(anchor: Option<String>, text: &str) -> Markup {
    anchor.map_or_else(|| html! { (text) }, |anchor| link(&anchor, text))
}

fn rule_line(rule: &TracedRule, anchor_of: Anchors) -> Markup {
    let mut cases: Vec<_> = rule.cases.iter().collect();
    cases.sort_by_key(|case| case.verdict.map_or(Standing::NOT_JUDGED, Standing::from).tone);
    let word = |case: &TracedCase| match case.verdict {
        Some(Verdict::Fail) if rule.excused => Standing::EXCUSED.word,
        verdict => verdict.map_or(Standing::NOT_JUDGED.word, Verdict::name),
    };
    html! {
        div {
            (linked(anchor_of(&rule.id, None), &rule.id)) " " (badge(rule.standing()))
            span.soft {
                @for (place, case) in cases.iter().take(CASES_NAMED).enumerate() {
                    (if place == 0 { " in " } else { ", " })
                    (linked(anchor_of(&rule.id, Some(&case.name)), &case.name)) " (" (word(case)) ")"
                }
                @if cases.len() > CASES_NAMED { " and " (cases.len() - CASES_NAMED) " more cases, which the JSON lists" }
            }
        }
    }
}

/// Nothing without a list.
pub fn matrix(matrix: &[Trace], anchor_of: Anchors) -> Markup {
    html! {
        @if !matrix.is_empty() {
            h2 { "Traceability" }
            table #traceability .listing {
                (heading_row(&["Verdict", "Listed requirement", "Rules and cases"]))
                @for (index, trace) in matrix.iter().enumerate() {
                    tr #(trace_anchor(index)) data-id=(trace.id) {
                        td { (badge(trace.standing())) }
                        td { strong { (trace.id) } " " span.soft { (clipped(&trace.text, LONGEST_TEXT)) } }
                        td.half {
                            @for rule in &trace.rules { (rule_line(rule, anchor_of)) }
                            @if trace.rules.is_empty() { span.soft { "No rule traces it." } }
                        }
                    }
                }
            }
        }
    }
}
