//! `run`: instruments, simulates and judges the cases of a project.

mod baseline;
mod fail_fast;
pub mod faults;
pub mod latest;
mod plan;
mod turn;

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
use super::shards::{self, Share};
use super::simulate::{Campaign, Launch, Simulation};
use crate::verdict;
pub(crate) use plan::CasePlan;
use turn::Turn;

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
    pub share: Option<Share>,
}

pub fn run(project: &Project, request: &Request, progress: &dyn Progress) -> Result<Checked<RunReport>> {
    let (plans, mut warnings) = CasePlan::all(project, &request.cases, &request.judging)?;
    let names: Vec<_> = plans.iter().map(|plan| plan.case.name.clone()).collect();
    let shard = request.share.map(|share| share.identify(project, request, &names)).transpose()?;
    plans.iter().filter(|_| request.updates_baselines).try_for_each(|plan| baseline::check_update(plan, &plans))?;
    let plans = shards::take(plans, request.share);
    let mut results: Vec<_> =
        plans.iter().map(|plan| CaseResult { name: plan.case.name.clone(), ..CaseResult::default() }).collect();
    let mut fault_free = vec![None; plans.len()];
    let is_simulated = plans.iter().any(CasePlan::is_simulated);
    let built = is_simulated.then(|| instrumented(project, request.share, progress)).transpose()?;
    if let Some(Built { copy, warnings: on_copy, .. }) = &built {
        let (mut own, mut twins) = (Vec::new(), Vec::new());
        warnings.extend(on_copy.iter().map(Diagnostic::warning));
        for (place, plan) in plans.iter().enumerate().filter(|(_, plan)| plan.is_simulated()) {
            let (name, setup) = (format!("simulation of {}", plan.case.name), project.setup(plan.case));
            own.push((place, Simulation::new(&name, &plan.model(copy)?, copy, &project.out(plan.case), &setup)?));
            if !plan.case.faults.is_empty() {
                twins.push((
                    place,
                    Simulation::new(&format!("{name} without faults"), copy, copy, &plan.fault_free_logs(), &setup)?,
                ));
            }
        }
        if request.fails_fast && !own[0].1.can_be_followed() {
            warnings.push(Diagnostic::warning(
                "Simulink writes MAT v7.3, which cannot be followed, so each simulation runs to its end",
            ));
        }
        let guarded = |(place, simulation): &(usize, Simulation)| {
            (request.fails_fast && simulation.can_be_followed()).then(|| &plans[*place])
        };
        let jobs = own.iter().map(|job| (&job.1, guarded(job))).chain(twins.iter().map(|job| (&job.1, None)));
        let mut ended = simulate(project, request, jobs.collect(), progress)?.into_iter();
        for ((place, _), (record, early)) in own.iter().zip(ended.by_ref()) {
            (results[*place].check, results[*place].simulation) =
                (early.filter(|_| record.status == RunStatus::Stopped), Some(record));
        }
        twins.iter().zip(ended).for_each(|((place, _), (record, _))| fault_free[*place] = Some(record));
    }
    let judged =
        plans.par_iter().zip(results).zip(fault_free).map(|((plan, result), twin)| judge(plan, result, twin, request));
    let cases = judged.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
    for case in &cases {
        warnings.extend(
            case.all_warnings().iter().map(|warning| Diagnostic::warning(format!("case {}: {warning}", case.name))),
        );
    }
    let mut report = RunReport {
        cases,
        strict: request.judging.policy.is_strict,
        all_cases: names.len() == project.cases.len(),
        shard,
        ..RunReport::default()
    };
    verdict::conclude_run(&mut report);
    Ok(Checked { report, warnings })
}

/// Runs those that are not up to date. One that has a plan is stopped at its first failure.
pub(crate) fn simulate(
    project: &Project,
    request: &Request,
    jobs: Vec<(&Simulation, Option<&CasePlan>)>,
    progress: &dyn Progress,
) -> Result<Vec<fail_fast::Ended>> {
    let reusable = |simulation: &Simulation| {
        let earlier = simulation.earlier().filter(|_| !request.is_forced)?;
        if let Some(cause) = &simulation.hidden_read {
            let cure = "if `inputs` lists all that the model reads, set `inputs_complete = true`";
            progress.done(&simulation.name, Some(&format!("is not reused, since {cause}; {cure}")));
            return None;
        }
        Some(earlier)
    };
    let earlier: Vec<_> = jobs.par_iter().map(|(simulation, _)| reusable(simulation)).collect();
    let (mut simulations, mut plans) = (Vec::new(), Vec::new());
    for ((simulation, plan), earlier) in jobs.into_iter().zip(&earlier) {
        if earlier.is_some() {
            progress.done(&simulation.name, Some("is up to date"));
        } else {
            simulations.push(simulation);
            plans.push(plan);
        }
    }
    let launch = Launch { time_limit: request.launch.time_limit.or(project.file.timeout), ..request.launch.clone() };
    let mut fresh = fail_fast::run(Campaign::new(simulations, &launch, progress), &plans)?.into_iter();
    Ok(earlier
        .into_iter()
        .filter_map(|earlier| earlier.map(|record| (record, None)).or_else(|| fresh.next()))
        .collect())
}

/// A build folder with a copy that is up to date. No other run uses it while this lives.
pub(crate) struct Built {
    pub copy: PathBuf,
    warnings: Vec<String>,
    _turn: Turn,
}

pub(crate) fn instrumented(project: &Project, share: Option<Share>, progress: &dyn Progress) -> Result<Built> {
    let mut request = instrument::Request {
        model: project.model()?,
        mapping: project.mapping(),
        mode: Mode::DryRun,
        ..<_>::default()
    };
    let copy = project.build().join(PathBuf::from(instrument::run(&request)?.model).file_name().unwrap_or_default());
    create_folder(&project.build())?;
    let _turn = Turn::wait(&project.build(), share, progress)?;
    (request.output, request.mode) = (Some(copy.clone()), Mode::Check);
    let report = instrument::run(&request)?;
    if report.status == CopyStatus::OutOfDate {
        instrument::run(&instrument::Request { mode: Mode::Write, ..request })?;
    }
    Ok(Built { copy, warnings: report.warnings, _turn })
}

fn judge(
    plan: &CasePlan,
    mut result: CaseResult,
    fault_free: Option<RunRecord>,
    request: &Request,
) -> Result<CaseResult> {
    let is_whole = result.simulation.as_ref().is_none_or(|record| record.status == RunStatus::Finished);
    let is_own_baseline = plan.project.is_own_baseline(plan.case);
    if is_own_baseline {
        result.warnings.push("its logs are its baseline and cannot differ from it, so nothing is compared".into());
    }
    if is_whole {
        let sources = plan.sources();
        result.check = plan.judge(&sources)?;
        if let Some(folder) = plan.project.baseline(plan.case).filter(|_| request.updates_baselines && !is_own_baseline)
        {
            let kept = baseline::update(&folder, &sources)?;
            result.warnings.extend(baseline::describe_update(result.check.as_ref(), kept.as_deref()));
        }
        result.comparison = plan.compare(&sources)?;
    }
    result.faults = fault_free.map(|record| plan.study(record, is_whole)).transpose()?;
    result.verdict = verdict::of_case(&result);
    Ok(result)
}
