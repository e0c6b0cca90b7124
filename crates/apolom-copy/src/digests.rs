//! The SHA-256 of files, by which Apolom knows that one has changed.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use apolom_diag::{Diagnostic, Result};
use apolom_formats::ReadFile;
use apolom_report::HashedFile;

use crate::paths::relative_to;

/// Reads in pieces, so the file may have any size.
pub fn digest_of(path: &Path) -> Result<String> {
    let hashed = std::fs::File::open(path).and_then(crate::digest_cache::digest_of);
    Ok(hashed.map_err(|error| Diagnostic::io("read", path, &error))?)
}

/// A file's size and time, which tell without reading it whether it has been saved again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SaveStamp {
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
pub struct FileVersion {
    pub path: PathBuf,
    pub sha256: String,
    /// Set for a file whose bytes are kept in memory, and taken just before they were read.
    pub stamp: Option<SaveStamp>,
}

impl From<ReadFile> for FileVersion {
    fn from(file: ReadFile) -> Self {
        Self { path: file.path, sha256: file.sha256, stamp: None }
    }
}

impl FileVersion {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { path: path.into(), sha256: digest_of(path)?, stamp: None })
    }

    pub fn of_bytes(path: &Path, bytes: &[u8]) -> Self {
        Self { path: path.into(), sha256: apolom_formats::digest(bytes), stamp: None }
    }

    /// Whether the file is there with other contents. Logs are often archived without their model, so one that is gone
    /// does not count.
    pub fn has_changed(&self) -> bool {
        digest_of(&self.path).is_ok_and(|now| now != self.sha256)
    }

    /// Whether a run that began with this version can still rely on it.
    pub fn is_intact(&self) -> bool {
        match self.stamp {
            // The run works from the bytes in memory, so only a newer design would make it stale.
            Some(stamp) => SaveStamp::of(&self.path) == Some(stamp) || !self.has_changed(),
            None => digest_of(&self.path).is_ok_and(|now| now == self.sha256),
        }
    }

    /// The entry for this file in a manifest or a record that lies in `folder`.
    pub fn listed_in(&self, folder: &Path) -> HashedFile {
        HashedFile { path: relative_to(folder, &self.path), sha256: self.sha256.clone() }
    }

    pub fn from_listing(folder: &Path, listed: &HashedFile) -> Self {
        Self { path: folder.join(&listed.path), sha256: listed.sha256.clone(), stamp: None }
    }
}
