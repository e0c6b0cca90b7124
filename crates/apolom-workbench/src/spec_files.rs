//! The files that the editor may open: the project's specs, and what they import.

use std::path::{Path, PathBuf};

use apolom::commands::preview::spec_uses;
use apolom::project::Project;
use apolom::store::paths::{relative_to, resolved};
use apolom_diag::{Diagnostic, Result};
use serde::Deserialize;

pub struct SpecFile {
    pub path: PathBuf,
    /// Its path from the project's folder.
    pub name: String,
    pub is_imported: bool,
}

/// One of [`spec_files`], so that no request can name any other path.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum FileChoice {
    Index(usize),
    Name(String),
}

impl FileChoice {
    pub fn index_in(&self, files: &[SpecFile]) -> Result<usize> {
        let index = match self {
            Self::Index(index) => Some(*index).filter(|&index| index < files.len()),
            Self::Name(name) => files.iter().position(|file| file.name == *name),
        };
        let missing = Diagnostic::error("the project has no such spec").help("list one under `specs` in apolom.toml");
        Ok(index.ok_or(missing)?)
    }
}

pub fn name_of(project: &Project, path: &Path) -> String {
    relative_to(&resolved(project.home()), &resolved(path))
}

pub fn spec_files(project: &Project) -> Vec<SpecFile> {
    let listed = project.declared_cases().flat_map(|case| project.specs(case)).map(|path| (path, false));
    let uses = spec_uses(project, None);
    let read = uses.iter().flat_map(|used| &used.spec.sources).map(|source| (source.name().into(), true));
    let mut files: Vec<SpecFile> = Vec::new();
    for (path, is_imported) in listed.chain(read) {
        let name = name_of(project, &path);
        if files.iter().all(|file| file.name != name) {
            files.push(SpecFile { path, name, is_imported });
        }
    }
    files
}
