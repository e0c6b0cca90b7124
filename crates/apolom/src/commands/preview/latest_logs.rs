//! The logs that a case has now, which may be out of date.

use apolom_diag::Result;

use crate::context::Cancellation;
use crate::engine::{Freshness, sources_of};
use crate::project::{Case, Project};
use crate::run_logs::RunLogs;
use crate::store::record::{self, Trust};

pub struct LatestLogs {
    pub logs: RunLogs,
    /// What has changed since they were made, as a clause.
    pub change: Option<String>,
}

/// Whether the case names its logs, or a simulation of it has begun.
pub fn has_logs(project: &Project, case: &Case) -> bool {
    !case.is_simulated() || project.log_folder(case).join(record::FILE).exists()
}

fn open(project: &Project, case: &Case) -> Result<RunLogs> {
    sources_of(project, case).with_trust(Trust::Finished).open(&Cancellation::default())
}

impl LatestLogs {
    pub fn open(project: &Project, case: &Case, freshness: &mut Freshness) -> Result<Self> {
        if !case.is_simulated() {
            return Ok(Self { logs: sources_of(project, case).open(&Cancellation::default())?, change: None });
        }
        let logs = open(project, case)?;
        let change = match logs.records.first() {
            Some(record) => freshness.change_since(case, record),
            None => Some("its run has left no record".into()),
        };
        Ok(Self { logs, change })
    }
}

pub fn logged_names(project: &Project, case: &Case) -> Result<Vec<String>> {
    Ok(open(project, case)?.catalog.signals().iter().map(|signal| signal.name.clone()).collect())
}
