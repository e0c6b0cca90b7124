//! The pages of `check` and `run`.

use std::collections::HashMap;

use apolom_diag::plural;
use maud::{Markup, html};

use super::{Html, Plot, badge};
use crate::check::{CheckReport, RequirementResult, Verdict, Violation};
use crate::run::RunReport;
use crate::simulation::RunStatus;
use crate::text::significant;

/// Over the whole page, this many violations that have no plot get a line. The JSON has all.
const VIOLATIONS_LISTED: usize = 1500;

type Case<'a> = (&'a str, &'a CheckReport);

fn split(id: &str) -> (&str, &str) {
    id.rsplit_once('.').unwrap_or(("", id))
}

fn cell(case: usize, report: &CheckReport, id: &str) -> Markup {
    html! {
        @if let Some((index, result)) = report.requirements.iter().enumerate().find(|(_, own)| own.id == id) {
            a href={ "#r" (case) "-" (index) } { (badge(result.verdict)) }
            span.soft { " " (result.triggered) " triggered" @if result.open_triggers > 0 { ", " (result.open_triggers) " left open" } @if let Some(margin) = result.margin { ", margin " (significant(margin, 4)) } }
        } @else if let Some(cover) = report.covers.iter().find(|own| own.id == id) {
            span.badge.pass[cover.hit] { @if cover.hit { "hit" } @else { "missed" } }
            @if let Some(first) = cover.first_hit() { span.soft { " " (first) } }
        } @else {
            span.soft { "does not apply" }
        }
    }
}

/// Modules down, cases across.
fn tree(cases: &[Case]) -> Markup {
    let of_case = |(_, report): &Case<'_>| -> Vec<(String, String)> {
        let requirements = report.requirements.iter().map(|own| (own.id.clone(), own.description.clone()));
        requirements.chain(report.covers.iter().map(|own| (own.id.clone(), own.description.clone()))).collect()
    };
    let (mut rows, mut order, mut seen): (Vec<_>, _, _) = (
        cases.iter().flat_map(of_case).collect(),
        HashMap::from([(String::new(), 0)]),
        std::collections::HashSet::new(),
    );
    rows.retain(|(id, _)| seen.insert(id.clone()));
    rows.sort_by_cached_key(|(id, _)| {
        let next = order.len();
        *order.entry(split(id).0.into()).or_insert(next)
    });
    html! {
        table.wide {
            tr { th { "Requirement" } @for (name, _) in cases { th { (name) } } }
            @for rows in rows.chunk_by(|a, b| split(&a.0).0 == split(&b.0).0) {
                @let module = split(&rows[0].0).0;
                @if !module.is_empty() {
                    tr.module { th colspan=(cases.len() + 1) { (module) " " span.soft { (cases.iter().find_map(|case| case.1.modules.get(module)).map_or("", String::as_str)) } } }
                }
                @for (id, description) in rows {
                    tr {
                        td.inside[!module.is_empty()] { strong { (split(id).1) } " " span.soft { (description) } }
                        @for (case, (_, report)) in cases.iter().enumerate() { td { (cell(case, report, id)) } }
                    }
                }
            }
        }
    }
}

fn nearby(result: &RequirementResult, violation: &Violation) -> Markup {
    let (heading, rows) = result.cells_of(&violation.nearby);
    html! {
        table.values {
            tr { @for name in heading { th { (name) } } }
            @for (row, cells) in violation.nearby.iter().zip(rows) {
                tr.hit[(violation.range.first..=violation.range.last).contains(&row.instant)] { @for cell in cells { td { (cell) } } }
            }
        }
    }
}

