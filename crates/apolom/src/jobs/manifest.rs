//! The manifest on disk.

use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};
use apolom_report::SchemaVersion;
use apolom_report::instrument::Manifest;
use serde::de::DeserializeOwned;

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
