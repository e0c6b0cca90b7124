//! The verdicts on every test case of a project.

use std::collections::BTreeMap;

use apolom_diag::plural;
use quick_junit::{TestCase, TestSuite};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::check::{CheckReport, Verdict, WaiverUse};
use crate::compare::Comparison;
use crate::scope::{LeftOut, Origin};
use crate::simulation::{RunRecord, RunStatus};
use crate::text::{BAD, DOUBTFUL, FAINT, STRONG, paint, plain};
use crate::trace::{self, Trace};
use crate::{HashedFile, Junit, Report, SchemaVersion, junit};

/// The output of `apolom run`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct RunReport {
    pub schema: SchemaVersion,
    /// The worst verdict of the cases, or `fail` if a waiver is unused. With `strict`, it is at best inconclusive if a listed
    /// requirement is not tested, `always_vacuous` or `never_hit` has an entry, or a case has only measures, ended early, or ran on saved values.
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
    #[serde(default)]
    pub origin: Origin,
    #[serde(default, skip_serializing_if = "LeftOut::is_empty")]
    pub left_out: LeftOut,
    /// The files given with `--requirements`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lists: Vec<HashedFile>,
    /// Each requirement of those files, with the rules that trace it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub traceability: Vec<Trace>,
    /// Doubts about the run as a whole. Each case has its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct CaseResult {
    pub name: String,
    /// The case's verdict, which is inconclusive if the simulator failed.
    pub verdict: Verdict,
    /// A description of each of the case's stimuli.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stimuli: Vec<String>,
    /// The signals whose stimuli had not changed when the model ended its run. They make the case inconclusive.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub idle_stimuli: Vec<String>,
    /// Present for a case that a sweep has made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sweep: Option<SweepPlace>,
    /// The record of the simulation. Null for a case that names existing logs.
    pub simulation: Option<RunRecord>,
    /// The verdicts on the case's logs. Null if the simulator failed, or the case has no spec.
    pub check: Option<CheckReport>,
    /// The comparison with the case's baseline, if it has one.
    pub comparison: Option<Comparison>,
    /// What the case's faults did. Null if it has none. `simulation`, `check` and `comparison` are of the run with
    /// faults.
    pub faults: Option<FaultStudy>,
    /// Warnings about the case itself. Its simulation, check and comparison have their own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SweepPlace {
    /// The name of the case that has the sweep.
    pub case: String,
    /// The value of each swept variable.
    pub values: serde_json::Map<String, serde_json::Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FaultStudy {
    /// A description of each fault.
    pub faults: Vec<String>,
    /// Where and when each fault acts.
    #[serde(default)]
    pub windows: Vec<FaultWindow>,
    /// The faults that left their signal as it was. They tested nothing, so the case is inconclusive.
    pub idle: Vec<String>,
    /// The record of the run without faults.
    pub simulation: RunRecord,
    /// Each requirement's verdict in the run without faults. Empty if that did not finish, or the case has no spec.
    pub without: BTreeMap<String, Verdict>,
    /// How the run with faults differs from the run without. Null unless both finished.
    pub effect: Option<Comparison>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FaultWindow {
    /// The logged signal that shows the fault.
    pub signal: String,
    pub from: f64,
    /// Null if it lasts to the end of the run.
    pub to: Option<f64>,
}

impl FaultStudy {
    pub(crate) fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for fault in &self.faults {
            let remark = if self.idle.contains(fault) { ", which changed nothing" } else { "" };
            lines.push(format!("fault: {fault}{remark}"));
        }
        if let Some(effect) = &self.effect {
            for signal in &effect.signals {
                if let Some(first) = &signal.first {
                    lines.push(format!("`{}` departs {first}", signal.name));
                }
            }
        }
        lines.push(format!("without faults: {}", self.outcome_without_faults()));
        lines.iter().map(|line| plain(line)).collect()
    }

    pub(crate) fn outcome_without_faults(&self) -> String {
        if self.without.is_empty() {
            return self.simulation.status.phrase().into();
        }
        let verdicts: Vec<_> = self.without.iter().map(|(id, verdict)| format!("{id} {}", verdict.name())).collect();
        verdicts.join(", ")
    }
}

impl CaseResult {
    /// The check's warnings, which include the simulation's. Without a check, the simulation's alone.
    pub(crate) fn warnings_of_logs(&self) -> &[String] {
        match (&self.check, &self.simulation) {
            (Some(check), _) => &check.warnings,
            (None, Some(record)) => &record.warnings,
            (None, None) => &[],
        }
    }

    pub fn all_warnings(&self) -> Vec<String> {
        let mut warnings = [&self.warnings[..], self.warnings_of_logs()].concat();
        if let Some(comparison) = &self.comparison {
            for warning in &comparison.warnings {
                if !warnings.contains(warning) {
                    warnings.push(warning.clone());
                }
            }
        }
        warnings
    }

    /// The simulation that failed: the case's own, or else its run without faults. A stop by `--fail-fast` is no
    /// failure.
    pub fn failed_simulation(&self) -> Option<&RunRecord> {
        let has_failed = |record: &&RunRecord| !matches!(record.status, RunStatus::Finished | RunStatus::Stopped);
        let without_faults = self.faults.as_ref().map(|study| &study.simulation);
        self.simulation.as_ref().filter(has_failed).or(without_faults.filter(has_failed))
    }

    pub(crate) fn idle_stimulus_lines(&self) -> impl Iterator<Item = String> {
        self.idle_stimuli
            .iter()
            .map(|signal| format!("the run ended before the stimulus for `{}` changed", plain(signal)))
    }

