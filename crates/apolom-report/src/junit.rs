//! What the JUnit reports share.

use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::text::as_xml_text;

pub(crate) fn failure() -> TestCaseStatus {
    TestCaseStatus::non_success(NonSuccessKind::Failure)
}

pub(crate) fn error() -> TestCaseStatus {
    TestCaseStatus::non_success(NonSuccessKind::Error)
}

/// A test case whose class name includes the suite, since GitLab tells cases apart by class and name alone.
pub(crate) fn case(suite: &str, id: &str, status: TestCaseStatus) -> TestCase {
    let class = match id.rsplit_once('.') {
        Some((module, _)) => format!("{suite}.{module}"),
        None => suite.to_owned(),
    };
    let mut case = TestCase::new(id, status);
    case.set_classname(class);
    case
}

pub(crate) fn case_with_message(suite: &str, id: &str, mut status: TestCaseStatus, message: &str) -> TestCase {
    status.set_message(message);
    case(suite, id, status)
}

pub(crate) fn warn(suite: &mut TestSuite, warnings: &[String]) {
    if !warnings.is_empty() {
        suite.set_system_err(warnings.iter().map(|warning| format!("warning: {warning}\n")).collect::<String>());
    }
}

/// The suites as XML, with every time set to zero. Viewers show NaN for a missing time, and requirements are judged
/// together, so have none of their own. Zero also lets the same inputs give the same file.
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
