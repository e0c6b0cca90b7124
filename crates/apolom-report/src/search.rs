//! What a search has found.

use std::collections::BTreeMap;

use apolom_diag::plural;
use quick_junit::{TestCaseStatus, TestSuite};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::check::CheckReport;
use crate::scope::{LeftOut, Origin};
use crate::text::{BAD, DOUBTFUL, FAINT, GOOD, indented_line, number, paint, plain, significant};
use crate::{Junit, Report, SchemaVersion, Shard, junit};

pub(crate) const NO_PROOF: &str = "Finding nothing is no proof: other inputs, or a longer search, may still find it.";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    #[default]
    Violate,
    Cover,
    Kill,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TargetKind {
    Violation,
    Cover,
    Trigger,
    Transition,
    Mutant,
}

/// The output of `apolom search`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct SearchReport {
    pub schema: SchemaVersion,
    pub goal: Goal,
    pub seed: u64,
    /// The most simulations for each target.
    pub budget: usize,
    /// A description of each search's ranges, by its name.
    pub searches: BTreeMap<String, Vec<String>>,
    pub targets: Vec<TargetResult>,
    /// All simulations together, with those that simplified and confirmed the finds.
    pub simulations: usize,
    /// How many simulations of the model failed, or left logs that could not be judged. None is a find.
    pub failed_simulations: usize,
    /// The first of them for each cause.
    pub failures: Vec<Incident>,
    /// Requirements that were no target, and that the model broke on the way.
    pub violations: Vec<Incident>,
    /// Set if this is one shard of a search, for `apolom merge`.
    pub shard: Option<Shard>,
    /// What `--only` has narrowed the targets to.
    pub only: Vec<String>,
    #[serde(default)]
    pub origin: Origin,
    #[serde(default, skip_serializing_if = "LeftOut::is_empty")]
    pub left_out: LeftOut,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TargetResult {
    /// The id of a requirement, a cover or a mutant. That of a transition is its machine's, a colon, and its text.
    pub id: String,
    pub kind: TargetKind,
    pub description: String,
    /// A fresh run of the saved case has confirmed it.
    pub found: bool,
    /// How many simulations were spent on this target until it was found, or the search gave up.
    pub simulations: usize,
    /// For a violation: the least margin of any of those runs. Null for other targets, and where it is infinite.
    pub margin: Option<f64>,
    /// Each run that lowered the margin, as its number and its margin.
    pub margins: Vec<(usize, f64)>,
    /// Why finding nothing says even less than usual, if it does.
    pub doubt: Option<String>,
    pub find: Option<Find>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Find {
    /// The name of the search that made it.
    pub search: String,
    /// The name of its case.
    pub name: String,
    /// That case, as text to append to the project file.
    pub case: String,
    #[serde(flatten)]
    pub inputs: Inputs,
    /// The folder with the logs of the run that confirmed it.
    pub logs: String,
    /// The verdicts on that run, which is of the model and not of a mutant.
    pub check: CheckReport,
    /// For a mutant: the requirements that it breaks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub killed_by: Vec<String>,
}

/// The values that a search chose for one run.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Inputs {
    pub stimuli: BTreeMap<String, ChosenStimulus>,
    pub variables: BTreeMap<String, f64>,
    /// When the run ends. Null if no stimulus needs to know.
    pub stop_time: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ChosenStimulus {
    /// Pairs of a time and a value.
    pub points: Vec<[f64; 2]>,
    /// Straight lines join the points. Otherwise each value is held.
    pub linear: bool,
}

/// Something that happened in a run, with the inputs that led to it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Incident {
    /// The simulator's words, or the id of the requirement.
    pub what: String,
    #[serde(flatten)]
    pub inputs: Inputs,
}

impl Inputs {
    pub(crate) fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (name, ChosenStimulus { points, linear }) in &self.stimuli {
            let joint = if *linear { "at" } else { "from" };
            let course = match points[..] {
                [[_, value]] => value.to_string(),
                _ => Vec::from_iter(points.iter().map(|[time, value]| format!("{value} {joint} {} s", number(*time))))
                    .join(", "),
            };
            lines.push(format!("{name} = {course}"));
        }
        lines.extend(self.variables.iter().map(|(name, value)| format!("{name} = {value}")));
        lines
    }
}

