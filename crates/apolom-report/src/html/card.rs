//! All that a page says of one requirement in one run.

use apolom_diag::plural;
use maud::{Markup, html};

use super::page::{badge, dropped};
use crate::check::{RequirementResult, Timing, Verdict, Violation};
use crate::plot::Plot;
use crate::summary::{Standing, Tone};
use crate::text::{at_time, number};

const SPURIOUS_LISTED: usize = 5;
/// A table of values with more columns has a block for each instant.
const MOST_COLUMNS: usize = 6;

pub struct RequirementCard<'a> {
    pub case_name: &'a str,
    pub anchor: String,
    pub result: &'a RequirementResult,
    /// How many violations without a plot get a line.
    pub most_listed: usize,
}

fn excuse_badge(violation: &Violation) -> Markup {
    html! { @if let Some(excuse) = violation.excuse() { " " (badge(Standing::new(excuse, Tone::Excused))) } }
}

impl RequirementCard<'_> {
    pub fn to_markup(&self) -> Markup {
        let result = self.result;
        html! {
            section.card.(result.standing().tone.class()) #(self.anchor) {
                h3 { (badge(result.standing())) " " (result.id) " " span.soft { (result.counts()) } }
                @if !result.description.is_empty() { p { (result.description) } }
                pre {
                    @for rule in &result.rules {
                        @if result.rules.len() > 1 { (rule.name) ": " }
                        (rule.text) "\n"
                    }
                }
                @for warning in &result.warnings { p.note { (warning) } }
                @for line in result.explanations() { p { (line) } }
                @if result.spurious_count > 0 { (self.spurious_note()) }
                (self.violations())
                @if let Some(plot) = &result.overview {
                    details open[result.verdict != Verdict::Pass] { summary { "The whole run" } (self.figure(plot)) }
                }
            }
        }
    }

    fn spurious_note(&self) -> Markup {
        let result = self.result;
        let ranges: Vec<_> = result.spurious.iter().take(SPURIOUS_LISTED).map(|range| result.describe(range)).collect();
        let rest = if result.spurious_count > ranges.len() as u64 { "; and more" } else { "" };
        html! { p.note { (plural(result.spurious_count, "answer")) " that no trigger asked for: " (ranges.join("; ")) (rest) } }
    }

    fn figure(&self, plot: &Plot) -> Markup {
        html! { figure data-case=(self.case_name) data-id=(self.result.id) { (plot.to_markup()) } }
    }

    /// Those that fail the run come first. The first of all, and each that has a plot, is shown in full.
    fn violations(&self) -> Markup {
        let result = self.result;
        let ordered: Vec<_> = result.violations_by_urgency().into_iter().map(|(_, violation)| violation).collect();
        let in_full = ordered.iter().take_while(|violation| violation.plot.is_some()).count().max(1).min(ordered.len());
        let (in_full, others) = ordered.split_at(in_full);
        let (listed, unlisted) = others.split_at(others.len().min(self.most_listed));
        let unlisted_excused = unlisted.iter().filter(|violation| violation.is_excused()).count();
        let only_counted = result.violation_count.saturating_sub(ordered.len() as u64);
        html! {
            @for violation in in_full { (self.violation_in_full(violation)) }
            @if !listed.is_empty() {
                h4 { "More violations, without plots" }
                ul.violations { @for violation in listed { (self.violation_item(violation)) } }
            }
            @if !unlisted.is_empty() {
                (dropped(&format!("{} only in the JSON, of which {unlisted_excused} excused.", plural(unlisted.len(), "more violation"))))
            }
            @if only_counted > 0 {
                (dropped(&format!("{} only counted, and never waived; raise --max-violations.", plural(only_counted, "later violation"))))
            }
        }
    }

    fn violation_in_full(&self, violation: &Violation) -> Markup {
        let result = self.result;
        // If there is only one rule, it is named only when a part of it can be blamed.
        let failed_rules = violation.failed.iter().filter(|failed| failed.part.is_some() || result.rules.len() > 1);
        html! {
            div.violation.excused[violation.is_excused()] {
                h4 { (violation.kind.in_words()) " at " (result.describe(&violation.range)) (excuse_badge(violation)) }
                @for failed in failed_rules {
                    p { (failed.rule) " fails" @if let Some(part) = &failed.part { ": " code { (part) } } }
                }
                @if let Some(timing) = violation.timing { p.timing { (self.describe_timing(violation, timing)) } }
                @if let Some(cause) = &violation.cause { p { (result.describe_cause(cause)) } }
                @match &violation.plot {
                    Some(plot) => (self.figure(plot)),
                    None => (dropped("It has no plot: the page is full, or the logs could not be read again.")),
                }
                (self.nearby_table(violation))
            }
        }
    }

    fn describe_timing(&self, violation: &Violation, Timing { due, answered }: Timing) -> String {
        let at = |time| at_time(time, self.result.untimed);
        let unit = if self.result.untimed { "rows" } else { "s" };
        let answer = match answered {
            Some(time) => format!("It came {}, {} {unit} late.", at(time), number(time - due)),
            None => "It never came after that.".into(),
        };
        format!(
            "The trigger {} had its deadline {}. The answer was not in time. {answer}",
            at(violation.range.start_time),
            at(due)
        )
    }

    fn violation_item(&self, violation: &Violation) -> Markup {
        html! {
            li {
                (violation.kind.in_words()) " at " (self.result.describe(&violation.range))
                @if let Some(cause) = &violation.cause { ", " (self.result.describe_cause(cause)) }
                (excuse_badge(violation))
            }
        }
    }

    fn nearby_table(&self, violation: &Violation) -> Markup {
        let result = self.result;
        let heading = result.nearby_heading(&violation.nearby);
        let unshown = violation.nearby.first().map_or(0, |row| result.signals.len().saturating_sub(row.values.len()));
        html! {
            table.values.stacked[heading.len() > MOST_COLUMNS] {
                thead { tr { @for name in &heading { th { (name) } } } }
                @for row in &violation.nearby {
                    @let is_broken = violation.range.contains(row.instant);
                    tr.hit[is_broken] {
                        @for (name, cell) in heading.iter().zip(result.nearby_cells(row, is_broken)) { td data-name=(name) { (cell) } }
                    }
                }
            }
            @if unshown > 0 { (dropped(&format!("The table leaves out {}.", plural(unshown, "more signal")))) }
        }
    }
}
