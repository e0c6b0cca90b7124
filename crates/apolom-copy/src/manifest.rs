//! The manifest beside an instrumented copy: what the copy was made from, and which signal each log holds.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};
use apolom_formats::{InnerCopy, digest};
use apolom_instrument::{Caution, Tap};
use apolom_model::{ApolomTree, BlockId, Dumper, LogFormat, Port, Text};
use apolom_report::HashedFile;
use apolom_report::instrument::{Enumerations, ListedCopy, Manifest, TappedSignal};

use crate::digests::FileVersion;
use crate::json;
use crate::paths::{folder_of, relative_to};

pub const SUFFIX: &str = ".manifest.json";

/// The path of a copy's manifest. The copy's extension stays in the name, so that `a.slx` and `a.mdl` can share a
/// folder.
pub fn path_beside(copy: &Path) -> PathBuf {
    let mut path = copy.as_os_str().to_owned();
    path.push(SUFFIX);
    path.into()
}

pub fn read(path: &Path) -> Result<Manifest> {
    json::read(path, "a manifest", "run `instrument` again")
}

/// The manifest of a copy, or `None` if there is no such file.
pub fn read_beside(copy: &Path) -> Result<Option<Manifest>> {
    let path = path_beside(copy);
    if path.exists() { read(&path).map(Some) } else { Ok(None) }
}

/// The entry for an inner copy in a manifest that lies in `folder`.
pub fn list_copy(tree: &ApolomTree, copy: &InnerCopy, folder: &Path) -> ListedCopy {
    ListedCopy {
        file: HashedFile { path: copy.file_name.clone(), sha256: digest(&copy.bytes) },
        source: relative_to(folder, &copy.source),
        block: tree.path(copy.holder),
    }
}

pub fn describe_all(tree: &ApolomTree, taps: &[Tap], inner_copies: &[InnerCopy]) -> Vec<TappedSignal> {
    // Where a link leads to another link, the later copy has the blocks.
    let by_holder: HashMap<_, _> = inner_copies.iter().map(|copy| (copy.holder, &copy.file_name)).collect();
    let file_of = |tap: &Tap| by_holder.get(&tree.instance_around(tree.system_of(tap.source.block))).copied().cloned();
    taps.iter().map(|tap| TappedSignal { file: file_of(tap), ..describe(tree, tap) }).collect()
}

pub fn enumerations_of(tap: &Tap) -> Enumerations {
    let numbers =
        |enumerals: &[(Text, i64)]| enumerals.iter().map(|(name, number)| (name.to_string(), *number)).collect();
    tap.enumerations.iter().map(|entry| (entry.name.to_string(), numbers(&entry.enumerals))).collect()
}

/// The output's number, or 0 for a state.
pub fn port_number(tree: &ApolomTree, source: Port) -> u32 {
    if tree.state_at(source).is_some() { 0 } else { source.index }
}

/// What a signal is called if no manifest lists its dumper.
pub fn name_without_manifest(dumper: &Dumper) -> &str {
    let unprefixed = dumper.variable.strip_prefix("apolom_").filter(|_| dumper.format.is_marked());
    unprefixed.unwrap_or(&dumper.variable)
}

fn describe(tree: &ApolomTree, tap: &Tap) -> TappedSignal {
    let block = &tree[tap.source.block];
    let declared_shape = block.traits.shapes.iter().find(|(port, _)| *port == tap.source.index);
    let shape = declared_shape.map(|&(_, shape)| shape).unwrap_or_default();
    let format = match tap.dumper.format {
        LogFormat::Array => "array",
        LogFormat::Timeseries => "timeseries",
        LogFormat::Mark | LogFormat::MarkedCopy => "logsout",
    };
    TappedSignal {
        name: tap.name.clone(),
        block: tree.path(tap.source.block),
        port: port_number(tree, tap.source),
        state: tree.state_at(tap.source).map(|state| state.path.to_string()),
        id: block.id.as_deref().map(String::from),
        log: tap.dumper.file.to_string(),
        variable: tap.dumper.variable.to_string(),
        format: format.into(),
        file: None,
        enumerations: enumerations_of(tap),
        conditional: tap.cautions.iter().any(|caution| caution.is_conditional()),
        continuous: tap.cautions.contains(&Caution::Continuous),
        shape: shape.matrix.map(Into::into),
        complex: shape.is_complex,
        notes: tap.cautions.iter().map(|caution| caution.explain(tree)).collect(),
    }
}

