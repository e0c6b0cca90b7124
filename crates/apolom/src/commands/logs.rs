//! `logs`: what a run's logs hold, and exporting some of it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};
use apolom_instrument::{UniqueNames, to_identifier};
use apolom_logs::{Export, FileFormat};
use apolom_report::SchemaVersion;
use apolom_report::logs::{LogListing, LoggedSignal};
use apolom_trace::{Catalog, Signal, Statistics, Summary, TableInfo};
use rayon::prelude::*;

use crate::context::Cancellation;
use crate::run_logs::{RunLogs, Sources};
use crate::store::outputs::Outputs;

#[derive(Debug, Clone, Default)]
pub struct Request {
    pub sources: Sources,
    /// The signals to list or export. An empty list means all.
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
    let summaries = summarise(catalog, signals)?;
    if let Some(path) = &request.export {
        export(&run, signals, path)?;
    }
    Ok(LogListing {
        schema: SchemaVersion::default(),
        signals: summaries,
        unfinished: run.logs.iter().any(|log| log.unfinished.is_some()),
        warnings: warnings(&run),
        notes: notes(&run, signals),
        exported: request.export.as_ref().map(|path| path.display().to_string()),
    })
}

fn warnings(run: &RunLogs) -> Vec<String> {
    let mut warnings = Vec::new();
    for log in run.logs.iter() {
        if let Some(reason) = &log.unfinished {
            warnings.push(format!("{} is unfinished: {reason}", log.file));
        }
    }
    for signal in &run.absent {
        warnings.push(format!("`{}` has no log: {} is not there", signal.name, signal.log));
    }
    warnings
}

fn notes(run: &RunLogs, signals: &[Signal]) -> Vec<String> {
    let mut notes = run.warnings(signals.iter().map(|signal| signal.table));
    notes.extend(run.unit_guesses());
    for log in run.logs.iter() {
        notes.extend(log.notes.iter().map(|note| format!("{}: {}", log.file, note.text)));
    }
    notes
}

/// Neighbours that are in the same table are read in one pass.
fn summarise(catalog: &Catalog, signals: &[Signal]) -> Result<Vec<LoggedSignal>> {
    let groups: Vec<_> = signals.chunk_by(|left, right| left.table == right.table).collect();
    let results: Vec<_> = groups.par_iter().map(|group| summarise_one_table(catalog, group)).collect();
    let mut summaries = Vec::new();
    for result in results {
        summaries.extend(result?);
    }
    Ok(summaries)
}

fn summarise_one_table(catalog: &Catalog, signals: &[Signal]) -> Result<Vec<LoggedSignal>> {
    let table = &*catalog.tables[signals[0].table];
    let mut columns: Vec<_> = signals.iter().flat_map(|signal| signal.columns.iter().copied()).collect();
    columns.sort_unstable();
    columns.dedup();
    let summary = Summary::of(table, &columns)?;
    Ok(signals.iter().map(|signal| describe(signal, table.info(), &summary, &columns)).collect())
}

/// `summary` is of `sorted_columns`, which include those of the signal.
fn describe(signal: &Signal, table: &TableInfo, summary: &Summary, sorted_columns: &[usize]) -> LoggedSignal {
    let summary_of = |column: usize| summary.columns[sorted_columns.partition_point(|&other| other < column)];
    let mut statistics = Statistics::default();
    if !signal.is_text {
        for &column in &signal.columns {
            let (_, of_column) = summary_of(column);
            statistics.merge(of_column);
        }
    }
    let first_column = signal.columns.first().map(|&column| summary_of(column));
    let extent = first_column.map_or(summary.rows, |(extent, _)| extent);
    let times = if table.is_timed() { extent.times } else { None };
    let has_finite_value = statistics.finite > 0;
    LoggedSignal {
        name: signal.name.clone(),
        file: table.file.clone(),
        variable: signal.variable.clone(),
        samples: extent.samples,
        width: signal.columns.len(),
        shape: signal.shape.clone(),
        kind: kind_name(signal).into(),
        unit: signal.unit.clone(),
        first_time: times.map(|(first, _)| first),
        last_time: times.map(|(_, last)| last),
        min: has_finite_value.then_some(statistics.min),
        max: has_finite_value.then_some(statistics.max),
        mean: statistics.mean(),
        non_finite: statistics.non_finite,
    }
}

fn kind_name(signal: &Signal) -> &'static str {
    if signal.is_text {
        "text"
    } else if signal.imaginary.is_some() {
        "complex"
    } else {
        "real"
    }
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

/// A distinct identifier for each signal. A signal whose name is an identifier already keeps it.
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
