//! What a case's faults did.

use std::collections::BTreeMap;

use apolom_diag::Result;
use apolom_report::check::Verdict;
use apolom_report::compare::{Agreement, Comparison};
use apolom_report::run::{FaultStudy, FaultWindow};
use apolom_report::simulation::{RunRecord, RunStatus};

use super::case_plan::CasePlan;
use super::compare;
use super::judge::Judge;
use super::trial::Trial;
use crate::context::Context;
use crate::project::DeclaredFault;
use crate::run_logs::Sources;

/// Compares the run without faults to the run with them. `faulty_logs` is `None` if the run with faults did not finish.
/// `disturbed_signals` has the signal that shows each fault.
pub fn study(
    plan: &CasePlan,
    disturbed_signals: &[String],
    faulty_logs: Option<Sources>,
    fault_free_trial: &Trial,
    fault_free_record: RunRecord,
    context: &Context,
) -> Result<FaultStudy> {
    let window_of = |(fault, signal): (&DeclaredFault, &String)| FaultWindow {
        signal: signal.clone(),
        from: fault.start,
        to: fault.duration.map(|duration| fault.start + duration).filter(|end| end.is_finite()),
    };
    let windows: Vec<_> = plan.case.faults.iter().zip(disturbed_signals).map(window_of).collect();
    let mut effect = None;
    let mut verdicts_without = BTreeMap::new();
    if fault_free_record.status == RunStatus::Finished {
        let fault_free_logs = fault_free_trial.sources(&fault_free_record);
        if let Some(faulty_logs) = faulty_logs {
            let mut request = compare::Request::exact(fault_free_logs.clone(), faulty_logs);
            request.plot_bytes = plan.plot_bytes / 2;
            request.faults.clone_from(&windows);
            effect = Some(compare::run(&request, &context.cancellation)?);
        }
        if let Some(judge) = &plan.judge {
            verdicts_without = verdicts_without_waivers(judge, &fault_free_logs, context)?;
        }
    }
    let end_time = fault_free_record.end_time.or(fault_free_record.stop_time);
    let faults = &plan.case.faults;
    let idle = faults
        .iter()
        .zip(disturbed_signals)
        .filter(|(fault, signal)| is_idle(fault, signal, end_time, effect.as_ref()));
    Ok(FaultStudy {
        faults: faults.iter().map(DeclaredFault::describe).collect(),
        idle: idle.map(|(fault, _)| fault.describe()).collect(),
        windows,
        without: verdicts_without,
        simulation: fault_free_record,
        effect,
    })
}

/// The verdicts on the run without faults. The case's waivers are left out, since they are for what its faults cause.
fn verdicts_without_waivers(judge: &Judge, logs: &Sources, context: &Context) -> Result<BTreeMap<String, Verdict>> {
    let mut judging = judge.judging.clone();
    judging.plot_bytes = 0;
    judging.policy.waivers.clear();
    let report = Judge::new(judge.spec.clone(), judging).check(logs, &context.silenced())?.report;
    Ok(report.requirements.into_iter().map(|requirement| (requirement.id, requirement.verdict)).collect())
}

/// Whether a fault had no effect: it starts after the run ended, or its signal is the same as without faults.
fn is_idle(fault: &DeclaredFault, disturbed: &str, end_time: Option<f64>, effect: Option<&Comparison>) -> bool {
    // The start is checked apart from the signal, since another fault may have changed that signal.
    let never_began = end_time.is_some_and(|end| fault.start > end);
    let compared = effect.map_or(&[][..], |effect| &effect.signals);
    never_began || compared.iter().any(|signal| signal.name == disturbed && signal.status == Agreement::Same)
}
