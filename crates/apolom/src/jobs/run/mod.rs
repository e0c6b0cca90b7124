//! `run`: instruments, simulates and judges the cases of a project.

mod baseline;
mod plan;

use std::path::PathBuf;

use apolom_diag::Result;
use apolom_report::instrument::CopyStatus;
use apolom_report::run::{CaseResult, RunReport};
use apolom_report::simulation::{RunRecord, RunStatus};
use rayon::prelude::*;

use super::check::{Checked, Judging};
use super::files::create_folder;
use super::instrument::{self, Mode};
use super::progress::Progress;
use super::project::Project;
use super::simulate::{Campaign, Launch, Simulation};
pub(crate) use plan::CasePlan;

#[derive(Clone, Default)]
pub struct Request {
    /// None means all.
    pub cases: Vec<String>,
    pub judging: Judging,
    pub launch: Launch,
    /// Simulate also what is up to date.
    pub is_forced: bool,
    pub updates_baselines: bool,
}

pub fn run(project: &Project, request: &Request, progress: &dyn Progress) -> Result<Checked<RunReport>> {
    let (plans, mut warnings) = CasePlan::all(project, &request.cases, &request.judging)?;
    let mut simulations = Vec::new();
    if plans.iter().any(CasePlan::is_simulated) {
        let copy = instrumented(project, &mut warnings)?;
        for (place, plan) in plans.iter().enumerate().filter(|(_, plan)| plan.is_simulated()) {
            let (case, name) = (plan.case, format!("simulation of {}", plan.case.name));
            simulations.push((place, Simulation::new(&name, &copy, &copy, &project.out(case), &project.setup(case))?));
        }
    }
    let mut records: Vec<Option<RunRecord>> = vec![None; plans.len()];
    for (place, simulation) in &simulations {
        records[*place] = simulation.earlier().filter(|_| !request.is_forced);
        records[*place].iter().for_each(|_| progress.done(&simulation.name, Some("is up to date")));
    }
    simulations.retain(|(place, _)| records[*place].is_none());
    let launch = Launch { time_limit: request.launch.time_limit.or(project.file.timeout), ..request.launch.clone() };
    let campaign = Campaign::new(simulations.iter().map(|(_, simulation)| simulation).collect(), &launch, progress);
    for ((place, _), record) in simulations.iter().zip(campaign.run()?) {
        records[*place] = Some(record);
    }
    let judged: Vec<_> = plans.par_iter().zip(records).map(|(plan, record)| judge(plan, record, request)).collect();
    let cases = judged.into_iter().collect::<Result<Vec<_>>>()?;
    for case in &cases {
        let doubts = case.check.iter().flat_map(|check| &check.warnings);
        warnings.extend(doubts.map(|doubt| apolom_diag::Diagnostic::warning(format!("case {}: {doubt}", case.name))));
    }
    Ok(Checked { report: RunReport::of(cases, request.judging.is_strict), warnings })
}

/// Brings the copy up to date, and returns its path.
pub(crate) fn instrumented(project: &Project, warnings: &mut Vec<apolom_diag::Diagnostic>) -> Result<PathBuf> {
    let mut request = instrument::Request {
        model: project.model()?,
        mapping: project.mapping(),
        mode: Mode::DryRun,
        ..<_>::default()
    };
    let copy = project.build().join(PathBuf::from(instrument::run(&request)?.model).file_name().unwrap_or_default());
    create_folder(&project.build())?;
    (request.output, request.mode) = (Some(copy.clone()), Mode::Check);
    let report = instrument::run(&request)?;
    if report.status == CopyStatus::OutOfDate {
        instrument::run(&instrument::Request { mode: Mode::Write, ..request })?;
    }
    warnings.extend(report.warnings.iter().map(apolom_diag::Diagnostic::warning));
    Ok(copy)
}

fn judge(plan: &CasePlan, simulation: Option<RunRecord>, request: &Request) -> Result<CaseResult> {
    let mut result = CaseResult { name: plan.case.name.clone(), simulation, ..CaseResult::default() };
    if result.simulation.as_ref().is_none_or(|record| record.status == RunStatus::Finished) {
        let sources = plan.sources();
        result.check = plan.judge(&sources)?;
        if let Some(folder) = plan.case.baseline.as_ref().map(|name| plan.project.path(name)) {
            if request.updates_baselines {
                baseline::update(&folder, &sources)?;
            }
            result.comparison = Some(baseline::compare(&folder, &sources, plan.project.tolerances(plan.case))?);
        }
    }
    result.conclude();
    Ok(result)
}
