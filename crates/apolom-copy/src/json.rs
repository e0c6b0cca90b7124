//! Reading back a JSON document that Apolom wrote.

use std::path::Path;

use apolom_diag::{Diagnostic, Result};
use apolom_report::SchemaVersion;
use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Deserialize)]
struct Header {
    schema: SchemaVersion,
}

/// `what` names the kind of document, and `cure` says what to do about a file that is none.
pub fn read<T: DeserializeOwned>(path: &Path, what: &str, cure: &str) -> Result<T> {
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
