//! Results, for the public interface.

use std::fmt;

use apolom_report::check::{self as internal, CheckReport};
use apolom_report::{Junit, Report as _, to_json};

/// What the logs show of a requirement, or of all of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The requirement held wherever it applied.
    Pass,
    /// The requirement never applied.
    Vacuous,
    /// Nothing broke the requirement, but the logs do not settle it.
    Inconclusive,
    /// The requirement was broken.
    Fail,
}

fn public(verdict: internal::Verdict) -> Verdict {
    match verdict {
        internal::Verdict::Pass => Verdict::Pass,
        internal::Verdict::Vacuous => Verdict::Vacuous,
        internal::Verdict::Inconclusive => Verdict::Inconclusive,
        internal::Verdict::Fail => Verdict::Fail,
    }
}

/// The result of a [`Check`](crate::Check). It displays as `apolom check` prints it.
#[derive(Debug)]
pub struct Report(pub(super) CheckReport);

impl Report {
    /// The verdict on the whole run.
    pub fn verdict(&self) -> Verdict {
        public(self.0.verdict)
    }

    /// Each requirement's id and verdict, in the order of the spec.
    pub fn requirements(&self) -> impl Iterator<Item = (&str, Verdict)> {
        self.0.requirements.iter().map(|requirement| (requirement.id.as_str(), public(requirement.verdict)))
    }

    /// The details of the requirement with this id.
    pub fn requirement(&self, id: &str) -> Option<Requirement<'_>> {
        self.0.requirements.iter().find(|requirement| requirement.id == id).map(Requirement)
    }

    /// Each measure's id and value, which is `None` if it is unknown.
    pub fn measures(&self) -> impl Iterator<Item = (&str, Option<f64>)> {
        // JSON has only text for infinity and NaN.
        let number = |value: &serde_json::Value| value.as_f64().or_else(|| value.as_str()?.parse().ok());
        self.0.measures.iter().map(move |measure| (measure.id.as_str(), number(&measure.value)))
    }

    /// Every detail, as `apolom check --format json` prints it.
    pub fn to_json(&self) -> String {
        to_json(&self.0)
    }

    /// The result as `apolom check --format junit` prints it.
    pub fn to_junit(&self) -> String {
        self.0.to_junit()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", anstream::adapter::strip_str(&self.0.to_text()))
    }
}

/// What the logs show of one requirement.
#[derive(Debug, Clone, Copy)]
pub struct Requirement<'a>(&'a internal::RequirementResult);

impl<'a> Requirement<'a> {
    /// The requirement's verdict.
    pub fn verdict(self) -> Verdict {
        public(self.0.verdict)
    }

    /// The distance from a change of verdict. `None` where it is infinite, or if the check was not
    /// [asked for it](crate::Check::with_margins).
    pub fn margin(self) -> Option<f64> {
        self.0.margin
    }

    /// How many violations there are.
    pub fn violation_count(self) -> u64 {
        self.0.violation_count
    }

    /// The first 1,000 violations, in the order of time.
    pub fn violations(self) -> impl Iterator<Item = Violation> + 'a {
        self.0.violations.iter().map(|violation| Violation {
            kind: violation.kind.name(),
            start_time: violation.range.start_time,
            end_time: violation.range.end_time,
        })
    }
}

/// Neighbouring instants at which a requirement is broken in one way.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Violation {
    /// As in the JSON, such as `non_critical` or `not_a_number`.
    pub kind: &'static str,
    /// The time of the first instant, in seconds. In a log without time, the number of its row.
    pub start_time: f64,
    /// The time of the last.
    pub end_time: f64,
}
