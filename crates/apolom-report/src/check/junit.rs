//! JUnit XML: a test case for each requirement and cover. An inconclusive one is an error, so that no viewer shows it
//! green.

use quick_junit::{TestCase, TestCaseStatus, TestSuite};

use super::{CheckReport, RequirementResult, Verdict, WaiverUse};
use crate::{Junit, junit};

impl WaiverUse {
    pub(crate) fn test_case(&self, suite: &str) -> TestCase {
        let status = if self.fails_run() { junit::failure() } else { TestCaseStatus::skipped() };
        junit::case_with_message(suite, &format!("waiver for {}", self.requirement), status, &self.to_string())
    }
}

impl RequirementResult {
    fn test_case(&self, suite: &str, mut status: TestCaseStatus) -> TestCase {
        if let Some(first) = self.violations.first() {
            status.set_type(first.kind.name());
            status.set_message(format!("violated at {}", self.describe(&first.range)));
        } else {
            status.set_type(self.verdict.name());
            status.set_message(self.verdict.name());
        }
        status.set_description(self.details(0));
        let mut case = junit::case(suite, &self.id, status);
        let counts = [
            ("instants", self.instants),
            ("triggered", self.triggered),
            ("undecided", self.undecided),
            ("open_triggers", self.open_triggers),
        ];
        for (key, count) in counts {
            case.add_property((key, count.to_string().as_str()));
        }
        let mut output = format!("{}\n{} triggered; {}\n", self.main_rule(), self.triggered, self.counts());
        // A test case that passes has no description to hold the details.
        if self.verdict == Verdict::Pass {
            output += &self.details(0);
        }
        case.set_system_out(output.trim_end());
        case
    }
}

impl CheckReport {
    pub(crate) fn test_suite(&self, name: &str) -> TestSuite {
        let mut suite = TestSuite::new(name);
        junit::warn(&mut suite, &self.warnings);
        for requirement in &self.requirements {
            suite.add_test_case(requirement.test_case(name, self.status_of(requirement)));
        }
        suite.add_test_cases(self.waivers.iter().map(|waiver| waiver.test_case(name)));
        for measure in &self.measures {
            suite.add_property((measure.id.as_str(), measure.shown_value().as_str()));
        }
        for cover in &self.covers {
            let status = if cover.hit { TestCaseStatus::success() } else { self.untested_status() };
            suite.add_test_case(junit::case_with_message(name, &cover.id, status, "missed"));
        }
        if self.strict {
            suite.add_test_cases(crate::trace::gaps_as_test_cases(&self.traceability));
        }
        suite
    }

    fn status_of(&self, requirement: &RequirementResult) -> TestCaseStatus {
        match requirement.counts_as() {
            Verdict::Fail => junit::failure(),
            Verdict::Inconclusive => junit::error(),
            Verdict::Vacuous => self.untested_status(),
            Verdict::Pass if requirement.verdict == Verdict::Fail => TestCaseStatus::skipped(),
            Verdict::Pass => TestCaseStatus::success(),
        }
    }

    /// The status of a vacuous requirement or a missed cover.
    fn untested_status(&self) -> TestCaseStatus {
        if self.strict { junit::error() } else { TestCaseStatus::skipped() }
    }
}

impl Junit for CheckReport {
    fn to_junit(&self) -> String {
        junit::to_xml([self.test_suite("apolom")])
    }
}
