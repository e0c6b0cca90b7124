//! The bytes of a file or of one of its parts.

use std::ops::Deref;
use std::sync::Arc;

/// Bytes that a package and its syntax trees share. They are checked for UTF-8 once, so slices need no checking.
#[derive(Clone, PartialEq, Eq)]
pub struct SharedBytes(Arc<Content>);

#[derive(PartialEq, Eq)]
enum Content {
    Utf8(String),
    Other(Vec<u8>),
}

impl SharedBytes {
    pub fn new(bytes: Vec<u8>) -> Self {
        let content = match String::from_utf8(bytes) {
            Ok(text) => Content::Utf8(text),
            Err(error) => Content::Other(error.into_bytes()),
        };
        Self(Arc::new(content))
    }

    /// A cache key that two live values share only if one is a clone of the other.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub fn as_utf8(&self) -> Option<&str> {
        match &*self.0 {
            Content::Utf8(text) => Some(text),
            Content::Other(_) => None,
        }
    }
}

impl Deref for SharedBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &*self.0 {
            Content::Utf8(text) => text.as_bytes(),
            Content::Other(bytes) => bytes,
        }
    }
}

/// The line end that the first line uses, or `\n` if there is only one line.
pub fn line_end_of(bytes: &[u8]) -> &'static str {
    let is_crlf = memchr::memchr(b'\n', bytes).is_some_and(|at| bytes[..at].ends_with(b"\r"));
    if is_crlf { "\r\n" } else { "\n" }
}

pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
}
