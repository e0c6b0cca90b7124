//! What a folder on the search path offers.

use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};
use walkdir::{DirEntry, WalkDir};

/// The simulator's current folder during a job, in that job's folder, if that is not the model's own. What the model
/// writes there is not among the job's logs.
pub const WORK_FOLDER: &str = "apolom_work";
/// Beside a script that may be moved: the copies of the files that it needs.
pub const PACKED_FOLDER: &str = "apolom_files";

const MOST_ENTRIES: usize = 200_000;
/// The folder in which older MATLAB projects keep their settings. No other hidden folder is looked into.
const PROJECT_SETTINGS: &str = ".SimulinkProject";
/// Simulink's caches, and what Apolom itself writes.
const GENERATED_FOLDERS: [&str; 3] = ["slprj", PACKED_FOLDER, WORK_FOLDER];

#[derive(Default)]
pub struct FolderContents {
    pub folders: Vec<PathBuf>,
    pub files: Vec<PathBuf>,
}

impl FolderContents {
    /// The folder and what is in it, in the order of their names, without hidden and generated folders and earlier logs.
    pub fn below(root: &Path, build: Option<&Path>) -> Result<Self> {
        if !root.is_dir() {
            let problem = Diagnostic::error(format!("there is no folder {} to put on the path", root.display()));
            return problem.help("paths in a project file are relative to its folder").into();
        }
        let build = build.and_then(|build| build.canonicalize().ok());
        let is_left_out = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            if name.starts_with('.') {
                return name != PROJECT_SETTINGS;
            }
            let is_generated = || {
                GENERATED_FOLDERS.contains(&&*name)
                    || ["apolom_run.json", PACKED_FOLDER].iter().any(|mark| entry.path().join(mark).exists())
                    || entry.path().canonicalize().ok() == build
            };
            entry.file_type().is_dir() && is_generated()
        };
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        let mut contents = Self::default();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_left_out(entry)) {
            let entry = entry.map_err(|error| Diagnostic::error(format!("cannot read {}: {error}", root.display())))?;
            let list = if entry.file_type().is_dir() { &mut contents.folders } else { &mut contents.files };
            list.push(entry.into_path());
            if contents.folders.len() + contents.files.len() > MOST_ENTRIES {
                let message = format!("{} holds more than the limit of {MOST_ENTRIES} files", root.display());
                return Diagnostic::error(message).help("name only the folders that the model needs").into();
            }
        }
        Ok(contents)
    }
}
