//! The matrix from a list of system requirements to the rules and cases that test them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::check::Verdict;
use crate::text::{DOUBTFUL, paint, plain};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TraceVerdict {
    Pass,
    Vacuous,
    Inconclusive,
    Fail,
    /// No rule traces the id.
    Uncovered,
}

impl From<Verdict> for TraceVerdict {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::Pass,
            Verdict::Vacuous => Self::Vacuous,
            Verdict::Inconclusive => Self::Inconclusive,
            Verdict::Fail => Self::Fail,
        }
    }
}

/// One listed requirement.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Trace {
    pub id: String,
    pub text: String,
    /// The worst verdict of its rules. One that was not judged counts as inconclusive.
    pub verdict: TraceVerdict,
    pub rules: Vec<TracedRule>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TracedRule {
    pub id: String,
    /// Null if it was not judged. A cover passes if it is hit, and is otherwise vacuous.
    pub verdict: Option<Verdict>,
    /// It fails, but only in ways that are waived or that `--fail-on` does not count.
    pub excused: bool,
    /// For `run`: every case that the rule applies to.
    pub cases: Vec<TracedCase>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TracedCase {
    pub name: String,
    /// The rule's verdict in this case. Null if it was not judged there.
    pub verdict: Option<Verdict>,
}

impl Trace {
    pub(crate) fn is_tested(&self) -> bool {
        matches!(self.verdict, TraceVerdict::Pass | TraceVerdict::Fail)
    }

    pub fn new(id: &str, text: &str) -> Self {
        Self { id: id.into(), text: text.into(), verdict: TraceVerdict::Uncovered, rules: Vec::new() }
    }

    /// Why the id is not shown to be met, if it is not.
    pub(crate) fn shortfall(&self) -> Option<String> {
        if self.rules.is_empty() {
            return Some("no rule traces it".into());
        }
        let states: Vec<_> = self.rules.iter().filter_map(TracedRule::shortfall).collect();
        (!states.is_empty()).then(|| states.join("; "))
    }
}

impl TracedRule {
    fn shortfall(&self) -> Option<String> {
        let state = match self.verdict {
            Some(Verdict::Pass) => return None,
            Some(Verdict::Fail) if self.excused => "fails, and is excused",
            Some(Verdict::Fail) => "fails",
            Some(Verdict::Vacuous) => "was never tested",
            Some(Verdict::Inconclusive) if self.cases.iter().any(|case| case.verdict.is_none()) => {
                "was not judged in every case"
            }
            Some(Verdict::Inconclusive) => "is inconclusive",
            None => "was not judged",
        };
        Some(format!("{} {state}", self.id))
    }
}

/// How many listed ids pass, as in "3 of 5 listed requirements pass; 1 is uncovered".
pub(crate) fn tally(matrix: &[Trace]) -> String {
    let count = |verdict| matrix.iter().filter(|trace| trace.verdict == verdict).count();
    let listed = apolom_diag::plural(matrix.len(), "listed requirement");
    format!("{} of {listed} met, {} uncovered", count(TraceVerdict::Pass), count(TraceVerdict::Uncovered))
}

/// Lines for the terminal. There are none without a list.
pub(crate) fn to_text(matrix: &[Trace]) -> String {
    const SHOWN: usize = 40;
    if matrix.is_empty() {
        return String::new();
    }
    let short: Vec<_> = matrix.iter().filter_map(|trace| Some((&trace.id, trace.shortfall()?))).collect();
    let line = |(id, shortfall): &(&String, String)| {
        format!("{} {}: {}\n", paint(DOUBTFUL, "listed:"), plain(id), plain(shortfall))
    };
    let mut out: String = short.iter().take(SHOWN).map(line).collect();
    if short.len() > SHOWN {
        out += &format!("and {} more\n", short.len() - SHOWN);
    }
    out + &tally(matrix) + "\n"
}

/// For `--strict`: an error for each id that has no rule, or one that was not tested.
pub(crate) fn gaps_as_test_cases(matrix: &[Trace]) -> impl Iterator<Item = quick_junit::TestCase> {
    let gaps = matrix.iter().filter(|trace| !trace.is_tested());
    gaps.map(|trace| {
        crate::junit::case_with_message(
            "listed",
            &trace.id,
            crate::junit::error(),
            &trace.shortfall().unwrap_or_default(),
        )
    })
}
