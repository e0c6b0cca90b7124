//! The verdicts on every test case of a project.

use std::collections::BTreeMap;

use apolom_diag::plural;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::check::{CheckReport, Verdict, junit};
use crate::compare::Comparison;
use crate::simulation::{RunRecord, RunStatus};
use crate::text::{DOUBTFUL, STRONG, paint, plain};
use crate::{Junit, Report, SchemaVersion};

/// The output of `apolom run`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct RunReport {
    pub schema: SchemaVersion,
    /// The worst of the cases. With `strict`, it is inconclusive also if either list below has an entry.
    pub verdict: Verdict,
    pub strict: bool,
    pub cases: Vec<CaseResult>,
    /// Requirements that no case triggers.
    pub always_vacuous: Vec<String>,
    /// Covers that no case hits.
    pub never_hit: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct CaseResult {
    pub name: String,
    /// Inconclusive if the simulator failed.
    pub verdict: Verdict,
    /// Null for a case that names existing logs.
    pub simulation: Option<RunRecord>,
    /// Null if the simulator failed.
    pub check: Option<CheckReport>,
    /// Against the case's baseline, if it has one.
    pub comparison: Option<Comparison>,
}

impl CaseResult {
    pub fn conclude(&mut self) {
        let differs = self.comparison.as_ref().is_some_and(|comparison| comparison.verdict == Verdict::Fail);
        let judged = self.check.as_ref().map(|check| check.verdict);
        let compared = self.comparison.as_ref().map(|comparison| comparison.verdict);
        self.verdict = if differs { Verdict::Fail } else { judged.or(compared).unwrap_or(Verdict::Inconclusive) };
    }

    pub fn failed_simulation(&self) -> Option<&RunRecord> {
        self.simulation.as_ref().filter(|record| !matches!(record.status, RunStatus::Finished | RunStatus::Stopped))
    }
}

/// The ids that are untested wherever they occur.
fn untested_everywhere<'a>(results: impl Iterator<Item = (&'a String, bool)>) -> Vec<String> {
    let mut ids = BTreeMap::new();
    results.for_each(|(id, is_untested)| *ids.entry(id).or_insert(true) &= is_untested);
    ids.into_iter().filter(|&(_, is_untested)| is_untested).map(|(id, _)| id.clone()).collect()
}

impl RunReport {
    pub fn of(cases: Vec<CaseResult>, strict: bool) -> Self {
        let checks = || cases.iter().filter_map(|case| case.check.as_ref());
        let requirements = checks().flat_map(|check| &check.requirements);
        let always_vacuous = untested_everywhere(requirements.map(|own| (&own.id, own.verdict == Verdict::Vacuous)));
        let never_hit =
            untested_everywhere(checks().flat_map(|check| &check.covers).map(|cover| (&cover.id, !cover.hit)));
        let is_untested = strict && !(always_vacuous.is_empty() && never_hit.is_empty());
        let verdicts = cases.iter().map(|case| case.verdict).chain(is_untested.then_some(Verdict::Inconclusive));
        Self {
            verdict: verdicts.max().unwrap_or_default(),
            strict,
            cases,
            always_vacuous,
            never_hit,
            ..Self::default()
        }
    }
}

impl Report for RunReport {
    fn to_text(&self) -> String {
        let mut out = String::new();
        for case in &self.cases {
            out += &format!("{}  {}\n", paint(STRONG, format!("case {}", plain(&case.name))), case.verdict.painted(0));
            let parts = [
                case.simulation.as_ref().filter(|record| record.status != RunStatus::Finished).map(RunRecord::trouble),
                case.check.as_ref().map(CheckReport::by_module),
                case.comparison.as_ref().map(|comparison| format!("baseline: {}", comparison.to_text())),
            ];
            out.extend(parts.iter().flatten().flat_map(|part| part.lines()).map(|line| format!("  {line}\n")));
            out += "\n";
        }
        for (ids, what) in
            [(&self.always_vacuous, "is vacuous in every case"), (&self.never_hit, "is missed by every case")]
        {
            out.extend(ids.iter().map(|id| format!("{} `{}` {what}\n", paint(DOUBTFUL, "untested:"), plain(id))));
        }
        let passed = self.cases.iter().filter(|case| case.verdict == Verdict::Pass).count();
        out + &format!("{}: {passed} of {} passed\n", self.verdict.painted(0), plural(self.cases.len(), "case"))
    }
}

impl Junit for RunReport {
    fn to_junit(&self) -> String {
        let error = |name: &str, message: String| {
            let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
            status.set_message(message);
            TestCase::new(name, status)
        };
        let suite = |case: &CaseResult| {
            let mut suite =
                case.check.as_ref().map_or_else(|| TestSuite::new(&case.name), |check| junit::suite(&case.name, check));
            suite.add_test_cases(case.failed_simulation().map(|record| error("simulation", record.trouble())));
            suite.add_test_cases(
                case.comparison.iter().flat_map(|own| own.test_cases(&format!("{}.baseline", case.name))),
            );
            suite
        };
        let mut untested = TestSuite::new("untested");
        untested.add_test_cases(
            self.always_vacuous.iter().chain(&self.never_hit).map(|id| error(id, "no case tests it".into())),
        );
        junit::to_xml(self.cases.iter().map(suite).chain((self.strict && untested.tests > 0).then_some(untested)))
    }
}
