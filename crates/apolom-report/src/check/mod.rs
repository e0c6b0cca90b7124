//! The verdicts on one run.

mod event;
mod junit;
pub(crate) mod modules;
mod phrases;
mod terminal;
mod waiver;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::plot::Plot;
use crate::scope::{LeftOut, Origin};
use crate::trace::Trace;
use crate::{HashedFile, SchemaVersion};
pub use event::Event;
pub use waiver::{WaiverStatus, WaiverUse};

/// A verdict. The values are in order from the best to the worst.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Pass,
    Vacuous,
    #[default]
    Inconclusive,
    Fail,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Vacuous => "vacuous",
            Self::Inconclusive => "inconclusive",
            Self::Fail => "fail",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ViolationKind {
    NonCritical,
    Critical,
    Constraint,
    ConstraintCritical,
    NotANumber,
    Spurious,
}

impl ViolationKind {
    pub const ALL: [Self; 6] = [
        Self::NonCritical,
        Self::Critical,
        Self::Constraint,
        Self::ConstraintCritical,
        Self::NotANumber,
        Self::Spurious,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::NonCritical => "non_critical",
            Self::Critical => "critical",
            Self::Constraint => "constraint",
            Self::ConstraintCritical => "constraint_critical",
            Self::NotANumber => "not_a_number",
            Self::Spurious => "spurious",
        }
    }

    pub(crate) fn in_words(self) -> &'static str {
        match self {
            Self::NonCritical => "violation",
            Self::Critical => "critical violation",
            Self::Constraint => "broken constraint",
            Self::ConstraintCritical => "critically broken constraint",
            Self::NotANumber => "value that is not a number",
            Self::Spurious => "answer that no trigger asked for",
        }
    }
}

