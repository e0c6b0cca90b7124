//! From the plans of cases to their results.

use std::collections::HashMap;
use std::sync::Arc;

use apolom_diag::Result;
use apolom_report::check::{CheckReport, Verdict};
use apolom_report::run::{CaseResult, SweepPlace};
use apolom_report::simulation::{RunRecord, RunStatus};
use rayon::prelude::*;

use super::build::Build;
use super::case_plan::{CasePlan, sources_of};
use super::judge::{Judge, Judging, PLOT_BYTES};
use super::plant::Plant;
use super::runner::Runner;
use super::trial::Trial;
use super::variants::Variants;
use super::{baseline, fail_fast, faults};
use crate::context::Context;
use crate::project::Setup;
use crate::run_logs::Sources;
use crate::verdict;

#[derive(Clone, Copy, Default)]
pub struct CaseOptions {
    /// Stop each simulation at its first failure.
    pub fails_fast: bool,
    pub updates_baselines: bool,
}

/// A case with the trials that it needs.
pub struct ReadyCase<'a> {
    pub plan: CasePlan<'a>,
    /// The case's simulation, with its faults in the model. `None` for a case that names its logs.
    pub trial: Option<Trial>,
    /// The same simulation without the faults. `None` for a case that has none.
    fault_free_trial: Option<Trial>,
    /// `None` for a case that names its logs.
    variants: Option<Arc<Variants>>,
}

/// What the trials of one case gave.
#[derive(Default)]
struct CaseRuns {
    record: Option<RunRecord>,
    /// The verdicts up to where the simulation was stopped, if it was.
    early_report: Option<CheckReport>,
    fault_free_record: Option<RunRecord>,
}

/// Simulates all cases, and then judges them. If judging meets an error, the finished runs can thus be reused once it
/// is mended.
pub fn run_cases(
    cases: &[ReadyCase],
    runner: &Runner,
    options: CaseOptions,
    context: &Context,
) -> Result<Vec<CaseResult>> {
    let runs = runner.in_parallel(cases, |case| case.simulate(runner, options))?;
    // Collected in two steps, so that the error is always that of the first case.
    let judged: Vec<_> = cases.par_iter().zip(runs).map(|(case, runs)| case.judge(runs, options, context)).collect();
    context.cancellation.check()?;
    let mut results = judged.into_iter().collect::<Result<Vec<_>>>()?;
    enlarge_plots_of_failures(cases, &mut results, context)?;
    Ok(results)
}

/// Among many cases, each has room for hardly a plot. So the first that fail are judged again, with more.
fn enlarge_plots_of_failures(cases: &[ReadyCase], results: &mut [CaseResult], context: &Context) -> Result<()> {
    const MOST_ENLARGED: usize = 12;
    let failed = cases.iter().zip(results).filter(|(_, result)| result.verdict == Verdict::Fail);
    let failed: Vec<_> = failed.take(MOST_ENLARGED).collect();
    let plot_bytes = PLOT_BYTES / 2 / failed.len().max(1);
    for (case, result) in failed.into_iter().filter(|(case, _)| (1..plot_bytes / 2).contains(&case.plan.plot_bytes)) {
        let Some(logs) = case.whole_logs(result.simulation.as_ref()) else { continue };
        let enlarged =
            |judge: &Arc<Judge>| Judge::new(judge.spec.clone(), Judging { plot_bytes, ..judge.judging.clone() });
        let plan =
            CasePlan { judge: case.plan.judge.as_ref().map(enlarged).map(Arc::new), plot_bytes, ..case.plan.clone() };
        let check = plan.check(&logs, context)?;
        let comparison = plan.compare(&logs, context)?;
        *result = CaseResult { check, comparison, ..std::mem::take(result) };
        result.verdict = verdict::of_case(result);
    }
    Ok(())
}

impl<'a> ReadyCase<'a> {
    /// There must be a build if any case is simulated.
    pub fn all(plans: Vec<CasePlan<'a>>, build: Option<&Build>) -> Result<Vec<Self>> {
        let mut shared = HashMap::new();
        let mut cases = Vec::new();
        for plan in plans {
            let CasePlan { project, case, .. } = plan;
            let Some(build) = build.filter(|_| case.is_simulated()) else {
                cases.push(Self { plan, trial: None, fault_free_trial: None, variants: None });
                continue;
            };
            // The cases of a sweep differ only in their variables.
            if !shared.contains_key(case.declared_name()) {
                let preparation = Arc::new(project.preparation(case)?);
                let variants = Variants::of(project, case, &build.plant, &project.variant_stem(case))?;
                shared.insert(case.declared_name(), (Arc::new(variants), preparation));
            }
            let (variants, preparation) = &shared[case.declared_name()];
            cases.push(Self::simulated(plan, variants, project.setup(case, preparation.clone()))?);
        }
        Ok(cases)
    }

