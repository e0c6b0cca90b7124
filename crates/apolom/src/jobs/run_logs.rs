//! The logs of one run, from what the user names: files, folders, manifests, or `NAME=FILE`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};
use apolom_logs::{Log, Naming, Options, catalog, files_in};
use apolom_report::instrument::TappedSignal;
use apolom_report::simulation::RunRecord;
use apolom_trace::Catalog;
use rayon::prelude::*;

use super::files::{folder_of, resolved};
use super::manifest;
use super::simulate::record::{self, Trust};

pub const STANDARD_INPUT: &str = "-";

#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub paths: Vec<PathBuf>,
    /// The column or variable that holds time.
    pub time: Option<String>,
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
        Self { paths: vec![path.into()], time: None, trust }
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
            let options = Options { time: self.time.clone(), is_dumped: tapped.is_some(), may_grow };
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
        let logs = logs.into_iter().map(|(log, _)| log).collect();
        Ok(RunLogs { logs, catalog, absent: mapped.into_values().collect(), records })
    }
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
