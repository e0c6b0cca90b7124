//! The changes to one file, each with what is needed to follow it into the models that use the file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use apolom_diag::Result;
use apolom_formats::{DictionaryFile, Document, Format};
use apolom_model::{Change, Diff, diff};
use apolom_report::diff::{ChangeKind, ChangedSystem, DiffReport, ModelChange};

use super::entries::ChangedEntry;
use super::side::Side;
use super::versions::Versions;
use super::{Request, describe, drawings, existing};
use crate::store::digests::digest_of;

#[derive(Default)]
pub struct FileDiff {
    pub paths: Versions<PathBuf>,
    /// What the report calls the file, where several are compared.
    pub name: Option<String>,
    /// The report on this file alone.
    pub report: DiffReport,
    /// One for each of the report's changes.
    pub causes: Vec<Cause>,
    /// The two versions are diagrams that different releases saved.
    has_other_release: bool,
    /// The names of the files that the new version of a diagram refers to.
    pub referenced_names: BTreeSet<String>,
}

pub enum Cause {
    /// A change to a diagram, with the ids that its blocks have in that file.
    Diagram(Change),
    Entry(ChangedEntry),
    /// The file is there on one side only, or is one that Apolom does not look into.
    WholeFile,
}

impl FileDiff {
    /// Compares two files of any kind, of which one may be missing. `None` if they have the same bytes.
    pub fn of_any(paths: Versions<&Path>, name: String, request: &Request) -> Result<Option<Self>> {
        let is_in_both = paths.old.exists() && paths.new.exists();
        if is_in_both && digest_of(paths.old)? == digest_of(paths.new)? {
            return Ok(None);
        }
        let compared = if is_in_both && Format::is_model_name(paths.new) {
            Self::of_models(paths, request)
        } else if is_in_both && DictionaryFile::is_named_like_one(paths.new) {
            Self::of_dictionaries(paths)
        } else {
            Ok(Self::of_whole_file(paths))
        };
        // A file that cannot be read has changed all the same, and must not hide the others.
        let file = compared.unwrap_or_else(|error| {
            let mut file = Self::of_whole_file(paths);
            file.report.warnings.push(error.diagnostics()[0].message.clone());
            file
        });
        Ok(Some(Self { name: Some(name), ..file }))
    }

    pub fn of_models(paths: Versions<&Path>, request: &Request) -> Result<Self> {
        let (old, new) = rayon::join(|| Side::open(paths.old), || Side::open(paths.new));
        let (old, new) = (old?, new?);
        let sides = Versions { old: &old, new: &new };
        let trees = sides.map(Side::design);
        let difference = diff(trees.old, trees.new);
        let (shown, ignored): (Vec<_>, Vec<_>) =
            notable_changes(&difference, sides).into_iter().partition(|change| request.shows(change.weight()));
        let report = DiffReport {
            changes: shown.iter().map(|change| describe::change(change, trees)).collect(),
            dumpers: old.added.changes_to(&new.added),
            ignored: ignored.len(),
            drawings: if request.draws { drawings::drawings(&shown, sides, &difference) } else { Vec::new() },
            warnings: trees.new.warnings.clone(),
            ..DiffReport::default()
        };
        let causes = shown.into_iter().map(|change| Cause::Diagram(change.clone())).collect();
        let has_other_release = trees.old.release != trees.new.release;
        let referenced_names = new.document.as_ref().map(Document::referenced_names).unwrap_or_default();
        apolom_formats::free_in_background((old, new));
        Ok(Self { paths: paths.map(Path::to_owned), name: None, report, causes, has_other_release, referenced_names })
    }

    pub fn of_dictionaries(paths: Versions<&Path>) -> Result<Self> {
        let open = |path| existing(path).map_or(Ok(DictionaryFile::default()), DictionaryFile::open);
        let (old, new) = rayon::join(|| open(paths.old), || open(paths.new));
        let (old, new) = (old?, new?);
        let mut file = Self { paths: paths.map(Path::to_owned), ..Self::default() };
        if !old.has_same_form(&new) {
            let warning = "the JSON form of a dictionary leaves defaults out, so some properties cannot be compared";
            file.report.warnings.push(warning.into());
        }
        let changes = old.changes_to(&new);
        file.causes = ChangedEntry::all(&changes, &new).into_iter().map(Cause::Entry).collect();
        for change in changes {
            let kind = match (&change.before, &change.after) {
                (None, _) => ChangeKind::Added,
                (_, None) => ChangeKind::Removed,
                (Some(_), Some(_)) => ChangeKind::Parameter,
            };
            file.report.changes.push(ModelChange {
                kind,
                path: change.entry,
                name: change.property,
                before: change.before,
                after: change.after,
                ..ModelChange::default()
            });
        }
        Ok(file)
    }

    fn of_whole_file(paths: Versions<&Path>) -> Self {
        let noun = || Some("file".to_owned());
        let change = match (paths.old.exists(), paths.new.exists()) {
            (false, _) => ModelChange { kind: ChangeKind::Added, after: noun(), ..ModelChange::default() },
            (true, false) => ModelChange { kind: ChangeKind::Removed, before: noun(), ..ModelChange::default() },
            (true, true) => {
                ModelChange { kind: ChangeKind::Opaque, name: Some("changed".into()), ..ModelChange::default() }
            }
        };
        let report = DiffReport { changes: vec![change], ..DiffReport::default() };
        Self { paths: paths.map(Path::to_owned), report, causes: vec![Cause::WholeFile], ..Self::default() }
    }

    pub fn move_into(&mut self, whole: &mut DiffReport) {
        let DiffReport { mut changes, dumpers, ignored, warnings, drawings, .. } = std::mem::take(&mut self.report);
        if self.has_other_release {
            describe::fold_settings_of_one_release(&mut changes);
        }
        changes.sort_by(|left, right| left.path.cmp(&right.path));
        let in_file = |change| ModelChange { file: self.name.clone(), ..change };
        let with_name = |text: String| self.name.as_ref().map_or(text.clone(), |name| format!("{name}: {text}"));
        whole.changes.extend(changes.into_iter().map(in_file));
        whole.dumpers.extend(dumpers.into_iter().map(in_file));
        whole.ignored += ignored;
        whole.warnings.extend(warnings.into_iter().map(with_name));
        whole
            .drawings
            .extend(drawings.into_iter().map(|system| ChangedSystem { path: with_name(system.path), ..system }));
    }
}

/// The changes that do not follow from another change.
fn notable_changes<'a>(difference: &'a Diff, sides: Versions<&Side>) -> Vec<&'a Change> {
    let trees = sides.map(Side::design);
    let mut changes: Vec<_> =
        difference.changes.iter().filter(|change| !describe::is_implied(change, trees, difference)).collect();
    // If the whole file was added or deleted, only its blocks and lines are listed, since its settings would bury them.
    if sides.old.document.is_none() || sides.new.document.is_none() {
        changes
            .retain(|change| !matches!(change, Change::Solver { .. } | Change::Opaque { .. } | Change::Param { .. }));
    }
    changes
}
