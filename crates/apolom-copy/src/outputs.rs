//! Writing results: all or nothing, and never over an input.

use std::collections::HashSet;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};
use apolom_formats::Format;
use tempfile::TempPath;

use crate::digests::digest_of;
use crate::paths::{create_folder, folder_of, resolved};

/// A test holds these to the readers of logs, which this crate does without.
const LOG_EXTENSIONS: [&str; 6] = ["mf4", "mdf", "ulg", "mat", "csv", "tsv"];

/// Writes a file and creates its folder, unless the file holds these bytes already. It makes no backup, so it is only
/// for Apolom's own folders.
pub fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<()> {
    if std::fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    create_folder(folder_of(path))?;
    write_whole(path, bytes)
}

/// Writes a file atomically: a reader sees the old file or the new one, and never a part.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut outputs = Outputs::default();
    outputs.add(path, bytes)?;
    outputs.commit()
}

/// How the names of the files that users make, or cannot make again, end.
fn endings_of_users_files() -> impl Iterator<Item = String> {
    let models = Format::ALL.into_iter().map(Format::extension);
    let extensions = models.chain(LOG_EXTENSIONS).chain(["trio", "puml", "toml", "manifest.json"]);
    extensions.map(|extension| format!(".{extension}")).chain(["apolom_run.json".to_owned()])
}

/// Refuses a name for a report, a drawing or a depfile that ends like that of a model, spec or log, which a slip would
/// overwrite.
pub fn check_report_name(path: &Path) -> Result<()> {
    let names = [path, &resolved(path)].map(|spelling| spelling.to_string_lossy().to_lowercase());
    match endings_of_users_files().find(|end| names.iter().any(|name| name.ends_with(end))) {
        Some(end) => Diagnostic::error(format!("{} is named like an input of Apolom, by its `{end}`", path.display()))
            .help("the flag takes the name of the file to write; give it one such as report.html or report.xml")
            .into(),
        None => Ok(()),
    }
}

/// Every report and drawing of ours has one of these near its start.
const REPORT_MARKS: [&str; 4] = ["\"schema\"", "<testsuites", "<title>Apolom", "class=\"diagram"];

fn exists_and_is_no(kind: &str, path: &Path) -> Diagnostic {
    Diagnostic::error(format!("{} exists, and is no {kind}", path.display()))
        .help("write to another name, or delete that file first")
}

/// Files that appear together or not at all.
#[derive(Default)]
pub struct Outputs {
    protected: HashSet<PathBuf>,
    staged: Vec<(TempPath, PathBuf)>,
    /// Files that the new ones make needless.
    obsolete: Vec<PathBuf>,
}

impl Outputs {
    /// Outputs that refuse to overwrite any of these inputs.
    pub fn sparing<P: AsRef<Path>>(inputs: impl IntoIterator<Item = P>) -> Self {
        Self { protected: inputs.into_iter().map(|input| resolved(input.as_ref())).collect(), ..Self::default() }
    }

    /// Fails now if writing to `path` would later be refused.
    pub fn check(&self, path: &Path) -> Result<()> {
        if self.protected.contains(&resolved(path)) {
            let message = format!("{} is an input or another output of this command", path.display());
            return Diagnostic::error(message).help("write to another name").into();
        }
        if path == Path::new("-") {
            return Diagnostic::error("`-` is no name for a file").help("choose what is printed with --format").into();
        }
        if path.is_dir() {
            return Diagnostic::error(format!("{} is a folder", path.display())).help("name a file in it").into();
        }
        if path.exists() && !path.is_file() {
            let message = format!("{} is a device or a pipe, which would be replaced", path.display());
            return Diagnostic::error(message).help("name a file, or choose what is printed with --format").into();
        }
        Ok(())
    }

    pub fn add(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.add_with(path, |file| Ok(file.write_all(bytes).map_err(|error| Diagnostic::io("write", path, &error))?))
    }

    /// Adds a JSON, XML, HTML or SVG file. It replaces only a file that starts with `{` or `<`, and backs that up
    /// unless Apolom wrote it.
    pub fn add_report(&mut self, path: &Path, text: &str) -> Result<()> {
        let head = self.head_of_earlier(path)?;
        if !head.is_empty() && !head.starts_with(['{', '<']) {
            return exists_and_is_no("report", path).into();
        }
        if !head.is_empty() && !REPORT_MARKS.iter().any(|mark| head.contains(mark)) {
            self.add_backup(path)?;
        }
        self.add(path, text.as_bytes())
    }

    /// Adds a depfile. It replaces only a file that is one rule on one line, and backs that up if its target is
    /// another.
    pub fn add_make_rule(&mut self, path: &Path, text: &str) -> Result<()> {
        let head = self.head_of_earlier(path)?;
        if !head.is_empty() {
            let is_one_line = !head.trim_end().contains('\n');
            let target = match head.split_once(": ") {
                Some((target, _)) if is_one_line => target,
                _ => return exists_and_is_no("depfile", path).into(),
            };
            if !text.starts_with(&format!("{target}: ")) {
                self.add_backup(path)?;
            }
        }
        self.add(path, text.as_bytes())
    }

