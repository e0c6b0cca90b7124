//! All policy: from what was observed to a verdict, and from that to an exit code. The evaluator only counts, and
//! reports only show what is decided here.
//!
//! This is for Apolom's own front ends, and has no stable interface.

mod campaign;
mod mutation;
mod requirement;
#[cfg(test)]
mod tests;
mod waivers;

use apolom_report::check::{CheckReport, Verdict, ViolationKind, WaiverUse};
use apolom_report::run::RunReport;
use apolom_report::verify::Verification;

pub(crate) use campaign::{conclude_run, of_case, of_comparison, of_verification};
pub(crate) use mutation::{MutantRun, conclude_mutation, of_mutant};
pub(crate) use requirement::Evidence;
pub use waivers::{Waiver, WaiverFile};

/// What a user has asked of verdicts.
#[derive(Debug, Clone, Default)]
pub struct Policy {
    /// The kinds of violation that fail the run. None means all.
    pub fail_on: Vec<ViolationKind>,
    /// What a run does not test is inconclusive.
    pub is_strict: bool,
    /// A trigger that the logs leave open is inconclusive.
    pub requires_decided: bool,
    pub waivers: Vec<Waiver>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    BadInput = 2,
    Inconclusive = 3,
    SimulatorFailed = 4,
    /// As shells report Ctrl-C.
    Interrupted = 130,
}

impl Policy {
    fn fails_on(&self, kind: ViolationKind) -> bool {
        self.fail_on.is_empty() || kind == ViolationKind::NotANumber || self.fail_on.contains(&kind)
    }

    /// Gives each requirement of the report its verdict, and then the whole. `evidence` has an entry for each, and
    /// `is_judged` says whether an id was among those that were asked for.
    pub(crate) fn conclude(&self, report: &mut CheckReport, evidence: &[Evidence], is_judged: impl Fn(&str) -> bool) {
        waivers::apply(&self.waivers, report, evidence, is_judged);
        for (result, evidence) in report.requirements.iter_mut().zip(evidence) {
            self.conclude_requirement(result, evidence);
        }
        let covers = report.covers.iter().map(|cover| if cover.hit { Verdict::Pass } else { Verdict::Vacuous });
        let stale_waiver = report.waivers.iter().any(WaiverUse::fails_run).then_some(Verdict::Fail);
        let all = report.requirements.iter().map(|result| result.counts_as()).chain(covers).chain(stale_waiver);
        report.strict = self.is_strict;
        report.verdict = worst(all, self.is_strict);
    }
}

/// A whole is never vacuous.
fn worst(verdicts: impl Iterator<Item = Verdict>, is_strict: bool) -> Verdict {
    match verdicts.max() {
        Some(Verdict::Vacuous) if is_strict => Verdict::Inconclusive,
        Some(Verdict::Vacuous) | None => Verdict::Pass,
        Some(verdict) => verdict,
    }
}

impl Exit {
    pub fn failed_if(condition: bool) -> Self {
        if condition { Self::Failed } else { Self::Done }
    }
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass | Verdict::Vacuous => Self::Done,
            Verdict::Inconclusive => Self::Inconclusive,
            Verdict::Fail => Self::Failed,
        }
    }
}

impl From<&RunReport> for Exit {
    fn from(report: &RunReport) -> Self {
        let has_failed = report.cases.iter().any(|case| case.failed_simulation().is_some());
        if has_failed { Self::SimulatorFailed } else { report.verdict.into() }
    }
}

impl From<&Verification> for Exit {
    fn from(report: &Verification) -> Self {
        if report.has_failed_simulation() { Self::SimulatorFailed } else { report.verdict.into() }
    }
}
