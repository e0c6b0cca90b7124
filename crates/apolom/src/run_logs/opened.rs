//! The logs of one run, opened as one catalog of signals.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use apolom_diag::{Diagnostic, Result};
use apolom_logs::{Log, Naming, Options, Renamings, catalog, rename};
use apolom_report::instrument::TappedSignal;
use apolom_report::simulation::{RunRecord, RunStatus};
use apolom_trace::Catalog;
use rayon::prelude::*;

use super::cancellable::CancellableTable;
use super::enumerals::Enumerals;
use super::sources::{Found, LogFile, STANDARD_INPUT, Sources, file_name};
use super::time_units;
use crate::context::Cancellation;
use crate::dotted::is_within;

/// An error about an empty log repeats at most this many of its notes.
const NOTES_SHOWN: usize = 5;

pub struct RunLogs {
    /// The opened logs. There is at least one.
    pub logs: Vec<Log>,
    pub catalog: Catalog,
    /// Mapped signals whose log is not there.
    pub absent: Vec<TappedSignal>,
    /// The records of the simulations that wrote the logs.
    pub records: Vec<RunRecord>,
    pub enumerals: Enumerals,
    pub renamings: Renamings,
}

impl Sources {
    pub fn open(&self, cancellation: &Cancellation) -> Result<RunLogs> {
        self.open_with(&Options { hints: self.hints.clone(), ..Options::default() }, cancellation)
    }

    /// Like `open`, for files whose writer may not be done, and which can therefore stop anywhere.
    pub(crate) fn open_growing(&self, cancellation: &Cancellation) -> Result<RunLogs> {
        self.open_with(&Options { hints: self.hints.clone(), may_grow: true, ..Options::default() }, cancellation)
    }

    fn open_with(&self, options: &Options, cancellation: &Cancellation) -> Result<RunLogs> {
        let Found { files, mut mapped, records } = self.find()?;
        if files.is_empty() && self.in_memory.is_empty() {
            let places: Vec<_> = self.paths.iter().map(|path| path.display().to_string()).collect();
            return Diagnostic::error(format!("found no log for {}", places.join(", ")))
                .help("dumpers write into the simulator's working folder; name that folder too")
                .help("in a folder, Apolom reads the files that end in .mat, .csv, .tsv, .mf4, .mdf or .ulg")
                .into();
        }
        // Collected in two steps, so that the error is always that of the first file.
        let opened: Vec<_> =
            files.par_iter().map(|file| open_file(file, mapped.get(&file_name(&file.path)), options)).collect();
        let mut named_logs = opened.into_iter().collect::<Result<Vec<_>>>()?;
        for log in &self.in_memory {
            named_logs.push((log.open(&options.hints)?, Naming::Own));
        }
        let mut enumerals = Enumerals::default();
        for signal in mapped.values() {
            enumerals.add(&signal.enumerations);
        }
        for file in &files {
            mapped.remove(&file_name(&file.path));
        }
        name_marked_signals(&mut named_logs, &mut mapped);

        let mut catalog = catalog(&mut named_logs)?;
        rename(&mut catalog, &options.hints.signals);
        for table in &mut catalog.tables {
            *table = Arc::new(CancellableTable { table: table.clone(), cancellation: cancellation.clone() });
        }
        let logs: Vec<_> = named_logs.into_iter().map(|(log, _)| log).collect();
        refuse_idle_hints(&logs)?;
        Ok(RunLogs {
            logs,
            catalog,
            absent: mapped.into_values().collect(),
            records,
            enumerals,
            renamings: options.hints.signals.clone(),
        })
    }
}

/// `tapped` is the signal that a manifest or a record gives to this file.
fn open_file(file: &LogFile, tapped: Option<&TappedSignal>, options: &Options) -> Result<(Log, Naming)> {
    let options = Options { is_dumped: tapped.is_some(), ..options.clone() };
    let mut log = if file.path.as_os_str() == STANDARD_INPUT {
        Log::from_pipe("standard input", Box::new(std::io::stdin()), &options)?
    } else {
        Log::open(&file.path, &options)?
    };
    if let Some(tapped) = tapped {
        restore_shape(&mut log, tapped);
    }
    let naming = match (&file.given_name, tapped) {
        (Some(name), _) => Naming::Given(name.clone()),
        (None, Some(signal)) => Naming::Mapped { name: signal.name.clone(), variable: signal.variable.clone() },
        (None, None) => Naming::Own,
    };
    Ok((log, naming))
}

