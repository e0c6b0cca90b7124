//! The project that the workbench is open on, and what is kept between requests.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::UNIX_EPOCH;

use apolom::commands::Lookup;
use apolom::project::{self, Project};
use apolom::store::paths::{folder_of, resolved};
use apolom_diag::{Diagnostic, Result, Source, plural};
use apolom_formats::{Assembly, Detail, Format, names_inner_copy};

use crate::jobs::Jobs;
use crate::model_pane::MappingEdit;
use crate::text_file::TextFile;

pub struct Workspace {
    project_file: PathBuf,
    /// What the project file will hold, where there is none yet. Otherwise empty.
    new_project_text: String,
    cached_model: Mutex<Option<LoadedModel>>,
    editing: Mutex<()>,
    /// The changes to the mapping that can be undone, oldest first.
    pub mapping_edits: Mutex<Vec<MappingEdit>>,
    pub jobs: Jobs,
}

#[derive(Clone)]
pub struct LoadedModel {
    path: PathBuf,
    lookup: Lookup,
    /// The sum of the times at which its files were saved, in nanoseconds since 1970. The page gets it as text, since
    /// JavaScript would round it.
    pub version: i128,
    pub whole: Arc<Assembly>,
}

/// A request that has panicked must not stop all later ones.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn is_original_model(path: &Path) -> bool {
    let is_copy = path.file_stem().is_some_and(|stem| {
        stem.to_string_lossy().ends_with("_instrumented") || names_inner_copy(&stem.to_string_lossy())
    });
    !is_copy && Format::is_model_name(path)
}

/// The model to start a project for: `path` if it is one, or else the only one in `folder`.
fn choose_model(path: &Path, folder: &Path) -> Result<PathBuf> {
    let entries = folder.read_dir().map_err(|error| Diagnostic::io("read", folder, &error))?;
    if is_original_model(path) {
        return Ok(path.to_owned());
    }
    let models: Vec<_> = entries.flatten().map(|entry| entry.path()).filter(|path| is_original_model(path)).collect();
    let [model] = &models[..] else {
        let message = format!("{} has no {}, and {}", folder.display(), project::FILE, plural(models.len(), "model"));
        return Diagnostic::error(message).help("name the model to start a project for: apolom workbench MODEL").into();
    };
    Ok(model.clone())
}

fn project_text_for(model: &Path) -> String {
    let file_name = model.file_name().unwrap_or_default().to_string_lossy();
    let quoted_name = toml_edit::Value::from(&*file_name);
    format!("model = {quoted_name}\nmapping = \"mapping.toml\"\nspecs = [\"spec.trio\"]\n")
}

fn version_of(path: &Path) -> Result<i128> {
    let saved =
        path.metadata().and_then(|file| file.modified()).map_err(|error| Diagnostic::io("read", path, &error))?;
    Ok(match saved.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_nanos() as i128,
        Err(before) => -(before.duration().as_nanos() as i128),
    })
}

impl Workspace {
    /// `path` is a project file, its folder, or a model.
    pub fn open(path: &Path) -> Result<Self> {
        let is_model = is_original_model(path);
        let folder = if path.is_dir() { path } else { folder_of(path) };
        let project_file = if path.is_dir() || is_model { folder.join(project::FILE) } else { path.to_owned() };
        let new_project_text =
            if project_file.exists() { String::new() } else { project_text_for(&choose_model(path, folder)?) };
        let workspace = Self {
            project_file,
            new_project_text,
            cached_model: Mutex::default(),
            editing: Mutex::default(),
            mapping_edits: Mutex::default(),
            jobs: Jobs::default(),
        };
        let project = workspace.project()?;
        if is_model && resolved(&project.model()?) != resolved(path) {
            return Diagnostic::error(format!("the project here is for {}", project.model()?.display()))
                .in_file(workspace.project_file.display())
                .help("move this model to a folder of its own")
                .into();
        }
        // A project need not have a model, but one that cannot be read is refused at the start.
        if project.model().is_ok() {
            workspace.model(&project)?;
        }
        Ok(workspace)
    }

    pub fn project(&self) -> Result<Project> {
        if self.project_file.exists() || self.new_project_text.is_empty() {
            Project::open(&self.project_file)
        } else {
            Project::parse(Source::new(self.project_file.display().to_string(), &self.new_project_text))
        }
    }

    /// Reads the model again only if one of its files has been saved since the last call.
    pub fn model(&self, project: &Project) -> Result<LoadedModel> {
        let path = project.model()?;
        let lookup = project.lookup();
        let top_version = version_of(&path)?;
        let version_with = |whole: &Assembly| {
            top_version + whole.paths().iter().filter_map(|file| version_of(file).ok()).sum::<i128>()
        };
        let mut cache = locked(&self.cached_model);
        let is_same = |model: &LoadedModel| model.path == path && model.lookup == lookup;
        let is_current = |model: &LoadedModel| model.version == version_with(&model.whole);
        let still_current = cache.take().filter(is_same).filter(is_current);
        let model = match still_current {
            Some(model) => model,
            None => {
                let whole = Arc::new(lookup.open(&path, Detail::Everything)?);
                LoadedModel { path, lookup, version: version_with(&whole), whole }
            }
        };
        *cache = Some(model.clone());
        Ok(model)
    }

    /// Replaces the file's text, if it is still at `version`. Also writes the project file, if there is none yet.
    pub fn save(&self, file: &TextFile, text: &str, version: &str) -> Result<()> {
        let _editing = locked(&self.editing);
        file.replace(text, version)?;
        let project_file = TextFile::read(&self.project_file)?;
        if !self.project_file.exists() {
            project_file.replace(&self.new_project_text, &project_file.version())?;
        }
        Ok(())
    }

    /// A file that the model lacked may have come since.
    pub fn forget_incomplete_model(&self) {
        locked(&self.cached_model).take_if(|model| !model.whole.problems().is_empty());
    }
}
