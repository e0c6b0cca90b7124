use apolom_report::check::Verdict::{Fail, Pass};
use apolom_report::check::ViolationKind::{Critical, NonCritical};
use apolom_report::check::{Nearby, Violation, WaiverStatus};

use super::fixtures::{ID, Observed, violation, violation_between, waiver, waiving};
use crate::verdict::{Policy, Waiver};

fn waiving_between(from: f64, to: f64) -> Policy {
    waiving(Waiver { from: Some(from), to: Some(to), ..waiver() })
}

fn warnings(violation: Violation, policy: &Policy) -> Vec<String> {
    Observed::confirmed().with(violation).judge(policy).requirements.remove(0).warnings
}

#[test]
fn a_waived_violation_is_still_reported_and_does_not_fail_the_run() {
    let report = Observed::confirmed().with(violation(Critical)).judge(&waiving(waiver()));
    assert_eq!(report.verdict, Pass);
    assert!(report.requirements[0].violations[0].waived);
    assert_eq!(report.waivers[0].status, WaiverStatus::Used);
    assert_eq!(report.waivers[0].violations, 1);
    assert_eq!(report.waivers[0].reason, "accepted");
}

#[test]
fn a_violation_must_lie_wholly_within_the_window() {
    let observed = Observed::confirmed().with(violation_between(2.0, 3.0));
    for (from, to, expected) in
        [(2.0, 3.0, Pass), (0.0, 9.0, Pass), (2.1, 9.0, Fail), (0.0, 2.9, Fail), (4.0, 9.0, Fail)]
    {
        let report = observed.judge(&waiving_between(from, to));
        assert_eq!(report.requirements[0].counts_as(), expected, "from {from} to {to}");
    }
}

#[test]
fn a_stamp_that_is_off_by_rounding_is_within_the_window() {
    let observed = Observed::confirmed().with(violation_between(0.1, 0.1 + 0.2));
    assert_eq!(observed.judge(&waiving_between(0.1, 0.3)).verdict, Pass);
}

#[test]
fn a_violation_outside_the_window_fails_the_run_beside_one_that_is_waived() {
    let observed = Observed::confirmed().with(violation_between(2.0, 3.0)).with(violation_between(5.0, 6.0));
    let report = observed.judge(&waiving_between(2.0, 3.0));
    assert_eq!(report.waivers[0].status, WaiverStatus::Used);
    assert_eq!(report.verdict, Fail);
}

#[test]
fn a_violation_past_max_violations_is_not_waived() {
    let observed = Observed { only_counted: 1, ..Observed::confirmed().with(violation(NonCritical)) };
    assert_eq!(observed.judge(&waiving(waiver())).verdict, Fail);
}

#[test]
fn a_waiver_holds_on_its_last_day_and_no_longer() {
    let as_date = toml::Value::Datetime("2027-03-31".parse().unwrap());
    for expires in [as_date, "2027-03-31".into()] {
        let waiver = Waiver { expires, ..waiver() };
        assert!(!waiver.is_expired_on("2027-03-31".parse().unwrap()));
        assert!(waiver.is_expired_on("2027-04-01".parse().unwrap()));
    }
}

#[test]
fn an_expired_waiver_waives_nothing_and_fails_the_run() {
    let policy = waiving(Waiver { expires: "2001-01-01".into(), ..waiver() });
    let violated = Observed::confirmed().with(violation(NonCritical)).judge(&policy);
    assert!(violated.requirements[0].fails_run);

    let unviolated = Observed::confirmed().judge(&policy);
    assert_eq!(unviolated.waivers[0].status, WaiverStatus::Expired);
    assert_eq!(unviolated.verdict, Fail);
}

#[test]
fn an_unused_waiver_fails_the_run() {
    for requirement in [ID, "misspelt"] {
        let report = Observed::confirmed().judge(&waiving(Waiver { requirement: requirement.into(), ..waiver() }));
        assert_eq!(report.requirements[0].verdict, Pass);
        assert_eq!(report.waivers[0].status, WaiverStatus::Unused);
        assert_eq!(report.verdict, Fail);
    }
}

#[test]
fn a_part_of_a_run_cannot_show_that_a_waiver_is_unused() {
    let prefix = Observed { is_prefix: true, ..Observed::confirmed() };
    assert_eq!(prefix.judge(&waiving(waiver())).verdict, Pass);

    let for_another = waiving(Waiver { requirement: "other".into(), ..waiver() });
    assert_eq!(Observed::confirmed().judge_only(&for_another, |id| id == ID).verdict, Pass);
}

#[test]
fn the_waiver_of_a_scenario_can_have_no_end() {
    let scenario = Observed { is_partial: true, ..Observed::confirmed().with(violation_between(2.0, 2.0)) };
    assert!(scenario.judge(&waiving_between(1.0, 9.0)).requirements[0].fails_run);
    assert_eq!(scenario.judge(&waiving(Waiver { from: Some(1.0), ..waiver() })).verdict, Pass);
}

#[test]
fn a_value_that_is_held_beyond_the_window_gets_a_warning() {
    let held = Violation { held_until: Some(4.0), ..violation_between(2.0, 3.0) };
    assert!(warnings(held.clone(), &waiving_between(2.0, 3.0))[0].contains("held until 4 s"));
    assert!(warnings(held, &waiving_between(2.0, 4.0)).is_empty());
}

#[test]
fn a_rule_that_is_broken_outside_the_window_gets_a_warning() {
    let cause = Nearby { instant: 70, time: 7.0, values: Vec::new() };
    let broken_later = Violation { cause: Some(cause), ..violation_between(0.0, 0.0) };
    assert!(warnings(broken_later.clone(), &waiving_between(0.0, 1.0))[0].contains("breaks it at 7 s"));
    assert!(warnings(broken_later, &waiving_between(0.0, 8.0)).is_empty());
}

#[test]
fn a_waiver_needs_a_reason_a_date_and_a_window_in_order() {
    assert!(Waiver { from: Some(1.0), to: Some(1.0), ..waiver() }.check().is_ok());
    for (faulty, cause) in [
        (Waiver { reason: " ".into(), ..waiver() }, "has no reason"),
        (Waiver { expires: "soon".into(), ..waiver() }, "has no date under `expires`"),
        (Waiver { from: Some(2.0), to: Some(1.0), ..waiver() }, "ends before it starts"),
        (Waiver { from: Some(f64::NAN), ..waiver() }, "ends before it starts"),
    ] {
        assert_eq!(faulty.check().unwrap_err().diagnostics()[0].message, format!("the waiver for `limit` {cause}"));
    }
}
