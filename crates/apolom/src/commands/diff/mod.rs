//! `diff` and `textconv`: what changed between two models, and one model as stable text.

pub(crate) mod describe;
mod drawings;
mod reach;
mod text;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use apolom_diag::Result;
use apolom_formats::{Detail, Document, free_in_background};
use apolom_instrument::{added_blocks, stripping};
use apolom_model::{ApolomTree, BlockId, Change, Role, Weight, diff};
use apolom_report::diff::{ChangeKind, DiffReport, ModelChange};

pub use text::to_text;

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

/// A model with what Apolom added set apart.
pub(crate) struct Side {
    /// None for git's stand-in for a file that is not there.
    document: Option<Document>,
    /// Where it differs from the document's tree.
    stripped: Option<ApolomTree>,
    /// By log file: the block's path, and what it does.
    dumpers: BTreeMap<String, (String, String)>,
}

impl Side {
    pub fn open(path: &Path) -> Result<Self> {
        if ["/dev/null", "nul"].iter().any(|name| path.as_os_str().eq_ignore_ascii_case(name)) {
            return Ok(Self { document: None, stripped: Some(ApolomTree::new("")), dumpers: BTreeMap::new() });
        }
        let document = Document::open(path, Detail::Everything)?;
        let (tree, edits) = (document.tree(), stripping(document.tree()));
        let stripped = (!edits.list().is_empty()).then(|| tree.with_edits(&edits)).transpose()?;
        let dumpers = added_blocks(tree).map(|block| describe_dumper(tree, block)).collect();
        Ok(Self { document: Some(document), stripped, dumpers })
    }

    pub fn design(&self) -> &ApolomTree {
        self.stripped.as_ref().or(self.document.as_ref().map(Document::tree)).expect("a side has one of the two")
    }
}

fn describe_dumper(tree: &ApolomTree, block: BlockId) -> (String, (String, String)) {
    let (key, what) = match &tree[block].role {
        Role::Dumper(dumper) => {
            let source = tree.source(block.input(1)).map_or("nothing".into(), |source| tree.describe(source));
            let is_odd = |&(name, value): &(&str, &str)| {
                matches!(name, "Decimation" | "SampleTime" | "Commented") && !matches!(value, "1" | "-1" | "off")
            };
            let settings =
                tree.children(block).iter().chain([&block]).flat_map(|&part| tree[part].params.iter()).filter(is_odd);
            let settings: String = settings.map(|(name, value)| format!(", {name} {value}")).collect();
            (dumper.file.to_string(), format!("`{}` as {:?} from {source}{settings}", dumper.variable, dumper.format))
        }
        _ => (String::new(), format!("a sampling clock of period {}", tree.param(block, "period").unwrap_or_default())),
    };
    (key, (tree.path(block), what))
}

fn changed_dumpers(old: &Side, new: &Side) -> Vec<ModelChange> {
    let keys: std::collections::BTreeSet<_> = old.dumpers.keys().chain(new.dumpers.keys()).collect();
    let change = |key| {
        let [before, after] = [old, new].map(|side| side.dumpers.get(key));
        let kind = match (before, after) {
            (None, _) => ChangeKind::Added,
            (_, None) => ChangeKind::Removed,
            (Some(before), Some(after)) => (before.1 != after.1).then_some(ChangeKind::Parameter)?,
        };
        let path = after.or(before)?.0.clone();
        Some(ModelChange {
            kind,
            path,
            before: before.map(|own| own.1.clone()),
            after: after.map(|own| own.1.clone()),
            ..<_>::default()
        })
    };
    keys.into_iter().filter_map(change).collect()
}

pub fn run(request: &Request) -> Result<DiffReport> {
    let (old, new) = rayon::join(|| Side::open(&request.old), || Side::open(&request.new));
    let (old, new) = (old?, new?);
    let trees = [old.design(), new.design()];
    let difference = diff(trees[0], trees[1]);
    let is_asked_for = |change: &&Change| match change.weight() {
        Weight::Design => true,
        Weight::Layout => request.shows_layout,
        Weight::Stamp => request.shows_stamps,
    };
    // The settings of a file that has come or gone would bury its blocks.
    let is_whole_file = old.document.is_none() || new.document.is_none();
    let is_news = |change: &&Change| {
        let is_setting = matches!(change, Change::Solver { .. } | Change::Opaque { .. } | Change::Param { .. });
        !(describe::is_implied(change, trees, &difference) || is_whole_file && is_setting)
    };
    let (shown, ignored): (Vec<_>, Vec<_>) = difference.changes.iter().filter(is_news).partition(is_asked_for);
    let mut changes: Vec<_> = shown.iter().map(|change| describe::change(change, trees)).collect();
    if let Some(mapping) = &request.mapping {
        reach::annotate(&mut changes, &shown, [&old, &new], &difference, mapping, &request.specs)?;
    }
    if trees[0].release != trees[1].release {
        describe::fold_settings_of_one_release(&mut changes);
    }
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    let report = DiffReport {
        old: request.old.display().to_string(),
        new: request.new.display().to_string(),
        changes,
        dumpers: changed_dumpers(&old, &new),
        ignored: ignored.len(),
        drawings: if request.draws { drawings::drawings(&shown, [&old, &new], &difference) } else { Vec::new() },
        warnings: trees[1].warnings.clone(),
        ..DiffReport::default()
    };
    free_in_background((old, new));
    Ok(report)
}
