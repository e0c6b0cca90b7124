//! Finding logs from what the user names: files, folders, manifests, or `NAME=FILE`.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};
use apolom_logs::{Hints, MemoryLog, files_in};
use apolom_report::instrument::TappedSignal;
use apolom_report::simulation::RunRecord;

use crate::store::manifest;
use crate::store::paths::{folder_of, resolved};
use crate::store::record::{self, Trust};

pub const STANDARD_INPUT: &str = "-";
/// How the name of each dumper's log begins.
const DUMPED_PREFIX: &str = "apolom_";

#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub paths: Vec<PathBuf>,
    pub in_memory: Vec<MemoryLog>,
    pub hints: Hints,
    pub trust: Trust,
    /// The record of the run, if the caller has just made or checked it. It then stands for the one on disk.
    pub known_record: Option<RunRecord>,
}

pub(crate) struct LogFile {
    pub path: PathBuf,
    /// The `NAME` of an argument `NAME=FILE`.
    pub given_name: Option<String>,
}

/// The log files, and what manifests and records say of them.
#[derive(Default)]
pub(crate) struct Found {
    pub files: Vec<LogFile>,
    /// The mapped signals, by the file name of their log.
    pub mapped: BTreeMap<String, TappedSignal>,
    pub records: Vec<RunRecord>,
}

impl Sources {
    pub fn folder(path: &Path, trust: Trust) -> Self {
        Self { paths: vec![path.into()], trust, ..Self::default() }
    }

    pub(crate) fn with_trust(&self, trust: Trust) -> Self {
        Self { trust, ..self.clone() }
    }

    pub(crate) fn find(&self) -> Result<Found> {
        let has_only_manifests = self.paths.iter().all(|path| is_manifest(path));
        let mut found = Found::default();
        let mut folders = BTreeSet::new();
        for path in &self.paths {
            let path = if file_name(path) == record::FILE { folder_of(path) } else { path };
            if let Some(file) = named_file(path) {
                found.files.push(file);
            } else if is_manifest(path) {
                let logs_beside = found.adopt_manifest(path)?;
                if has_only_manifests {
                    found.add_files(logs_beside.into_iter().filter(|log| log.exists()));
                }
            } else if path.is_dir() {
                folders.insert(path.to_owned());
                found.add_folder(path)?;
            } else {
                found.add_files([path.to_owned()]);
            }
        }
        let mut seen = HashSet::new();
        found.files.retain(|file| seen.insert((resolved(&file.path), file.given_name.clone())));

        // The record beside a dumper's log counts even where the log is named alone.
        let dumped = found.files.iter().filter(|file| is_dumped(&file.path));
        folders.extend(dumped.map(|file| folder_of(&file.path).to_owned()));
        for folder in &folders {
            let Some(record) = self.trusted_record(folder)? else { continue };
            if self.trust != Trust::Any {
                found.refuse_stray_logs(folder, &record)?;
            }
            found.adopt_signals(&record.signals);
            found.records.push(record);
        }
        Ok(found)
    }

    /// The folder's record, or `None` if it has none. It is an error if the record does not meet `self.trust`.
    fn trusted_record(&self, folder: &Path) -> Result<Option<RunRecord>> {
        if self.known_record.is_some() && self.paths == [folder] {
            return Ok(self.known_record.clone());
        }
        let Some(record) = record::read(folder)? else { return Ok(None) };
        record::vouch(folder, &record, self.trust)?;
        Ok(Some(record))
    }
}

impl Found {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().map(|file| &file.path)
    }

    fn add_files(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        self.files.extend(paths.into_iter().map(|path| LogFile { path, given_name: None }));
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        self.add_files(files_in(folder)?);
        let entries = folder.read_dir().map_err(|error| Diagnostic::io("read", folder, &error))?;
        for path in entries.flatten().map(|entry| entry.path()) {
            if file_name(&path).ends_with(manifest::SUFFIX) {
                self.adopt_manifest(&path)?;
            }
        }
        Ok(())
    }

    /// Takes a manifest's names, and returns where its logs would be if they lay beside it.
    fn adopt_manifest(&mut self, path: &Path) -> Result<Vec<PathBuf>> {
        let signals = manifest::read(path)?.signals;
        self.adopt_signals(&signals);
        Ok(signals.iter().map(|signal| folder_of(path).join(&signal.log)).collect())
    }

    fn adopt_signals(&mut self, signals: &[TappedSignal]) {
        self.mapped.extend(signals.iter().map(|signal| (signal.log.clone(), signal.clone())));
    }

    fn refuse_stray_logs(&self, folder: &Path, record: &RunRecord) -> Result<()> {
        for path in self.paths().filter(|path| folder_of(path) == folder && is_dumped(path)) {
            let name = file_name(path);
            if !record.signals.iter().any(|signal| signal.log == name) {
                return Diagnostic::error("this log is stale: the simulation recorded in its folder did not write it")
                    .in_file(path.display())
                    .help("delete it, or simulate into an empty folder")
                    .into();
            }
        }
        Ok(())
    }
}

/// Reads `NAME=FILE`, unless a file has that very name.
fn named_file(argument: &Path) -> Option<LogFile> {
    let (name, file) = argument.to_str()?.split_once('=')?;
    (!argument.exists()).then(|| LogFile { path: file.into(), given_name: Some(name.into()) })
}

fn is_manifest(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

fn is_dumped(path: &Path) -> bool {
    file_name(path).starts_with(DUMPED_PREFIX)
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
