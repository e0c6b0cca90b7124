//! Taking turns at a build folder, since two runs at once would judge each other's logs.

use std::fs::{File, TryLockError};
use std::path::Path;

use apolom_diag::{Diagnostic, Result};

use crate::jobs::progress::Progress;
use crate::jobs::shards::Share;

/// The turn lasts until this is dropped, or the process ends.
pub(crate) struct Turn {
    _locks: Vec<File>,
}

impl Turn {
    /// The shards of a run have different cases, so they share a turn.
    pub fn wait(build: &Path, share: Option<Share>, progress: &dyn Progress) -> Result<Self> {
        let lock = |name: String, is_shared: bool| -> Result<File> {
            let path = build.join(name);
            let file = File::options().read(true).append(true).create(true).open(&path);
            let file = file.map_err(|error| Diagnostic::io("write", &path, &error))?;
            // Some file systems of clusters have no locks, which must not stop a run.
            if let Err(TryLockError::WouldBlock) = if is_shared { file.try_lock_shared() } else { file.try_lock() } {
                progress.done(&format!("another run in {}", build.display()), Some("must end first"));
                let locked = if is_shared { file.lock_shared() } else { file.lock() };
                locked.map_err(|error| Diagnostic::io("lock", &path, &error))?;
            }
            Ok(file)
        };
        let whole = lock(".lock".into(), share.is_some())?;
        let own = share.map(|share| lock(format!(".lock-{}", share.index), false)).transpose()?;
        Ok(Self { _locks: [whole].into_iter().chain(own).collect() })
    }
}
