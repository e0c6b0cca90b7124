//! The page of `run`. Cases go down it and never across, so that any number of them fits on paper.

use std::collections::{BTreeSet, HashMap};

use maud::{Markup, html};

use super::check::{CheckSection, VIOLATIONS_LISTED};
use super::opening::fact_entries;
use super::page::{Html, badge, dropped, heading_row, link};
use super::{comparison, sweep, traces};
use crate::check::{RequirementResult, Verdict};
use crate::run::{CaseResult, FaultStudy, RunReport};
use crate::simulation::RunRecord;
use crate::summary::{Fact, Standing, Tone, case_anchor, count_standings};
use crate::text::significant;

/// So many cases get a section, failures first. Every case has its row.
const CASES_DETAILED: usize = 100;

/// One requirement or cover over all the cases.
struct Across<'a> {
    id: &'a str,
    description: &'a str,
    standings: Vec<Standing>,
    /// The least margin, and the index of its case.
    least_margin: Option<(f64, usize)>,
}

impl Across<'_> {
    /// One case that tests it is enough.
    fn standing(&self) -> Standing {
        let is_untested = |standing: &Standing| [Verdict::Vacuous.name(), "missed"].contains(&standing.word);
        let tested = self.standings.iter().filter(|standing| !is_untested(standing));
        *tested.min_by_key(|standing| standing.tone).unwrap_or(&self.standings[0])
    }
}

fn across_cases(cases: &[CaseResult]) -> Vec<Across<'_>> {
    let mut rows: Vec<Across> = Vec::new();
    let mut places = HashMap::new();
    for (index, check) in cases.iter().enumerate().filter_map(|(index, case)| Some((index, case.check.as_ref()?))) {
        let requirements =
            check.requirements.iter().map(|result| (&result.id, &result.description, result.standing(), result.margin));
        let covers = check.covers.iter().map(|cover| (&cover.id, &cover.description, cover.standing(), None));
        for (id, description, standing, margin) in requirements.chain(covers) {
            let place = *places.entry(id).or_insert(rows.len());
            if place == rows.len() {
                rows.push(Across { id, description, standings: Vec::new(), least_margin: None });
            }
            let row = &mut rows[place];
            row.standings.push(standing);
            if let Some(margin) = margin.filter(|&margin| row.least_margin.is_none_or(|(least, _)| margin < least)) {
                row.least_margin = Some((margin, index));
            }
        }
    }
    rows
}

fn requirements_table(cases: &[CaseResult]) -> Markup {
    let unjudged = cases.iter().filter(|case| case.check.is_none() && case.failed_simulation().is_some()).count();
    html! {
        @if unjudged > 0 { p.note { "This leaves out the cases whose simulation did not finish: " (unjudged) "." } }
        table.listing {
            (heading_row(&["Verdict", "Requirement", "In the cases"]))
            @for row in across_cases(cases) {
                tr data-id=(row.id) {
                    td { (badge(row.standing())) }
                    td { strong { (row.id) } " " span.soft { (row.description) } }
                    td.aside {
                        (count_standings(row.standings.iter().copied()))
                        @if let Some((margin, index)) = row.least_margin {
                            "; least margin " (significant(margin, 4)) " in " (link(&case_anchor(index), &cases[index].name))
                        }
                    }
                }
            }
        }
    }
}

fn case_row(index: usize, case: &CaseResult, has_section: bool) -> Markup {
    let measures = case.check.iter().flat_map(|check| &check.measures);
    let measures: Vec<_> = measures.map(|measure| format!("{} = {}", measure.id, measure.shown_value())).collect();
    html! {
        tr id=[(!has_section).then(|| case_anchor(index))] data-case=(case.name) {
            td { (badge(case.standing())) }
            td { strong { @if has_section { (link(&case_anchor(index), &case.name)) } @else { (case.name) } } }
            td.half { div { (case.reasons_in_brief()) } div.soft { (measures.join(", ")) } }
        }
    }
}

fn failure_note(subject: &str, record: &RunRecord) -> Markup {
    html! {
        p.note { (subject) " " (record.status.phrase()) "." }
        @if let Some(error) = &record.error { pre { (error) } }
    }
}

