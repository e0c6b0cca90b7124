//! What a simulator loads before the model.

use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};
use apolom_formats::FolderContents;

#[derive(Clone, Debug, Default)]
pub struct Preparation {
    /// The folder in which the `steps` run. `None` if there is no project, and they run in the model's.
    pub folder: Option<PathBuf>,
    /// Scripts to run and data files to load, in order.
    pub steps: Vec<PathBuf>,
    /// The folders in which the simulator finds code, in order, with all those below them.
    pub search_path: Vec<PathBuf>,
    pub matlab_project: Option<PathBuf>,
    /// Every file on the search path, and then every file in the MATLAB project's folder.
    pub files_in_reach: Vec<PathBuf>,
}

impl Preparation {
    /// Checks that the steps exist, and adds `path` and the folders below it. The folder `build` is left out.
    pub fn with_path(mut self, path: &[PathBuf], build: Option<&Path>) -> Result<Self> {
        for file in self.steps.iter().chain(&self.matlab_project) {
            if !file.is_file() {
                let problem =
                    Diagnostic::error(format!("there is no file {} to set the model up with", file.display()));
                return problem.help("paths in a project file are relative to its folder").into();
            }
        }
        for root in path {
            let FolderContents { folders, files } = FolderContents::below(root, build)?;
            self.search_path.extend(folders);
            self.files_in_reach.extend(files);
        }
        if let Some(project) = &self.matlab_project {
            self.files_in_reach.extend(FolderContents::below(folder_of(project), build)?.files);
        }
        Ok(self)
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.search_path.is_empty() && self.matlab_project.is_none()
    }

    /// The same preparation with each of its paths changed.
    pub fn with_paths(&self, change: impl Fn(&Path) -> Result<PathBuf>) -> Result<Self> {
        let all = |paths: &[PathBuf]| paths.iter().map(|path| change(path)).collect::<Result<Vec<_>>>();
        Ok(Self {
            folder: self.folder.as_deref().map(&change).transpose()?,
            steps: all(&self.steps)?,
            search_path: all(&self.search_path)?,
            matlab_project: self.matlab_project.as_deref().map(&change).transpose()?,
            files_in_reach: all(&self.files_in_reach)?,
        })
    }
}

pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
