//! `verify`: whether a copy is its original plus dumpers, and behaves like it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use apolom_diag::{Diagnostic, Result};
use apolom_formats::{Assembly, Detail, FilePair};
use apolom_instrument::{Safety, added_blocks};
use apolom_model::{ApolomTree, BlockId, Change, Diff, Dumper, Edits, LogFormat, Port, Role, Weight, diff};
use apolom_report::check::Verdict;
use apolom_report::compare::Comparison;
use apolom_report::diff::ModelChange;
use apolom_report::verify::Verification;
use rayon::prelude::*;

use super::diff::{Versions, describe};
use crate::context::Context;
use crate::engine::{
    Launch, Lookup, Plant, RunnableModel, Runner, Trial, compare, is_instrumented, refuse_lacking_inner_copy,
};
use crate::project::{Setup, Tolerances};
use crate::run_logs::Sources;
use crate::store::manifest;
use crate::store::record::Trust;
use crate::verdict;

pub struct Request {
    pub original: PathBuf,
    pub copy: PathBuf,
    pub lookup: Lookup,
    /// If set, both models are also simulated, and their own outputs compared.
    pub simulation: Option<Simulation>,
}

pub struct Simulation {
    pub setup: Setup,
    pub launch: Launch,
    pub tolerances: Tolerances,
}

pub fn run(request: &Request, context: &Context) -> Result<Verification> {
    let (original, copy) = request.lookup.open_with_copy(&request.original, &request.copy, Detail::Everything)?;
    let mut report = compare_files(&original, &copy)?;
    let listed_signals = manifest::read_beside(&request.copy)?.map(|manifest| manifest.signals).unwrap_or_default();
    report.problems.extend(manifest::misnamed_logs(copy.tree(), &listed_signals));
    let logs: HashSet<_> = manifest::dumpers(copy.tree()).map(|(_, dumper)| dumper.file.as_str()).collect();
    for signal in listed_signals.iter().filter(|signal| !logs.contains(signal.log.as_str())) {
        report.warnings.push(format!("the manifest lists `{}`, but the copy does not log it", signal.name));
    }

    if let Some(simulation) = &request.simulation
        && verdict::of_verification(&report) == Verdict::Pass
    {
        let folder = tempfile::tempdir().map_err(|error| Diagnostic::io("write", &std::env::temp_dir(), &error))?;
        let trials = [
            simulation.trial("original", &request.original, original, folder.path())?,
            simulation.trial("copy", &request.copy, copy, folder.path())?,
        ];
        let runner =
            Runner::new(simulation.launch.clone().for_backend(trials[0].plant().backend()), folder.path(), context);
        report.simulations = runner.in_parallel(&trials, |trial| runner.simulate(trial))?;
        // The paths of the inputs are relative to the temporary folder, so they would mean nothing in the report.
        for record in &mut report.simulations {
            record.inputs.clear();
        }
        if !report.has_failed_simulation() {
            report.comparison = simulation.compare_outputs(&trials, context)?;
        }
    }
    report.verdict = verdict::of_verification(&report);
    Ok(report)
}

impl Simulation {
    fn trial(&self, side: &str, path: &Path, model: Assembly, folder: &Path) -> Result<Trial> {
        let model = RunnableModel::from_file(path, model, &self.launch)?;
        let setup = Setup { records_outputs: true, ..self.setup.clone() };
        Trial::new(format!("simulation of the {side}"), Plant::Model(Arc::new(model)), setup, folder.join(side))
    }

    /// Compares the two models' own outputs. `None` if the original logged none.
    fn compare_outputs(&self, [original, copy]: &[Trial; 2], context: &Context) -> Result<Option<Comparison>> {
        if apolom_logs::files_in(&original.logs)?.is_empty() {
            return Ok(None);
        }
        let logs_of = |trial: &Trial| Sources::folder(&trial.logs, Trust::Any);
        let mut request = compare::Request::exact(logs_of(original), logs_of(copy));
        request.tolerances = self.tolerances.clone();
        let comparison = compare::run(&request, &context.cancellation)?;
        // These lists are emptied: they name temporary files, and the copy's dumpers, which the original is not
        // expected to have.
        let none = Vec::new;
        Ok(Some(Comparison { baseline: none(), run: none(), extra: none(), warnings: none(), ..comparison }))
    }
}