fn facts_of(case: &CaseResult) -> Vec<Fact> {
    let mut facts: Vec<_> = case.stimuli.iter().map(|stimulus| Fact::new("Stimuli", stimulus)).collect();
    if let Some(record) = &case.simulation {
        let variables: Vec<_> = record.variables.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        facts.extend((!variables.is_empty()).then(|| Fact::new("Variables", variables.join(", "))));
        facts.extend(record.setup.iter().map(|step| Fact::new("Set-up", step)));
        facts.extend(
            record
                .end_time
                .or(record.stop_time)
                .map(|end| Fact::new("Length", format!("{} s", crate::text::stamp(end)))),
        );
    }
    facts
}

fn fault_section(index: usize, study: &FaultStudy) -> Markup {
    html! {
        h3 { "What the faults did" }
        @for fault in &study.faults {
            p { (fault) @if study.idle.contains(fault) { " " (badge(Standing::new("changed nothing", Tone::Doubtful))) } }
        }
        p { "Without faults: " (study.outcome_without_faults()) "." }
        @if let Some(effect) = &study.effect { (comparison::effect_cards(effect, &format!("effect{index}"), &study.windows)) }
    }
}

fn case_section(index: usize, case: &CaseResult, most_listed: usize) -> Markup {
    let mut inputs: Vec<_> =
        case.simulation.iter().flat_map(|record| &record.inputs).map(|file| Fact::of_file("Simulated", file)).collect();
    inputs.extend(case.check.iter().flat_map(|check| check.facts()));
    let fault_free = case.faults.as_ref().map(|study| &study.simulation).filter(|record| record.error.is_some());
    html! {
        section.case #(case_anchor(index)) {
            h2 { "Case " (case.name) " " (badge(case.standing())) }
            dl.facts { (fact_entries(&facts_of(case))) }
            @if let Some(record) = case.unfinished_simulation() { (failure_note("The simulation", record)) }
            @if let Some(record) = fault_free { (failure_note("The simulation without faults", record)) }
            @for line in case.idle_stimulus_lines() { p.note { (line) } }
            @if let Some(doubt) = case.doubt() { p.note { (doubt) } }
            @for warning in &case.warnings { p.note { (warning) } }
            @match &case.check {
                Some(report) => {
                    @let section = CheckSection { report, case_name: &case.name, case_index: index, most_listed };
                    (section.table())
                    @if case.reasons().is_empty() && case.sweep.is_some() {
                        details.unprinted { summary { "Details" } (section.cards()) }
                    } @else {
                        (section.cards())
                    }
                }
                None => { @for warning in case.warnings_of_logs() { p.note { (warning) } } }
            }
            @if let Some(study) = &case.faults { (fault_section(index, study)) }
            @if let Some(compared) = &case.comparison {
                h3 { "Against the baseline " (badge(compared.verdict)) }
                dl.facts { (fact_entries(&compared.facts())) }
                (comparison::cards(compared, &format!("baseline{index}")))
            }
            details { summary { "Inputs" } dl.facts { (fact_entries(&inputs)) } }
        }
    }
}

impl Html for RunReport {
    fn details(&self) -> Markup {
        let cases = self.cases_by_urgency();
        let detailed = &cases[..cases.len().min(CASES_DETAILED)];
        let has_section: BTreeSet<_> = detailed.iter().map(|&(index, _)| index).collect();
        let has_violation = |result: &RequirementResult| !result.violations.is_empty();
        let violated = detailed
            .iter()
            .filter(|(_, case)| case.check.iter().any(|check| check.requirements.iter().any(has_violation)));
        let most_listed = VIOLATIONS_LISTED / violated.count().max(1);
        let places: HashMap<_, _> =
            self.cases.iter().enumerate().map(|(index, case)| (case.name.as_str(), index)).collect();
        let anchor_of = |_: &str, case: Option<&str>| Some(case_anchor(*places.get(case?)?));
        html! {
            h2 #cases { "Cases" }
            div #waivers { @for waiver in &self.unused_waivers { p.note { (waiver) } } }
            table #case-list .listing {
                (heading_row(&["Verdict", "Case", "Why, and measures"]))
                @for &(index, case) in &cases { (case_row(index, case, has_section.contains(&index))) }
            }
            @if cases.len() > detailed.len() {
                (dropped(&format!("Only the first {} of these have a section below. The JSON has all.", detailed.len())))
            }
            h2 #requirements { "Requirements" }
            (requirements_table(&self.cases))
            (traces::matrix(&self.traceability, &anchor_of))
            (sweep::sections(&self.cases))
            @for &(index, case) in detailed { (case_section(index, case, most_listed)) }
        }
    }
}
