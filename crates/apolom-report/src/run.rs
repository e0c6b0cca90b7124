//! The verdicts on every test case of a project.

use std::collections::BTreeMap;

use apolom_diag::plural;
use quick_junit::{NonSuccessKind, TestCaseStatus, TestSuite};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::check::{CheckReport, Verdict, WaiverUse, junit};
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
    /// Waivers that no case uses. They fail the run.
    pub unused_waivers: Vec<WaiverUse>,
    /// Whether every case of the project was chosen.
    pub all_cases: bool,
    /// Set if this is one shard of a run, for `apolom merge`.
    pub shard: Option<crate::Shard>,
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
    /// For a case that has faults. The rest of its result is with them in the model.
    pub faults: Option<FaultStudy>,
    /// About the case itself. Its simulation, check and comparison have their own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FaultStudy {
    pub faults: Vec<String>,
    /// Those that left their signal as it was. They tested nothing, so the case is inconclusive.
    pub idle: Vec<String>,
    /// The run without faults, its verdicts, and how the run with them differs from it.
    pub simulation: RunRecord,
    pub without: BTreeMap<String, Verdict>,
    pub effect: Option<Comparison>,
}

impl FaultStudy {
    pub(crate) fn lines(&self) -> Vec<String> {
        let fault = |fault: &String| {
            format!("fault: {fault}{}", if self.idle.contains(fault) { ", which changed nothing" } else { "" })
        };
        let moved = self
            .effect
            .iter()
            .flat_map(|own| &own.signals)
            .filter_map(|own| Some(format!("`{}` departs {}", own.name, own.first.as_ref()?)));
        let verdicts: Vec<_> = self.without.iter().map(|(id, verdict)| format!("{id} {}", verdict.name())).collect();
        let without = format!(
            "without faults: {}",
            if verdicts.is_empty() { self.simulation.status.phrase().into() } else { verdicts.join(", ") }
        );
        self.faults.iter().map(fault).chain(moved).chain([without]).map(|line| plain(&line)).collect()
    }
}

impl CaseResult {
    /// Those of a check include those of its simulation.
    pub(crate) fn warnings_of_logs(&self) -> &[String] {
        let of_check = self.check.as_ref().map(|check| &check.warnings);
        of_check.or(self.simulation.as_ref().map(|record| &record.warnings)).map_or(&[], Vec::as_slice)
    }

    pub fn all_warnings(&self) -> Vec<String> {
        let mut all = [&self.warnings[..], self.warnings_of_logs()].concat();
        for warning in self.comparison.iter().flat_map(|comparison| &comparison.warnings) {
            if !all.contains(warning) {
                all.push(warning.clone());
            }
        }
        all
    }

    pub fn failed_simulation(&self) -> Option<&RunRecord> {
        self.simulation
            .iter()
            .chain(self.faults.iter().map(|study| &study.simulation))
            .find(|record| !matches!(record.status, RunStatus::Finished | RunStatus::Stopped))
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
                case.faults.as_ref().map(|study| study.lines().join("\n")),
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
        out.extend(self.unused_waivers.iter().map(|waiver| paint(crate::text::BAD, waiver) + "\n"));
        let passed = self.cases.iter().filter(|case| case.verdict == Verdict::Pass).count();
        let but = if self.unused_waivers.is_empty() { "" } else { ", but a waiver is unused" };
        out + &format!("{}: {passed} of {} passed{but}\n", self.verdict.painted(0), plural(self.cases.len(), "case"))
    }
}

impl Junit for RunReport {
    fn to_junit(&self) -> String {
        let error = |suite: &str, name: &str, message: String| {
            let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
            status.set_message(message);
            junit::case(suite, name, status)
        };
        let suite = |case: &CaseResult| {
            let mut suite =
                case.check.as_ref().map_or_else(|| TestSuite::new(&case.name), |check| junit::suite(&case.name, check));
            junit::warn(&mut suite, &case.all_warnings());
            suite.add_test_cases(
                case.failed_simulation().map(|record| error(&case.name, "simulation", record.trouble())),
            );
            suite.add_test_cases(
                case.faults
                    .iter()
                    .flat_map(|study| &study.idle)
                    .map(|fault| error(&case.name, fault, "the fault changed nothing".into())),
            );
            suite.add_test_cases(
                case.comparison.iter().flat_map(|own| own.test_cases(&format!("{}.baseline", case.name))),
            );
            suite
        };
        let mut untested = TestSuite::new("untested");
        untested.add_test_cases(
            self.always_vacuous
                .iter()
                .chain(&self.never_hit)
                .filter(|_| self.strict)
                .map(|id| error("untested", id, "no case tests it".into())),
        );
        untested.add_test_cases(self.unused_waivers.iter().map(|waiver| junit::of_waiver("untested", waiver)));
        junit::to_xml(self.cases.iter().map(suite).chain((untested.tests > 0).then_some(untested)))
    }
}
