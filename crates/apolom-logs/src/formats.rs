//! The registry of log formats. A new format is a module behind `Table`, and an entry in [`FORMATS`].

use std::fs::File;
use std::io::Read;
use std::path::Path;

use apolom_diag::{Diagnostic, Result};
use apolom_trace::{Catalog, Signal};

use crate::{Log, Options, csv, export, mat, mdf, ulog};

/// Enough of a file to tell its format.
const HEAD_BYTES: u64 = 520;

type Writer = fn(&Export, &mut File) -> Result<()>;

pub struct FileFormat {
    pub name: &'static str,
    /// In a folder, files with these extensions count as logs. An export must have the first one.
    pub extensions: &'static [&'static str],
    /// A file that is still being written may yet gain signals.
    pub may_gain_signals: bool,
    write: Option<Writer>,
    /// Whether a file that starts with `head` has this format.
    fits: fn(head: &[u8]) -> bool,
    pub(crate) read: fn(&Path, File, head: &[u8], &Options) -> Result<Log>,
    /// If the file can be read only once its writer has closed it, its kind for the error, such as `MAT v7.3`.
    pub(crate) unfollowable_kind: fn(head: &[u8]) -> Option<&'static str>,
}

pub struct Export<'a> {
    pub catalog: &'a Catalog,
    pub signals: &'a [Signal],
    /// Names each signal, for formats in which a name must be an identifier.
    pub identifiers_for: fn(&[Signal]) -> Vec<String>,
}

/// A file has the first format that it fits, whatever its name. Text comes last.
pub static FORMATS: [FileFormat; 4] = [
    FileFormat {
        name: "MDF",
        extensions: &["mf4", "mdf"],
        may_gain_signals: false,
        write: None,
        fits: mdf::fits,
        read: mdf::read,
        unfollowable_kind: |_| Some("MDF"),
    },
    FileFormat {
        name: "ULog",
        extensions: &["ulg"],
        may_gain_signals: false,
        write: None,
        fits: ulog::fits,
        read: ulog::read,
        unfollowable_kind: |_| Some("ULog"),
    },
    FileFormat {
        name: "MAT",
        extensions: &["mat"],
        may_gain_signals: true,
        write: Some(|chosen, file| {
            let variables = (chosen.identifiers_for)(chosen.signals);
            export::export_mat(chosen.catalog, chosen.signals, &variables, file)
        }),
        fits: |head| mat::Version::of(head).is_some(),
        read: mat::read,
        unfollowable_kind: |head| mat::Version::of(head)?.unfollowable_kind(),
    },
    FileFormat {
        name: "CSV",
        extensions: &["csv", "tsv"],
        may_gain_signals: false,
        write: Some(|chosen, file| export::export_csv(chosen.catalog, chosen.signals, file)),
        fits: is_text,
        read: |path, _, _, options| csv::read_file(path, options),
        unfollowable_kind: |_| None,
    },
];

pub(crate) fn head_of(file: &File) -> std::io::Result<Vec<u8>> {
    let mut head = Vec::new();
    file.take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(head)
}

impl FileFormat {
    /// The format that a file's name promises.
    pub fn by_name(path: &Path) -> Option<&'static Self> {
        let extension = path.extension()?;
        FORMATS.iter().find(|format| format.extensions.iter().any(|known| extension.eq_ignore_ascii_case(known)))
    }

    /// What writes an export of this name, if any format does.
    pub fn writer_for(path: &Path) -> Option<Writer> {
        let extension = path.extension()?;
        FORMATS.iter().find(|format| extension.eq_ignore_ascii_case(format.extensions[0]))?.write
    }

    pub(crate) fn of(path: &Path, head: &[u8]) -> Result<&'static Self> {
        let [binary @ .., text] = &FORMATS;
        if let Some(format) = binary.iter().find(|format| (format.fits)(head)) {
            return Ok(format);
        }
        if let Some((cause, cure)) = well_known_mistake(head) {
            return Diagnostic::error(cause).help(cure).into();
        }
        // Almost anything reads as text, so a file named `.mat` that has no MAT header is reported as damaged instead.
        if let Some(promised) = Self::by_name(path).filter(|promised| promised.name != text.name) {
            let cause = format!("this is no {} file, or its header is cut off", promised.name);
            return Diagnostic::error(cause).help("run the simulation again").into();
        }
        if !(text.fits)(head) {
            let problem = Diagnostic::error("this is neither a log of a known format nor text");
            return problem.help("Apolom reads MAT, MDF 4, ULog, CSV and TSV logs").into();
        }
        Ok(text)
    }
}

fn is_text(head: &[u8]) -> bool {
    let is_utf16 = head.starts_with(b"\xff\xfe") || head.starts_with(b"\xfe\xff");
    is_utf16 || !head.contains(&0)
}

/// The cause and the cure, for files that are often taken for logs.
fn well_known_mistake(head: &[u8]) -> Option<(&'static str, &'static str)> {
    if head.trim_ascii().is_empty() {
        Some(("the log is empty", "the simulation may have failed before it wrote anything"))
    } else if head.starts_with(b"version https://git-lfs") {
        Some(("this is a Git LFS pointer, not the log itself", "run `git lfs pull`"))
    } else if head.starts_with(b"PAR1") && !is_text(head) {
        Some((
            "this is Parquet, which Apolom reads through Python",
            "give `apolom.check` the table that pandas or pyarrow reads",
        ))
    } else if head.starts_with(b"# Created by Octave") {
        Some(("this is Octave's own text format", "write it with `save -v7`"))
    } else if head.starts_with(b"PK\x03") || head.starts_with(b"\xd0\xcf") {
        Some(("this is a workbook or an archive, not a log", "save the sheet as CSV"))
    } else {
        None
    }
}
