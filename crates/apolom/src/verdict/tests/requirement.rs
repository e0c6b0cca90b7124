use apolom_oracle::Kind;
use apolom_report::check::Verdict::{Fail, Inconclusive, Pass, Vacuous};
use apolom_report::check::ViolationKind::{self, Constraint, ConstraintCritical, Critical, NonCritical, NotANumber};
use apolom_report::check::{RequirementResult, Verdict};

use super::fixtures::{Observed, failing_on, violation, waiver, waiving};
use crate::verdict::Policy;

fn result(observed: &Observed, policy: &Policy) -> RequirementResult {
    observed.judge(policy).requirements.remove(0)
}

fn verdict(observed: &Observed) -> Verdict {
    result(observed, &Policy::default()).verdict
}

#[test]
fn it_passes_if_an_instant_confirms_it_and_is_vacuous_if_it_is_never_triggered() {
    assert_eq!(verdict(&Observed::confirmed()), Pass);
    assert_eq!(verdict(&Observed::never_triggered()), Vacuous);
}

#[test]
fn by_default_every_kind_of_violation_fails_the_run() {
    for kind in ViolationKind::ALL {
        let report = Observed::confirmed().with(violation(kind)).judge(&Policy::default());
        assert_eq!(report.requirements[0].verdict, Fail, "{kind:?}");
        assert!(report.requirements[0].fails_run, "{kind:?}");
        assert_eq!(report.verdict, Fail, "{kind:?}");
    }
}

#[test]
fn a_signal_without_samples_is_inconclusive_unless_there_is_a_violation() {
    let observed = Observed { unsampled: vec!["speed"], ..Observed::confirmed() };
    let unsampled = result(&observed, &Policy::default());
    assert_eq!(unsampled.verdict, Inconclusive);
    assert!(unsampled.undecided_because.unwrap().contains("`speed` has no samples"));
    assert_eq!(verdict(&observed.with(violation(NonCritical))), Fail);
}

#[test]
fn unknown_instants_are_inconclusive_only_if_none_confirms_it() {
    let mut observed = Observed::never_triggered();
    observed.outcome.undecided = 5;
    assert_eq!(verdict(&observed), Inconclusive);
    observed.outcome.confirmed = 1;
    assert_eq!(verdict(&observed), Pass);
}

#[test]
fn an_unknown_constraint_is_inconclusive_if_no_instant_confirms_it() {
    let mut observed = Observed::never_triggered();
    observed.outcome.undecided_constraints = 1;
    assert_eq!(verdict(&observed), Inconclusive);
}

#[test]
fn an_open_trigger_is_inconclusive_only_under_require_decided() {
    let policy = Policy { requires_decided: true, ..Policy::default() };
    let mut observed = Observed::confirmed();
    observed.outcome.undecided = 1;
    assert_eq!(result(&observed, &policy).verdict, Pass);
    observed.outcome.open_triggers = 1;
    assert_eq!(result(&observed, &policy).verdict, Inconclusive);
    assert_eq!(verdict(&observed), Pass);
}

#[test]
fn a_scenario_that_is_still_open_is_inconclusive_and_says_why() {
    let observed = Observed { open_end: Some("still open".into()), ..Observed::confirmed() };
    let open = result(&observed, &Policy::default());
    assert_eq!(open.verdict, Inconclusive);
    assert_eq!(open.undecided_because.as_deref(), Some("still open"));
}

#[test]
fn fail_on_counts_only_the_kinds_that_it_names() {
    for (kind, expected) in [(Critical, Fail), (NonCritical, Pass), (Constraint, Pass), (ConstraintCritical, Pass)] {
        let report = Observed::confirmed().with(violation(kind)).judge(&failing_on(Critical));
        assert_eq!(report.requirements[0].verdict, Fail, "{kind:?}");
        assert_eq!(report.verdict, expected, "{kind:?}");
    }
}

#[test]
fn a_nan_is_excused_neither_by_fail_on_nor_by_a_waiver() {
    let observed = Observed::confirmed().with(violation(NotANumber));
    for policy in [failing_on(Critical), waiving(waiver())] {
        let with_nan = result(&observed, &policy);
        assert!(with_nan.fails_run);
        assert!(!with_nan.violations[0].waived);
    }
}

#[test]
fn with_all_violations_excused_it_counts_as_it_would_without_them() {
    let mut unknown = Observed::never_triggered();
    unknown.outcome.undecided = 1;
    for (observed, expected) in
        [(Observed::confirmed(), Pass), (Observed::never_triggered(), Vacuous), (unknown, Inconclusive)]
    {
        let observed = observed.with(violation(NonCritical));
        for policy in [failing_on(Critical), waiving(waiver())] {
            let excused = result(&observed, &policy);
            assert_eq!(excused.verdict, Fail);
            assert!(!excused.fails_run);
            assert_eq!(excused.counts_as(), expected);
        }
    }
}

#[test]
fn a_violation_that_an_undecided_safeguard_could_make_critical_is_inconclusive() {
    for (tally, mild, critical) in
        [(Kind::NonCritical, NonCritical, Critical), (Kind::Constraint, Constraint, ConstraintCritical)]
    {
        let mut observed = Observed::confirmed().with(violation(mild));
        observed.outcome.tallies[tally as usize].may_be_critical = 1;
        assert_eq!(observed.judge(&failing_on(critical)).verdict, Inconclusive, "{mild:?}");
    }
}

#[test]
fn what_is_vacuous_or_missed_passes_unless_the_check_is_strict() {
    let strict = Policy { is_strict: true, ..Policy::default() };
    for untested in [Observed::never_triggered(), Observed::confirmed().with_cover(false)] {
        assert_eq!(untested.judge(&Policy::default()).verdict, Pass);
        assert_eq!(untested.judge(&strict).verdict, Inconclusive);
    }
    assert_eq!(Observed::confirmed().with_cover(true).judge(&strict).verdict, Pass);
}
