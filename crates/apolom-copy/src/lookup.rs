//! Where the files that a model refers to are looked for, and how many of them are opened.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use apolom_diag::Result;
use apolom_formats::{Assembly, Detail, Document, FolderContents, SearchPath, Shelf};
use apolom_instrument::{Mapping, needs};
use apolom_report::HashedFile;

use crate::manifest;

/// The places besides the model's own folder.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lookup {
    /// Each counts with all the folders below it.
    pub path: Vec<PathBuf>,
    /// If this is not set, the MATLAB Project that the model lies in counts.
    pub matlab_project: Option<PathBuf>,
    /// A folder that is left out of `path`.
    pub build: Option<PathBuf>,
}

impl Lookup {
    pub fn below(path: Vec<PathBuf>) -> Self {
        Self { path, ..Self::default() }
    }

    /// Every file in the folders of `path`, apart from hidden and generated ones.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for root in &self.path {
            files.extend(FolderContents::below(root, self.build.as_deref())?.files);
        }
        Ok(files)
    }

    fn search_from(&self, model: &Path) -> Result<SearchPath> {
        Ok(SearchPath::new(model, self.matlab_project.clone(), self.files()?))
    }

    /// Whether a model would find a file for any of these names.
    pub fn finds_any(&self, model: &Path, names: &BTreeSet<String>) -> Result<bool> {
        let search = self.search_from(model)?;
        Ok(names.iter().any(|name| search.has(name)))
    }

    /// Reads the model's own file alone.
    pub fn open_top(&self, model: &Path, detail: Detail) -> Result<Assembly> {
        Ok(Assembly::new(Document::open(model, detail)?, Shelf::new(self.search_from(model)?)))
    }

    /// Reads a model with all that it reaches. A copy finds the files that it has not copied where its original did.
    pub fn open(&self, model: &Path, detail: Detail) -> Result<Assembly> {
        self.open_in_place_of(model, model, detail)
    }

    /// Like [`Self::open`], for a version of the file at `place` that lies elsewhere.
    pub fn open_in_place_of(&self, place: &Path, model: &Path, detail: Detail) -> Result<Assembly> {
        Assembly::whole(Document::open(model, detail)?, self.shelf_for(None, place)?)
    }

    /// Reads a model and a copy of it, which share the files that both refer to.
    pub fn open_with_copy(&self, original: &Path, copy: &Path, detail: Detail) -> Result<(Assembly, Assembly)> {
        let (first, second) = rayon::join(|| Document::open(original, detail), || Document::open(copy, detail));
        let shelf = self.shelf_for(Some(original), copy)?;
        Ok((Assembly::whole(first?, shelf.clone())?, Assembly::whole(second?, shelf)?))
    }

    /// If `model` has a manifest, its references are looked for from its original, and last where the manifest says.
    fn shelf_for(&self, original: Option<&Path>, model: &Path) -> Result<Arc<Shelf>> {
        let manifest = manifest::read_beside(model).ok().flatten();
        let beside = |file: &HashedFile| model.with_file_name(&file.path);
        let listed = manifest.as_ref().map(|manifest| beside(&manifest.model)).filter(|listed| listed.is_file());
        let search = self.search_from(original.or(listed.as_deref()).unwrap_or(model))?;
        Ok(Shelf::new(search.or_among(manifest.iter().flat_map(|manifest| &manifest.references).map(beside))))
    }
}

/// Opens the references and dictionaries that bear on the signals of a mapping, and no others.
pub fn open_for_mapping(model: &mut Assembly, mapping: &Mapping) -> Result<()> {
    while model.has_unopened() {
        let needed = needs(model.tree(), mapping);
        // Types come last, since only they add no blocks, and the next files may name further dictionaries.
        if !model.open_references(&needed.references)? {
            if needed.dictionaries {
                model.open_dictionaries();
            }
            break;
        }
    }
    Ok(())
}
