//! The user's model, as it was when it was read.

use std::path::Path;

use apolom_diag::Result;
use apolom_formats::{Assembly, Detail, Document};
use apolom_instrument::Mapping;

use crate::digests::{FileVersion, SaveStamp};
use crate::lookup::{Lookup, open_for_mapping};

/// A model's name is cut to this length, so that with `_instrumented` it fits MATLAB's limit of 63 characters.
const LONGEST_STEM: usize = 50;

/// A command reads each file once, so that all its stages work on the same bytes.
pub struct Original {
    pub version: FileVersion,
    /// The model, read with `Detail::Wiring`, which is all that instrumenting needs.
    pub model: Assembly,
}

impl Original {
    /// Opens no reference yet.
    pub fn read(path: &Path, lookup: &Lookup) -> Result<Self> {
        let stamp = SaveStamp::of(path);
        let model = lookup.open_top(path, Detail::Wiring)?;
        let version = FileVersion { stamp, ..FileVersion::of_bytes(path, model.top().bytes()) };
        Ok(Self { version, model })
    }

    pub fn path(&self) -> &Path {
        &self.version.path
    }

    /// Reads a mapping, and opens what it needs.
    pub fn open_for(&mut self, mapping_path: &Path) -> Result<Mapping> {
        let mapping = Mapping::read(mapping_path)?;
        open_for_mapping(&mut self.model, &mapping)?;
        Ok(mapping)
    }

    /// Parses the same bytes again, with masks, charts and settings too, and opens all that the model reaches.
    pub fn in_full(&self) -> Result<Assembly> {
        let top = Document::parse(self.model.file_name(), self.model.top().bytes().to_vec(), Detail::Everything)?;
        Assembly::whole(top, self.model.shelf().clone())
    }

    /// The usual file name of its instrumented copy.
    pub fn copy_name(&self) -> String {
        let name = self.model.tree().name();
        let stem = &name[..name.floor_char_boundary(LONGEST_STEM)];
        let extension = self.path().extension().unwrap_or(self.model.format().extension().as_ref());
        format!("{stem}_instrumented.{}", extension.display())
    }
}
