//! The manifest on disk.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};
use apolom_instrument::Tap;
use apolom_model::ApolomTree;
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