/// The files that a copy was made from, where they are still there. Refuses a copy that is out of date.
pub fn current_sources(copy: &Path, manifest: &Manifest) -> Result<Vec<FileVersion>> {
    let mut sources = Vec::new();
    for listed in [&manifest.model, &manifest.mapping].into_iter().chain(&manifest.references) {
        let Ok(source) = FileVersion::read(&folder_of(copy).join(&listed.path)) else { continue };
        if source.sha256 != listed.sha256 {
            let message = format!("the copy is out of date: {} has changed since it was made", source.path.display());
            return Diagnostic::error(message).in_file(copy.display()).help("run `instrument` again").into();
        }
        sources.push(source);
    }
    Ok(sources)
}

/// What a copy logs. A dumper that is not `listed`, as in a copy with no manifest, gives a signal named after its
/// variable.
pub fn logged_signals(tree: &ApolomTree, listed: &[TappedSignal]) -> Vec<TappedSignal> {
    let mut by_log = by_log(listed);
    let mut signals = Vec::new();
    for (block, dumper) in dumpers(tree) {
        let Some(source) = tree.source(block.input(1)) else { continue };
        signals.push(match by_log.remove(dumper.file.as_str()) {
            Some(signal) => signal.clone(),
            None => {
                let name = name_without_manifest(dumper).into();
                describe(
                    tree,
                    &Tap { name, source, dumper: dumper.clone(), cautions: Vec::new(), enumerations: Vec::new() },
                )
            }
        });
    }
    signals
}

/// The dumpers whose logs would be read under the name of another signal than they tap.
pub fn misnamed_logs(tree: &ApolomTree, listed: &[TappedSignal]) -> Vec<String> {
    let by_log = by_log(listed);
    let files: HashSet<_> = dumpers(tree).map(|(_, dumper)| dumper.file.as_str()).collect();
    let mut problems = Vec::new();
    for (block, dumper) in dumpers(tree) {
        let Some(source) = tree.source(block.input(1)) else { continue };
        let file = dumper.file.as_str();
        let usual_file = format!("{}.mat", tree[block].name);
        let cause = match by_log.get(file) {
            Some(signal) if !is_at(signal, tree, source) => {
                let TappedSignal { name, port, block, .. } = signal;
                format!("which the manifest gives to `{name}`, from port {port} of `{block}`")
            }
            Some(signal) if signal.variable != dumper.variable => {
                format!("but not as `{}`, which the manifest says", signal.variable)
            }
            None if usual_file != file && files.contains(usual_file.as_str()) => {
                format!("while another dumper writes {usual_file}")
            }
            _ => continue,
        };
        problems.push(format!("`{}` writes {file}, {cause}", tree.path(block)));
    }
    problems
}

pub fn dumpers(tree: &ApolomTree) -> impl Iterator<Item = (BlockId, &Dumper)> {
    tree.blocks_in_order().into_iter().filter_map(|block| Some((block, tree[block].dumper()?)))
}

fn by_log(signals: &[TappedSignal]) -> HashMap<&str, &TappedSignal> {
    signals.iter().map(|signal| (signal.log.as_str(), signal)).collect()
}

/// Whether `source` is the port that the manifest lists. Either the block's id or its path must match, since it may
/// have been renamed, or have got another id when the copy was saved.
fn is_at(signal: &TappedSignal, tree: &ApolomTree, source: Port) -> bool {
    let has_same_id = signal.id.is_some() && signal.id.as_deref() == tree[source.block].id.as_deref();
    let is_same_state = signal.state.as_deref() == tree.state_at(source).map(|state| state.path.as_str());
    signal.port == port_number(tree, source)
        && is_same_state
        && (has_same_id || signal.block == tree.path(source.block))
}
