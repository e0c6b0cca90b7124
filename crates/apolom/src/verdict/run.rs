//! The verdicts on comparisons, cases and whole runs.

use std::collections::BTreeMap;

use apolom_report::check::{CheckReport, Verdict, WaiverStatus, WaiverUse};
use apolom_report::compare::{Agreement, ComparedSignal};
use apolom_report::run::{CaseResult, RunReport};
use apolom_report::simulation::RunStatus;
use apolom_report::verify::Verification;

use super::policy::overall_verdict;
use super::tracing;

pub fn of_comparison(signals: &[ComparedSignal]) -> Verdict {
    if signals.iter().all(|signal| signal.status == Agreement::Same) { Verdict::Pass } else { Verdict::Fail }
}

pub fn of_verification(report: &Verification) -> Verdict {
    if !report.changes.is_empty() || !report.problems.is_empty() {
        return Verdict::Fail;
    }
    match &report.comparison {
        Some(comparison) => comparison.verdict,
        None if report.simulations.is_empty() => Verdict::Pass,
        None => Verdict::Inconclusive,
    }
}

pub fn of_case(case: &CaseResult) -> Verdict {
    let mut verdicts = Vec::new();
    if let Some(check) = &case.check {
        verdicts.push(check.verdict);
    }
    if let Some(comparison) = &case.comparison {
        verdicts.push(comparison.verdict);
    }
    if has_tested_less(case) {
        verdicts.push(Verdict::Inconclusive);
    }
    verdicts.into_iter().max().unwrap_or(Verdict::Inconclusive)
}

/// Whether the run fell short of what the case was meant to do.
pub(super) fn has_tested_less(case: &CaseResult) -> bool {
    let has_idle_fault = case.faults.as_ref().is_some_and(|study| !study.idle.is_empty());
    let was_stopped = case.simulation.as_ref().is_some_and(|record| record.status == RunStatus::Stopped);
    case.failed_simulation().is_some() || was_stopped || has_idle_fault || !case.idle_stimuli.is_empty()
}

/// Adds what follows from the cases.
pub fn conclude_run(report: &mut RunReport) {
    // What one shard leaves untested or unused, another may not.
    let checks: Vec<_> = match report.shard {
        Some(_) => Vec::new(),
        None => report.cases.iter().filter_map(|case| case.check.as_ref()).collect(),
    };
    let is_whole = report.all_cases && !report.cases.iter().any(is_cut_short);
    report.unused_waivers = if is_whole { unused_everywhere(&checks) } else { Vec::new() };

    let requirements = checks.iter().flat_map(|check| &check.requirements);
    report.always_vacuous =
        untested_everywhere(requirements.map(|result| (&result.id, result.counts_as() == Verdict::Vacuous)));
    let covers = checks.iter().flat_map(|check| &check.covers);
    report.never_hit = untested_everywhere(covers.map(|cover| (&cover.id, !cover.hit)));

    let mut verdicts: Vec<_> = report.cases.iter().map(|case| case.verdict).collect();
    let has_doubtful_case = report.cases.iter().any(|case| case.doubt().is_some());
    if !report.always_vacuous.is_empty() || !report.never_hit.is_empty() || has_doubtful_case {
        verdicts.push(Verdict::Vacuous);
    }
    tracing::trace_cases(&mut report.traceability, &report.cases);
    if report.shard.is_none() && tracing::has_gap(&report.traceability) {
        verdicts.push(Verdict::Vacuous);
    }
    if !report.unused_waivers.is_empty() {
        verdicts.push(Verdict::Fail);
    }
    report.verdict = overall_verdict(&verdicts, report.strict);
}

fn is_cut_short(case: &CaseResult) -> bool {
    case.check.as_ref().is_some_and(|check| check.prefix) || case.failed_simulation().is_some()
}

/// The waivers for every case, or for a whole sweep, that no case uses.
fn unused_everywhere(checks: &[&CheckReport]) -> Vec<WaiverUse> {
    let shared = || checks.iter().flat_map(|check| &check.waivers);
    // Without what differs from case to case, the entries of one waiver are equal.
    let as_unused = |waiver: &WaiverUse| WaiverUse { status: WaiverStatus::Unused, violations: 0, ..waiver.clone() };
    let used: Vec<_> = shared().filter(|waiver| waiver.violations > 0).map(as_unused).collect();
    let mut unused = Vec::new();
    for waiver in shared().filter(|waiver| waiver.status == WaiverStatus::UnusedHere).map(as_unused) {
        if !used.contains(&waiver) && !unused.contains(&waiver) {
            unused.push(waiver);
        }
    }
    unused
}

/// The ids that are untested wherever they occur.
fn untested_everywhere<'a>(results: impl Iterator<Item = (&'a String, bool)>) -> Vec<String> {
    let mut ids = BTreeMap::new();
    for (id, is_untested) in results {
        *ids.entry(id).or_insert(true) &= is_untested;
    }
    ids.into_iter().filter(|&(_, is_untested)| is_untested).map(|(id, _)| id.clone()).collect()
}
