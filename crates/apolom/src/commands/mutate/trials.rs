//! Running each mutant in each case, and seeing what the requirements make of it.

use apolom_diag::{Diagnostic, Error, Result};
use apolom_instrument::mutant_edits;
use apolom_model::{ApolomTree, diff};
use apolom_report::check::Verdict;
use apolom_report::mutate::MutantResult;
use apolom_report::run::CaseResult;
use apolom_report::simulation::{RunRecord, RunStatus};
use rayon::prelude::*;

use super::choice::ChosenMutant;
use crate::context::Context;
use crate::engine::{CasePlan, Judge, Judging, ReadyCase, Runner, Trial};
use crate::verdict::{self, MutantRun};

/// One mutant in one case.
struct MutantTrial<'a> {
    trial: Trial,
    /// The mutant's index among the chosen mutants.
    mutant: usize,
    plan: &'a CasePlan<'a>,
    /// The run of the same case without the mutant.
    unmutated: &'a RunRecord,
}

/// `design` is the model that the mutants were found in, and `unmutated` has a result for each of the `cases`.
pub fn run_mutants(
    design: &ApolomTree,
    mutants: &[ChosenMutant],
    cases: &[ReadyCase],
    unmutated: &[CaseResult],
    runner: &Runner,
    context: &Context,
) -> Result<Vec<MutantResult>> {
    let mut trials = Vec::new();
    for (case, result) in cases.iter().zip(unmutated) {
        trials.extend(trials_in_case(design, mutants, case, result)?);
    }
    let simulated = runner.in_parallel(&trials, |planned| Ok((planned, runner.run(&planned.trial)?)))?;
    let judged: Vec<_> =
        simulated.par_iter().map(|(planned, record)| (planned.mutant, planned.judge(record, context))).collect();
    // Without this check, a mutant whose judging was cancelled would count as invalid.
    context.cancellation.check()?;

    let mut runs_by_mutant: Vec<_> = mutants.iter().map(|_| Vec::new()).collect();
    for (mutant, run) in judged {
        runs_by_mutant[mutant].push(run);
    }
    let with_runs = mutants.iter().zip(runs_by_mutant);
    Ok(with_runs.map(|(chosen, runs)| verdict::of_mutant(chosen.summary.clone(), runs)).collect())
}

fn trials_in_case<'a>(
    design: &ApolomTree,
    mutants: &[ChosenMutant],
    case: &'a ReadyCase,
    result: &'a CaseResult,
) -> Result<Vec<MutantTrial<'a>>> {
    let (Some(base_trial), Some(unmutated)) = (&case.trial, &result.simulation) else { return Ok(Vec::new()) };
    let plan = &case.plan;
    let copy = base_trial.plant().tree();
    let design_to_copy = diff(design, copy);
    let mut trials = Vec::new();
    for (index, ChosenMutant { mutant, .. }) in mutants.iter().enumerate() {
        let Some(block) = design_to_copy.successor(mutant.block) else {
            return Diagnostic::error("the copy lacks a block of its model").into();
        };
        let name = format!("mutant {} of {} in {}", index + 1, mutants.len(), plan.case.name);
        let logs = plan.project.build.join("mutants").join(&mutant.id).join(plan.case.folder_name());
        let trial = base_trial.with_edits(name, mutant_edits(copy, block, &mutant.mutation.alteration), logs);
        trials.push(MutantTrial { trial, mutant: index, plan, unmutated });
    }
    Ok(trials)
}

impl MutantTrial<'_> {
    fn judge(&self, record: &RunRecord, context: &Context) -> MutantRun {
        let has_effect = record.status == RunStatus::Finished && record.logs != self.unmutated.logs;
        let killers = match self.why_invalid(record) {
            Some(reason) => match self.killers_before_failure(record, context) {
                killers if killers.is_empty() => Err(reason),
                killers => Ok(killers),
            },
            None => self.killers(record, context).map_err(first_message),
        };
        let was_killed = killers.as_ref().is_ok_and(|killers| !killers.is_empty());
        let has_changed = |log: &str| {
            let [own, unmutated] =
                [record, self.unmutated].map(|run| run.logs.iter().find(|listed| listed.path == log));
            has_effect && own != unmutated
        };
        let changed = record.signals.iter().filter(|signal| has_changed(&signal.log)).map(|signal| signal.name.clone());
        MutantRun { has_effect: has_effect || was_killed, changed_signals: changed.collect(), killers }
    }

    fn why_invalid(&self, record: &RunRecord) -> Option<String> {
        if record.status != RunStatus::Finished {
            let words = record.error.as_deref().unwrap_or_default().replace('\n', " ");
            return Some(format!("the simulation {}: {words}", record.status.phrase()));
        }
        // The simulator ran without the parameter that the mutant changes, so it did not run the mutant.
        let unevaluated_before = self.unmutated.unevaluated.as_deref().unwrap_or_default();
        let unevaluated = record.unevaluated.as_deref().unwrap_or_default();
        unevaluated.iter().find(|parameter| !unevaluated_before.contains(parameter)).cloned()
    }

    /// The requirements that the mutant broke before its simulation failed, as by diverging. Logs that cannot be read
    /// show none.
    fn killers_before_failure(&self, record: &RunRecord, context: &Context) -> Vec<String> {
        let has_failed = matches!(record.status, RunStatus::Failed | RunStatus::TimedOut);
        let Some(judge) = self.plan.judge.as_ref().filter(|_| has_failed) else { return Vec::new() };
        let Ok(logs) = self.trial.sources(record).open(&context.cancellation) else { return Vec::new() };
        // A simulator that was killed leaves logs that stop at different times, and cannot be set against each other.
        let are_logs_closed = !apolom_sim::status_file::has_begun(&self.trial.logs);
        let judge = Judge::new(judge.spec.clone(), Judging { is_prefix: true, ..judge.judging.clone() });
        let Ok(checked) = judge.check_opened(logs, &context.silenced()) else { return Vec::new() };
        let failed = checked.report.requirements.into_iter().filter(|requirement| requirement.fails_run);
        let certain = failed.filter(|requirement| are_logs_closed || requirement.signals.len() == 1);
        certain.map(|requirement| requirement.id).collect()
    }

    /// The requirements that fail on the mutant's run, and `baseline` if it departs from that.
    fn killers(&self, record: &RunRecord, context: &Context) -> Result<Vec<String>> {
        let logs = self.trial.sources(record);
        let mut killers = Vec::new();
        if let Some(report) = self.plan.check(&logs, context)? {
            let failed = report.requirements.into_iter().filter(|requirement| requirement.fails_run);
            killers.extend(failed.map(|requirement| requirement.id));
        }
        if self.plan.compare(&logs, context)?.is_some_and(|comparison| comparison.verdict == Verdict::Fail) {
            killers.push("baseline".into());
        }
        Ok(killers)
    }
}

fn first_message(error: Error) -> String {
    error.diagnostics()[0].message.clone()
}
