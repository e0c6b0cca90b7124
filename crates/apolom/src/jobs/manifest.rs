//! The manifest on disk.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};
use apolom_instrument::Tap;
use apolom_model::{ApolomTree, Port};
use apolom_report::SchemaVersion;
use apolom_report::instrument::{Manifest, TappedSignal};
use serde::de::DeserializeOwned;

use super::files::{digest_of, folder_of};
use super::instrument::describe;

pub const SUFFIX: &str = ".manifest.json";

/// The extension stays in the name, so that `a.slx` and `a.mdl` can share a folder.
pub fn path_beside(copy: &Path) -> PathBuf {
    let mut path = copy.as_os_str().to_owned();
    path.push(SUFFIX);
    path.into()
}

pub fn read(path: &Path) -> Result<Manifest> {
    read_stored(path, "a manifest", "run `instrument` again")
}

/// A JSON document that Apolom wrote.
pub(crate) fn read_stored<T: DeserializeOwned>(path: &Path, what: &str, cure: &str) -> Result<T> {
    #[derive(serde::Deserialize)]
    struct Header {
        schema: SchemaVersion,
    }
    let bytes = std::fs::read(path).map_err(|error| Diagnostic::io("read", path, &error))?;
    let unreadable =
        |error| Diagnostic::error(format!("this is not {what}: {error}")).in_file(path.display()).help(cure);
    let Header { schema } = serde_json::from_slice(&bytes).map_err(unreadable)?;
    if schema != SchemaVersion::default() {
        let message = format!("this is {what} of schema {}, from a later release", schema.0);
        return Diagnostic::error(message).in_file(path.display()).help("upgrade Apolom").into();
    }
    Ok(serde_json::from_slice(&bytes).map_err(unreadable)?)
}

/// The dumpers whose logs would be read under the name of another signal than they tap.
pub(crate) fn misnamed_logs(copy: &Path, tree: &ApolomTree) -> Result<Vec<String>> {
    let path = path_beside(copy);
    let listed = if path.exists() { read(&path)?.signals } else { Vec::new() };
    let by_log: HashMap<_, _> = listed.iter().map(|signal| (signal.log.as_str(), signal)).collect();
    let dumpers = || tree.dumpers().filter_map(|block| Some((block, tree[block].dumper()?)));
    let files: HashSet<_> = dumpers().map(|(_, dumper)| dumper.file.as_str()).collect();
    let mut problems = Vec::new();
    for (block, dumper) in dumpers() {
        let Some(source) = tree.source(block.input(1)) else { continue };
        let file = dumper.file.as_str();
        let named_after = format!("{}.mat", tree[block].name);
        let cause = match by_log.get(file) {
            Some(signal) if !is_at(signal, tree, source) => {
                format!(
                    "which the manifest gives to `{}`, from port {} of `{}`",
                    signal.name, signal.port, signal.block
                )
            }
            Some(signal) if signal.variable != dumper.variable => {
                format!("but not as `{}`, which the manifest says", signal.variable)
            }
            None if named_after != file && files.contains(named_after.as_str()) => {
                format!("while another dumper writes {named_after}")
            }
            _ => continue,
        };
        problems.push(format!("`{}` writes {file}, {cause}", tree.path(block)));
    }
    Ok(problems)
}

/// A block may have been renamed since, or have got another id when the copy was saved.
fn is_at(signal: &TappedSignal, tree: &ApolomTree, source: Port) -> bool {
    let has_id = signal.id.is_some() && signal.id.as_deref() == tree[source.block].id.as_deref();
    signal.port == source.index && (has_id || signal.block == tree.path(source.block))
}

/// The model and mapping that a copy was made from, where they are still there, and its signals.
/// A copy that has no manifest, or was saved again since, speaks through its dumpers.
pub(crate) fn vouch_for(copy: &Path, tree: &ApolomTree) -> Result<(Vec<PathBuf>, Vec<TappedSignal>)> {
    let path = path_beside(copy);
    let manifest = path.exists().then(|| read(&path)).transpose()?;
    let mut sources = Vec::new();
    for source in manifest.iter().flat_map(|manifest| [&manifest.model, &manifest.mapping]) {
        let file = folder_of(copy).join(&source.path);
        match digest_of(&file) {
            Ok(now) if now != source.sha256 => {
                return Diagnostic::error(format!(
                    "the copy is out of date: {} has changed since it was made",
                    file.display()
                ))
                .in_file(copy.display())
                .help("run `instrument` again")
                .into();
            }
            Ok(_) => sources.push(file),
            Err(_) => {}
        }
    }
    let mut listed: HashMap<_, _> =
        manifest.into_iter().flat_map(|manifest| manifest.signals).map(|signal| (signal.log.clone(), signal)).collect();
    let signal = |block| {
        let (dumper, source) = (tree[block].dumper()?, tree.source(block.input(1))?);
        let unlisted = || {
            describe(
                tree,
                &Tap { name: dumper.variable.to_string(), source, dumper: dumper.clone(), cautions: Vec::new() },
            )
        };
        Some(listed.remove(dumper.file.as_str()).unwrap_or_else(unlisted))
    };
    Ok((sources, tree.dumpers().filter_map(signal).collect()))
}