/// Finds the marked signals that have no log of their own in a `logsout` that the user saved, where they go by their
/// logging names. Those that are found are taken out of `absent`.
fn name_marked_signals(logs: &mut [(Log, Naming)], absent: &mut BTreeMap<String, TappedSignal>) {
    let mut found = Vec::new();
    let own_logs = logs.iter_mut().filter(|(_, naming)| *naming == Naming::Own && !absent.is_empty());
    for alias in own_logs.flat_map(|(log, _)| &mut log.signals).flat_map(|signal| &mut signal.aliases) {
        let root_length = alias.find(['.', '(']).unwrap_or(alias.len());
        if let Some(mapped) =
            absent.get(&format!("{}.mat", &alias[..root_length])).filter(|mapped| mapped.format == "logsout")
        {
            alias.replace_range(..root_length, &mapped.name);
            found.push(mapped.log.clone());
        }
    }
    for log in found {
        absent.remove(&log);
    }
}

/// Gives the log's signal the matrix shape and complex parts that the model declares, since an Xcos log is flat. The
/// declaration may be out of date, so it is used only if it fits the count of columns.
fn restore_shape(log: &mut Log, tapped: &TappedSignal) {
    let [signal] = &mut log.signals[..] else { return };
    if tapped.complex && signal.columns.len() % 2 == 0 {
        let width = signal.columns.len() / 2;
        signal.imaginary = Some(signal.columns.split_off(width));
        signal.shape = if width > 1 { vec![width] } else { Vec::new() };
    }
    if let Some([rows, columns]) = tapped.shape
        && rows.checked_mul(columns) == Some(signal.columns.len())
    {
        signal.shape = vec![rows, columns];
    }
}

/// Refuses a `--time` or `--time-unit` that applies to none of the logs.
fn refuse_idle_hints(logs: &[Log]) -> Result<()> {
    if let Some(problem) = &logs[0].lacks_named_time
        && logs.iter().all(|log| log.lacks_named_time.is_some())
    {
        return problem.clone().into();
    }
    if logs.iter().all(|log| log.ignores_time_unit) {
        return Diagnostic::error("--time-unit applies to no log: each has no time, or gives it another unit itself")
            .in_file(&logs[0].file)
            .help("leave it out, or name the time with --time")
            .into();
    }
    Ok(())
}

impl RunLogs {
    /// Whether the simulation finished without running the dumper of this signal, or of the bus that it is a leaf of.
    pub fn never_ran(&self, name: &str) -> bool {
        let wrote_nothing = |record: &RunRecord, log: &str| {
            record.status == RunStatus::Finished
                && record.signals.iter().any(|signal| signal.log == log)
                && !record.logs.iter().any(|written| written.path == log)
        };
        let mut absent = self.absent.iter().filter(|signal| is_within(name, &signal.name));
        absent.any(|signal| self.records.iter().any(|record| wrote_nothing(record, &signal.log)))
            && !self.catalog.has(name)
    }

    /// The error for logs that hold no signal.
    pub fn why_empty(&self) -> Diagnostic {
        if let Some(problem) = self.renamings.keys().find_map(|name| self.catalog.find(name).err()) {
            return problem;
        }
        let log = self.logs.iter().find(|log| log.unfinished.is_some()).unwrap_or(&self.logs[0]);
        let mut problem = match &log.unfinished {
            Some(why) => Diagnostic::error(format!("the log is unfinished, and nothing can be recovered: {why}"))
                .help("run the simulation again"),
            None => {
                Diagnostic::error("the log holds no signal").help("check that the simulation ran, and logged something")
            }
        };
        for note in log.notes.iter().take(NOTES_SHOWN) {
            problem = problem.help(&note.text);
        }
        problem.in_file(&log.file)
    }

    /// The error for the first log that was cut short, if one was. The caller adds the cure.
    pub fn unfinished(&self) -> Option<Diagnostic> {
        self.logs.iter().find_map(|log| {
            let why = log.unfinished.as_ref()?;
            Some(Diagnostic::error(format!("the log is unfinished: {why}")).in_file(&log.file))
        })
    }

    /// What was guessed in reading these tables, once they have been read.
    pub fn warnings(&self, tables: impl IntoIterator<Item = usize>) -> Vec<String> {
        let mut warnings = BTreeSet::new();
        for index in BTreeSet::from_iter(tables) {
            // The empty table that stands for a signal with no log is not in the catalog.
            let Some(table) = self.catalog.tables.get(index) else { continue };
            let file = &table.info().file;
            warnings.extend(table.warnings().iter().map(|warning| format!("{file}: {warning}")));
        }
        for log in self.logs.iter().filter(|log| log.ignores_time_unit) {
            warnings.insert(format!("{}: --time-unit does not apply to it", log.file));
        }
        warnings.into_iter().collect()
    }

    /// A warning for each table whose stamps may count something other than seconds.
    pub fn unit_guesses(&self) -> impl Iterator<Item = String> {
        self.catalog.tables.iter().filter_map(|table| {
            let reason = time_units::why_not_seconds(table.info().timing)?;
            Some(time_units::guess_warning(table.info(), &reason))
        })
    }

    /// When the run ended, if the logs have exactly one record and it says so.
    pub fn end_time(&self) -> Option<f64> {
        if let [record] = &self.records[..] { record.end_time } else { None }
    }
}