/// The output of `apolom check`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct CheckReport {
    pub schema: SchemaVersion,
    /// The worst verdict among the requirements, taking the `remainder` of any that has one, or `fail` if a waiver is
    /// expired or unused. A vacuous requirement or a missed cover passes, or with `strict` is inconclusive.
    pub verdict: Verdict,
    pub strict: bool,
    /// The logs were judged as the beginning of a longer run.
    pub prefix: bool,
    pub requirements: Vec<RequirementResult>,
    pub covers: Vec<Cover>,
    #[serde(default)]
    pub measures: Vec<Measure>,
    /// The descriptions of modules.
    pub modules: BTreeMap<String, String>,
    pub constants: BTreeMap<String, String>,
    pub specs: Vec<HashedFile>,
    pub logs: Vec<LogFile>,
    #[serde(default)]
    pub waivers: Vec<WaiverUse>,
    /// What casts doubt on the logs.
    #[serde(default)]
    pub warnings: Vec<String>,
    #[serde(default, skip_serializing_if = "LeftOut::is_empty")]
    pub left_out: LeftOut,
    /// The files given with `--requirements`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lists: Vec<HashedFile>,
    /// Each requirement of those files, with the rules that trace it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub traceability: Vec<Trace>,
    /// What the records beside the logs say.
    #[serde(skip)]
    pub origin: Origin,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct LogFile {
    pub path: String,
    pub bytes: Option<u64>,
    /// The file's SHA-256. Null for a pipe, and for a file over 32 MB unless `--hash-logs` is given.
    pub sha256: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct RequirementResult {
    pub id: String,
    pub verdict: Verdict,
    /// Whether the requirement has a violation that is not waived, of a kind that `--fail-on` counts.
    pub fails_run: bool,
    /// The verdict without the excused violations. Present only for a failed requirement that does not fail the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remainder: Option<Verdict>,
    /// Why the verdict, or the remainder, is `inconclusive`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undecided_because: Option<String>,
    /// The requirement's log has no time, so the times here are row numbers.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub untimed: bool,
    pub description: String,
    pub file: String,
    pub line: usize,
    pub rules: Vec<RuleText>,
    pub signals: Vec<String>,
    pub instants: u64,
    /// Instants at which the left of `A -> B` is true. For other rules, those at which the rule is decided.
    pub triggered: u64,
    /// Instants at which the main rule is unknown.
    pub undecided: u64,
    /// Instants at which the left of a `->` is true, and the logs do not settle its right.
    #[serde(default)]
    pub open_triggers: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_open_trigger: Option<Moment>,
    /// How many instants are in violation, including those that `violations` has no room for.
    pub violated: u64,
    /// How many intervals are in violation, including those that `violations` has no room for.
    pub violation_count: u64,
    pub violations: Vec<Violation>,
    pub spurious_count: u64,
    pub spurious: Vec<Range>,
    /// The least robustness over the decided instants. Null without `--margin`, and where it is infinite.
    pub margin: Option<f64>,
    /// The time at which the robustness is `margin`.
    pub margin_time: Option<f64>,
    /// Where the run first diverges from a state machine or a scenario, or why that is still open.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finding: Option<String>,
    /// The transitions of a state machine that the run never took.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub never_taken: Vec<String>,
    #[serde(skip)]
    pub overview: Option<Plot>,
    pub warnings: Vec<String>,
    /// How long the requirement's windows are in seconds, where it counts them in instants.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl RequirementResult {
    /// The verdict that the requirement contributes to the run, which leaves out its excused violations.
    pub fn counts_as(&self) -> Verdict {
        // Reports of the first release have no remainder.
        self.remainder.unwrap_or(if self.is_excused() { Verdict::Pass } else { self.verdict })
    }

    /// The violations with their indices: those that fail the run, and then those that are excused.
    pub fn violations_by_urgency(&self) -> Vec<(usize, &Violation)> {
        let mut violations: Vec<_> = self.violations.iter().enumerate().collect();
        violations.sort_by_key(|(_, violation)| violation.is_excused());
        violations
    }

    /// Whether the requirement fails, but only in ways that are waived or that `--fail-on` does not count.
    pub(crate) fn is_excused(&self) -> bool {
        self.verdict == Verdict::Fail && !self.fails_run
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct Moment {
    pub instant: u64,
    pub time: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct RuleText {
    /// `main`, or `constraint NAME` or `safeguard NAME`.
    pub name: String,
    pub description: String,
    pub text: String,
}

/// Neighbouring instants, with their times in seconds.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Range {
    pub first: u64,
    pub last: u64,
    pub start_time: f64,
    pub end_time: f64,
}

impl Range {
    pub(crate) fn contains(&self, instant: u64) -> bool {
        (self.first..=self.last).contains(&instant)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Violation {
    pub kind: ViolationKind,
    #[serde(flatten)]
    pub range: Range,
    /// The rules that are false at the violation's first instant.
    pub failed: Vec<FailedRule>,
    pub nearby: Vec<Nearby>,
    /// The sample that makes the first instant a violation. Present only if that sample is at another instant.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Nearby>,
    /// The time until which the last instant's values hold: the next instant's, or else the end of the run if known.
    #[serde(skip)]
    pub held_until: Option<f64>,
    #[serde(default)]
    pub waived: bool,
    /// The violation is waived, or of a kind that `--fail-on` does not count.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub excused: bool,
    #[serde(skip)]
    pub timing: Option<Timing>,
    #[serde(skip)]
    pub plot: Option<Plot>,
}

impl Violation {
    pub fn is_excused(&self) -> bool {
        // Reports of the first release say only what is waived.
        self.excused || self.waived
    }
}

/// For a trigger that was not answered in time.
#[derive(Debug, Clone, Copy)]
pub struct Timing {
    pub due: f64,
    /// When the answer first came after that, if it did.
    pub answered: Option<f64>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct FailedRule {
    pub rule: String,
    /// The first conjunct of the rule, or of its conclusion, that is false.
    pub part: Option<String>,
}

/// An instant, with the values of the signals.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Nearby {
    pub instant: u64,
    pub time: f64,
    /// The values of the requirement's `signals`, in order, for at most the first 12. Each is a number, text, or null
    /// before the signal's first sample.
    pub values: Vec<serde_json::Value>,
}

/// A test purpose.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Cover {
    pub id: String,
    pub description: String,
    pub rule: String,
    pub hit: bool,
    pub instants: u64,
    pub first_time: Option<f64>,
    /// The cover's log has no time, so `first_time` is a row number.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub untimed: bool,
}

/// A value that is reported, and has no verdict.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Measure {
    pub id: String,
    pub description: String,
    pub expression: String,
    /// The value at the last instant: a number, null if it is unknown, or the text `inf`, `-inf` or `NaN`.
    pub value: serde_json::Value,
    /// The value is a time in seconds.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_time: bool,
}

/// The output of `apolom lint`, for a spec that has no errors.
#[derive(Serialize, JsonSchema)]
pub struct LintReport {
    pub schema: SchemaVersion,
    pub requirements: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub measures: Vec<String>,
    /// The names that the logs must provide.
    pub signals: Vec<String>,
    pub warnings: Vec<String>,
}
