//! Text files that the page edits, and that an editor may change at any time too.

use std::path::Path;

use apolom::store::outputs::Outputs;
use apolom_diag::{Diagnostic, Result, Source};
use apolom_formats::digest;

const BOM: &[u8] = b"\xef\xbb\xbf";

/// A file as it was read. A missing file counts as empty.
pub struct TextFile<'a> {
    path: &'a Path,
    bytes: Vec<u8>,
    /// The file's text, with `\n` for line ends.
    pub text: String,
}

fn bytes_of(path: &Path) -> Result<Vec<u8>> {
    if path.exists() {
        Ok(std::fs::read(path).map_err(|error| Diagnostic::io("read", path, &error))?)
    } else {
        Ok(Vec::new())
    }
}

impl<'a> TextFile<'a> {
    pub fn read(path: &'a Path) -> Result<Self> {
        let bytes = bytes_of(path)?;
        let text = if bytes.is_empty() { String::new() } else { Source::read(path)?.text().replace("\r\n", "\n") };
        Ok(Self { path, bytes, text })
    }

    pub fn version(&self) -> String {
        digest(&self.bytes)
    }

    pub fn source(&self, text: &str) -> Source {
        Source::new(self.path.display().to_string(), text)
    }

    /// Writes `text` with the file's line ends and byte order mark. Refuses unless the file on disk is still at
    /// `version`.
    pub fn replace(&self, text: &str, version: &str) -> Result<()> {
        let mut outputs = Outputs::default();
        outputs.add(self.path, &self.encode(text))?;
        if digest(&bytes_of(self.path)?) != version {
            return self.changed_elsewhere().help("make your change again").into();
        }
        outputs.commit()
    }

    pub fn changed_elsewhere(&self) -> Diagnostic {
        Diagnostic::error(format!("{} has been changed elsewhere, so nothing was saved", self.path.display()))
    }

    fn encode(&self, text: &str) -> Vec<u8> {
        let has_crlf = self.bytes.windows(2).any(|pair| pair == b"\r\n");
        let text = if has_crlf { text.replace('\n', "\r\n") } else { text.into() };
        let mark = if self.bytes.starts_with(BOM) { BOM } else { b"" };
        [mark, text.as_bytes()].concat()
    }
}
