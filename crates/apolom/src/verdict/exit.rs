//! Exit codes.

use apolom_report::check::Verdict;
use apolom_report::doctor::DoctorReport;
use apolom_report::run::RunReport;
use apolom_report::search::SearchReport;
use apolom_report::simulation::{RunRecord, RunStatus};
use apolom_report::verify::Verification;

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

impl From<&DoctorReport> for Exit {
    fn from(report: &DoctorReport) -> Self {
        if report.is_healthy() { Self::Done } else { Self::SimulatorFailed }
    }
}

impl From<&RunRecord> for Exit {
    fn from(record: &RunRecord) -> Self {
        if matches!(record.status, RunStatus::Finished | RunStatus::Scripted) {
            Self::Done
        } else {
            Self::SimulatorFailed
        }
    }
}

impl From<&RunReport> for Exit {
    fn from(report: &RunReport) -> Self {
        let has_failed = report.cases.iter().any(|case| case.failed_simulation().is_some());
        if has_failed { Self::SimulatorFailed } else { report.verdict.into() }
    }
}

impl From<&SearchReport> for Exit {
    fn from(report: &SearchReport) -> Self {
        if report.has_violation() {
            Self::Failed
        } else if report.failed_simulations > 0 {
            Self::SimulatorFailed
        } else if report.targets.iter().any(|target| target.doubt.is_some()) {
            Self::Inconclusive
        } else {
            Self::Done
        }
    }
}

impl From<&Verification> for Exit {
    fn from(report: &Verification) -> Self {
        if report.has_failed_simulation() { Self::SimulatorFailed } else { report.verdict.into() }
    }
}
