//! Looking again at the logs that the last run left.

use std::ops::RangeInclusive;

use apolom_diag::{Diagnostic, Result};
use apolom_report::check::CheckReport;
use apolom_report::html::Plot;
use apolom_spec::Spec;

use super::CasePlan;
use crate::jobs::check::{self, Judging, PLOT_BYTES, Session};
use crate::jobs::project::Project;
use crate::jobs::run_logs::Sources;
use crate::jobs::simulate::record::Trust;

pub fn zoom(project: &Project, case: &str, id: &str, times: RangeInclusive<f64>) -> Result<Plot> {
    let plan = CasePlan::all(project, &[case.into()], &Judging::default())?.0.pop();
    let (spec, plan) = plan
        .as_ref()
        .and_then(|plan| Some((plan.spec.as_ref()?, plan)))
        .ok_or_else(|| Diagnostic::error("the case has no spec"))?;
    let mut judging = plan.judging.clone();
    judging.spec.only = vec![id.into()];
    Session::new(spec, plan.sources().open()?, &judging)?.zoom(id, times)
}

pub struct Preview {
    pub case: String,
    /// The model has changed since the logs were made.
    pub is_stale: bool,
    pub judged: Result<CheckReport>,
}

/// How one requirement of a draft fares in each case that has logs.
pub fn preview(project: &Project, spec: &Spec, id: &str) -> Vec<Preview> {
    let judge = |case| {
        let mut judging = Judging { plot_bytes: PLOT_BYTES / 10, ..Judging::default() };
        let constants = project.constants(case).into_iter().filter(|(name, _)| spec.has_constant(name));
        (judging.spec.settings, judging.spec.only) = (constants.collect(), vec![id.into()]);
        let plan = CasePlan { project, case, spec: None, judging };
        let open = |trust| Sources { trust, ..plan.sources() }.open().ok().map(|logs| (logs, trust != Trust::Current));
        let (logs, is_stale) = open(Trust::Current).or_else(|| open(Trust::Finished))?;
        let judged = check::judge(spec, logs, &plan.judging, &()).map(|checked| checked.report);
        Some(Preview { case: case.name.clone(), is_stale, judged })
    };
    project.cases.iter().filter_map(judge).collect()
}
