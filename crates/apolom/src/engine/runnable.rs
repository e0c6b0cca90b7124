//! A model that a simulator can be given, with what is known of where it came from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use apolom_diag::{Diagnostic, Result};
use apolom_formats::{Assembly, Detail, Written, names_inner_copy};
use apolom_report::instrument::TappedSignal;
use apolom_sim::Backend;

use super::launch::Launch;
use crate::store::digests::FileVersion;
use crate::store::manifest;
use crate::store::outputs::write_if_changed;
use crate::store::paths::{folder_of, resolved};
use apolom_copy::Instrumented;
use apolom_copy::Original;

/// The files of a copy, which lie in one folder.
#[derive(Clone)]
pub struct ModelFiles {
    pub top: FileVersion,
    pub inner_copies: Vec<FileVersion>,
}

impl ModelFiles {
    /// Stores the files, with the top one at `path`.
    pub fn store(path: &Path, written: &Written) -> Result<Self> {
        let store =
            |path: &Path, bytes: &[u8]| write_if_changed(path, bytes).map(|()| FileVersion::of_bytes(path, bytes));
        let inner_copies = written.inner.iter().map(|inner| store(&inner.path_beside(path), &inner.bytes));
        Ok(Self { inner_copies: inner_copies.collect::<Result<_>>()?, top: store(path, &written.top)? })
    }

    pub fn iter(&self) -> impl Iterator<Item = &FileVersion> {
        [&self.top].into_iter().chain(&self.inner_copies)
    }
}

pub struct RunnableModel {
    pub files: ModelFiles,
    /// The model with all that it reaches, read in every detail, since code can hide in masks and charts.
    pub model: Assembly,
    pub backend: Arc<dyn Backend>,
    /// The user's files that the copy was made from, and does not refer to: the original and the mapping come first.
    pub sources: Vec<FileVersion>,
    /// The user's files that it refers to.
    pub referenced: Vec<FileVersion>,
    /// The folder with the files that the model reads.
    pub home: PathBuf,
    /// The digest of the copy, which its variants share.
    pub lineage: String,
    pub signals: Vec<TappedSignal>,
    pub warnings: Vec<String>,
}

impl RunnableModel {
    /// `sources` may have files that the model refers to.
    fn new(
        path: &Path,
        model: Assembly,
        backend: Arc<dyn Backend>,
        mut sources: Vec<FileVersion>,
        listed: &[TappedSignal],
    ) -> Self {
        let (inner_copies, referenced): (Vec<_>, Vec<_>) =
            model.files().into_iter().partition(|file| file.is_inner_copy);
        let [inner_copies, referenced] =
            [inner_copies, referenced].map(|files| Vec::from_iter(files.into_iter().map(FileVersion::from)));
        let referenced_paths: Vec<_> = referenced.iter().map(|file| resolved(&file.path)).collect();
        sources.retain(|source| !referenced_paths.contains(&resolved(&source.path)));
        let top = FileVersion::of_bytes(path, model.top().bytes());
        Self {
            lineage: top.sha256.clone(),
            files: ModelFiles { top, inner_copies },
            backend,
            home: folder_of(sources.first().map_or(path, |original| &original.path)).to_owned(),
            sources,
            referenced,
            signals: manifest::logged_signals(model.tree(), listed),
            warnings: Vec::new(),
            model,
        }
    }

    /// Any model that the user names, instrumented or not. `model` is that file with all that it reaches, read in
    /// every detail.
    pub fn from_file(path: &Path, model: Assembly, launch: &Launch) -> Result<Self> {
        refuse_lacking_inner_copy(&model)?;
        let mut sources = Vec::new();
        let mut listed = Vec::new();
        if let Some(manifest) = manifest::read_beside(path)? {
            sources = manifest::current_sources(path, &manifest)?;
            listed = manifest.signals;
        }
        let warnings = manifest::misnamed_logs(model.tree(), &listed);
        let backend = launch.backend_for(model.format());
        Ok(Self { warnings, ..Self::new(path, model, backend, sources, &listed) })
    }

    /// A copy that has just been made and stored. No file is read again.
    pub fn from_copy(copy: Instrumented, original: &Original, launch: &Launch) -> Result<Self> {
        let Instrumented { path, written, manifest, .. } = copy;
        let listed = [&manifest.model, &manifest.mapping].into_iter().chain(&manifest.references);
        let mut sources: Vec<_> = listed.map(|file| FileVersion::from_listing(folder_of(&path), file)).collect();
        sources[0].stamp = original.version.stamp;
        let model = original.model.read_copy(&path, written, Detail::Everything)?;
        let backend = launch.backend_for(model.format());
        Ok(Self::new(&path, model, backend, sources, &manifest.signals))
    }

    /// Stores an edited form of this model in another folder, under the same name. It logs the same signals.
    pub fn store_variant(&self, folder: &Path, written: Written) -> Result<Self> {
        let path = self.path_in(folder);
        ModelFiles::store(&path, &written)?;
        let model = self.model.read_copy(&path, written, Detail::Everything)?;
        // A file that only this model refers to has an inner copy in the variant.
        let sources = [&*self.sources, &self.referenced].concat();
        let variant = Self::new(&path, model, self.backend.clone(), sources, &self.signals);
        Ok(Self { home: self.home.clone(), lineage: self.lineage.clone(), ..variant })
    }

    /// The path of a variant in `folder`. It keeps the file's name, since that is the model's name to Simulink.
    pub fn path_in(&self, folder: &Path) -> PathBuf {
        folder.join(self.files.top.path.file_name().unwrap_or_default())
    }
}

/// Without one of its inner copies, a copy would seem to have fewer dumpers than it has.
pub fn refuse_lacking_inner_copy(copy: &Assembly) -> Result<()> {
    match copy.failures().find(|(reference, _)| names_inner_copy(&reference.name)) {
        Some((reference, cause)) => {
            let block = copy.tree().path(reference.block);
            Diagnostic::error(format!("`{block}` refers to `{}`, but {cause}", reference.name))
                .in_file(copy.file_name())
                .into()
        }
        None => Ok(()),
    }
}
