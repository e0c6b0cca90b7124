//! `mutate`: how many broken models the requirements catch.

mod choice;
mod trials;

use std::collections::BTreeSet;
use std::path::Path;

use apolom_diag::{Diagnostic, Result};
use apolom_formats::Detail;
use apolom_instrument::mutant_edits;
use apolom_report::SchemaVersion;
use apolom_report::check::Verdict;
use apolom_report::mutate::{MutantList, MutationReport};
use apolom_report::run::RunReport;
use apolom_report::scope::LeftOut;
use serde_json::json;

use super::run;
use crate::context::Context;
use crate::engine::scope::{self, Coverage};
use crate::engine::shard_identity::Campaign;
use crate::engine::{Build, CaseOptions, Checked, Judging, Original, Plans, ReadyCase, run_cases};
use crate::project::Project;
use crate::store::outputs::Outputs;
use crate::store::paths::create_folder;
use crate::verdict;
pub use choice::Selection;
pub(super) use choice::{ChosenMutant, choose};
pub(super) use trials::run_mutants;

#[derive(Clone, Default)]
pub struct Request {
    /// How each case is run. Its `shard` shares out the mutants and not the cases, and baselines are never updated.
    pub run: run::Request,
    pub selection: Selection,
    pub min_score: Option<f64>,
}

pub enum Outcome {
    /// The unmutated model does not pass, so a failure would prove nothing.
    NotStarted(RunReport),
    Done(MutationReport),
}

pub fn run(project: &Project, request: &Request, context: &Context) -> Result<Checked<Outcome>> {
    if project.command()?.is_some() {
        return Diagnostic::error("Apolom does not see the model that the command runs, so nothing can be mutated")
            .in_file(project.source.name())
            .help("use a project with `model` in place of `simulator.command`")
            .into();
    }
    let mut original = project.original()?;
    let design = original.in_full()?;
    let chosen = choose(project, &design, &request.selection)?;
    // A mutant that no mapped signal depends on cannot be killed, so it is not run.
    let (mut mutants, unobserved): (Vec<_>, Vec<_>) = chosen.into_iter().partition(|chosen| chosen.summary.observed);
    let case_names = simulated_cases(project, &request.run.cases)?;

    let all = choose(project, &design, &Selection::default())?;
    let chosen_ids: BTreeSet<_> = mutants.iter().chain(&unobserved).map(|chosen| chosen.summary.id.clone()).collect();
    let unchosen = all.into_iter().map(|mutant| mutant.summary.id).filter(|id| !chosen_ids.contains(id)).collect();

    let mut project = project.clone();
    let mut shard = None;
    let mut other_shards = Vec::new();
    if let Some(choice) = request.run.shard {
        shard = Some(campaign(&project, &original, request, &mutants, &case_names).shard(choice)?);
        other_shards = choice.others(mutants.iter().map(|chosen| chosen.summary.id.clone()));
        mutants = choice.keep_share(mutants);
        // Each shard runs the unmutated model, and they may share a disk.
        project.build.push(format!("shard-{}", choice.index));
    }

    let judging = Judging { plot_bytes: 0, ..request.run.judging.clone() };
    let Plans { cases: plans, mut warnings } = Plans::new(&project, &case_names, &judging)?;
    let build = Build::new(&project, Some(&mut original), &request.run.launch, None, context)?;
    let origin = scope::origin(&project, &plans, Some(&build));
    let left_out = Coverage::of(&project, false)?.left_out(&project, &plans);
    let cases = ReadyCase::all(plans, Some(&build))?;
    let runner = request.run.runner(&project, Some(&build), context);

    let mut unmutated = RunReport {
        cases: run_cases(&cases, &runner, CaseOptions::default(), context)?,
        strict: judging.policy.is_strict,
        all_cases: cases.len() == project.cases.len(),
        origin,
        left_out,
        ..RunReport::default()
    };
    verdict::conclude_run(&mut unmutated);
    warnings.extend(build.warnings.iter().cloned());
    warnings.extend(run::warnings_of(&unmutated.cases));
    if unmutated.verdict != Verdict::Pass {
        return Ok(Checked { report: Outcome::NotStarted(unmutated), warnings });
    }

    let mut report = MutationReport {
        min_score: request.min_score,
        mutants: run_mutants(design.tree(), &mutants, &cases, &unmutated.cases, &runner, context)?,
        unobserved: unobserved.into_iter().map(|chosen| chosen.summary).collect(),
        requirements: requirements_judged(&unmutated),
        shard,
        cases: unmutated.cases.iter().map(|case| case.name.clone()).collect(),
        origin: unmutated.origin,
        left_out: LeftOut { mutants: unchosen, other_shards, ..unmutated.left_out },
        ..MutationReport::default()
    };
    verdict::conclude_mutation(&mut report);
    Ok(Checked { report: Outcome::Done(report), warnings })
}

/// Lists the chosen mutants. With a `folder`, also writes each as `folder/ID/MODEL`, under the model's own file name,
/// and with its inner copies.
pub fn list(project: &Project, selection: &Selection, folder: Option<&Path>) -> Result<MutantList> {
    let model = project.model()?;
    let design = project.lookup().open(&model, Detail::Everything)?;
    let mut summaries = Vec::new();
    for ChosenMutant { mutant, mut summary } in choose(project, &design, selection)? {
        if let Some(folder) = folder {
            let edits = mutant_edits(design.tree(), mutant.block, &mutant.mutation.alteration);
            let written = design.write(&edits, &mutant.id)?;
            let mutant_folder = folder.join(&mutant.id);
            let path = mutant_folder.join(model.file_name().unwrap_or_default());
            create_folder(&mutant_folder)?;
            let mut outputs = Outputs::sparing([&model]);
            for inner in &written.inner {
                outputs.add(&inner.path_beside(&path), &inner.bytes)?;
            }
            outputs.add(&path, &written.top)?;
            outputs.commit()?;
            summary.file = Some(path.display().to_string());
        }
        summaries.push(summary);
    }
    Ok(MutantList { schema: SchemaVersion::default(), mutants: summaries })
}

/// The names of those of the chosen cases that can run a mutant.
fn simulated_cases(project: &Project, chosen: &[String]) -> Result<Vec<String>> {
    let simulated = project.chosen(chosen)?.into_iter().filter(|case| case.is_simulated());
    let names: Vec<_> = simulated.map(|case| case.name.clone()).collect();
    if names.is_empty() {
        return Diagnostic::error("no case is simulated, so none could run a mutant")
            .in_file(project.source.name())
            .help("add a case without `logs`")
            .into();
    }
    Ok(names)
}

fn campaign<'a>(
    project: &'a Project,
    original: &'a Original,
    request: &'a Request,
    mutants: &[ChosenMutant],
    case_names: &[String],
) -> Campaign<'a> {
    Campaign {
        project,
        original: Some(original),
        launch: &request.run.launch,
        judging: &request.run.judging,
        updates_baselines: false,
        items: mutants.iter().map(|chosen| chosen.mutant.id.clone()).collect(),
        options: json!({ "cases": case_names, "min_score": request.min_score }),
    }
}

fn requirements_judged(report: &RunReport) -> Vec<String> {
    let checks = report.cases.iter().filter_map(|case| case.check.as_ref());
    let ids: BTreeSet<_> = checks.flat_map(|check| &check.requirements).map(|requirement| &requirement.id).collect();
    ids.into_iter().cloned().collect()
}
