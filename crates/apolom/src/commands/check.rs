//! `check`: a spec against the logs of a run.

use std::sync::Arc;

use apolom_diag::{Diagnostic, Result};
use apolom_report::check::CheckReport;
use apolom_spec::Spec;

use crate::context::Context;
pub use crate::engine::judge::Follower;
use crate::engine::{Checked, Judge, Judging};
use crate::run_logs::Sources;
use crate::store::record::Trust;

pub struct Request {
    /// The spec, which `Spec::read` makes from files and `Spec::parse` from text.
    pub spec: Spec,
    pub sources: Sources,
    pub judging: Judging,
}

pub fn run(request: Request, context: &Context) -> Result<Checked<CheckReport>> {
    let judge = Judge::new(Arc::new(request.spec), request.judging);
    let logs = match request.sources.open(&context.cancellation) {
        Ok(logs) => logs,
        Err(error) => {
            // An error in the spec is reported in preference to the error in the logs.
            judge.check_text()?;
            return Err(error);
        }
    };
    let hidden_read = logs.records.iter().find_map(|record| record.hidden_read.clone());
    let mut checked = judge.check_opened(logs, context)?;
    if request.sources.trust == Trust::Current
        && let Some(cause) = hidden_read
    {
        let warning = format!("there is no telling whether the logs are stale, since in their model {cause}");
        checked.warnings.push(Diagnostic::warning(&warning).help("simulate again after any change to its files"));
        checked.report.warnings.push(warning);
    }
    Ok(checked)
}

/// Judges logs while they are written.
pub fn follow(request: Request, follower: &Follower, context: &Context) -> Result<Checked<CheckReport>> {
    let judge = Judge::new(Arc::new(request.spec), request.judging);
    match follower.follow(&judge, &request.sources, context)? {
        Some(checked) => Ok(checked),
        None => Diagnostic::error("stopped before the logs began").into(),
    }
}
