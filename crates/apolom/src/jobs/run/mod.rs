//! `run`: instruments, simulates and judges the cases of a project.

mod baseline;
mod fail_fast;
pub mod latest;
mod plan;

use std::path::PathBuf;

use apolom_diag::{Diagnostic, Result};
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
    /// Stop each simulation at its first failure.
    pub fails_fast: bool,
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
    let can_follow = simulations.iter().all(|(_, simulation)| simulation.can_be_followed());
    if request.fails_fast && !can_follow {
        warnings.push(Diagnostic::warning(
            "Simulink writes MAT v7.3, which cannot be followed, so each simulation runs to its end",
        ));
    }
    let ended = match request.fails_fast && can_follow {
        true => fail_fast::run(campaign, &simulations.iter().map(|(place, _)| &plans[*place]).collect::<Vec<_>>())?,
        false => campaign.run()?.into_iter().map(|record| (record, None)).collect(),
    };
    let mut results: Vec<_> =
        records.into_iter().map(|simulation| CaseResult { simulation, ..CaseResult::default() }).collect();
    for ((place, _), (record, early)) in simulations.iter().zip(ended) {
        results[*place].check = early.filter(|_| record.status == RunStatus::Stopped);
        results[*place].simulation = Some(record);
    }
    let judged: Vec<_> = plans.par_iter().zip(results).map(|(plan, result)| judge(plan, result, request)).collect();
    let cases = judged.into_iter().collect::<Result<Vec<_>>>()?;
    for case in &cases {
        let doubts = case.check.iter().flat_map(|check| &check.warnings);
        warnings.extend(doubts.map(|doubt| Diagnostic::warning(format!("case {}: {doubt}", case.name))));
    }
    Ok(Checked { report: RunReport::of(cases, request.judging.is_strict), warnings })
}

/// Brings the copy up to date, and returns its path.
pub(crate) fn instrumented(project: &Project, warnings: &mut Vec<Diagnostic>) -> Result<PathBuf> {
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
    warnings.extend(report.warnings.iter().map(Diagnostic::warning));
    Ok(copy)
}

fn judge(plan: &CasePlan, mut result: CaseResult, request: &Request) -> Result<CaseResult> {
    result.name = plan.case.name.clone();
    if result.simulation.as_ref().is_none_or(|record| record.status == RunStatus::Finished) {
        let sources = plan.sources();
        result.check = plan.judge(&sources)?;
        if let Some(folder) = plan.case.baseline.as_ref().map(|name| plan.project.path(name)) {
            if request.updates_baselines {
                baseline::update(&folder, &sources)?;
            }
            result.comparison = Some(baseline::compare(
                &folder,
                &sources,
                plan.project.tolerances(plan.case),
                plan.judging.plot_bytes,
            )?);
        }
    }
    result.conclude();
    Ok(result)
}
