//! A model file that a simulator can be given, with what is known of where it came from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use apolom_diag::Result;
use apolom_formats::{Detail, Document};
use apolom_report::instrument::TappedSignal;
use apolom_sim::Backend;

use super::instrumented::Instrumented;
use super::launch::Launch;
use super::original::Original;
use crate::store::digests::FileVersion;
use crate::store::manifest;
use crate::store::outputs::write_if_changed;
use crate::store::paths::folder_of;

pub struct RunnableModel {
    pub version: FileVersion,
    /// The model, read in every detail, since code can hide in masks and charts.
    pub document: Document,
    pub backend: Arc<dyn Backend>,
    /// The original and the mapping that the model was made from, as far as they are known.
    pub sources: Vec<FileVersion>,
    /// The folder with the files that the model reads.
    pub home: PathBuf,
    pub signals: Vec<TappedSignal>,
    pub warnings: Vec<String>,
}

impl RunnableModel {
    /// Any model that the user names, instrumented or not. `document` is that file, read in every detail.
    pub fn from_file(path: &Path, document: Document, launch: &Launch) -> Result<Self> {
        let mut sources = Vec::new();
        let mut listed = Vec::new();
        if let Some(manifest) = manifest::read_beside(path)? {
            sources = manifest::current_sources(path, &manifest)?;
            listed = manifest.signals;
        }
        let home = folder_of(sources.first().map_or(path, |original| &original.path)).to_owned();
        Ok(Self {
            version: FileVersion::of_bytes(path, document.bytes()),
            backend: launch.backend_for(document.format()),
            sources,
            home,
            signals: manifest::logged_signals(document.tree(), &listed),
            warnings: manifest::misnamed_logs(document.tree(), &listed),
            document,
        })
    }

    /// A copy that has just been made and stored. No file is read.
    pub fn from_copy(copy: Instrumented, original: &Original, launch: &Launch) -> Result<Self> {
        let Instrumented { path, bytes, manifest, .. } = copy;
        let folder = folder_of(&path);
        let model = FileVersion { stamp: original.version.stamp, ..FileVersion::from_listing(folder, &manifest.model) };
        let mapping = FileVersion::from_listing(folder, &manifest.mapping);
        let document = Document::parse(&path.display().to_string(), bytes, Detail::Everything)?;
        Ok(Self {
            version: FileVersion { path: path.clone(), sha256: manifest.copy.sha256, stamp: None },
            backend: launch.backend_for(document.format()),
            home: folder_of(&model.path).to_owned(),
            sources: vec![model, mapping],
            signals: manifest::logged_signals(document.tree(), &manifest.signals),
            warnings: Vec::new(),
            document,
        })
    }

    /// Stores an edited form of this model in another folder, under the same name. It logs the same signals.
    pub fn store_variant(&self, folder: &Path, bytes: Vec<u8>) -> Result<Self> {
        let path = self.path_in(folder);
        write_if_changed(&path, &bytes)?;
        let document = Document::parse(&path.display().to_string(), bytes, Detail::Everything)?;
        Ok(Self {
            version: FileVersion::of_bytes(&path, document.bytes()),
            backend: self.backend.clone(),
            sources: self.sources.clone(),
            home: self.home.clone(),
            signals: manifest::logged_signals(document.tree(), &self.signals),
            warnings: Vec::new(),
            document,
        })
    }

    /// The path of a variant in `folder`. It keeps the file's name, since that is the model's name to Simulink.
    pub fn path_in(&self, folder: &Path) -> PathBuf {
        folder.join(self.version.path.file_name().unwrap_or_default())
    }
}