impl TargetResult {
    pub(crate) fn outcome(&self) -> &'static str {
        match self.kind {
            _ if !self.found => "not found",
            TargetKind::Violation => "violated",
            TargetKind::Cover => "hit",
            TargetKind::Trigger => "triggered",
            TargetKind::Transition => "taken",
            TargetKind::Mutant => "killed",
        }
    }

    pub fn is_violation(&self) -> bool {
        self.found && self.kind == TargetKind::Violation
    }

    pub(crate) fn effort(&self) -> String {
        let simulations = plural(self.simulations, "simulation");
        let margin = self.margin.map(|margin| format!(", least margin {}", significant(margin, 4))).unwrap_or_default();
        format!("{} {simulations}{margin}", if self.found { "after" } else { "in" })
    }

    fn to_text(&self) -> String {
        let style = match self.found {
            true if self.is_violation() => BAD,
            true => GOOD,
            false => DOUBTFUL,
        };
        let outcome = paint(style, format!("{:9}", self.outcome()));
        let mut out = format!("{outcome}  {}  {}\n", plain(&self.id), paint(FAINT, self.effort()));
        let mut lines = Vec::from_iter(self.doubt.clone());
        if self.kind == TargetKind::Mutant {
            lines.push(self.description.clone());
        }
        if let Some(find) = &self.find {
            lines.extend(find.inputs.lines());
            if !find.killed_by.is_empty() {
                lines.push(format!("the mutant breaks {}", find.killed_by.join(", ")));
            }
            lines.push(format!("confirmed as the case `{}`, with its logs in {}", find.name, find.logs));
        }
        for line in lines {
            out += &indented_line(11, &plain(&line));
        }
        out
    }
}

impl Incident {
    fn to_text(&self, heading: &str) -> String {
        let lines = self.what.lines().map(String::from).chain(self.inputs.lines());
        format!("{}\n{}", paint(BAD, heading), String::from_iter(lines.map(|line| indented_line(2, &plain(&line)))))
    }
}

impl SearchReport {
    pub fn has_violation(&self) -> bool {
        self.targets.iter().any(TargetResult::is_violation) || !self.violations.is_empty()
    }

    pub(crate) fn tally(&self) -> String {
        if self.targets.is_empty() {
            return match self.goal {
                _ if self.shard.is_some() => "this shard has no target",
                Goal::Violate => "there is no requirement to break",
                Goal::Cover => "nothing is left to cover",
                Goal::Kill => "no mutant is left to kill",
            }
            .into();
        }
        let found = self.targets.iter().filter(|target| target.found).count();
        let targets = plural(self.targets.len(), "target");
        let failed = match self.failed_simulations {
            0 => String::new(),
            count => format!(", of which {count} failed"),
        };
        format!("found {found} of {targets} in {}{failed}", plural(self.simulations, "simulation"))
    }
}

impl Report for SearchReport {
    fn to_text(&self) -> String {
        let mut out: String = self.targets.iter().map(TargetResult::to_text).collect();
        out.extend(self.failures.iter().map(|failure| failure.to_text("a simulation failed:")));
        out.extend(self.violations.iter().map(|violation| violation.to_text("on the way, the model broke:")));
        out += &format!("{}\n", self.tally());
        if self.targets.iter().any(|target| !target.found) {
            out += &format!("{NO_PROOF}\n");
        }
        out
    }
}

impl Junit for SearchReport {
    fn to_junit(&self) -> String {
        let mut suite = TestSuite::new("search");
        for target in &self.targets {
            let status = match target.kind {
                _ if target.is_violation() => junit::failure(),
                _ if target.doubt.is_some() => junit::error(),
                _ if target.found => TestCaseStatus::success(),
                TargetKind::Violation => TestCaseStatus::success(),
                TargetKind::Cover | TargetKind::Trigger | TargetKind::Transition | TargetKind::Mutant => {
                    TestCaseStatus::skipped()
                }
            };
            let mut lines = vec![format!("{} {}", target.outcome(), target.effort())];
            lines.extend(target.doubt.clone());
            lines.extend(target.find.iter().flat_map(|find| find.inputs.lines()));
            suite.add_test_case(junit::case_with_message("search", &target.id, status, &lines.join("; ")));
        }
        for violation in &self.violations {
            let inputs = violation.inputs.lines().join("; ");
            suite.add_test_case(junit::case_with_message("search.model", &violation.what, junit::failure(), &inputs));
        }
        if let Some(failure) = self.failures.first() {
            suite.add_test_case(junit::case_with_message("search", "simulation", junit::error(), &failure.what));
        }
        junit::to_xml([suite])
    }
}
