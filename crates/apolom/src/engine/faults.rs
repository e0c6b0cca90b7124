//! Faults that a case declares: putting them into a copy, and seeing what they did.

use std::collections::BTreeMap;

use apolom_diag::{Diagnostic, Result};
use apolom_formats::{Detail, Document};
use apolom_instrument::fault_edits;
use apolom_model::Edits;
use apolom_report::check::Verdict;
use apolom_report::compare::{Agreement, Comparison};
use apolom_report::instrument::TappedSignal;
use apolom_report::run::FaultStudy;
use apolom_report::simulation::{RunRecord, RunStatus};

use super::case_plan::CasePlan;
use super::compare;
use super::judge::Judge;
use super::runnable::RunnableModel;
use super::trial::Trial;
use crate::context::Context;
use crate::project::{Case, DeclaredFault, Project};
use crate::run_logs::Sources;

/// The bytes of the copy with the case's faults in it.
pub fn inject(project: &Project, case: &Case, copy: &RunnableModel) -> Result<Vec<u8>> {
    let mut bytes = copy.document.bytes().to_vec();
    // Faults are written one at a time, since a second fault on a signal is wired in after the first.
    for (fault, number) in case.faults.iter().zip(1..) {
        let document = Document::parse(copy.document.file_name(), bytes, Detail::Wiring)?;
        let name_fault =
            |problem: Diagnostic| problem.help(format!("this is {} in the case `{}`", fault.describe(), case.name));
        let edits = edits_for(fault, number, &document, &copy.signals)
            .map_err(|error| error.map(name_fault).in_file(project.source.name()))?;
        bytes = document.write(&edits)?;
    }
    Ok(bytes)
}

fn edits_for(fault: &DeclaredFault, number: usize, copy: &Document, signals: &[TappedSignal]) -> Result<Edits> {
    let tree = copy.tree();
    let dumper_of = |signal: &TappedSignal| {
        tree.dumpers().find(|&block| tree[block].dumper().is_some_and(|dumper| dumper.file == signal.log))
    };
    let Some(dumper) = signals.iter().find(|signal| signal.name == fault.signal).and_then(dumper_of) else {
        return Diagnostic::error(format!("the mapping has no signal `{}`", fault.signal))
            .suggest(&fault.signal, signals.iter().map(|signal| signal.name.as_str()))
            .into();
    };
    fault_edits(tree, copy.dialect(), dumper, fault.to_fault().map_err(Diagnostic::error)?, number)
}

/// Compares the run without faults to the run with them. `faulty_logs` is `None` if the run with faults did not finish.
pub fn study(
    plan: &CasePlan,
    faulty_logs: Option<Sources>,
    fault_free_trial: &Trial,
    fault_free_record: RunRecord,
    context: &Context,
) -> Result<FaultStudy> {
    let mut effect = None;
    let mut verdicts_without = BTreeMap::new();
    if fault_free_record.status == RunStatus::Finished {
        let fault_free_logs = fault_free_trial.sources(&fault_free_record);
        if let Some(faulty_logs) = faulty_logs {
            let mut request = compare::Request::exact(fault_free_logs.clone(), faulty_logs);
            request.plot_bytes = plan.plot_bytes / 2;
            effect = Some(compare::run(&request, &context.cancellation)?);
        }
        if let Some(judge) = &plan.judge {
            verdicts_without = verdicts_without_waivers(judge, &fault_free_logs, context)?;
        }
    }
    let end_time = fault_free_record.end_time.or(fault_free_record.stop_time);
    let faults = &plan.case.faults;
    let idle = faults.iter().filter(|fault| is_idle(fault, end_time, effect.as_ref()));
    Ok(FaultStudy {
        faults: faults.iter().map(DeclaredFault::describe).collect(),
        idle: idle.map(DeclaredFault::describe).collect(),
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
fn is_idle(fault: &DeclaredFault, end_time: Option<f64>, effect: Option<&Comparison>) -> bool {
    // The start is checked apart from the signal, since another fault may have changed that signal.
    let never_began = end_time.is_some_and(|end| fault.start > end);
    let compared = effect.map_or(&[][..], |effect| &effect.signals);
    never_began || compared.iter().any(|signal| signal.name == fault.signal && signal.status == Agreement::Same)
}
