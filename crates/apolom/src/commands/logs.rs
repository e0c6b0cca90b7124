//! `logs`: what a run's logs hold, and exporting some of it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};
use apolom_instrument::{UniqueNames, to_identifier};
use apolom_logs::{Export, FileFormat};
use apolom_report::SchemaVersion;
use apolom_report::logs::{LogListing, LoggedSignal};
use apolom_trace::{Catalog, Signal, Statistics, Summary};
use rayon::prelude::*;

use crate::context::Cancellation;
use crate::run_logs::{RunLogs, Sources};
use crate::store::outputs::Outputs;

#[derive(Debug, Clone, Default)]
pub struct Request {
    pub sources: Sources,
    /// None means all.
    pub signals: Vec<String>,
    pub export: Option<PathBuf>,
}

pub fn run(request: &Request, cancellation: &Cancellation) -> Result<LogListing> {
    let run = request.sources.open(cancellation)?;
    let catalog = &run.catalog;
    if catalog.signals().is_empty() {
        return run.why_empty().into();
    }
    let chosen = request.signals.iter().map(|name| catalog.find(name)).collect::<std::result::Result<Vec<_>, _>>()?;
    let signals = if chosen.is_empty() { catalog.signals() } else { &chosen };
    let groups: Vec<_> = signals.chunk_by(|a, b| a.table == b.table).collect();
    let summaries = groups.par_iter().map(|group| summarise(catalog, group)).collect::<Vec<_>>();
    let summaries = summaries.into_iter().collect::<Result<Vec<_>>>()?;
    if let Some(path) = &request.export {
        export(&run, signals, path)?;
    }
    let unfinished =
        run.logs.iter().filter_map(|log| Some(format!("{} is unfinished: {}", log.file, log.unfinished.as_ref()?)));
    let absent = run.absent.iter().map(|signal| format!("`{}` has no log: {} is not there", signal.name, signal.log));
    let guesses = run.warnings(signals.iter().map(|signal| signal.table));
    let notes = run.logs.iter().flat_map(|log| log.notes.iter().map(|note| format!("{}: {}", log.file, note.text)));
    Ok(LogListing {
        schema: SchemaVersion::default(),
        signals: summaries.into_iter().flatten().collect(),
        unfinished: run.logs.iter().any(|log| log.unfinished.is_some()),
        warnings: unfinished.chain(absent).collect(),
        notes: guesses.into_iter().chain(run.unit_guesses()).chain(notes).collect(),
        exported: request.export.as_ref().map(|path| path.display().to_string()),
    })
}

/// The signals are of one table.
fn summarise(catalog: &Catalog, signals: &[Signal]) -> Result<Vec<LoggedSignal>> {
    let table = &*catalog.tables[signals[0].table];
    let mut columns: Vec<_> = signals.iter().flat_map(|signal| signal.columns.iter().copied()).collect();
    columns.sort_unstable();
    columns.dedup();
    let slot = |column: &usize| columns.partition_point(|other| other < column);
    let summary = Summary::of(table, &columns)?;
    let describe = |signal: &Signal| {
        let (mut all, of) = (Statistics::default(), |column| summary.columns[slot(column)]);
        signal.columns.iter().filter(|_| !signal.is_text).for_each(|column| all.merge(of(column).1));
        let extent = signal.columns.first().map_or(summary.rows, |column| of(column).0);
        let times = extent.times.filter(|_| table.info().is_timed());
        LoggedSignal {
            name: signal.name.clone(),
            file: table.info().file.clone(),
            variable: signal.variable.clone(),
            samples: extent.samples,
            width: signal.columns.len(),
            shape: signal.shape.clone(),
            kind: if signal.is_text {
                "text"
            } else if signal.imaginary.is_some() {
                "complex"
            } else {
                "real"
            }
            .into(),
            unit: signal.unit.clone(),
            first_time: times.map(|times| times.0),
            last_time: times.map(|times| times.1),
            min: all.mean().map(|_| all.min),
            max: all.mean().map(|_| all.max),
            mean: all.mean(),
            non_finite: all.non_finite,
        }
    };
    Ok(signals.iter().map(describe).collect())
}

fn export(run: &RunLogs, signals: &[Signal], path: &Path) -> Result<()> {
    let Some(write) = FileFormat::writer_for(path) else {
        return Diagnostic::error(format!("cannot tell what to write to {}", path.display()))
            .help("end the name in .csv or .mat")
            .into();
    };
    let chosen = Export { catalog: &run.catalog, signals, identifiers_for };
    let mut outputs = Outputs::sparing(run.logs.iter().map(|log| &log.file));
    outputs.add_with(path, |file| write(&chosen, file))?;
    outputs.commit()
}

/// A signal whose name needs no change keeps it.
fn identifiers_for(signals: &[Signal]) -> Vec<String> {
    let mut names = UniqueNames::default();
    for signal in signals {
        names.reserve(&signal.name);
    }
    let mut kept = HashSet::new();
    let mut identifiers = Vec::new();
    for signal in signals {
        let identifier = to_identifier(&signal.name);
        let keeps_its_name = identifier == signal.name && kept.insert(&signal.name);
        identifiers.push(if keeps_its_name { identifier } else { names.claim(&identifier) });
    }
    identifiers
}
