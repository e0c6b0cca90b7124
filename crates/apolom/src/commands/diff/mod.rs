//! `diff` and `textconv`: what changed between two models, dictionaries or folders, and one model as stable text.

pub(crate) mod describe;
mod drawings;
mod dumpers;
mod entries;
mod file_diff;
mod folders;
mod reach;
mod side;
mod text;
mod top_model;
mod touches;
mod unseen;
mod versions;

use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};
use apolom_formats::{DictionaryFile, free_in_background};
use apolom_instrument::Mapping;
use apolom_model::Weight;
use apolom_report::diff::DiffReport;

use crate::engine::Lookup;
use crate::store::paths::{folder_of, resolved};
use file_diff::FileDiff;
use side::is_no_file;
pub use text::to_text;
use top_model::TopModel;
pub(crate) use versions::Versions;

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub old: PathBuf,
    pub new: PathBuf,
    /// Where the two versions of a model belong, if they are temporary files.
    pub place: Option<PathBuf>,
    /// The model in which to follow the changes of a dictionary or a folder. For folders, it is a path in them.
    pub model: Option<PathBuf>,
    pub lookup: Lookup,
    pub shows_layout: bool,
    pub shows_stamps: bool,
    pub draws: bool,
    pub mapping: Option<PathBuf>,
    pub specs: Vec<PathBuf>,
}

impl Request {
    fn shows(&self, weight: Weight) -> bool {
        match weight {
            Weight::Design => true,
            Weight::Layout => self.shows_layout,
            Weight::Stamp => self.shows_stamps,
        }
    }

    fn paths(&self) -> Versions<&Path> {
        Versions { old: &self.old, new: &self.new }
    }
}

pub fn run(request: &Request) -> Result<DiffReport> {
    let mapping = request.mapping.as_deref().map(Mapping::read).transpose()?;
    let (mut files, models) = match (request.old.is_dir(), request.new.is_dir()) {
        (true, true) => folders::compare(request)?,
        (false, false) => compare_files(request)?,
        _ => return Diagnostic::error("`diff` takes two files or two folders").help("name two of a kind").into(),
    };
    let mut report = DiffReport {
        old: request.old.display().to_string(),
        new: request.new.display().to_string(),
        hashes: [&request.old, &request.new]
            .map(|file| request.draws.then(|| crate::store::digests::digest_of(file).ok()).flatten()),
        ..DiffReport::default()
    };
    reach::annotate(&mut files, &models, mapping.as_ref(), &request.specs)?;
    for file in &mut files {
        file.move_into(&mut report);
    }
    report.warnings.extend(models.iter().flat_map(TopModel::problems));
    free_in_background((files, models));
    Ok(report)
}

/// Compares two models or two dictionaries, and opens the model in which to follow the changes, if that is asked for.
fn compare_files(request: &Request) -> Result<(Vec<FileDiff>, Vec<TopModel>)> {
    let paths = request.paths();
    let named = [Some(paths.old), Some(paths.new), request.place.as_deref()];
    let is_dictionary = named.into_iter().flatten().any(DictionaryFile::is_named_like_one);
    match (&request.model, is_dictionary) {
        (Some(_), false) => {
            Diagnostic::error("--model goes with two folders or two dictionaries").help("leave it out").into()
        }
        (None, true) if request.mapping.is_some() => Diagnostic::error("a mapping needs a model")
            .help("name the one that uses the dictionary with --model")
            .into(),
        (model, true) => {
            let model = model.as_ref().map(|model| TopModel::for_dictionaries(model, &request.lookup)).transpose()?;
            Ok((vec![FileDiff::of_dictionaries(paths)?], Vec::from_iter(model)))
        }
        (None, false) => compare_models(request),
    }
}

/// Two models in different folders may each find a file of their own for one reference. Those are compared too.
fn compare_models(request: &Request) -> Result<(Vec<FileDiff>, Vec<TopModel>)> {
    let mut files = vec![FileDiff::of_models(request.paths(), request)?];
    let lie_apart = request.place.is_none() && resolved(folder_of(&request.old)) != resolved(folder_of(&request.new));
    let may_find_apart = lie_apart && request.lookup.finds_any(&request.new, &files[0].referenced_names)?;
    if request.mapping.is_none() && !may_find_apart {
        return Ok((files, Vec::new()));
    }
    let model = TopModel::of_versions(request)?;
    for Versions { old, new } in model.files_found_apart() {
        files.extend(FileDiff::of_any(Versions { old: &old, new: &new }, new.display().to_string(), request)?);
    }
    Ok((files, vec![model]))
}

fn existing(path: &Path) -> Option<&Path> {
    Some(path).filter(|path| !is_no_file(path))
}
