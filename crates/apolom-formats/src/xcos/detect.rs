//! Telling from its first bytes whether a file is one of Xcos, and which release saved it.

use apolom_diag::{Diagnostic, Result};
use memchr::memmem;

use crate::package::{Container, PLAIN_PART, Package};

pub const CONTENT_PART: &str = "content.xml";
/// How much of a file is searched. The version comment comes before the diagram's first child, so this is enough.
const HEAD_BYTES: usize = 4096;

fn head(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(HEAD_BYTES)]
}

/// The error for a Scilab format that Apolom does not read. `what` names it, as in "an SSP package".
pub fn save_as_zcos(what: &str) -> Diagnostic {
    Diagnostic::error(format!("this is {what}, which Apolom does not read"))
        .help("open it in Xcos, choose File > Save as, and pick the type .zcos")
}

/// The index of the part that holds the Xcos diagram. `None` if the file is not from Xcos, and an error if it is in a
/// Scilab format that Apolom does not read.
pub fn diagram_part(package: &Package) -> Result<Option<usize>> {
    let part = package.find(if package.container == Container::Plain { PLAIN_PART } else { CONTENT_PART });
    let head_has =
        |text: &str| part.is_some_and(|part| memmem::find(head(&package.parts[part].bytes), text.as_bytes()).is_some());
    if head_has("<XcosDiagram") {
        Ok(part)
    } else if package.find("SystemStructure.ssd").is_some() {
        save_as_zcos("an SSP package").into()
    } else if head_has("scicos_diagram(") {
        save_as_zcos("a Scicos script (.cosf)").into()
    } else {
        Ok(None)
    }
}

/// The release that saved the file: `scilab-6.0.1` for `<!--Xcos - 2.0 - scilab-6.0.1 - 20180215 1000-->`.
pub fn release(bytes: &[u8]) -> Option<String> {
    let start = memmem::find(head(bytes), b"<!--Xcos - ")?;
    let length = memmem::find(head(&bytes[start..]), b"-->")?;
    let comment = String::from_utf8_lossy(&bytes[start..start + length]);
    comment.split(" - ").nth(2).map(str::to_owned)
}
