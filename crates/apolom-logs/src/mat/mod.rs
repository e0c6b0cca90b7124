//! MAT files. Three containers give the same tree of values, in which `layouts` then looks for signals.

mod array;
mod bytes;
mod chunks;
mod clocks;
mod datasets;
mod layouts;
mod level5;
mod matrices;
mod modelica;
mod objects;
mod streams;
mod table;
mod v4;
mod v73;
mod value;

use std::fs::File;
use std::path::Path;

use apolom_diag::{Diagnostic, Result};

use crate::{Log, Options};
use bytes::Bytes;
pub use v4::time_reached;
use value::Value;

const HDF5_SIGNATURE: &[u8] = b"\x89HDF\r\n\x1a\n";
/// Values nest at most this deep.
const MAX_DEPTH: usize = 64;
/// A file holds at most this many arrays, cells and fields.
const MAX_VALUES: usize = 2_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Version {
    V4,
    /// Also v6 and v7.
    Level5 {
        big_endian: bool,
    },
    Hdf5,
}

impl Version {
    pub fn of(head: &[u8]) -> Option<Self> {
        let is_hdf5 = |offset: usize| head.get(offset..).is_some_and(|rest| rest.starts_with(HDF5_SIGNATURE));
        match head.get(124..128) {
            _ if is_hdf5(0) || is_hdf5(512) => Some(Self::Hdf5),
            // Only v4 has a zero among its first four bytes.
            _ if v4::Header::parse(head).is_some() => Some(Self::V4),
            Some(b"\x00\x02IM" | b"\x02\x00MI") => Some(Self::Hdf5),
            Some(b"\x00\x01IM") => Some(Self::Level5 { big_endian: false }),
            Some(b"\x01\x00MI") => Some(Self::Level5 { big_endian: true }),
            _ => None,
        }
    }

    pub fn unfollowable_kind(self) -> Option<&'static str> {
        match self {
            Self::V4 => None,
            Self::Level5 { .. } => Some("MAT v5 or v7"),
            Self::Hdf5 => Some("MAT v7.3"),
        }
    }
}

/// What a container holds.
#[derive(Default)]
struct Contents {
    variables: Vec<(String, Value)>,
    /// The cells that objects keep their properties in.
    subsystem: Vec<Value>,
    /// The sample streams of a Dataset in v7.3, by number.
    streams: std::collections::HashMap<u64, streams::SampleStream>,
    unfinished: Option<String>,
    /// Where a v4 file will get its count of samples, if it has none yet.
    growing: Option<v4::Growing>,
}

pub fn read(path: &Path, file: File, head: &[u8], options: &Options) -> Result<Log> {
    let version = Version::of(head).ok_or_else(|| damaged("it has no header"))?;
    let bytes = Bytes::of_file(file)?;
    let contents = match version {
        Version::V4 => v4::read(&bytes, options.may_grow)?,
        Version::Level5 { big_endian } => level5::read(&bytes, big_endian)?,
        Version::Hdf5 => v73::read(path, &bytes)?,
    };
    layouts::find_signals(&path.display().to_string(), &contents, version, options)
}

fn damaged(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("the log is damaged: {cause}")).help("copy it again, or run the simulation again")
}

/// Counts values as a container is read, so that a small file cannot unfold without end.
#[derive(Default)]
struct Budget(usize);

impl Budget {
    fn spend(&mut self, depth: usize) -> Result<()> {
        self.0 += 1;
        if depth > MAX_DEPTH || self.0 > MAX_VALUES {
            let message =
                format!("the log is over the limit of {MAX_VALUES} arrays and fields, nested {MAX_DEPTH} deep");
            return Diagnostic::error(message).help("save only the logged signals").into();
        }
        Ok(())
    }
}
