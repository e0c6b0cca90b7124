//! Files as they were at one moment, to tell later whether results still stand for them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use apolom::project::Project;
use apolom::store::digests::{SaveStamp, digest_of};
use apolom::store::paths::resolved;
use apolom_formats::digest;

use crate::spec_files::spec_files;
use crate::workspace::Workspace;

/// A larger file counts as changed whenever it is saved, since hashing it would keep the page waiting.
const MOST_BYTES_HASHED: u64 = 16 << 20;

#[derive(Debug, PartialEq)]
enum Version {
    Missing,
    Digest(String),
    Saved(SaveStamp),
    Folder(BTreeMap<PathBuf, Option<SaveStamp>>),
}

impl Version {
    fn of(path: &Path) -> Self {
        if let Ok(entries) = path.read_dir() {
            let files = entries.flatten().map(|entry| entry.path()).filter(|path| path.is_file());
            return Self::Folder(files.map(|file| (file.clone(), SaveStamp::of(&file))).collect());
        }
        let is_small = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MOST_BYTES_HASHED);
        let version =
            if is_small { digest_of(path).ok().map(Self::Digest) } else { SaveStamp::of(path).map(Self::Saved) };
        version.unwrap_or(Self::Missing)
    }
}

#[derive(Default)]
pub struct Snapshot(BTreeMap<PathBuf, Version>);

impl Snapshot {
    /// The files that the project names, and those that its specs and its model refer to.
    pub fn of_sources(workspace: &Workspace, project: &Project) -> Self {
        let specs = spec_files(project).into_iter().map(|file| file.path);
        let model_files = workspace.model(project).map(|model| model.whole.paths()).unwrap_or_default();
        let baselines = project.cases.iter().filter_map(|case| project.baseline(case));
        let paths = project.sources().into_iter().chain(specs).chain(model_files).chain(baselines);
        let mut sources = Self::default();
        sources.add(paths.map(|path| resolved(&path)));
        sources
    }

    /// Text that changes whenever one of the files does.
    pub fn fingerprint(&self) -> String {
        digest(format!("{:?}", self.0).as_bytes())
    }

    /// Keeps the version of a file that it has already.
    pub fn add(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        for path in paths {
            self.0.entry(path).or_insert_with_key(|path| Version::of(path));
        }
    }

    pub fn changed(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter().filter(|(path, version)| Version::of(path) != **version).map(|(path, _)| path)
    }
}
