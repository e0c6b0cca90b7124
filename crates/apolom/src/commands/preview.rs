//! Looking again at the logs that the last run left, for the workbench.

use std::ops::RangeInclusive;
use std::sync::Arc;

use apolom_diag::{Diagnostic, Result};
use apolom_report::check::CheckReport;
use apolom_report::html::Plot;
use apolom_spec::Spec;

use crate::context::Context;
use crate::engine::judge::PLOT_BYTES;
use crate::engine::{Judge, Judging, Plans, sources_of};
use crate::project::{Case, Project};
use crate::store::record::Trust;

pub struct Preview {
    pub case: String,
    /// The model has changed since the logs were made.
    pub is_stale: bool,
    pub judged: Result<CheckReport>,
}

/// Plots one requirement of one case, between two times.
pub fn zoom(project: &Project, case: &str, id: &str, times: RangeInclusive<f64>, context: &Context) -> Result<Plot> {
    let plans = Plans::new(project, &[case.into()], &Judging::default())?;
    let plan = &plans.cases[0];
    let Some(whole_judge) = &plan.judge else { return Diagnostic::error("the case has no spec").into() };
    let mut judging = whole_judge.judging.clone();
    judging.spec.only = vec![id.into()];
    let logs = sources_of(project, plan.case).open(&context.cancellation)?;
    Judge::new(whole_judge.spec.clone(), judging).plot(logs, id, times)
}

/// How one requirement of a draft fares in each case that has logs.
pub fn try_requirement(project: &Project, draft: Spec, id: &str, context: &Context) -> Vec<Preview> {
    let draft = Arc::new(draft);
    project.cases.iter().filter_map(|case| try_in_case(project, case, &draft, id, context)).collect()
}

/// `None` if the case has no finished logs that can be opened.
fn try_in_case(project: &Project, case: &Case, draft: &Arc<Spec>, id: &str, context: &Context) -> Option<Preview> {
    let sources = sources_of(project, case);
    let current = sources.open(&context.cancellation);
    let is_stale = current.is_err();
    let logs = current.or_else(|_| sources.with_trust(Trust::Finished).open(&context.cancellation)).ok()?;

    let mut judging = Judging { plot_bytes: PLOT_BYTES / 10, ..Judging::default() };
    judging.spec.settings = project.constants(case).into_iter().filter(|(name, _)| draft.has_constant(name)).collect();
    judging.spec.only = vec![id.into()];
    let checked = Judge::new(draft.clone(), judging).check_opened(logs, context);
    Some(Preview { case: case.name.clone(), is_stale, judged: checked.map(|checked| checked.report) })
}