fn requirement(case: &str, anchor: &str, result: &RequirementResult, most_listed: usize) -> Markup {
    let figure = |plot: &Plot, caption: &str| html! { figure data-case=(case) data-id=(result.id) { (plot.to_svg()) figcaption { (caption) } } };
    let (plotted, others): (Vec<_>, Vec<_>) = result.violations.iter().partition(|violation| violation.plot.is_some());
    let hidden = result.violation_count - (plotted.len() + others.len().min(most_listed)) as u64;
    html! {
        section.card.(result.verdict.name()) #(anchor) {
            h3 { (badge(result.verdict)) " " (result.id) " " span.soft { (result.counts()) } }
            @if !result.description.is_empty() { p { (result.description) } }
            pre { @for rule in &result.rules { @if result.rules.len() > 1 { (rule.name) ": " } (rule.text) "\n" } }
            @for warning in &result.warnings { p.note { (warning) } }
            @for line in result.explanations() { p { (line) } }
            @if result.spurious_count > 0 {
                p.note { (plural(result.spurious_count, "spurious occurrence")) ", shaded yellow: " (result.spurious.iter().take(5).map(|range| result.describe(range)).collect::<Vec<_>>().join("; ")) }
            }
            @if let Some(plot) = &result.overview {
                details open[result.verdict != Verdict::Pass] { summary { "The whole run" } (figure(plot, "Violations are shaded red, and limits are dashed. A yellow bar is undecided.")) }
            }
            @for violation in plotted.iter().chain(others.first().filter(|_| plotted.is_empty())) {
                div.violation {
                    h4 { (violation.kind.name()) " at " (result.describe(&violation.range)) @if violation.waived { " " span.badge { "waived" } } }
                    @for failed in violation.failed.iter().filter(|failed| failed.part.is_some() || result.rules.len() > 1) { p { (failed.rule) " fails" @if let Some(part) = &failed.part { ": " code { (part) } } } }
                    @if let Some(cause) = &violation.cause { p { (result.describe_cause(cause)) } }
                    @if let Some(plot) = &violation.plot { (figure(plot, "")) }
                    (nearby(result, violation))
                }
            }
            @if !others.is_empty() { ul { @for violation in others.iter().take(most_listed) { li { (violation.kind.name()) " at " (result.describe(&violation.range)) @if let Some(cause) = &violation.cause { ", " (result.describe_cause(cause)) } } } } }
            @if hidden > 0 { p.soft { "and " (plural(hidden, "more violation")) } }
        }
    }
}

fn details(index: usize, (case, report): Case, cases: usize) -> Markup {
    let mut results: Vec<_> = report.requirements.iter().enumerate().collect();
    results.sort_by_key(|(_, result)| std::cmp::Reverse(result.verdict));
    let failed = results.iter().filter(|(_, result)| !result.violations.is_empty()).count();
    html! {
        @if report.prefix { p.note { "Judged as the beginning of a longer run." } }
        @for warning in &report.warnings { p.note { (warning) } }
        @for waiver in &report.waivers { p.note { (waiver) } }
        @for (place, result) in results { (requirement(case, &format!("r{index}-{place}"), result, VIOLATIONS_LISTED / cases / failed.max(1))) }
        details {
            summary { "Inputs" }
            table {
                @for spec in &report.specs { tr { td { (spec.path) } td { code { (spec.sha256) } } } }
                @for log in &report.logs { tr { td { (log.path) } td { code { (log.sha256.as_deref().unwrap_or("not hashed")) } } } }
                @for (name, value) in &report.constants { tr { td { "const " (name) } td { (value) } } }
            }
        }
    }
}

impl Html for CheckReport {
    fn title(&self) -> &'static str {
        "Requirements"
    }

    fn body(&self) -> Markup {
        let failed = self.requirements.iter().filter(|own| own.verdict == Verdict::Fail).count();
        html! {
            p { (badge(self.verdict)) " " (failed) " of " (plural(self.requirements.len(), "requirement")) " violated" }
            (tree(&[("Verdict", self)]))
            h2 { "Details" }
            (details(0, ("", self), 1))
        }
    }
}

impl Html for RunReport {
    fn title(&self) -> &'static str {
        "Test cases"
    }

    fn body(&self) -> Markup {
        let checked: Vec<Case> =
            self.cases.iter().filter_map(|case| Some((case.name.as_str(), case.check.as_ref()?))).collect();
        html! {
            p { (badge(self.verdict)) " " (self.cases.iter().filter(|case| case.verdict == Verdict::Pass).count()) " of " (plural(self.cases.len(), "case")) " passed" }
            @for id in &self.always_vacuous { p.note { code { (id) } " is vacuous in every case." } }
            @for id in &self.never_hit { p.note { code { (id) } " is missed by every case." } }
            @for waiver in &self.unused_waivers { p.note { (waiver) } }
            @if !checked.is_empty() { (tree(&checked)) }
            @for case in &self.cases {
                h2 { "Case " (case.name) " " (badge(case.verdict)) }
                @if let Some(record) = case.simulation.as_ref().filter(|record| record.status != RunStatus::Finished) {
                    p.note { "The simulation " (record.status.phrase()) "." }
                    @if let Some(words) = &record.error { pre { (words) } }
                }
                @for warning in case.warnings.iter().chain(case.warnings_of_logs().iter().filter(|_| case.check.is_none())) { p.note { (warning) } }
                @if let Some(index) = checked.iter().position(|own| own.0 == case.name) { (details(index, checked[index], checked.len())) }
                @if let Some(faults) = &case.faults { h3 { "Against the run without faults" } @for line in faults.lines() { p { (line) } } @if let Some(effect) = &faults.effect { (effect.body()) } }
                @if let Some(comparison) = &case.comparison { h3 { "Against the baseline" } (comparison.body()) }
            }
        }
    }
}
