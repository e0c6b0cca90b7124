//! `diff` and `textconv`: what changed between two models, and one model as stable text.

pub(crate) mod describe;
mod drawings;
mod dumpers;
mod reach;
mod side;
mod text;
mod versions;

use std::path::PathBuf;

use apolom_diag::Result;
use apolom_formats::free_in_background;
use apolom_model::{Change, Diff, Weight, diff};
use apolom_report::diff::DiffReport;

use side::Side;
pub use text::to_text;
pub(crate) use versions::Versions;

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub old: PathBuf,
    pub new: PathBuf,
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
}

pub fn run(request: &Request) -> Result<DiffReport> {
    let (old, new) = rayon::join(|| Side::open(&request.old), || Side::open(&request.new));
    let old = old?;
    let new = new?;
    let sides = Versions { old: &old, new: &new };
    let trees = sides.map(Side::design);
    let difference = diff(trees.old, trees.new);
    let (shown, ignored): (Vec<_>, Vec<_>) =
        notable_changes(&difference, sides).into_iter().partition(|change| request.shows(change.weight()));

    let mut changes: Vec<_> = shown.iter().map(|change| describe::change(change, trees)).collect();
    if let Some(mapping) = &request.mapping {
        reach::annotate(&mut changes, &shown, sides, &difference, mapping, &request.specs)?;
    }
    if trees.old.release != trees.new.release {
        describe::fold_settings_of_one_release(&mut changes);
    }
    changes.sort_by(|left, right| left.path.cmp(&right.path));
    let report = DiffReport {
        old: request.old.display().to_string(),
        new: request.new.display().to_string(),
        changes,
        dumpers: old.added.changes_to(&new.added),
        ignored: ignored.len(),
        drawings: if request.draws { drawings::drawings(&shown, sides, &difference) } else { Vec::new() },
        warnings: trees.new.warnings.clone(),
        ..DiffReport::default()
    };
    free_in_background((old, new));
    Ok(report)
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
