//! `verify`: whether a copy is its original plus dumpers, and behaves like it.

use std::collections::HashSet;
use std::path::PathBuf;

use apolom_diag::{Diagnostic, Result};
use apolom_formats::{Detail, Document};
use apolom_instrument::{Safety, added_blocks};
use apolom_model::{BlockId, Change, Edits, Port, Role, Weight, diff};
use apolom_report::check::Verdict;
use apolom_report::verify::Verification;

use super::compare::{self, Tolerances};
use super::diff::describe;
use super::manifest;
use super::progress::Progress;
use super::run_logs::Sources;
use super::simulate::record::Trust;
use super::simulate::{Campaign, Launch, Setup, Simulation};
use crate::verdict;

pub struct Request {
    pub original: PathBuf,
    pub copy: PathBuf,
    /// Set to run both.
    pub simulation: Option<(Setup, Launch, Tolerances)>,
}

pub fn run(request: &Request, progress: &dyn Progress) -> Result<Verification> {
    let open = |path| Document::open(path, Detail::Everything);
    let (original, copy) = rayon::join(|| open(&request.original), || open(&request.copy));
    let [original, copy] = [original?, copy?];
    let mut report = compare_files(&original, &copy)?;
    report.problems.extend(manifest::misnamed_logs(&request.copy, copy.tree())?);
    if let (Verdict::Pass, Some((setup, launch, tolerances))) = (verdict::of_verification(&report), &request.simulation)
    {
        let folder = tempfile::tempdir().map_err(|error| Diagnostic::io("write", &std::env::temp_dir(), &error))?;
        let setup = Setup { records_outputs: true, ..setup.clone() };
        let [old_logs, new_logs] = ["original", "copy"].map(|name| folder.path().join(name));
        let old =
            Simulation::new("simulation of the original", &request.original, &request.original, &old_logs, &setup)?;
        let new = Simulation::new("simulation of the copy", &request.copy, &request.copy, &new_logs, &setup)?;
        report.simulations = Campaign::new(vec![&old, &new], launch, progress).run()?;
        report.simulations.iter_mut().for_each(|record| record.inputs.clear());
        if !report.has_failed_simulation() && !apolom_logs::files_in(&old_logs)?.is_empty() {
            let [baseline, run] = [old_logs, new_logs].map(|logs| Sources::folder(&logs, Trust::Any));
            let mut comparison = compare::run(&compare::Request {
                baseline,
                run,
                tolerances: tolerances.clone(),
                signals: Vec::new(),
                plot_bytes: 0,
            })?;
            [&mut comparison.baseline, &mut comparison.run, &mut comparison.extra, &mut comparison.warnings]
                .into_iter()
                .for_each(Vec::clear);
            report.comparison = Some(comparison);
        }
    }
    report.verdict = verdict::of_verification(&report);
    Ok(report)
}

/// Builds each of the copy's dumpers again on the original, and asks what is left over.
fn compare_files(original: &Document, copy: &Document) -> Result<Verification> {
    let (old, new, dialect) = (original.tree(), copy.tree(), original.dialect());
    if old.dumpers().next().is_some() {
        return Diagnostic::error("the original has dumpers itself")
            .in_file(original.file_name())
            .help("name the original first, then the copy")
            .into();
    }
    let (matched, safety, mut edits) = (diff(old, new), Safety::new(old, dialect), Edits::new(old));
    let (mut report, mut files) =
        (Verification { dumpers: new.dumpers().count(), ..Verification::default() }, HashSet::new());
    for block in added_blocks(new) {
        let mut problem = |cause: String| report.problems.push(format!("`{}` {cause}", new.path(block)));
        let source =
            new.source(block.input(1)).and_then(|own| Some(Port { block: matched.predecessor(own.block)?, ..own }));
        match (&new[block].role, source) {
            (Role::SamplingClock(period), _) if new.system_of(block) == BlockId::ROOT => {
                dialect.add_sampling_clock(&mut edits, new[block].bounds, period);
                report.warnings.push("the copy has a sampling clock, which changes the solver's steps".into());
            }
            (Role::Dumper(dumper), Some(source)) => {
                let rebuilt = dialect.add_dumper(
                    &mut edits,
                    old.system_of(source.block),
                    &new[block].name,
                    new[block].bounds,
                    dumper,
                );
                edits.connect(source, rebuilt.input(1));
                if let Err(refusal) = safety.assess(source, Some(dumper.format)) {
                    problem(format!("taps an unsafe signal: {}", refusal.explain(old)));
                } else if !files.insert(dumper.file.to_lowercase())
                    || !dumper.file.starts_with("apolom_")
                    || dumper.file.contains(['/', '\\'])
                {
                    problem(format!("writes {}, which is not a log of its own", dumper.file));
                } else if copy.format().is_xcos() && new.support_code.is_none() {
                    problem("calls a function that the context no longer holds".into());
                }
            }
            _ => problem("is connected to no signal of the original".into()),
        }
    }
    let expected = old.with_edits(&edits)?;
    let (left_over, trees) = (diff(&expected, new), [&expected, new]);
    let is_in_dumper =
        |change: &Change| matches!(change, Change::Param { blocks: (was, _), .. } if !old.contains(*was));
    for change in left_over.changes.iter().filter(|change| !describe::is_implied(change, trees, &left_over)) {
        match change.weight() {
            Weight::Design => report.changes.push(describe::change(change, trees)),
            _ => report.ignored += usize::from(!is_in_dumper(change)),
        }
    }
    Ok(report)
}
