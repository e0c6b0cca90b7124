//! The logs that a case must agree with.

use std::path::Path;

use apolom_diag::{Diagnostic, Result};
use apolom_report::compare::Comparison;

use super::CasePlan;
use crate::jobs::compare::{self, Tolerances};
use crate::jobs::files::{Outputs, create_folder};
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
        baseline: Sources::folder(baseline, Trust::Finished),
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

/// Only logs that an earlier record lists are removed, so a slip in the path costs the user no file.
pub fn update(baseline: &Path, run: &Sources) -> Result<()> {
    // Logs that cannot be compared even with themselves must not replace a good baseline.
    let (tolerances, signals) = <_>::default();
    compare::run(&compare::Request { baseline: run.clone(), run: run.clone(), tolerances, signals, plot_bytes: 0 })?;
    let found = run.find()?;
    let earlier = record::read(baseline)?.map(|earlier| earlier.logs).unwrap_or_default();
    create_folder(baseline)?;
    let mut outputs = Outputs::sparing(found.files.iter().map(|(path, _)| path));
    for (log, _) in &found.files {
        let copy = |file: &mut std::fs::File| {
            let copied = std::fs::File::open(log).and_then(|mut log| std::io::copy(&mut log, file));
            Ok(copied.map(drop).map_err(|error| Diagnostic::io("copy", log, &error))?)
        };
        outputs.add_with(&baseline.join(log.file_name().unwrap_or_default()), copy)?;
    }
    outputs.commit()?;
    for name in earlier.iter().filter_map(|log| Path::new(&log.path).file_name()) {
        if !found.files.iter().any(|(path, _)| path.ends_with(name)) {
            _ = std::fs::remove_file(baseline.join(name));
        }
    }
    found.records.iter().try_for_each(|own| record::write(baseline, own))
}
