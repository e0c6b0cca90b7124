//! The digests of files that have not been touched since they were hashed. A search asks for the same few thousands of times.

use std::collections::HashMap;
use std::fs::File;
use std::sync::{LazyLock, Mutex, PoisonError};

/// A file that changed this recently may change again within the same tick of its file system's clock.
#[cfg(unix)]
const SETTLED_SECONDS: f64 = if cfg!(test) { 0.05 } else { 3.0 };

/// What the system knows of a file. Unlike the time of saving, the time of change cannot be set or copied.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Identity {
    device: u64,
    inode: u64,
    bytes: u64,
    saved: std::time::SystemTime,
    changed: (i64, i64),
}

impl Identity {
    /// `None` unless any further change to the file is sure to show.
    #[cfg(unix)]
    fn of(file: &File) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        let status = file.metadata().ok().filter(|status| status.is_file())?;
        let now = std::time::UNIX_EPOCH.elapsed().ok()?.as_secs_f64();
        let changed = (status.ctime(), status.ctime_nsec());
        let identity = Self {
            device: status.dev(),
            inode: status.ino(),
            bytes: status.len(),
            saved: status.modified().ok()?,
            changed,
        };
        let age = now - status.ctime() as f64 - status.ctime_nsec() as f64 / 1e9;
        (age >= SETTLED_SECONDS).then_some(identity)
    }

    #[cfg(not(unix))]
    fn of(_file: &File) -> Option<Self> {
        None
    }
}

static DIGESTS: LazyLock<Mutex<HashMap<Identity, String>>> = LazyLock::new(Mutex::default);

pub fn digest_of(file: File) -> std::io::Result<String> {
    let Some(identity) = Identity::of(&file) else { return apolom_formats::digest_of(file) };
    let digests = || DIGESTS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = digests().get(&identity) {
        return Ok(known.clone());
    }
    let digest = apolom_formats::digest_of(file)?;
    digests().insert(identity, digest.clone());
    Ok(digest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_shows_even_if_it_keeps_the_size_and_the_time_of_saving() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("table");
        let digest = || digest_of(File::open(&path).unwrap()).unwrap();
        let settle = || std::thread::sleep(std::time::Duration::from_secs_f64(2.0 * SETTLED_SECONDS));
        std::fs::write(&path, "one").unwrap();
        let saved = path.metadata().unwrap().modified().unwrap();
        settle();
        assert_eq!(digest(), apolom_formats::digest(b"one"));

        std::fs::write(&path, "two").unwrap();
        File::options().write(true).open(&path).unwrap().set_modified(saved).unwrap();
        assert_eq!(digest(), apolom_formats::digest(b"two"));
        settle();
        assert_eq!(digest(), apolom_formats::digest(b"two"));
    }
}
