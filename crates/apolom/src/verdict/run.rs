//! The verdicts on comparisons, cases and whole runs.

use std::collections::BTreeMap;

use apolom_report::check::{CheckReport, Verdict, WaiverStatus, WaiverUse};
use apolom_report::compare::{Agreement, ComparedSignal};
use apolom_report::run::{CaseResult, RunReport};
use apolom_report::verify::Verification;

use super::worst;

pub fn of_comparison(signals: &[ComparedSignal]) -> Verdict {
    if signals.iter().all(|signal| signal.status == Agreement::Same) { Verdict::Pass } else { Verdict::Fail }
}

pub fn of_verification(report: &Verification) -> Verdict {
    match &report.comparison {
        _ if !report.changes.is_empty() || !report.problems.is_empty() => Verdict::Fail,
        Some(comparison) => comparison.verdict,
        None if report.simulations.is_empty() => Verdict::Pass,
        None => Verdict::Inconclusive,
    }
}

pub fn of_case(case: &CaseResult) -> Verdict {
    let judged = case.check.as_ref().map(|check| check.verdict);
    let compared = case.comparison.as_ref().map(|comparison| comparison.verdict);
    let has_idle_fault = case.faults.as_ref().is_some_and(|study| !study.idle.is_empty());
    let spoilt = (case.failed_simulation().is_some() || has_idle_fault).then_some(Verdict::Inconclusive);
    [judged, compared, spoilt].into_iter().flatten().max().unwrap_or(Verdict::Inconclusive)
}

/// Adds what follows from the cases. One shard cannot tell what no case does.
pub fn conclude_run(report: &mut RunReport) {
    let checks: Vec<_> =
        report.cases.iter().filter(|_| report.shard.is_none()).filter_map(|case| case.check.as_ref()).collect();
    let is_cut_short =
        |case: &CaseResult| case.check.as_ref().is_some_and(|check| check.prefix) || case.failed_simulation().is_some();
    let is_whole = report.all_cases && !report.cases.iter().any(is_cut_short);
    report.unused_waivers = if is_whole { unused_everywhere(&checks) } else { Vec::new() };

    let requirements = checks.iter().flat_map(|check| &check.requirements);
    report.always_vacuous =
        untested_everywhere(requirements.map(|result| (&result.id, result.counts_as() == Verdict::Vacuous)));
    report.never_hit =
        untested_everywhere(checks.iter().flat_map(|check| &check.covers).map(|cover| (&cover.id, !cover.hit)));

    let untested = report.always_vacuous.iter().chain(&report.never_hit).map(|_| Verdict::Vacuous);
    let unused = report.unused_waivers.iter().map(|_| Verdict::Fail);
    report.verdict = worst(report.cases.iter().map(|case| case.verdict).chain(untested).chain(unused), report.strict);
}

/// The waivers for every case that no case uses.
fn unused_everywhere(checks: &[&CheckReport]) -> Vec<WaiverUse> {
    let shared = || checks.iter().flat_map(|check| &check.waivers).filter(|waiver| waiver.case.is_none());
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
