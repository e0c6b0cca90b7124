//! JUnit XML: a test case for each requirement and cover. An inconclusive one is an error, so that no viewer shows it green.

use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{CheckReport, Verdict};
use crate::text::as_xml_text;

/// GitLab tells cases apart by their class and name, whatever their suites.
pub(crate) fn case(suite: &str, id: &str, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(id, status);
    case.set_classname(id.rsplit_once('.').map_or(suite.to_owned(), |(module, _)| format!("{suite}.{module}")));
    case
}

pub(crate) fn of_waiver(suite: &str, waiver: &super::WaiverUse) -> TestCase {
    let mut status = if waiver.fails_run() {
        TestCaseStatus::non_success(NonSuccessKind::Failure)
    } else {
        TestCaseStatus::skipped()
    };
    status.set_message(waiver.to_string());
    case(suite, &format!("waiver for {}", waiver.requirement), status)
}

pub(crate) fn warn(suite: &mut TestSuite, warnings: &[String]) {
    if !warnings.is_empty() {
        suite.set_system_err(warnings.iter().map(|warning| format!("warning: {warning}\n")).collect::<String>());
    }
}

pub(crate) fn suite(name: &str, report: &CheckReport) -> TestSuite {
    let mut suite = TestSuite::new(name);
    warn(&mut suite, &report.warnings);
    let untested =
        || if report.strict { TestCaseStatus::non_success(NonSuccessKind::Error) } else { TestCaseStatus::skipped() };
    for requirement in &report.requirements {
        let mut status = match requirement.counts_as() {
            Verdict::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Verdict::Inconclusive => TestCaseStatus::non_success(NonSuccessKind::Error),
            Verdict::Vacuous => untested(),
            Verdict::Pass if requirement.verdict == Verdict::Fail => TestCaseStatus::skipped(),
            Verdict::Pass => TestCaseStatus::success(),
        };
        let first = requirement.violations.first();
        status.set_type(first.map_or(requirement.verdict.name(), |violation| violation.kind.name()));
        status.set_message(first.map_or(requirement.verdict.name().into(), |violation| {
            format!("violated at {}", requirement.describe(&violation.range))
        }));
        status.set_description(requirement.details(0));
        let mut case = case(name, &requirement.id, status);
        let counts = [
            ("instants", requirement.instants),
            ("triggered", requirement.triggered),
            ("undecided", requirement.undecided),
            ("open_triggers", requirement.open_triggers),
        ];
        counts.into_iter().for_each(|(key, count)| _ = case.add_property((key, count.to_string().as_str())));
        let summary =
            format!("{}\n{} triggered; {}", requirement.rules[0].text, requirement.triggered, requirement.counts());
        // A test case that passes has no description to hold these.
        let details = if requirement.verdict == Verdict::Pass { requirement.details(0) } else { String::new() };
        case.set_system_out(format!("{summary}\n{details}").trim_end());
        suite.add_test_case(case);
    }
    suite.add_test_cases(report.waivers.iter().map(|waiver| of_waiver(name, waiver)));
    for cover in &report.covers {
        let mut status = if cover.hit { TestCaseStatus::success() } else { untested() };
        status.set_message("missed");
        suite.add_test_case(case(name, &cover.id, status));
    }
    suite
}

/// Reporters add up the times, and show NaN where one is missing. Requirements are judged together and have no time of
/// their own, so all are zero, which also lets the same inputs give the same file.
pub(crate) fn to_xml(suites: impl IntoIterator<Item = TestSuite>) -> String {
    let mut report = quick_junit::Report::new("apolom");
    report.set_time(Duration::ZERO);
    for mut suite in suites {
        suite.set_time(Duration::ZERO);
        for case in &mut suite.test_cases {
            case.set_time(Duration::ZERO);
        }
        report.add_test_suite(suite);
    }
    as_xml_text(&report.to_string().expect("writing to a string cannot fail"))
}

impl crate::Junit for CheckReport {
    fn to_junit(&self) -> String {
        to_xml([suite("apolom", self)])
    }
}
