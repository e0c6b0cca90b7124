//! The logs that a case must agree with.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};
use apolom_report::check::{CheckReport, Verdict};
use apolom_report::compare::Comparison;

use super::CasePlan;
use crate::jobs::compare::{self, Tolerances};
use crate::jobs::files::{Outputs, create_folder, digest_of, folder_of, resolved};
use crate::jobs::project::overlap;
use crate::jobs::run_logs::Sources;
use crate::jobs::simulate::record::{self, Trust};

pub fn compare(baseline: &Path, run: &Sources, tolerances: &Tolerances, plot_bytes: usize) -> Result<Comparison> {
    if !baseline.exists() {
        return Diagnostic::error(format!("the baseline {} does not exist", baseline.display()))
            .help("`apolom run --update-baseline` makes it from this run")
            .into();
    }
    compare::run(&compare::Request {
        baseline: Sources { hints: run.hints.clone(), ..Sources::folder(baseline, Trust::Finished) },
        run: run.clone(),
        tolerances: tolerances.clone(),
        signals: Vec::new(),
        plot_bytes,
    })
}

/// Refuses to write a baseline twice, or over logs that no simulation of ours left there.
pub fn check_update(plan: &CasePlan, all: &[CasePlan]) -> Result<()> {
    let (project, name) = (plan.project, &plan.case.name);
    let Some(folder) = project.baseline(plan.case) else { return Ok(()) };
    let shares = |other: &&CasePlan| {
        other.case.name != *name && project.baseline(other.case).is_some_and(|own| overlap(&own, &folder))
    };
    let mut recorded = project.cases.iter().flat_map(|case| project.paths(&case.logs));
    let (cause, cure) = if let Some(other) = all.iter().find(shares) {
        (format!("the cases `{name}` and `{}` would both write it", other.case.name), "choose one with --case")
    } else if recorded.any(|logs| overlap(&logs, &folder)) && record::read(&folder)?.is_none() {
        ("it holds the recorded logs of a case".into(), "give the baseline a folder of its own")
    } else {
        return Ok(());
    };
    Diagnostic::error(format!("cannot update the baseline {}: {cause}", folder.display()))
        .in_file(project.source.name())
        .help(cure)
        .into()
}

/// Adds copies of these files to `outputs`, under their own names in `folder`.
fn copy_into<'a>(folder: &Path, files: impl Iterator<Item = &'a PathBuf>, outputs: &mut Outputs) -> Result<()> {
    create_folder(folder)?;
    for source in files {
        outputs.add_copy(&folder.join(source.file_name().unwrap_or_default()), source)?;
    }
    Ok(())
}

/// Copies the logs of a baseline to a folder beside it, unless the new ones are the same. Returns that folder.
fn keep(baseline: &Path, new_logs: &[&PathBuf]) -> Result<Option<PathBuf>> {
    let mut old_logs = if baseline.is_dir() { apolom_logs::files_in(baseline)? } else { Vec::new() };
    old_logs.retain(|log| folder_of(log) == baseline);
    let contents = |logs: &mut dyn Iterator<Item = &PathBuf>| -> Result<BTreeSet<String>> {
        logs.map(|log| Ok(format!("{} {}\n", digest_of(log)?, log.file_name().unwrap_or_default().display()))).collect()
    };
    let old = contents(&mut old_logs.iter())?;
    if old.is_subset(&contents(&mut new_logs.iter().copied())?) {
        return Ok(None);
    }
    let fingerprint = apolom_formats::digest(String::from_iter(old).as_bytes());
    let folder = if baseline.file_name().is_some() { baseline.to_owned() } else { resolved(baseline) };
    let kept = folder.with_added_extension(format!("{}.bak", &fingerprint[..8]));
    let record = Some(baseline.join(record::FILE)).filter(|record| record.exists());
    let mut outputs = Outputs::sparing(&old_logs);
    copy_into(&kept, old_logs.iter().chain(&record), &mut outputs)?;
    outputs.commit().map(|()| Some(kept))
}

/// What the user should know after an update. `kept` is where the old baseline is now.
pub fn describe_update(check: Option<&CheckReport>, kept: Option<&Path>) -> Option<String> {
    let kept = kept.map(|folder| format!("the old one is kept in {}", folder.display()));
    match check.map(|check| check.verdict).filter(|&verdict| verdict != Verdict::Pass) {
        Some(verdict) => {
            let warning = format!("the new baseline is a run that does not pass its requirements ({})", verdict.name());
            Some(kept.into_iter().fold(warning, |warning, kept| format!("{warning}; {kept}")))
        }
        None => kept.map(|kept| format!("the baseline has changed; {kept}")),
    }
}

/// Only logs that an earlier record lists are removed. Returns where the old baseline is kept, if it was another.
pub fn update(baseline: &Path, run: &Sources) -> Result<Option<PathBuf>> {
    // Logs that cannot be compared even with themselves must not replace a good baseline.
    let (tolerances, signals) = <_>::default();
    compare::run(&compare::Request { baseline: run.clone(), run: run.clone(), tolerances, signals, plot_bytes: 0 })?;
    let found = run.find()?;
    let earlier = record::read(baseline)?.map(|earlier| earlier.logs).unwrap_or_default();
    let logs: Vec<_> = found.files.iter().map(|(path, _)| path).collect();
    let kept = keep(baseline, &logs)?;
    let mut outputs = Outputs::sparing(&logs);
    copy_into(baseline, logs.into_iter(), &mut outputs)?;
    outputs.commit()?;
    for name in earlier.iter().filter_map(|log| Path::new(&log.path).file_name()) {
        if !found.files.iter().any(|(path, _)| path.ends_with(name)) {
            _ = std::fs::remove_file(baseline.join(name));
        }
    }
    found.records.iter().try_for_each(|record| record::write(baseline, record))?;
    Ok(kept)
}
