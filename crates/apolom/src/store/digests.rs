//! The SHA-256 of files, by which Apolom knows that one has changed.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use apolom_diag::{Diagnostic, Result};
use apolom_report::HashedFile;

use super::paths::relative_to;

/// The file may have any size.
pub fn digest_of(path: &Path) -> Result<String> {
    let hashed = std::fs::File::open(path).and_then(apolom_formats::digest_of);
    Ok(hashed.map_err(|error| Diagnostic::io("read", path, &error))?)
}

/// What saving a file changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SaveStamp {
    bytes: u64,
    modified: SystemTime,
}

impl SaveStamp {
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self { bytes: metadata.len(), modified: metadata.modified().ok()? })
    }
}

/// A file as it was at one moment.
#[derive(Clone, Debug)]
pub(crate) struct FileVersion {
    pub path: PathBuf,
    pub sha256: String,
    /// From just before it was read, for a file that is not read again unless it has been saved since.
    pub stamp: Option<SaveStamp>,
}

impl FileVersion {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { path: path.into(), sha256: digest_of(path)?, stamp: None })
    }

    pub fn of_bytes(path: &Path, bytes: &[u8]) -> Self {
        Self { path: path.into(), sha256: apolom_formats::digest(bytes), stamp: None }
    }

    /// Logs are often archived without their model, so a file that is gone does not count as changed.
    pub fn has_changed(&self) -> bool {
        let is_untouched = self.stamp.is_some() && self.stamp == SaveStamp::of(&self.path);
        !is_untouched && digest_of(&self.path).is_ok_and(|now| now != self.sha256)
    }

    /// As a manifest or a record in `folder` lists it.
    pub fn listed_in(&self, folder: &Path) -> HashedFile {
        HashedFile { path: relative_to(folder, &self.path), sha256: self.sha256.clone() }
    }

    pub fn from_listing(folder: &Path, listed: &HashedFile) -> Self {
        Self { path: folder.join(&listed.path), sha256: listed.sha256.clone(), stamp: None }
    }
}