    /// Why a pass of the case may prove less than it seems to. Under `--strict` that makes the run inconclusive.
    pub fn doubt(&self) -> Option<&'static str> {
        let judges_nothing = |check: &CheckReport| check.requirements.is_empty() && check.covers.is_empty();
        if self.simulation.as_ref().is_some_and(RunRecord::ran_on_saved_values) {
            Some("the model ran on the values that were last saved in it; `setup` can give it the present ones")
        } else if self.simulation.as_ref().is_some_and(RunRecord::ended_early) {
            Some("the model ended its own run before the stop time")
        } else if self.comparison.is_none() && self.check.as_ref().is_some_and(judges_nothing) {
            Some("the case has only measures, so nothing was judged")
        } else {
            None
        }
    }

    /// The case's own simulation, if it did not finish. Unlike [`Self::failed_simulation`], this includes a stop by
    /// `--fail-fast`, and ignores the run without faults.
    pub(crate) fn unfinished_simulation(&self) -> Option<&RunRecord> {
        self.simulation.as_ref().filter(|record| record.status != RunStatus::Finished)
    }

    fn to_text(&self) -> String {
        let mut sections = Vec::new();
        for stimulus in &self.stimuli {
            sections.push(paint(FAINT, format!("stimulus: {}", plain(stimulus))));
        }
        if let Some(record) = self.unfinished_simulation() {
            sections.push(record.describe_failure());
        }
        sections.extend(self.idle_stimulus_lines().map(|line| paint(DOUBTFUL, line)));
        if let Some(doubt) = self.doubt() {
            sections.push(paint(DOUBTFUL, doubt));
        }
        if let Some(check) = &self.check {
            sections.push(check.by_module());
        }
        if let Some(study) = &self.faults {
            sections.push(study.lines().join("\n"));
        }
        if let Some(comparison) = &self.comparison {
            sections.push(format!("baseline: {}", comparison.to_text()));
        }
        let mut out = format!("{}  {}\n", paint(STRONG, format!("case {}", plain(&self.name))), self.verdict.painted());
        for line in sections.iter().flat_map(|section| section.lines()) {
            out += &format!("  {line}\n");
        }
        out + "\n"
    }

    fn test_suite(&self) -> TestSuite {
        let mut suite = match &self.check {
            Some(check) => check.test_suite(&self.name),
            None => TestSuite::new(&self.name),
        };
        junit::warn(&mut suite, &self.all_warnings());
        if let Some(record) = self.failed_simulation() {
            suite.add_test_case(error_case(&self.name, "simulation", &record.describe_failure()));
        }
        suite.add_test_cases(self.idle_stimulus_lines().map(|line| error_case(&self.name, "stimulus", &line)));
        if let Some(study) = &self.faults {
            for fault in &study.idle {
                suite.add_test_case(error_case(&self.name, fault, "the fault changed nothing"));
            }
        }
        if let Some(comparison) = &self.comparison {
            suite.add_test_cases(comparison.test_cases(&format!("{}.baseline", self.name)));
        }
        suite
    }
}

fn error_case(suite: &str, id: &str, message: &str) -> TestCase {
    junit::case_with_message(suite, id, junit::error(), message)
}

impl RunReport {
    pub(crate) fn passed_count(&self) -> usize {
        self.cases.iter().filter(|case| case.verdict == Verdict::Pass).count()
    }

    /// What fails the run without belonging to any case.
    fn untested_suite(&self) -> TestSuite {
        let mut suite = TestSuite::new("untested");
        if self.strict {
            for id in self.always_vacuous.iter().chain(&self.never_hit) {
                suite.add_test_case(error_case("untested", id, "no case tests it"));
            }
            suite.add_test_cases(trace::gaps_as_test_cases(&self.traceability).filter(|_| self.shard.is_none()));
            for case in &self.cases {
                suite.add_test_cases(case.doubt().map(|doubt| error_case("untested", &case.name, doubt)));
            }
        }
        suite.add_test_cases(self.unused_waivers.iter().map(|waiver| waiver.test_case("untested")));
        suite
    }
}

impl Report for RunReport {
    fn to_text(&self) -> String {
        let mut out: String = self.cases.iter().map(CaseResult::to_text).collect();
        let untested = paint(DOUBTFUL, "untested:");
        for id in &self.always_vacuous {
            out += &format!("{untested} `{}` is vacuous in every case\n", plain(id));
        }
        for id in &self.never_hit {
            out += &format!("{untested} `{}` is missed by every case\n", plain(id));
        }
        for waiver in &self.unused_waivers {
            out += &format!("{}\n", paint(BAD, waiver));
        }
        out += &trace::to_text(&self.traceability);
        for omission in self.left_out.omissions(self.shard.as_ref(), "case") {
            out += &format!("left out: {}\n", plain(&omission.in_brief()));
        }
        let cases = plural(self.cases.len(), "case");
        let caveat = if self.unused_waivers.is_empty() { "" } else { ", but a waiver is unused" };
        out + &format!("{}: {} of {cases} passed{caveat}\n", self.verdict.painted(), self.passed_count())
    }
}

impl Junit for RunReport {
    fn to_junit(&self) -> String {
        let mut suites: Vec<_> = self.cases.iter().map(CaseResult::test_suite).collect();
        let untested = self.untested_suite();
        if untested.tests > 0 {
            suites.push(untested);
        }
        junit::to_xml(suites)
    }
}
