//! The page of `check`, most of which is also the section of a case.

use maud::{Markup, html};

use super::card::RequirementCard;
use super::page::{Html, badge, dropped, heading_row, link};
use super::traces;
use crate::check::CheckReport;
use crate::check::modules::{group_by_module, split_id};
use crate::summary::{Standing, Tone, card_anchor};
use crate::text::significant;

/// Over the whole page, this many violations that have no plot get a line.
pub const VIOLATIONS_LISTED: usize = 300;

/// The verdicts on one run, as part of a page.
pub struct CheckSection<'a> {
    pub report: &'a CheckReport,
    pub case_name: &'a str,
    pub case_index: usize,
    /// Its share of [`VIOLATIONS_LISTED`].
    pub most_listed: usize,
}

fn row(id: &str, description: &str, anchor: Option<String>, standing: Standing, details: &str) -> Markup {
    let (_, name) = split_id(id);
    html! {
        tr data-id=(id) {
            td { (badge(standing)) }
            td {
                strong { @match anchor { Some(anchor) => (link(&anchor, name)), None => (name) } }
                " " span.soft { (description) }
            }
            td.aside { (details) }
        }
    }
}

impl CheckSection<'_> {
    /// The requirements, covers and measures, by module.
    pub fn table(&self) -> Markup {
        let report = self.report;
        let mut rows = Vec::new();
        for (index, result) in report.requirements.iter().enumerate() {
            let mut details = format!("{} triggered", result.triggered);
            details.extend((result.open_triggers > 0).then(|| format!(", {} left open", result.open_triggers)));
            details.extend(result.margin.map(|margin| format!(", margin {}", significant(margin, 4))));
            let anchor = Some(card_anchor(self.case_index, index));
            rows.push((result.id.as_str(), row(&result.id, &result.description, anchor, result.standing(), &details)));
        }
        for cover in &report.covers {
            rows.push((
                &cover.id,
                row(&cover.id, &cover.description, None, cover.standing(), &cover.first_hit().unwrap_or_default()),
            ));
        }
        for measure in &report.measures {
            let standing = Standing::new("measure", Tone::Neutral);
            rows.push((&measure.id, row(&measure.id, &measure.description, None, standing, &measure.shown_value())));
        }
        html! {
            table.listing.verdicts {
                (heading_row(&["Verdict", "Requirement", "Details"]))
                @for (module, rows) in group_by_module(rows) {
                    @if !module.is_empty() {
                        tr.module { th colspan="3" { (module) " " span.soft { (report.modules.get(module).map_or("", String::as_str)) } } }
                    }
                    @for row in rows { (row) }
                }
            }
        }
    }

    /// The warnings, the waivers, and a card for each requirement, with the worst first.
    pub fn cards(&self) -> Markup {
        let Self { report, case_name, case_index, .. } = *self;
        let violated = report.requirements.iter().filter(|result| !result.violations.is_empty()).count();
        let most_listed = self.most_listed / violated.max(1);
        let card = |(index, result)| RequirementCard {
            case_name,
            anchor: card_anchor(case_index, index),
            result,
            most_listed,
        };
        let mut cards: Vec<_> = report.requirements.iter().enumerate().map(card).collect();
        cards.sort_by_key(|card| card.result.standing().tone);
        let unplotted = report.requirements.iter().filter(|result| result.overview.is_none()).count();
        html! {
            @if report.prefix { p.note { "Judged as the beginning of a longer run." } }
            @for warning in &report.warnings { p.note { (warning) } }
            div #{ "waivers-" (case_index) } { @for waiver in &report.waivers { p.note { (waiver) } } }
            @if unplotted > 0 {
                (dropped(&format!("{unplotted} of {} have no plot of the whole run: the page is full, or the logs could not be read again.", cards.len())))
            }
            @for card in cards { (card.to_markup()) }
        }
    }
}

impl Html for CheckReport {
    fn details(&self) -> Markup {
        let section = CheckSection { report: self, case_name: "", case_index: 0, most_listed: VIOLATIONS_LISTED };
        let anchor_of = |id: &str, _: Option<&str>| {
            let index = self.requirements.iter().position(|result| result.id == id)?;
            Some(card_anchor(0, index))
        };
        html! {
            h2 #requirements { "Requirements" }
            (section.table())
            (traces::matrix(&self.traceability, &anchor_of))
            h2 #details { "Details" }
            (section.cards())
        }
    }
}
