//! The verdicts on listed requirements, from those on their rules.

use std::collections::HashMap;

use apolom_report::check::{CheckReport, Verdict};
use apolom_report::run::CaseResult;
use apolom_report::trace::{Trace, TraceVerdict};

/// The verdict on each rule, and whether it fails the run. A cover passes if it is hit.
fn by_rule(report: &CheckReport) -> HashMap<&str, (Verdict, bool)> {
    let requirements = report.requirements.iter().map(|result| {
        // What is undecided, or lies beyond a prefix, may yet fail.
        let is_open = !result.fails_run && (report.prefix || result.counts_as() == Verdict::Inconclusive);
        (result.id.as_str(), (if is_open { Verdict::Inconclusive } else { result.verdict }, result.fails_run))
    });
    let verdict_of = |is_hit| if is_hit { Verdict::Pass } else { Verdict::Vacuous };
    requirements.chain(report.covers.iter().map(|cover| (cover.id.as_str(), (verdict_of(cover.hit), false)))).collect()
}

/// Adds the matrix to the report of one run. With `strict`, an id that is not shown to be met makes it inconclusive.
pub fn trace_check(report: &mut CheckReport, mut matrix: Vec<Trace>) {
    let verdicts = by_rule(report);
    for rule in matrix.iter_mut().flat_map(|trace| &mut trace.rules) {
        let found = verdicts.get(rule.id.as_str());
        rule.verdict = found.map(|&(verdict, _)| verdict);
        rule.excused = found == Some(&(Verdict::Fail, false));
    }
    conclude(&mut matrix);
    if report.strict && has_gap(&matrix) {
        report.verdict = report.verdict.max(Verdict::Inconclusive);
    }
    report.traceability = matrix;
}

pub(super) fn trace_cases(matrix: &mut [Trace], cases: &[CaseResult]) {
    if matrix.is_empty() {
        return;
    }
    let results: HashMap<_, _> =
        cases.iter().map(|case| (&case.name, (case, case.check.as_ref().map(by_rule)))).collect();
    for rule in matrix.iter_mut().flat_map(|trace| &mut trace.rules) {
        let mut fails_run = false;
        for traced in &mut rule.cases {
            traced.verdict = results.get(&traced.name).and_then(|(case, verdicts)| {
                let Some(verdicts) = verdicts else { return Some(Verdict::Inconclusive) };
                let &(verdict, fails) = verdicts.get(rule.id.as_str())?;
                fails_run |= fails;
                Some(if super::run::has_tested_less(case) && !fails { Verdict::Inconclusive } else { verdict })
            });
        }
        let verdicts = || rule.cases.iter().map(|case| case.verdict);
        let has_open_case = verdicts().any(|verdict| matches!(verdict, None | Some(Verdict::Inconclusive)));
        rule.verdict = match verdicts().flatten().max() {
            Some(Verdict::Fail) if fails_run => Some(Verdict::Fail),
            // A case that was left out may yet fail, and with no excuse.
            Some(_) if has_open_case => Some(Verdict::Inconclusive),
            // One case that tests the rule is enough.
            Some(Verdict::Vacuous) => verdicts().flatten().min(),
            worst => worst,
        };
        rule.excused = rule.verdict == Some(Verdict::Fail) && !fails_run;
    }
    conclude(matrix);
}

fn conclude(matrix: &mut [Trace]) {
    for trace in matrix {
        let worst = trace.rules.iter().map(|rule| rule.verdict.unwrap_or(Verdict::Inconclusive)).max();
        trace.verdict = worst.map_or(TraceVerdict::Uncovered, TraceVerdict::from);
    }
}

/// Whether some id has no rule, or one that was not tested.
pub(super) fn has_gap(matrix: &[Trace]) -> bool {
    let is_untested = |verdict| !matches!(verdict, Some(Verdict::Pass | Verdict::Fail));
    matrix.iter().any(|trace| trace.rules.is_empty() || trace.rules.iter().any(|rule| is_untested(rule.verdict)))
}
