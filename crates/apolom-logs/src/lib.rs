//! Log files: reads MAT, CSV, MDF and ULog into tables of named signals, and exports them. Knows nothing of formulas.
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

mod csv;
mod export;
mod formats;
mod hints;
mod mat;
mod mdf;
mod memory;
mod naming;
mod records;
mod renaming;
mod stamps;
mod ulog;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use apolom_diag::{Diagnostic, Result};
use apolom_trace::{Signal, Table};

pub use formats::{Export, FORMATS, FileFormat};
pub use hints::{DecimalMark, Hints, Separator, TimeUnit};
pub use memory::{Column, MemoryLog, MemoryTime, Numbers, Samples};
pub use naming::{Naming, catalog};
pub use renaming::{Renaming, Renamings, rename};

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub hints: Hints,
    /// A dumper wrote the file, so a matrix in it has time in its first row whatever its shape.
    pub is_dumped: bool,
    /// The file's writer may not be done, so the file can stop anywhere.
    pub may_grow: bool,
}

/// One file. Opening it reads its headers; the samples are read when a table is streamed.
#[derive(Default)]
pub struct Log {
    pub file: String,
    pub tables: Vec<Arc<dyn Table>>,
    /// The signals have no `name` yet. Their `aliases` are the candidates, best first, from which [`catalog`] chooses.
    pub signals: Vec<Signal>,
    pub notes: Vec<Note>,
    /// The log is not a file, so `file` is only a name for messages.
    pub is_in_memory: bool,
    /// The error to give, unless another log of the run has the variable that the hints name for the time.
    pub lacks_named_time: Option<Diagnostic>,
    /// The hints give a unit of time, but it applies to none of this log's stamps.
    pub ignores_time_unit: bool,
    /// Why the log seems to have been cut short.
    pub unfinished: Option<String>,
    /// What to tell a user who asks for a signal that is not there.
    pub advice: Option<String>,
}

/// Something in a file that was passed over or guessed.
#[derive(Debug, Clone)]
pub struct Note {
    pub text: String,
    /// The variable that gives no signal, if that is what the note is about.
    pub skipped: Option<String>,
}

impl From<String> for Note {
    fn from(text: String) -> Self {
        Self { text, skipped: None }
    }
}

impl Log {
    pub fn open(path: &Path, options: &Options) -> Result<Self> {
        let unreadable = |error| Diagnostic::io("read", path, &error);
        let file = File::open(path).map_err(unreadable)?;
        let name = path.display().to_string();
        if !file.metadata().map_err(unreadable)?.is_file() {
            return Self::from_pipe(&name, Box::new(file), options);
        }
        let head = formats::head_of(&file).map_err(unreadable)?;
        let read = FileFormat::of(path, &head).and_then(|format| (format.read)(path, file, &head, options));
        read.map(|log| Self { file: name.clone(), ..log }).map_err(|error| error.in_file(name))
    }

    /// An empty log of a format that says itself what the time is, so that no hint on the time applies.
    fn with_own_time(path: &Path, hints: &Hints) -> Self {
        let file = path.display().to_string();
        let needless_time = Diagnostic::error("--time does not apply, since this log says itself what its time is");
        Self {
            lacks_named_time: hints.time.as_ref().map(|_| needless_time.in_file(&file).help("leave it out")),
            ignores_time_unit: hints.time_unit.is_some(),
            file,
            ..Self::default()
        }
    }

    /// Opens CSV text that can be read only once.
    pub fn from_pipe(name: &str, input: Box<dyn Read + Send>, options: &Options) -> Result<Self> {
        csv::read_pipe(name, input, options).map_err(|error| error.in_file(name))
    }
}

fn unreadable(error: std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot read the log: {error}"))
}

/// Refuses a file that cannot be read while it is written. A file that is missing or unreadable passes, since it may
/// not have been written yet.
pub fn check_followable(path: &Path) -> Result<()> {
    let head = File::open(path).and_then(|file| formats::head_of(&file)).unwrap_or_default();
    let Some(kind) = FileFormat::of(path, &head).ok().and_then(|format| (format.unfollowable_kind)(&head)) else {
        return Ok(());
    };
    Diagnostic::error(format!("a {kind} log cannot be followed: it is readable only once its writer has closed it"))
        .in_file(path.display())
        .help("check it without --follow when the run is over; only MAT v4 and CSV can be followed")
        .into()
}

/// The last time stamp in a dumper's MAT v4 file, for showing how far a simulation has got.
pub fn time_reached(path: &Path) -> Option<f64> {
    mat::time_reached(File::open(path).ok()?)
}

/// Simulink's caches, the simulator's current folder, and the inputs beside a script. All may hold MAT files.
const FOLDERS_WITHOUT_LOGS: [&str; 3] = ["slprj", "apolom_work", "apolom_files"];

/// The log files in a folder and below it, in the order of their names.
pub fn files_in(folder: &Path) -> Result<Vec<std::path::PathBuf>> {
    // Skips hidden files, backups, and the `~` lock files that Excel leaves beside an open sheet.
    let is_listed = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let holds_no_logs = entry.file_type().is_dir() && FOLDERS_WITHOUT_LOGS.contains(&&*name);
        entry.depth() == 0 || !name.starts_with(['.', '~']) && !name.ends_with(".bak") && !holds_no_logs
    };
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).into_iter().filter_entry(is_listed) {
        let path =
            entry.map_err(|error| Diagnostic::error(format!("cannot read {}: {error}", folder.display())))?.into_path();
        if FileFormat::by_name(&path).is_some() && path.is_file() {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}