    fn simulated(plan: CasePlan<'a>, variants: &Arc<Variants>, setup: Setup) -> Result<Self> {
        let new_trial = |name, plant: &Plant, logs| {
            Trial::new(name, plant.clone(), setup.clone(), logs).map_err(|error| plan.name_case_in(error))
        };
        let name = format!("simulation of {}", plan.case.name);
        let logs = plan.project.log_folder(plan.case);
        let mut fault_free_trial = None;
        if variants.faulty.is_some() {
            let name = format!("{name} without faults");
            fault_free_trial = Some(new_trial(name, &variants.driven, logs.with_extension("fault-free"))?);
        }
        let trial = new_trial(name, variants.faulty.as_ref().unwrap_or(&variants.driven), logs)?;
        Ok(Self { plan, trial: Some(trial), fault_free_trial, variants: Some(variants.clone()) })
    }

    pub fn trials(&self) -> impl Iterator<Item = &Trial> {
        self.trial.iter().chain(&self.fault_free_trial)
    }

    fn simulate(&self, runner: &Runner, options: CaseOptions) -> Result<CaseRuns> {
        let Some(trial) = &self.trial else { return Ok(CaseRuns::default()) };
        let can_be_followed = trial.plant().backend().why_unfollowable().is_none();
        std::thread::scope(|scope| {
            let fault_free_run = self.fault_free_trial.as_ref().map(|trial| scope.spawn(|| runner.run(trial)));
            let (record, early_report) = match &self.plan.judge {
                Some(judge) if options.fails_fast && can_be_followed => fail_fast::run(runner, trial, judge)?,
                _ => (runner.run(trial)?, None),
            };
            let fault_free_record = match fault_free_run {
                Some(thread) => Some(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?),
                None => None,
            };
            Ok(CaseRuns { record: Some(record), early_report, fault_free_record })
        })
    }

    fn judge(&self, runs: CaseRuns, options: CaseOptions, context: &Context) -> Result<CaseResult> {
        let CasePlan { project, case, .. } = self.plan;
        let mut result = CaseResult {
            name: case.name.clone(),
            stimuli: case.stimuli.iter().map(|(signal, stimulus)| stimulus.describe(signal)).collect(),
            sweep: case.sweep_point.as_ref().map(|point| SweepPlace {
                case: point.case.clone(),
                values: point.values.iter().map(|(name, value)| (name.clone(), serde_json::json!(value))).collect(),
            }),
            check: runs.early_report,
            ..CaseResult::default()
        };
        if project.is_own_baseline(case) {
            result.warnings.push("its logs are its baseline and cannot differ from it, so nothing is compared".into());
        }
        let whole_logs = self.whole_logs(runs.record.as_ref());
        if let Some(logs) = &whole_logs {
            result.check = self.plan.check(logs, context)?;
            if options.updates_baselines
                && let Some(folder) = project.separate_baseline(case)
            {
                let backup = baseline::update(&folder, logs, &context.cancellation)?;
                result.warnings.extend(baseline::update_warning(result.check.as_ref(), backup.as_deref()));
            }
            result.comparison = self.plan.compare(logs, context)?;
        }
        if let (Some(variants), Some(end)) = (&self.variants, runs.record.as_ref().and_then(|record| record.end_time)) {
            let unplayed = variants.first_changes.iter().filter(|&&(_, change)| change >= end);
            result.idle_stimuli = unplayed.map(|(signal, _)| signal.clone()).collect();
        }
        if let (Some(variants), Some(trial), Some(record)) =
            (&self.variants, &self.fault_free_trial, runs.fault_free_record)
        {
            result.faults =
                Some(faults::study(&self.plan, &variants.disturbed_signals, whole_logs, trial, record, context)?);
        }
        result.simulation = runs.record;
        result.verdict = verdict::of_case(&result);
        Ok(result)
    }

    /// The case's logs, unless its simulation did not finish.
    fn whole_logs(&self, record: Option<&RunRecord>) -> Option<Sources> {
        match (&self.trial, record) {
            (Some(trial), Some(record)) => (record.status == RunStatus::Finished).then(|| trial.sources(record)),
            _ => Some(sources_of(self.plan.project, self.plan.case)),
        }
    }
}
