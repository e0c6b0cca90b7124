//! MAT files. Three containers (`v4`, `level5`, `v73`) give the same tree of values, which `signals` then searches.

mod array;
mod budget;
mod bytes;
mod chunks;
mod contents;
mod damage;
mod element;
mod growing;
mod level5;
mod numbers;
mod objects;
mod signals;
mod table;
mod v4;
mod v4_header;
mod v73;
mod value;
mod version;

use std::fs::File;
use std::path::Path;

use apolom_diag::Result;

use crate::{Log, Options};
use bytes::Bytes;
use damage::damaged;
pub use v4::time_reached;
pub use version::Version;

pub fn read(path: &Path, file: File, head: &[u8], options: &Options) -> Result<Log> {
    let version = Version::of(head).ok_or_else(|| damaged("it has no header"))?;
    let bytes = Bytes::of_file(file)?;
    let contents = match version {
        Version::V4 => v4::read(&bytes, options.may_grow)?,
        Version::Level5 { big_endian } => level5::read(&bytes, big_endian)?,
        Version::Hdf5 => v73::read(path, &bytes)?,
    };
    signals::find_signals(&path.display().to_string(), &contents, version, options)
}
