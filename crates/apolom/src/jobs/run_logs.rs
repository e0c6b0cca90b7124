//! The logs of one run, from what the user names: files, folders, manifests, or `NAME=FILE`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};
use apolom_logs::{Log, Naming, Options, catalog, files_in};
use apolom_report::instrument::TappedSignal;
use apolom_trace::Catalog;
use rayon::prelude::*;

use super::files::{folder_of, resolved};
use super::manifest;

pub const STANDARD_INPUT: &str = "-";

#[derive(Debug, Clone, Default)]
pub struct Sources {
    pub paths: Vec<PathBuf>,
    /// The column or variable that holds time.
    pub time: Option<String>,
}

pub struct RunLogs {
    pub logs: Vec<Log>,
    pub catalog: Catalog,
    /// Mapped signals whose log is not there.
    pub absent: Vec<TappedSignal>,
}

pub(crate) fn is_manifest(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

/// The log files, and what manifests say of them.
#[derive(Default)]
pub(crate) struct Found {
    pub files: Vec<(PathBuf, Option<String>)>,
    pub mapped: BTreeMap<String, TappedSignal>,
}

impl Sources {
    pub(crate) fn find(&self) -> Result<Found> {
        let (mut found, only_manifests) = (Found::default(), self.paths.iter().all(|path| is_manifest(path)));
        for path in &self.paths {
            let named = path.to_str().and_then(|text| text.split_once('=')).filter(|_| !path.exists());
            if let Some((name, file)) = named {
                found.files.push((file.into(), Some(name.into())));
            } else if is_manifest(path) {
                let beside = found.adopt(path)?.into_iter().filter(|log| only_manifests && log.exists());
                found.files.extend(beside.map(|log| (log, None)));
            } else if path.is_dir() {
                found.files.extend(files_in(path)?.into_iter().map(|file| (file, None)));
                let entries = path.read_dir().map_err(|error| Diagnostic::io("read", path, &error))?;
                for entry in
                    entries.flatten().filter(|entry| entry.file_name().to_string_lossy().ends_with(manifest::SUFFIX))
                {
                    found.adopt(&entry.path())?;
                }
            } else {
                found.files.push((path.clone(), None));
            }
        }
        let mut seen = std::collections::HashSet::new();
        found.files.retain(|(path, name)| seen.insert((resolved(path), name.clone())));
        Ok(found)
    }

    pub fn open(&self) -> Result<RunLogs> {
        let Found { files, mut mapped } = self.find()?;
        if files.is_empty() {
            let places: Vec<_> = self.paths.iter().map(|path| path.display().to_string()).collect();
            return Diagnostic::error(format!("found no log for {}", places.join(", ")))
                .help("dumpers write into the simulator's working folder; name that folder too")
                .help("in a folder, Apolom reads the files that end in .mat, .csv or .tsv")
                .into();
        }
        let open = |(path, given): &(PathBuf, Option<String>)| {
            let tapped = mapped.get(&*path.file_name().unwrap_or_default().to_string_lossy());
            let options = Options { time: self.time.clone(), is_dumped: tapped.is_some() };
            let log = match path.to_str() {
                Some(STANDARD_INPUT) => Log::from_pipe("standard input", Box::new(std::io::stdin()), &options)?,
                _ => Log::open(path, &options)?,
            };
            let by_manifest =
                tapped.map(|signal| Naming::Mapped { name: signal.name.clone(), variable: signal.variable.clone() });
            Ok((log, given.clone().map(Naming::Given).or(by_manifest).unwrap_or(Naming::Own)))
        };
        let mut logs = files.par_iter().map(open).collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
        files.iter().for_each(|(path, _)| _ = mapped.remove(&*path.file_name().unwrap_or_default().to_string_lossy()));
        let catalog = catalog(&mut logs)?;
        Ok(RunLogs {
            logs: logs.into_iter().map(|(log, _)| log).collect(),
            catalog,
            absent: mapped.into_values().collect(),
        })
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
}
