//! `mutate`: how many broken models the requirements catch.

use std::collections::BTreeSet;
use std::path::Path;

use apolom_diag::{Diagnostic, Result, Source};
use apolom_formats::{Detail, Document, digest};
use apolom_instrument::{Mapping, Mutant, mutants, mutating};
use apolom_model::{Influence, PathPattern, diff};
use apolom_report::check::Verdict;
use apolom_report::mutate::{Fate, MutantList, MutantResult, MutantSummary, MutationReport};
use apolom_report::run::RunReport;
use apolom_report::simulation::{RunRecord, RunStatus};
use rayon::prelude::*;

use super::check::Checked;
use super::files::{Outputs, create_folder, write_if_changed};
use super::progress::Progress;
use super::project::{Project, folder_name};
use super::run::{self, CasePlan};
use super::run_logs::Sources;
use super::simulate::Simulation;
use super::simulate::record::Trust;
use super::{draw, shards};

#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Each list that is empty means all.
    pub paths: Vec<String>,
    pub operators: Vec<String>,
    pub ids: Vec<String>,
    pub sample: Option<usize>,
    pub seed: u64,
}

/// The chosen mutants, in the order of the model.
fn choose(project: &Project, document: &Document, selection: &Selection) -> Result<Vec<(Mutant, MutantSummary)>> {
    let (tree, mut chosen) = (document.tree(), mutants(document.tree(), document.dialect()));
    let refuse = |cause: String| {
        Diagnostic::error(cause).in_file(document.file_name()).help("`apolom mutate --list` lists the mutants")
    };
    let mut within = BTreeSet::new();
    for path in &selection.paths {
        let blocks = PathPattern::new(path).matches(tree);
        blocks.first().ok_or_else(|| refuse(format!("the pattern `{path}` matches no block")))?;
        within.extend(blocks);
    }
    if let Some(id) = selection.ids.iter().find(|&id| !chosen.iter().any(|mutant| mutant.id == *id)) {
        return refuse(format!("there is no mutant `{id}`")).into();
    }
    let is_listed = |list: &[String], name: &str| list.is_empty() || list.iter().any(|own| own == name);
    chosen.retain(|own| {
        is_listed(&selection.ids, &own.id) && is_listed(&selection.operators, own.mutation.operator.name())
    });
    chosen.retain(|own| {
        within.is_empty() || tree.ancestors(own.block).chain([own.block]).any(|block| within.contains(&block))
    });
    let lot = |mutant: &Mutant| digest(format!("{} {}", selection.seed, mutant.id).as_bytes());
    let drawn: BTreeSet<_> = chosen
        .iter()
        .map(lot)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .take(selection.sample.unwrap_or(usize::MAX))
        .collect();
    chosen.retain(|mutant| drawn.contains(&lot(mutant)));
    let taps = draw::taps(document, &Mapping::parse(Source::read(&project.mapping())?)?)?;
    let upstream = Influence::new(tree).upstream_of(taps.into_iter().map(|(source, _)| source));
    let summary = |own: &Mutant| MutantSummary {
        id: own.id.clone(),
        operator: own.mutation.operator.name().into(),
        block: tree.path(own.block),
        description: own.mutation.description.split_whitespace().collect::<Vec<_>>().join(" "),
        observed: upstream.contains(own.block),
        file: None,
    };
    Ok(chosen.into_iter().map(|mutant| (summary(&mutant), mutant)).map(|(summary, mutant)| (mutant, summary)).collect())
}

/// With a folder, also writes each mutant of the model there, under the model's own name in a folder named by its id.
pub fn list(project: &Project, selection: &Selection, folder: Option<&Path>) -> Result<MutantList> {
    let model = project.model()?;
    let (document, mut summaries) = (Document::open(&model, Detail::Everything)?, Vec::new());
    for (mutant, mut summary) in choose(project, &document, selection)? {
        if let Some(folder) = folder.map(|folder| folder.join(&mutant.id)) {
            let (path, mut outputs) = (folder.join(model.file_name().unwrap_or_default()), Outputs::sparing([&model]));
            let bytes = document.write(&mutating(document.tree(), mutant.block, &mutant.mutation.alteration))?;
            create_folder(&folder).and_then(|()| outputs.add(&path, &bytes))?;
            outputs.commit()?;
            summary.file = Some(path.display().to_string());
        }
        summaries.push(summary);
    }
    Ok(MutantList { schema: <_>::default(), mutants: summaries })
}

pub enum Campaign {
    /// The unmutated model does not pass, so a failure would prove nothing.
    NotStarted(RunReport),
    Done(MutationReport),
}

