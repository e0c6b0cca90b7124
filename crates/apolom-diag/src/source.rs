//! Text files that users type, kept so that diagnostics can quote them.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use crate::{Diagnostic, Result, Span};

const MAX_SOURCE_BYTES: u64 = 16 << 20;

#[derive(Debug, Clone)]
pub struct Source(Arc<(String, String)>);

impl Source {
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        Self(Arc::new((name.into(), text.to_owned())))
    }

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

    pub fn name(&self) -> &str {
        &self.0.0
    }

    pub fn text(&self) -> &str {
        &self.0.1
    }

    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let before = &self.text()[..self.text().floor_char_boundary(offset)];
        let column = before.chars().rev().take_while(|&c| c != '\n').count();
        (line_of(before.as_bytes(), before.len()), column + 1)
    }

    pub(crate) fn clamp(&self, span: &Span) -> Span {
        self.text().floor_char_boundary(span.start)..self.text().ceil_char_boundary(span.end.max(span.start))
    }
}

/// The line, from 1, that holds the byte at `offset`.
pub fn line_of(bytes: &[u8], offset: usize) -> usize {
    1 + bytes[..offset.min(bytes.len())].iter().filter(|&&byte| byte == b'\n').count()
}
