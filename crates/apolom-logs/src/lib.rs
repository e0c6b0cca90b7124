//! Log files: reads MAT and CSV into tables of named signals, and exports them. Knows nothing of formulas.
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

mod csv;
mod export;
mod hints;
mod mat;
mod naming;
mod stamps;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use apolom_diag::{Diagnostic, Result};
use apolom_trace::{Signal, Table};

pub use export::{export_csv, export_mat};
pub use hints::{DecimalMark, Hints, Separator, TimeUnit};
pub use naming::{Naming, catalog};

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub hints: Hints,
    /// A dumper wrote the file, so a matrix in it has time in its first row whatever its shape.
    pub is_dumped: bool,
    /// Its writer may not be done, so the file can stop anywhere.
    pub may_grow: bool,
}

/// One file. Opening it reads its headers; the samples are read when a table is streamed.
#[derive(Default)]
pub struct Log {
    pub file: String,
    pub tables: Vec<Arc<dyn Table>>,
    /// `aliases` holds each one's possible names, best first. [`catalog`] chooses.
    pub signals: Vec<Signal>,
    /// What was passed over, and why.
    pub notes: Vec<String>,
    /// The error to give, unless another log of the run has the variable that the hints name for the time.
    pub lacks_named_time: Option<Diagnostic>,
    /// None of its stamps are in the unit that the hints give.
    pub ignores_time_unit: bool,
    /// Why the log seems to have been cut short.
    pub unfinished: Option<String>,
}

const EXTENSIONS: [&str; 3] = ["mat", "csv", "tsv"];
const SNIFFED_BYTES: u64 = 520;

impl Log {
    pub fn open(path: &Path, options: &Options) -> Result<Self> {
        let unreadable = |error| Diagnostic::io("read", path, &error);
        let file = File::open(path).map_err(unreadable)?;
        let name = path.display().to_string();
        if !file.metadata().map_err(unreadable)?.is_file() {
            return Self::from_pipe(&name, Box::new(file), options);
        }
        let mut head = Vec::new();
        (&file).take(SNIFFED_BYTES).read_to_end(&mut head).map_err(unreadable)?;
        let is_named_mat = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mat"));
        let read = match mat::Version::of(&head) {
            Some(version) => mat::read(path, file, version, options),
            None => refuse_other_files(&head, is_named_mat).and_then(|()| csv::read_file(path, options)),
        };
        read.map(|log| Self { file: name.clone(), ..log }).map_err(|error| error.in_file(name))
    }

    /// CSV that can be read only once.
    pub fn from_pipe(name: &str, input: Box<dyn Read + Send>, options: &Options) -> Result<Self> {
        csv::read_pipe(name, input, options).map_err(|error| error.in_file(name))
    }
}

fn refuse_other_files(head: &[u8], is_named_mat: bool) -> Result<()> {
    let has_bom = head.starts_with(b"\xff\xfe") || head.starts_with(b"\xfe\xff");
    let (cause, cure) = match head {
        _ if head.trim_ascii().is_empty() => {
            ("the log is empty", "the simulation may have failed before it wrote anything")
        }
        _ if head.starts_with(b"version https://git-lfs") => {
            ("this is a Git LFS pointer, not the log itself", "run `git lfs pull`")
        }
        _ if head.starts_with(b"# Created by Octave") => {
            ("this is Octave's own text format", "write it with `save -v7`")
        }
        [b'P', b'K', 3, ..] | [0xd0, 0xcf, ..] => {
            ("this is a workbook or an archive, not a log", "save the sheet as CSV")
        }
        _ if is_named_mat => ("this is no MAT file, or its header is cut off", "run the simulation again"),
        _ if head.contains(&0) && !has_bom => {
            ("this is neither a MAT file nor text", "Apolom reads MAT, CSV and TSV logs")
        }
        _ => return Ok(()),
    };
    Diagnostic::error(cause).help(cure).into()
}

/// Only MAT v4 and CSV can be read while they are written.
pub fn check_followable(path: &Path) -> Result<()> {
    let mut head = Vec::new();
    _ = File::open(path).and_then(|file| file.take(SNIFFED_BYTES).read_to_end(&mut head));
    let version = match mat::Version::of(&head) {
        Some(mat::Version::Hdf5) => "v7.3",
        Some(mat::Version::Level5 { .. }) => "v5 or v7",
        Some(mat::Version::V4) | None => return Ok(()),
    };
    Diagnostic::error(format!(
        "a MAT {version} log cannot be followed: it is readable only once its writer has closed it"
    ))
    .in_file(path.display())
    .help("check it without --follow when the run is over; only MAT v4 and CSV can be followed")
    .into()
}

/// The last time stamp in a dumper's MAT v4 file, for showing how far a simulation has got.
pub fn time_reached(path: &Path) -> Option<f64> {
    mat::time_reached(File::open(path).ok()?)
}

/// The log files in a folder and below it, in the order of their names.
pub fn files_in(folder: &Path) -> Result<Vec<std::path::PathBuf>> {
    // Hidden files, the locks that Excel leaves beside an open sheet, and backups are no logs of the run.
    let is_listed = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with(['.', '~']) && !name.ends_with(".bak")
    };
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).into_iter().filter_entry(is_listed) {
        let path =
            entry.map_err(|error| Diagnostic::error(format!("cannot read {}: {error}", folder.display())))?.into_path();
        if path.extension().is_some_and(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
            && path.is_file()
        {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}