pub fn run(
    mut project: Project,
    request: &run::Request,
    selection: &Selection,
    min_score: Option<f64>,
    progress: &dyn Progress,
) -> Result<Checked<Campaign>> {
    let original = Document::open(&project.model()?, Detail::Everything)?;
    let (chosen, unobserved): (Vec<_>, Vec<_>) =
        choose(&project, &original, selection)?.into_iter().partition(|(_, summary)| summary.observed);
    let cases: Vec<_> = project
        .chosen(&request.cases)?
        .iter()
        .filter(|case| case.logs.is_empty())
        .map(|case| case.name.clone())
        .collect();
    if cases.is_empty() {
        return Diagnostic::error("no case is simulated, so none could run a mutant")
            .in_file(project.source.name())
            .help("add a case without `logs`")
            .into();
    }
    let ids: Vec<_> = chosen.iter().map(|(mutant, _)| format!("{} {cases:?} {min_score:?}", mutant.id)).collect();
    let shard = request.share.map(|share| share.identify(&project, request, &ids)).transpose()?;
    if let Some(share) = request.share {
        // Each shard runs the unmutated model, and they may share a disk.
        project.file.build =
            Some(format!("{}/shard-{}", project.file.build.as_deref().unwrap_or("build"), share.index));
    }
    let (chosen, project) = (shards::take(chosen, request.share), &project);
    let mut request = run::Request { cases, share: None, ..request.clone() };
    request.judging.plot_bytes = 0;
    let Checked { report: unmutated, warnings } = run::run(project, &request, progress)?;
    if unmutated.verdict != Verdict::Pass {
        return Ok(Checked { report: Campaign::NotStarted(unmutated), warnings });
    }
    let built = run::instrumented(project, None, progress)?;
    let (plans, copy) = (CasePlan::all(project, &request.cases, &request.judging)?.0, built.copy.clone());
    let logs = |mutant: &Mutant, plan: &CasePlan| {
        project.build().join("mutants").join(&mutant.id).join(folder_name(&plan.case.name))
    };
    let mut simulations = Vec::new();
    for plan in &plans {
        let document = Document::open(&plan.model(&copy)?, Detail::Wiring)?;
        let twins = diff(original.tree(), document.tree());
        let prepare = |(place, (mutant, _)): (usize, &(Mutant, _))| {
            let block = twins
                .successor(mutant.block)
                .ok_or_else(|| Diagnostic::error("the copy lacks a block of its model"))?;
            let (out, name) =
                (logs(mutant, plan), format!("mutant {} of {} in {}", place + 1, chosen.len(), plan.case.name));
            let model = out.join(copy.file_name().unwrap_or_default());
            write_if_changed(&model, &document.write(&mutating(document.tree(), block, &mutant.mutation.alteration))?)?;
            Simulation::new(&name, &model, &copy, &out, &project.setup(plan.case))
        };
        simulations.extend(chosen.par_iter().enumerate().map(prepare).collect::<Result<Vec<_>>>()?);
    }
    let records = run::simulate(project, &request, simulations.iter().map(|own| (own, None)).collect(), progress)?;
    let judge = |(place, (mutant, summary)): (usize, &(Mutant, MutantSummary))| {
        let mut result = MutantResult {
            mutant: summary.clone(),
            outcome: Fate::Survived,
            killed_by: Vec::new(),
            has_effect: false,
            reason: None,
        };
        let mut has_run = false;
        for ((plan, case), (record, _)) in
            plans.iter().zip(&unmutated.cases).zip(records.iter().skip(place).step_by(chosen.len()))
        {
            let Some(unmutated) = &case.simulation else { continue };
            result.has_effect |= record.status == RunStatus::Finished && record.logs != unmutated.logs;
            match killers(plan, &logs(mutant, plan), record, unmutated) {
                Ok(killers) => {
                    result.killed_by.extend(killers);
                    has_run = true;
                }
                Err(reason) => _ = result.reason.get_or_insert(reason),
            }
        }
        result.killed_by = result.killed_by.into_iter().collect::<BTreeSet<_>>().into_iter().collect();
        // Or else one more case, in which it crashes, would raise the score.
        result.reason = result.reason.filter(|_| !has_run);
        result.outcome = if !result.killed_by.is_empty() {
            Fate::Killed
        } else if result.reason.is_some() {
            Fate::Invalid
        } else {
            Fate::Survived
        };
        result
    };
    let requirements = unmutated
        .cases
        .iter()
        .flat_map(|case| &case.check)
        .flat_map(|check| &check.requirements)
        .map(|own| own.id.clone());
    let mut report = MutationReport {
        min_score,
        mutants: chosen.par_iter().enumerate().map(judge).collect(),
        unobserved: unobserved.into_iter().map(|(_, summary)| summary).collect(),
        requirements: requirements.collect::<BTreeSet<_>>().into_iter().collect(),
        shard,
        ..MutationReport::default()
    };
    crate::verdict::conclude_mutation(&mut report);
    Ok(Checked { report: Campaign::Done(report), warnings })
}

/// What fails on a mutant's run, or why that run is invalid.
fn killers(
    plan: &CasePlan,
    logs: &Path,
    record: &RunRecord,
    unmutated: &RunRecord,
) -> std::result::Result<Vec<String>, String> {
    if record.status != RunStatus::Finished {
        return Err(format!(
            "the simulation {}: {}",
            record.status.phrase(),
            record.error.as_deref().unwrap_or_default().replace('\n', " ")
        ));
    } else if let Some(warning) = record
        .warnings
        .iter()
        .find(|warning| warning.contains("cannot evaluate") && !unmutated.warnings.contains(warning))
    {
        return Err(warning.clone());
    }
    let (sources, first_words) =
        (Sources::folder(logs, Trust::Current), |error: apolom_diag::Error| error.diagnostics()[0].message.clone());
    let failed = plan
        .judge(&sources)
        .map_err(first_words)?
        .into_iter()
        .flat_map(|check| check.requirements)
        .filter(|own| own.fails_run);
    let differs =
        plan.compare(&sources).map_err(first_words)?.is_some_and(|comparison| comparison.verdict == Verdict::Fail);
    Ok(failed.map(|own| own.id).chain(differs.then(|| "baseline".into())).collect())
}
