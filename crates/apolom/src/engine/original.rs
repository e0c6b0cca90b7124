//! The user's model, as it was when it was read.

use std::path::Path;

use apolom_diag::Result;
use apolom_formats::{Detail, Document};

use crate::store::digests::{FileVersion, SaveStamp};

/// A model's name is cut to this length, so that with `_instrumented` it fits MATLAB's limit of 63 characters.
const LONGEST_STEM: usize = 50;

/// A command reads the file once, so that all its stages work on the same bytes.
pub struct Original {
    pub version: FileVersion,
    /// The model, read with `Detail::Wiring`, which is all that instrumenting needs.
    pub document: Document,
}

impl Original {
    pub fn read(path: &Path) -> Result<Self> {
        let stamp = SaveStamp::of(path);
        let document = Document::open(path, Detail::Wiring)?;
        let version = FileVersion { stamp, ..FileVersion::of_bytes(path, document.bytes()) };
        Ok(Self { version, document })
    }

    pub fn path(&self) -> &Path {
        &self.version.path
    }

    /// Parses the same bytes again, with masks, charts and settings too.
    pub fn in_full(&self) -> Result<Document> {
        Document::parse(self.document.file_name(), self.document.bytes().to_vec(), Detail::Everything)
    }

    /// The usual file name of its instrumented copy.
    pub fn copy_name(&self) -> String {
        let name = self.document.tree().name();
        let stem = &name[..name.floor_char_boundary(LONGEST_STEM)];
        let extension = self.path().extension().unwrap_or(self.document.format().extension().as_ref());
        format!("{stem}_instrumented.{}", extension.display())
    }
}
