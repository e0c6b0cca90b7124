//! The logs of one run, from what the user names: files, folders, manifests, or `NAME=FILE`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};
use apolom_logs::{Hints, Log, Naming, Options, catalog, files_in};
use apolom_report::instrument::TappedSignal;
use apolom_report::simulation::{RunRecord, RunStatus};
use apolom_trace::{Catalog, TableInfo, Timing};
use rayon::prelude::*;

use super::files::{folder_of, resolved};
use super::manifest;
use super::simulate::record::{self, Trust};

pub const STANDARD_INPUT: &str = "-";
/// Whole stamps this far apart may well count milliseconds.
const LARGE_STEP: f64 = 10.0;

#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub paths: Vec<PathBuf>,
    pub hints: Hints,
    pub trust: Trust,
}

pub struct RunLogs {
    pub logs: Vec<Log>,
    pub catalog: Catalog,
    /// Mapped signals whose log is not there.
    pub absent: Vec<TappedSignal>,
    /// Of the simulations that wrote the logs.
    pub records: Vec<RunRecord>,
}

fn is_manifest(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The log files, and what manifests and records say of them.
#[derive(Default)]
pub(crate) struct Found {
    pub files: Vec<(PathBuf, Option<String>)>,
    pub mapped: BTreeMap<String, TappedSignal>,
    pub records: Vec<RunRecord>,
}

impl Sources {
    pub fn folder(path: &Path, trust: Trust) -> Self {
        Self { paths: vec![path.into()], hints: Hints::default(), trust }
    }

    pub(crate) fn find(&self) -> Result<Found> {
        let (mut found, only_manifests) = (Found::default(), self.paths.iter().all(|path| is_manifest(path)));
        let mut folders = BTreeSet::new();
        for path in &self.paths {
            let path = if file_name(path) == record::FILE { folder_of(path) } else { path };
            let named = path.to_str().and_then(|text| text.split_once('=')).filter(|_| !path.exists());
            if let Some((name, file)) = named {
                found.files.push((file.into(), Some(name.into())));
            } else if is_manifest(path) {
                let beside = found.adopt(path)?.into_iter().filter(|log| only_manifests && log.exists());
                found.files.extend(beside.map(|log| (log, None)));
            } else if path.is_dir() {
                folders.insert(path.to_owned());
                found.files.extend(files_in(path)?.into_iter().map(|file| (file, None)));
                let entries = path.read_dir().map_err(|error| Diagnostic::io("read", path, &error))?;
                for entry in entries.flatten().filter(|entry| file_name(&entry.path()).ends_with(manifest::SUFFIX)) {
                    found.adopt(&entry.path())?;
                }
            } else {
                found.files.push((path.to_owned(), None));
            }
        }
        let mut seen = std::collections::HashSet::new();
        found.files.retain(|(path, name)| seen.insert((resolved(path), name.clone())));
        let dumped = found.files.iter().filter(|(path, _)| file_name(path).starts_with("apolom_"));
        folders.extend(dumped.map(|(path, _)| folder_of(path).to_owned()));
        folders.iter().try_for_each(|folder| found.adopt_record(folder, self.trust))?;
        Ok(found)
    }

    pub fn open(&self) -> Result<RunLogs> {
        self.open_as(false)
    }

    pub(crate) fn open_as(&self, may_grow: bool) -> Result<RunLogs> {
        let Found { files, mut mapped, records } = self.find()?;
        if files.is_empty() {
            let places: Vec<_> = self.paths.iter().map(|path| path.display().to_string()).collect();
            return Diagnostic::error(format!("found no log for {}", places.join(", ")))
                .help("dumpers write into the simulator's working folder; name that folder too")
                .help("in a folder, Apolom reads the files that end in .mat, .csv or .tsv")
                .into();
        }
        let open = |(path, given): &(PathBuf, Option<String>)| {
            let tapped = mapped.get(&file_name(path));
            let options = Options { hints: self.hints.clone(), is_dumped: tapped.is_some(), may_grow };
            let mut log = match path.to_str() {
                Some(STANDARD_INPUT) => Log::from_pipe("standard input", Box::new(std::io::stdin()), &options)?,
                _ => Log::open(path, &options)?,
            };
            tapped.into_iter().for_each(|tapped| restore_shape(&mut log, tapped));
            let by_manifest =
                tapped.map(|signal| Naming::Mapped { name: signal.name.clone(), variable: signal.variable.clone() });
            Ok((log, given.clone().map(Naming::Given).or(by_manifest).unwrap_or(Naming::Own)))
        };
        let mut logs = files.par_iter().map(open).collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
        files.iter().for_each(|(path, _)| _ = mapped.remove(&file_name(path)));
        let catalog = catalog(&mut logs)?;
        let logs: Vec<_> = logs.into_iter().map(|(log, _)| log).collect();
        refuse_idle_hints(&logs)?;
        Ok(RunLogs { logs, catalog, absent: mapped.into_values().collect(), records })
    }
}

/// What the user says of the time must apply to some log.
fn refuse_idle_hints(logs: &[Log]) -> Result<()> {
    if let Some(problem) =
        logs[0].lacks_named_time.as_ref().filter(|_| logs.iter().all(|log| log.lacks_named_time.is_some()))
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

/// Why stamps that have no unit may not be seconds, if there is a reason.
pub(crate) fn doubt_of_unit(timing: Timing) -> Option<String> {
    match timing {
        Timing::Ticks { usual_step: Some(step @ LARGE_STEP..) } => Some(format!("are whole numbers {step} apart")),
        Timing::MaybeDays { .. } => Some("look like dates that count days".into()),
        Timing::Ticks { .. } | Timing::Rows | Timing::Seconds => None,
    }
}

pub(crate) fn unit_guess(table: &TableInfo, doubt: &str) -> String {
    let TableInfo { file, name, .. } = table;
    format!("{file}: the stamps in `{name}` {doubt}, and are taken for seconds; say so, or otherwise, with --time-unit")
}

/// An Xcos log is flat. A model file may be out of step with what compiles, so its word counts only where it fits.
fn restore_shape(log: &mut Log, tapped: &TappedSignal) {
    let [signal] = &mut log.signals[..] else { return };
    if tapped.complex && signal.columns.len() % 2 == 0 {
        signal.imaginary = Some(signal.columns.split_off(signal.columns.len() / 2));
        signal.shape = Vec::from_iter(Some(signal.columns.len()).filter(|&width| width > 1));
    }
    if let Some(shape) = tapped.shape.filter(|[rows, columns]| rows.checked_mul(*columns) == Some(signal.columns.len()))
    {
        signal.shape = shape.into();
    }
}

impl RunLogs {
    /// The simulation finished without running the dumper of this signal, or of the bus that it is a leaf of.
    pub fn never_ran(&self, name: &str) -> bool {
        let wrote_nothing = |record: &RunRecord, log: &str| {
            record.status == RunStatus::Finished
                && record.signals.iter().any(|signal| signal.log == log)
                && !record.logs.iter().any(|written| written.path == log)
        };
        let mut absent = self.absent.iter().filter(|signal| super::check::is_within(name, &signal.name));
        absent.any(|signal| self.records.iter().any(|record| wrote_nothing(record, &signal.log)))
            && !self.catalog.has(name)
    }

    /// What was guessed in reading these tables, once they have been read.
    pub fn warnings(&self, tables: impl IntoIterator<Item = usize>) -> Vec<String> {
        let mut warnings = BTreeSet::new();
        for table in BTreeSet::from_iter(tables).into_iter().filter_map(|table| self.catalog.tables.get(table)) {
            let file = &table.info().file;
            warnings.extend(table.warnings().iter().map(|warning| format!("{file}: {warning}")));
        }
        let unmoved = self.logs.iter().filter(|log| log.ignores_time_unit);
        warnings.extend(unmoved.map(|log| format!("{}: --time-unit does not apply to it", log.file)));
        warnings.into_iter().collect()
    }

    /// Of the tables whose stamps may count something other than seconds.
    pub fn unit_guesses(&self) -> impl Iterator<Item = String> {
        let tables = self.catalog.tables.iter().map(|table| table.info());
        tables.filter_map(|table| Some(unit_guess(table, &doubt_of_unit(table.timing)?)))
    }

    /// When the run ended, if its record says.
    pub fn end_time(&self) -> Option<f64> {
        if let [record] = &self.records[..] { record.end_time } else { None }
    }
}

impl Found {
    /// Takes a manifest's names, and returns where its logs would be if they lay beside it.
    fn adopt(&mut self, path: &Path) -> Result<Vec<PathBuf>> {
        let signals = manifest::read(path)?.signals;
        let beside = signals.iter().map(|signal| folder_of(path).join(&signal.log)).collect();
        self.mapped.extend(signals.into_iter().map(|signal| (signal.log.clone(), signal)));
        Ok(beside)
    }

    fn adopt_record(&mut self, folder: &Path, trust: Trust) -> Result<()> {
        let Some(record) = record::read(folder)? else { return Ok(()) };
        record::vouch(folder, &record, trust)?;
        let is_stray = |path: &&PathBuf| {
            let name = file_name(path);
            folder_of(path) == folder
                && name.starts_with("apolom_")
                && !record.signals.iter().any(|signal| signal.log == name)
        };
        if let Some(stray) = self.files.iter().map(|(path, _)| path).find(is_stray).filter(|_| trust != Trust::Any) {
            return Diagnostic::error("this log is stale: the simulation recorded in its folder did not write it")
                .in_file(stray.display())
                .help("delete it, or simulate into an empty folder")
                .into();
        }
        self.mapped.extend(record.signals.iter().map(|signal| (signal.log.clone(), signal.clone())));
        self.records.push(record);
        Ok(())
    }
}
