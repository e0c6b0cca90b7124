use apolom_report::check::Verdict::{Fail, Inconclusive, Pass, Vacuous};
use apolom_report::check::ViolationKind::NonCritical;
use apolom_report::check::{CheckReport, WaiverStatus};
use apolom_report::compare::Comparison;
use apolom_report::run::{CaseResult, FaultStudy, RunReport};
use apolom_report::simulation::RunStatus;

use super::fixtures::{ID, Observed, shard, simulation, violation, waiver, waiving};
use crate::verdict::policy::overall_verdict;
use crate::verdict::{Policy, Waiver, conclude_run, of_case};

/// Of all the cases of a project.
fn run_of(cases: &[Observed], policy: &Policy) -> RunReport {
    let mut report = RunReport { all_cases: true, ..RunReport::default() };
    for observed in cases {
        let mut case = CaseResult { check: Some(observed.judge(policy)), ..CaseResult::default() };
        case.verdict = of_case(&case);
        report.cases.push(case);
    }
    report
}

fn concluded(mut report: RunReport) -> RunReport {
    conclude_run(&mut report);
    report
}

fn waiving_in_every_case() -> Policy {
    waiving(Waiver { is_shared: true, ..waiver() })
}

#[test]
fn what_is_untested_passes_unless_the_run_is_strict() {
    assert_eq!(overall_verdict(&[Pass, Vacuous], false), Pass);
    assert_eq!(overall_verdict(&[Pass, Vacuous], true), Inconclusive);
    assert_eq!(overall_verdict(&[Fail, Vacuous, Inconclusive], true), Fail);
}

#[test]
fn a_case_is_as_bad_as_its_check_or_its_comparison_and_needs_one_of_them() {
    for (judged, compared, expected) in [
        (Some(Pass), Some(Fail), Fail),
        (Some(Inconclusive), Some(Pass), Inconclusive),
        (None, Some(Pass), Pass),
        (None, None, Inconclusive),
    ] {
        let case = CaseResult {
            check: judged.map(|verdict| CheckReport { verdict, ..CheckReport::default() }),
            comparison: compared.map(|verdict| Comparison { verdict, ..Comparison::default() }),
            ..CaseResult::default()
        };
        assert_eq!(of_case(&case), expected);
    }
}

#[test]
fn a_case_that_was_stopped_early_never_passes() {
    for (so_far, expected) in [(Pass, Inconclusive), (Fail, Fail)] {
        let case = CaseResult {
            simulation: Some(simulation(RunStatus::Stopped)),
            check: Some(CheckReport { verdict: so_far, ..CheckReport::default() }),
            ..CaseResult::default()
        };
        assert_eq!(of_case(&case), expected);
    }
}

#[test]
fn a_fault_that_changes_nothing_makes_its_case_inconclusive() {
    let study = FaultStudy {
        windows: Vec::new(),
        faults: vec!["stuck".into()],
        idle: vec!["stuck".into()],
        simulation: simulation(RunStatus::Finished),
        without: Default::default(),
        effect: None,
    };
    let check = Observed::confirmed().judge(&Policy::default());
    assert_eq!(of_case(&CaseResult { check: Some(check), faults: Some(study), ..CaseResult::default() }), Inconclusive);
}

#[test]
fn a_run_is_as_bad_as_its_worst_case() {
    let cases = [Observed::confirmed(), Observed::confirmed().with(violation(NonCritical))];
    assert_eq!(concluded(run_of(&cases, &Policy::default())).verdict, Fail);
}

#[test]
fn what_no_case_tests_is_listed_and_makes_a_strict_run_inconclusive() {
    let vacuous = run_of(&[Observed::never_triggered(), Observed::never_triggered()], &Policy::default());
    let missed = run_of(&[Observed::confirmed().with_cover(false)], &Policy::default());
    assert_eq!(concluded(vacuous.clone()).always_vacuous, [ID]);
    assert_eq!(concluded(missed.clone()).never_hit, ["purpose"]);
    for report in [vacuous, missed] {
        assert_eq!(concluded(report.clone()).verdict, Pass);
        assert_eq!(concluded(RunReport { strict: true, ..report }).verdict, Inconclusive);
    }
}

#[test]
fn one_case_is_enough_to_test_a_requirement_or_a_cover() {
    let cases = [Observed::never_triggered().with_cover(true), Observed::confirmed().with_cover(false)];
    let report = concluded(RunReport { strict: true, ..run_of(&cases, &Policy::default()) });
    assert!(report.always_vacuous.is_empty());
    assert!(report.never_hit.is_empty());
    assert_eq!(report.verdict, Pass);
}

#[test]
fn a_waiver_for_every_case_fails_the_run_only_if_no_case_uses_it() {
    let used_once = [Observed::confirmed(), Observed::confirmed().with(violation(NonCritical))];
    assert_eq!(concluded(run_of(&used_once, &waiving_in_every_case())).verdict, Pass);

    let report = concluded(run_of(&[Observed::confirmed(), Observed::confirmed()], &waiving_in_every_case()));
    assert!(report.cases.iter().all(|case| case.verdict == Pass));
    assert_eq!(report.unused_waivers.len(), 1);
    assert_eq!(report.unused_waivers[0].status, WaiverStatus::Unused);
    assert_eq!(report.verdict, Fail);
}

#[test]
fn a_waiver_is_not_called_unused_while_a_case_is_left_out_or_cut_short() {
    let policy = waiving_in_every_case();
    let some_cases = RunReport { all_cases: false, ..run_of(&[Observed::confirmed()], &policy) };
    let prefix = run_of(&[Observed { is_prefix: true, ..Observed::confirmed() }], &policy);
    let mut crashed = run_of(&[Observed::confirmed()], &policy);
    crashed.cases.push(CaseResult { simulation: Some(simulation(RunStatus::Failed)), ..CaseResult::default() });
    for report in [some_cases, prefix, crashed] {
        assert!(concluded(report).unused_waivers.is_empty());
    }
}

#[test]
fn a_shard_leaves_what_is_untested_or_unused_to_the_merge() {
    let untested = run_of(&[Observed::never_triggered().with_cover(false)], &waiving_in_every_case());
    let alone = concluded(RunReport { shard: Some(shard()), strict: true, ..untested });
    assert!(alone.always_vacuous.is_empty() && alone.never_hit.is_empty() && alone.unused_waivers.is_empty());
    assert_eq!(alone.verdict, Pass);

    let merged = concluded(RunReport { shard: None, ..alone });
    assert_eq!(merged.always_vacuous, [ID]);
    assert_eq!(merged.verdict, Fail);
}
