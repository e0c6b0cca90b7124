//! A model in which changes are followed, with all that it reaches, before and after them.

use std::path::{Path, PathBuf};

use apolom_diag::Result;
use apolom_formats::{Assembly, Detail, DictionaryFile};
use apolom_instrument::strip_edits;
use apolom_model::{ApolomTree, BlockId};
use apolom_sim::{Preparation, Subject, Variables};

use super::versions::{Version, Versions};
use super::{Request, existing};
use crate::engine::Lookup;
use crate::store::paths::resolved;

pub struct TopModel {
    pub name: String,
    pub models: Versions<Option<Assembly>>,
    /// The scripts and data files that the new version names, directly or through such a script.
    pub named_files: Vec<PathBuf>,
    /// Each whole tree without its dumpers, unless that is the model's own.
    stripped: Versions<Option<ApolomTree>>,
    /// It was named as the user of the dictionaries that are compared, whichever files it finds itself.
    uses_any_dictionary: bool,
}

impl TopModel {
    pub fn new(name: String, models: Versions<Option<Assembly>>, lookup: &Lookup) -> Result<Self> {
        let strip = |model: &Option<Assembly>| {
            let Some(tree) = model.as_ref().map(Assembly::tree) else { return Ok(Some(ApolomTree::new(""))) };
            let edits = strip_edits(tree);
            if edits.list().is_empty() { Ok(None) } else { tree.with_edits(&edits).map(Some) }
        };
        let stripped = Versions { old: strip(&models.old)?, new: strip(&models.new)? };
        let named_files = models.new.as_ref().map_or(Ok(Vec::new()), |model| files_named_by(model, lookup))?;
        Ok(Self { name, models, named_files, stripped, uses_any_dictionary: false })
    }

    /// The two models that are compared.
    pub fn of_versions(request: &Request) -> Result<Self> {
        let open = |path: &Path| {
            let place = request.place.as_deref().unwrap_or(path);
            existing(path).map(|path| request.lookup.open_in_place_of(place, path, Detail::Everything)).transpose()
        };
        let (old, new) = rayon::join(|| open(&request.old), || open(&request.new));
        Self::new(request.new.display().to_string(), Versions { old: old?, new: new? }, &request.lookup)
    }

    pub fn for_dictionaries(path: &Path, lookup: &Lookup) -> Result<Self> {
        let models = Versions { old: None, new: Some(lookup.open(path, Detail::Everything)?) };
        Ok(Self { uses_any_dictionary: true, ..Self::new(path.display().to_string(), models, lookup)? })
    }

    pub fn design(&self, version: Version) -> &ApolomTree {
        self.stripped[version]
            .as_ref()
            .or(self.models[version].as_ref().map(Assembly::tree))
            .expect("a side has one of the two")
    }

    pub fn problems(&self) -> Vec<String> {
        self.models.new.as_ref().map(Assembly::problems).unwrap_or_default()
    }

    /// The model's own name for a file, if it reaches that file.
    pub fn name_for(&self, version: Version, file: &Path) -> Option<PathBuf> {
        let model = self.models[version].as_ref()?;
        let file = resolved(file);
        model.paths().into_iter().chain([model.file_name().into()]).find(|path| resolved(path) == file)
    }

    /// Each pair of different files that the two versions find under one name.
    pub fn files_found_apart(&self) -> Vec<Versions<PathBuf>> {
        let Versions { old: Some(old), new: Some(new) } = &self.models else { return Vec::new() };
        let old_paths = old.paths();
        let pair = |new: PathBuf| {
            let old = old_paths.iter().find(|old| old.file_stem() == new.file_stem() && is_same_kind(old, &new))?;
            (resolved(old) != resolved(&new)).then(|| Versions { old: old.clone(), new })
        };
        new.paths().into_iter().filter_map(pair).collect()
    }

    pub fn uses_dictionary(&self, file: &Path) -> bool {
        self.uses_any_dictionary || self.name_for(Version::New, file).is_some()
    }

    /// Each use of a block of the file that [`Self::name_for`] has named.
    pub fn uses_of(&self, version: Version, file: Option<&Path>, block: BlockId) -> Vec<BlockId> {
        let Some((model, file)) = self.models[version].as_ref().zip(file) else { return Vec::new() };
        model.uses_of(|path| path == file, block)
    }
}

fn is_same_kind(left: &Path, right: &Path) -> bool {
    DictionaryFile::is_named_like_one(left) == DictionaryFile::is_named_like_one(right)
}

/// The scripts and data files that a Simulink model names, beside it or on the path.
fn files_named_by(model: &Assembly, lookup: &Lookup) -> Result<Vec<PathBuf>> {
    let home = crate::store::paths::folder_of(Path::new(model.file_name()));
    let preparation = &Preparation::default().with_path(&lookup.path, lookup.build.as_deref())?;
    Ok(apolom_sim::files_named_by(&Subject { tree: model.tree(), home, preparation, variables: &Variables::default() }))
}
