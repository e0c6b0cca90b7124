//! The logs that a case must agree with.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};
use apolom_report::check::{CheckReport, Verdict};
use apolom_report::compare::Comparison;

use super::compare;
use crate::context::Cancellation;
use crate::project::{Case, Project, Tolerances};
use crate::run_logs::Sources;
use crate::store::digests::digest_of;
use crate::store::outputs::Outputs;
use crate::store::paths::{create_folder, folder_of, overlap, resolved};
use crate::store::record::{self, Trust};

pub fn compare(
    baseline: &Path,
    run: &Sources,
    tolerances: &Tolerances,
    plot_bytes: usize,
    cancellation: &Cancellation,
) -> Result<Comparison> {
    if !baseline.exists() {
        return Diagnostic::error(format!("the baseline {} does not exist", baseline.display()))
            .help("`apolom run --update-baseline` makes it from this run")
            .into();
    }
    let request = compare::Request {
        baseline: Sources { hints: run.hints.clone(), ..Sources::folder(baseline, Trust::Finished) },
        run: run.clone(),
        tolerances: tolerances.clone(),
        signals: Vec::new(),
        plot_bytes,
        faults: Vec::new(),
    };
    compare::run(&request, cancellation)
}

/// Refuses to have these cases write a baseline twice, or over logs that no simulation of ours left there.
pub fn check_updates(project: &Project, cases: &[&Case]) -> Result<()> {
    for case in cases {
        let Some(folder) = project.baseline(case) else { continue };
        let refusal = |cause: &str| {
            Diagnostic::error(format!("cannot update the baseline {}: {cause}", folder.display()))
                .in_file(project.source.name())
        };
        let shares_it = |other: &Case| {
            other.declared_name() != case.declared_name()
                && project.baseline(other).is_some_and(|baseline| overlap(&baseline, &folder))
        };
        if let Some(other) = cases.iter().find(|other| shares_it(other)) {
            let cause = format!("the cases `{}` and `{}` would both write it", case.name, other.name);
            return refusal(&cause).help("choose one with --case").into();
        }
        let mut recorded_logs = project.declared_cases().flat_map(|case| project.paths(&case.logs));
        if recorded_logs.any(|logs| overlap(&logs, &folder)) && record::read(&folder)?.is_none() {
            return refusal("it holds the recorded logs of a case")
                .help("give the baseline a folder of its own")
                .into();
        }
    }
    Ok(())
}

/// Makes `run` the baseline. Returns the folder with a backup of the old one, or `None` if no old log was lost.
pub fn update(baseline: &Path, run: &Sources, cancellation: &Cancellation) -> Result<Option<PathBuf>> {
    // Logs that cannot be compared even with themselves must not replace a good baseline.
    compare::run(&compare::Request::exact(run.clone(), run.clone()), cancellation)?;
    let found = run.find()?;
    let new_logs: Vec<_> = found.paths().cloned().collect();
    let earlier_logs = record::read(baseline)?.map(|earlier| earlier.logs).unwrap_or_default();
    let backup = back_up(baseline, &new_logs)?;
    copy_into(baseline, &new_logs)?;
    // Only logs that an earlier record lists are removed.
    for name in earlier_logs.iter().filter_map(|log| Path::new(&log.path).file_name()) {
        if !new_logs.iter().any(|path| path.ends_with(name)) {
            _ = std::fs::remove_file(baseline.join(name));
        }
    }
    for record in &found.records {
        record::write(baseline, record)?;
    }
    Ok(backup)
}

/// What the user should know after an update. `backup` is where the old baseline is now.
pub fn update_warning(check: Option<&CheckReport>, backup: Option<&Path>) -> Option<String> {
    let verdict = check.map_or(Verdict::Pass, |check| check.verdict);
    let change = if verdict != Verdict::Pass {
        format!("the new baseline is a run that does not pass its requirements ({})", verdict.name())
    } else if backup.is_some() {
        "the baseline has changed".into()
    } else {
        return None;
    };
    Some(match backup {
        Some(folder) => format!("{change}; the old one is kept in {}", folder.display()),
        None => change,
    })
}

/// Copies the logs of a baseline to a folder beside it, and returns that folder. `None` if each is also among the new
/// logs, so that nothing would be lost.
fn back_up(baseline: &Path, new_logs: &[PathBuf]) -> Result<Option<PathBuf>> {
    let mut old_files = if baseline.is_dir() { apolom_logs::files_in(baseline)? } else { Vec::new() };
    old_files.retain(|log| folder_of(log) == baseline);
    let old_listing = listing_of(&old_files)?;
    if old_listing.is_subset(&listing_of(new_logs)?) {
        return Ok(None);
    }
    let fingerprint = apolom_formats::digest(String::from_iter(old_listing).as_bytes());
    // A path such as `..` has no name to add to.
    let folder = if baseline.file_name().is_some() { baseline.to_owned() } else { resolved(baseline) };
    let backup = folder.with_added_extension(format!("{}.bak", &fingerprint[..8]));
    let record = baseline.join(record::FILE);
    if record.exists() {
        old_files.push(record);
    }
    copy_into(&backup, &old_files)?;
    Ok(Some(backup))
}

/// A line for each file, with its hash and its name.
fn listing_of(files: &[PathBuf]) -> Result<BTreeSet<String>> {
    let mut lines = BTreeSet::new();
    for file in files {
        lines.insert(format!("{} {}\n", digest_of(file)?, file.file_name().unwrap_or_default().display()));
    }
    Ok(lines)
}

/// Copies the files into the folder under their own names. All arrive, or none.
fn copy_into(folder: &Path, files: &[PathBuf]) -> Result<()> {
    create_folder(folder)?;
    let mut outputs = Outputs::sparing(files);
    for file in files {
        outputs.add_copy(&folder.join(file.file_name().unwrap_or_default()), file)?;
    }
    outputs.commit()
}
