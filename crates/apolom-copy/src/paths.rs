//! Comparing and spelling paths.

use std::path::{Component, Path, PathBuf};

use apolom_diag::{Diagnostic, Result};

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The path with its links resolved, as far as it exists.
pub fn resolved(path: &Path) -> PathBuf {
    match (path.canonicalize(), path.file_name()) {
        (Ok(existing), _) => existing,
        (Err(_), Some(name)) => resolved(folder_of(path)).join(name),
        (Err(_), None) => path.to_owned(),
    }
}

/// `path` as seen from `folder`, with forward slashes, so that a file that holds it can move between machines.
pub fn relative_to(folder: &Path, path: &Path) -> String {
    let folder = resolved(folder);
    let path = resolved(folder_of(path)).join(path.file_name().unwrap_or_default());
    let shared = folder.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return path.display().to_string();
    }
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let down = path.components().skip(shared);
    let parts: Vec<_> = up.chain(down).map(|part| part.as_os_str().to_string_lossy()).collect();
    parts.join("/")
}

/// Whether one is the other, or lies in it.
pub fn overlap(first: &Path, second: &Path) -> bool {
    let first = resolved(first);
    let second = resolved(second);
    first.starts_with(&second) || second.starts_with(&first)
}

/// An absolute path for a simulator. Unlike `resolved`, it adds no `\\?\` prefix on Windows, which simulators do not
/// take.
pub fn absolute(path: &Path) -> Result<PathBuf> {
    Ok(std::path::absolute(path).map_err(|error| Diagnostic::io("find", path, &error))?)
}

pub fn create_folder(path: &Path) -> Result<()> {
    Ok(std::fs::create_dir_all(path).map_err(|error| Diagnostic::io("create", path, &error))?)
}
