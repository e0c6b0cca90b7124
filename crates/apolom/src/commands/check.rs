//! `check`: a spec against the logs of a run.

use std::sync::Arc;

use apolom_diag::{Diagnostic, Result};
use apolom_report::check::CheckReport;
use apolom_report::trace::Trace;
use apolom_spec::Spec;

use crate::context::Context;
pub use crate::engine::judge::Follower;
use crate::engine::scope::origin_of_logs;
use crate::engine::{Checked, Judge, Judging};
use crate::run_logs::Sources;
use crate::store::record::Trust;
use crate::verdict;

pub struct Request {
    /// The spec, which `Spec::read` makes from files and `Spec::parse` from text.
    pub spec: Spec,
    pub sources: Sources,
    pub judging: Judging,
}

pub fn run(request: Request, context: &Context) -> Result<Checked<CheckReport>> {
    let matrix = request.judging.list.matrix(&[&request.spec], |_| Vec::new())?;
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
    let origin = origin_of_logs(&logs);
    let mut checked = judge.check_opened(logs, context)?;
    if request.sources.trust == Trust::Current
        && let Some(cause) = hidden_read
    {
        let warning = format!("there is no telling whether the logs are stale, since in their model {cause}");
        checked.warnings.push(Diagnostic::warning(&warning).help("simulate again after any change to its files"));
        checked.report.warnings.push(warning);
    }
    checked.report.origin = origin;
    Ok(with_scope(checked, &judge, matrix))
}

/// Judges logs while they are written.
pub fn follow(request: Request, follower: &Follower, context: &Context) -> Result<Checked<CheckReport>> {
    let matrix = request.judging.list.matrix(&[&request.spec], |_| Vec::new())?;
    let judge = Judge::new(Arc::new(request.spec), request.judging);
    match follower.follow(&judge, &request.sources, context)? {
        Some(checked) => Ok(with_scope(checked, &judge, matrix)),
        None => Diagnostic::error("stopped before the logs began").into(),
    }
}

fn with_scope(mut checked: Checked<CheckReport>, judge: &Judge, matrix: Vec<Trace>) -> Checked<CheckReport> {
    let Judging { spec: options, list, .. } = &judge.judging;
    let ids = judge.spec.inventory().rules.into_iter().map(|rule| rule.id);
    let report = &mut checked.report;
    report.left_out.requirements = ids.filter(|id| !options.is_asked_for(id)).collect();
    report.lists.clone_from(&list.files);
    report.warnings.extend(list.warnings.iter().cloned());
    verdict::trace_check(report, matrix);
    checked.warnings.extend(list.warnings.iter().map(Diagnostic::warning));
    checked
}