    /// Checks the name, and returns the start of the file that is there. Empty if there is none, or it cannot be read.
    fn head_of_earlier(&self, path: &Path) -> Result<String> {
        const HEAD_BYTES: u64 = 16 << 10;
        self.check(path)?;
        check_report_name(path)?;
        let mut head = Vec::new();
        _ = std::fs::File::open(path).and_then(|old| old.take(HEAD_BYTES).read_to_end(&mut head));
        Ok(String::from_utf8_lossy(&head).into_owned())
    }

    /// Keeps a copy of the file beside it, under a name that its contents decide. Returns that name.
    pub fn add_backup(&mut self, path: &Path) -> Result<PathBuf> {
        let backup = path.with_added_extension(format!("{}.bak", &digest_of(path)?[..8]));
        self.add_copy(&backup, path)?;
        Ok(backup)
    }

    pub fn add_copy(&mut self, path: &Path, source: &Path) -> Result<()> {
        self.add_with(path, |file| {
            let copied = std::fs::File::open(source).and_then(|mut source| std::io::copy(&mut source, file));
            copied.map_err(|error| Diagnostic::io("copy", source, &error))?;
            Ok(())
        })
    }

    pub fn add_with(&mut self, path: &Path, fill: impl FnOnce(&mut std::fs::File) -> Result<()>) -> Result<()> {
        self.check(path)?;
        let target = resolved(path);
        let mut builder = tempfile::Builder::new();
        builder.prefix(".apolom");
        // Temporary files are private, but this one becomes an ordinary file, subject to the umask.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let hide_temporary_name = |error: std::io::Error| Diagnostic::io("write", path, &error.kind().into());
        let mut file = builder.tempfile_in(folder_of(&target)).map_err(hide_temporary_name)?;
        // Some file systems have no permissions to keep.
        _ = target.metadata().and_then(|old| file.as_file().set_permissions(old.permissions()));
        fill(file.as_file_mut()).map_err(|error| error.in_file(path.display()))?;
        self.protected.insert(target.clone());
        self.staged.push((file.into_temp_path(), target));
        Ok(())
    }

    /// Removes a file once all the others are in place.
    pub fn remove(&mut self, path: PathBuf) {
        self.obsolete.push(path);
    }

    /// Puts the files in place. If one fails, those before it are put back as they were.
    pub fn commit(self) -> Result<()> {
        let last = self.staged.len().saturating_sub(1);
        let mut replaced = Vec::new();
        for (index, (file, path)) in self.staged.into_iter().enumerate() {
            let earlier = if index < last { set_aside(&path) } else { Ok(None) };
            match earlier.and_then(|earlier| file.persist(&path).map(|()| earlier).map_err(|failure| failure.error)) {
                Ok(earlier) => replaced.push((earlier, path)),
                Err(error) => {
                    put_back(replaced);
                    return Diagnostic::io("write", &path, &error).into();
                }
            }
        }
        for path in self.obsolete {
            // One that stays does no harm, since nothing refers to it.
            _ = std::fs::remove_file(path);
        }
        Ok(())
    }
}

/// A second name for the file, which keeps its contents when it is replaced. `None` if there is no file.
fn set_aside(path: &Path) -> std::io::Result<Option<TempPath>> {
    if !path.exists() {
        return Ok(None);
    }
    // Some file systems have no hard links.
    let link = |name: &Path| std::fs::hard_link(path, name).or_else(|_| std::fs::copy(path, name).map(drop));
    Ok(Some(tempfile::Builder::new().prefix(".apolom").make_in(folder_of(path), link)?.into_temp_path()))
}

/// An error here is dropped, since the one that led to it says more.
fn put_back(replaced: Vec<(Option<TempPath>, PathBuf)>) {
    for (earlier, path) in replaced {
        match earlier {
            Some(earlier) => _ = earlier.persist(path),
            None => _ = std::fs::remove_file(path),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_failure_puts_every_earlier_file_back() {
        let folder = tempfile::tempdir().unwrap();
        let [old, new, blocked, obsolete] = ["old", "new", "blocked", "obsolete"].map(|name| folder.path().join(name));
        std::fs::write(&old, "before").unwrap();
        std::fs::write(&obsolete, "before").unwrap();
        let mut outputs = Outputs::default();
        for path in [&old, &new, &blocked] {
            outputs.add(path, b"after").unwrap();
        }
        outputs.remove(obsolete.clone());
        std::fs::create_dir(&blocked).unwrap();

        assert!(outputs.commit().is_err());
        assert_eq!(std::fs::read_to_string(&old).unwrap(), "before");
        assert!(!new.exists() && obsolete.exists());
        assert_eq!(folder.path().read_dir().unwrap().count(), 3);
    }
}
