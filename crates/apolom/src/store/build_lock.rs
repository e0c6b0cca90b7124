//! One run at a time in a build folder, since two at once would judge each other's logs.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use apolom_diag::{Diagnostic, Result};

use crate::context::Context;

const POLL: Duration = Duration::from_millis(50);

/// Held until it is dropped, or the process ends.
pub struct BuildLock {
    _files: Vec<File>,
}

type TryLock = fn(&File) -> std::result::Result<(), TryLockError>;

impl BuildLock {
    /// Waits for the lock on a build folder. A whole run keeps out every other run. A shard keeps out only whole runs
    /// and shards of its own number, since shards have different cases.
    pub fn wait(build: &Path, shard_number: Option<usize>, context: &Context) -> Result<Self> {
        let lock = |name: &str, try_lock: TryLock| wait_for(build, name, try_lock, context);
        let files = match shard_number {
            None => vec![lock(".lock", File::try_lock)?],
            Some(number) => {
                vec![lock(".lock", File::try_lock_shared)?, lock(&format!(".lock-{number}"), File::try_lock)?]
            }
        };
        Ok(Self { _files: files })
    }
}

fn wait_for(build: &Path, name: &str, try_lock: TryLock, context: &Context) -> Result<File> {
    let path = build.join(name);
    let opened = File::options().read(true).append(true).create(true).open(&path);
    let file = opened.map_err(|error| Diagnostic::io("write", &path, &error))?;
    // Some file systems of clusters have no locks, so any other error must not stop a run.
    let is_taken = || matches!(try_lock(&file), Err(TryLockError::WouldBlock));
    if is_taken() {
        context.progress.done(&format!("another run in {}", build.display()), Some("must end first"));
        while is_taken() {
            context.cancellation.check()?;
            std::thread::sleep(POLL);
        }
    }
    Ok(file)
}
