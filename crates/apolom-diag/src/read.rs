//! Reading a text file from disk, within a size limit.

use std::io::Read;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Result};
use crate::source::{Source, line_of};

const MAX_SOURCE_BYTES: u64 = 16 << 20;

impl Source {
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_SOURCE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| Diagnostic::io("read", path, &error))?;
        if bytes.len() as u64 > MAX_SOURCE_BYTES {
            let message = format!("{name} is larger than the limit of {} MB for a typed file", MAX_SOURCE_BYTES >> 20);
            return Diagnostic::error(message).help("check the order of the arguments, or split the file").into();
        }
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed {
            let line = line_of(text.as_bytes(), text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
            let problem = Diagnostic::error(format!("line {line} is not UTF-8 text")).in_file(name);
            return problem.help("save the file with the encoding UTF-8").into();
        }
        Ok(Self::new(name, &text))
    }
}