/// Adds the copy's dumpers to the original, and reports whatever still differs from the copy.
fn compare_files(original: &Assembly, copy: &Assembly) -> Result<Verification> {
    if is_instrumented(original.tree()) {
        return Diagnostic::error("the original has dumpers itself")
            .in_file(original.file_name())
            .help("name the original first, then the copy")
            .into();
    }
    let mut report = Verification { dumpers: copy.tree().dumpers().count(), ..Verification::default() };
    let edits = rebuild_added_blocks(original, copy, &mut report);
    if let Err(lacking) = refuse_lacking_inner_copy(copy) {
        report.problems.push(lacking.diagnostics()[0].message.clone());
    }
    report.warnings.extend(original.problems());
    let pairs = original.pair_files(&edits, copy)?;
    for (index, (changes, ignored)) in pairs.par_iter().map(left_over).collect::<Vec<_>>().into_iter().enumerate() {
        // The first pair is that of the top files.
        let file = (index > 0).then(|| pairs[index].copy.file_name().to_owned());
        report.changes.extend(changes.into_iter().map(|change| ModelChange { file: file.clone(), ..change }));
        report.ignored += ignored;
    }
    Ok(report)
}

/// The changes of design between what a file should hold and what it does, and the count of all others.
fn left_over(pair: &FilePair) -> (Vec<ModelChange>, usize) {
    let trees = Versions { old: &pair.expected, new: pair.copy.tree() };
    let difference = diff(trees.old, trees.new);
    let mut changes = Vec::new();
    let mut ignored = 0;
    for change in difference.changes.iter().filter(|change| !describe::is_implied(change, trees, &difference)) {
        let is_in_dumper = matches!(change, Change::Param { blocks: (block, _), .. } | Change::Repositioned(block, _)
            if !pair.original.tree().contains(*block));
        if change.weight() == Weight::Design {
            changes.push(describe::change(change, trees));
        } else if !is_in_dumper {
            ignored += 1;
        }
    }
    (changes, ignored)
}

/// The edits that give the original the copy's dumpers and clock. What is wrong with those goes into the report.
fn rebuild_added_blocks(original: &Assembly, copy: &Assembly, report: &mut Verification) -> Edits {
    let old = original.tree();
    let new = copy.tree();
    let dialect = original.dialect();
    let matched = diff(old, new);
    let safety = Safety::new(old, dialect);
    let lacks_support_code = copy.format().is_xcos() && new.support_code.is_none();
    let mut edits = Edits::new(old);
    let mut log_files = HashSet::new();
    for block in added_blocks(new) {
        let added = &new[block];
        let mut add_problem = |cause: &str| report.problems.push(format!("`{}` {cause}", new.path(block)));
        if let Role::SamplingClock(period) = &added.role
            && new.system_of(block) == BlockId::ROOT
        {
            dialect.add_sampling_clock(&mut edits, added.bounds, period);
            report.warnings.push("the copy has a sampling clock, which changes the solver's steps".into());
        } else if let Role::Dumper(dumper) = &added.role
            && let Some(source) = source_in_original(block, new, &matched)
        {
            let system = old.system_of(source.block);
            let rebuilt = dialect.add_dumper(&mut edits, system, &added.name, added.bounds, dumper);
            edits.connect(source, rebuilt.input(1));
            if let Some(cause) = why_unsound(&safety, old, source, dumper.format) {
                add_problem(&cause);
                continue;
            }
            let is_only_writer = log_files.insert(dumper.file.to_lowercase());
            if !is_only_writer || !has_apolom_log_name(dumper) {
                add_problem(&format!("writes {}, which is not a log of its own", dumper.file));
            } else if lacks_support_code {
                add_problem("calls a function that the context no longer holds");
            }
        } else {
            add_problem("is connected to no signal of the original");
        }
    }
    edits
}

fn why_unsound(safety: &Safety, tree: &ApolomTree, source: Port, format: LogFormat) -> Option<String> {
    let needed = match safety.assess(source, Some(format)) {
        Ok(assessment) => assessment.format,
        Err(refusal) => return Some(format!("taps an unsafe signal: {}", refusal.explain(tree))),
    };
    let fits = format == needed || (format == LogFormat::MarkedCopy && needed.is_marked());
    (!fits).then(|| "logs in a way that its place does not allow".into())
}

/// The port of the original that a dumper of the copy taps.
fn source_in_original(dumper: BlockId, copy: &ApolomTree, matched: &Diff) -> Option<Port> {
    let source = copy.source(dumper.input(1))?;
    Some(Port { block: matched.predecessor(source.block)?, ..source })
}

/// Whether the log is named `apolom_*`, with no folder. Any other path could overwrite a file of the user's.
fn has_apolom_log_name(dumper: &Dumper) -> bool {
    dumper.file.starts_with("apolom_") && !dumper.file.contains(['/', '\\'])
}
